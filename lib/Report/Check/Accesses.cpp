//===- Accesses.cpp - What a function reads and writes --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Accesses.h"
#include "depragma/Facts/Expressions.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace depragma::check {

bool isStandardArray(const Expr *E) {
  const CXXRecordDecl *Class = E->getType()->getAsCXXRecordDecl();
  return Class && Class->isInStdNamespace() && Class->getIdentifier() &&
         llvm::is_contained<std::initializer_list<StringRef>>(
             {"array", "deque", "valarray", "vector"}, Class->getName());
}

/// The name of the variable that an lvalue or an address starts from, or null.
static const Expr *baseOf(const Expr *E) {
  E = asWritten(E);
  if (variableAt(E))
    return E;
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(E))
    return baseOf(Element->getBase());
  if (const auto *Part = dyn_cast<MemberExpr>(E))
    return baseOf(Part->getBase());
  const Operation Op = asOperation(E);
  const bool Leads =
      Op.Right ? llvm::is_contained({OO_Subscript, OO_Plus, OO_Minus}, Op.Kind)
               : Op.Kind == OO_Star || Op.Kind == OO_Amp;
  return Leads ? baseOf(Op.Left) : nullptr;
}

FunctionAccesses::FunctionAccesses(const Search &S,
                                   ArrayRef<const Construct *> All)
    : S(S), Constructs(All) {
  for (const Construct *C : All) {
    if (C->Body)
      Bodies[C->Body] = C;
    if (const std::optional<LoopNest> &Nest = S.Plans[*C].Loops)
      for (const Loop &L : Nest->Loops)
        Owners[L.Statement] = C;
  }
  collect(All.front()->Function->getBody(), nullptr, /*Evaluates=*/true);
  for (const Construct *C : All)
    addReductions(*C);
  for (auto &[Root, Accesses] : ByRoot)
    llvm::sort(Accesses,
               [](const auto &A, const auto &B) { return A.Order < B.Order; });
  llvm::sort(Waits);
}

void FunctionAccesses::collect(const Stmt *Node, const Construct *In,
                               bool Evaluates) {
  if (!Node || isa<LambdaExpr, UnaryExprOrTypeTraitExpr, CXXNoexceptExpr,
                   CXXTypeidExpr, GenericSelectionExpr, ChooseExpr>(Node))
    return;
  if (const Construct *C = Bodies.lookup(Node)) {
    In = C;
    Evaluates = true;
  }
  Around[Node] = In;
  if (const auto *Group = dyn_cast<DeclStmt>(Node))
    for (const Decl *D : Group->decls())
      if (const auto *Variable = dyn_cast<VarDecl>(D))
        Declarations[Variable] = Group;
  const Construct *Marked = S.Plans.Tree.find(Node);
  // A task with no children waits for nothing in a recursive call.
  const auto *Call = dyn_cast<CallExpr>(Node);
  const bool Recurses =
      Call && In && In->is(Leaf::Task) && In->Children.empty() &&
      declaresSameEntity(Call->getDirectCallee(), In->Function);
  if (Evaluates && !Recurses && mayWait(S, Node))
    Waits.push_back(Marked ? S.Map.first(Node) : S.Map.order(Node));
  // Neither clauses nor the header of a directive's loop run as written.
  const bool HidesParts = (Marked && Marked->Body != Node) || ownerOf(Node);
  for (const Stmt *Child : Node->children())
    collect(Child, In,
            ownerOf(Node) ? Child == loopBody(Node) : Evaluates && !HidesParts);

  const auto *E = dyn_cast<Expr>(Node);
  if (!Evaluates || !E || isa<ParenExpr>(E) || E->getType().isNull() ||
      !isPlainScalar(E->getType()))
    return;
  const Stmt *User = S.Map.parent(E);
  while (isa<ParenExpr>(User))
    User = S.Map.parent(User);
  const auto *Load = dyn_cast<ImplicitCastExpr>(User);
  if (const Expr *Store = S.Map.storeTo(E))
    add({.Lvalue = E,
         .In = In,
         .Store = Store,
         .Order = S.Map.order(Store),
         .Reads = asOperation(Store).Kind != OO_Equal,
         .Writes = true});
  else if (Load && Load->getCastKind() == CK_LValueToRValue)
    add({.Lvalue = E, .In = In, .Order = S.Map.order(E), .Reads = true});
}

void FunctionAccesses::addReductions(const Construct &C) {
  if (startsThreads(C) || C.Dir->isOpenACC() ||
      !(C.is(Leaf::For) || C.is(Leaf::Sections)))
    return;
  for (const Clause &Each : C.Dir->clauses(ClauseKind::Reduction))
    for (const ListItem &Item : Each.Items)
      if (const Expr *E = asWritten(C[Item.Base]); Item.Subscripts.empty() &&
                                                   Around.contains(E) &&
                                                   isPlainScalar(E->getType()))
        add({.Lvalue = E,
             .In = C.Parent,
             .Order = S.Map.order(E),
             .Writes = true,
             .Reduces = true});
}

void FunctionAccesses::add(MemoryAccess New) {
  const Expr *Base = baseOf(New.Lvalue);
  if (!Base || S.Plans.Facts.isPerThread(variableAt(Base)))
    return;
  const ValueDecl *Root = New.Name = variableAt(Base);
  while (Root->getType()->isReferenceType() ||
         (Root->getType()->isPointerType() && Base != New.Lvalue)) {
    const Expr *Value = definition(Base, Root).Value;
    Base = Value ? baseOf(Value) : nullptr;
    if (!Base)
      break;
    Root = variableAt(Base);
  }
  ByRoot[Root].push_back(New);
}

const Construct *FunctionAccesses::copier(const Expr *Ref,
                                          const ValueDecl *Variable) const {
  for (const Construct *C = around(Ref); C; C = C->Parent)
    if (const Plan &P = S.Plans[*C];
        P.findPrivate(Variable) || (P.Loops && P.Loops->hasCounter(Variable)))
      return C;
  return nullptr;
}

ArrayRef<const Stmt *>
FunctionAccesses::changesOf(const ValueDecl *Variable) const {
  auto [Known, IsNew] = Changes.try_emplace(Variable);
  if (IsNew)
    for (const Use &U : S.Plans.Facts.of(*Constructs.front()).usesOf(Variable))
      if (U.Site == UseSite::Code && S.Map.order(U.Ref) != 0 &&
          (U.Kind == UseKind::Write || U.Kind == UseKind::Escape)) {
        const Expr *Store = S.Map.storeTo(U.Ref);
        Known->second.push_back(Store ? Store : U.Ref);
      }
  return Known->second;
}

bool FunctionAccesses::changes(const Stmt *Code,
                               const ValueDecl *Variable) const {
  return llvm::any_of(changesOf(Variable), [&](const Stmt *Change) {
    return S.Map.isWithin(Change, Code);
  });
}

Definition FunctionAccesses::definition(const Expr *Ref,
                                        const ValueDecl *Variable) const {
  auto [Known, IsNew] = Definitions.try_emplace(Ref);
  if (IsNew)
    Known->second = findDefinition(Ref, Variable);
  return Known->second;
}

/// Whether the copy is of the variable's own value, for each iteration.
static bool keepsValue(const PrivateCopy *Copy) {
  return Copy && Copy->First && !Copy->Linear && !Copy->Reduces &&
         !(Copy->Item && !Copy->Item->Subscripts.empty());
}

Definition FunctionAccesses::findDefinition(const Expr *Ref,
                                            const ValueDecl *Variable) const {
  const CodeMap &Map = S.Map;
  const Stmt *Last = declarationOf(Variable);
  const auto *Declared = dyn_cast<VarDecl>(Variable);
  const Expr *Initial = Last && Declared->hasLocalStorage() &&
                                !Map.isWithin(Ref, Declared->getInit())
                            ? Declared->getInit()
                            : nullptr;
  if (Variable->getType()->isReferenceType())
    return {Last, Initial};
  for (const Stmt *Change : changesOf(Variable))
    if (Map.order(Change) < Map.order(Ref) &&
        Map.order(Change) > Map.order(Last))
      Last = Change;

  // An earlier iteration, another thread or a clause may give it another value.
  for (const Stmt *Outer = Ref; Outer && !Map.isWithin(Last, Outer);
       Outer = Map.parent(Outer))
    if ((isLoop(Outer) || Bodies.contains(Outer)) && changes(Outer, Variable))
      return {Ref};
  for (const Construct *C = around(Ref); C && !Map.isWithin(Last, C->Body);
       C = C->Parent)
    if (const PrivateCopy *Copy = S.Plans[*C].findPrivate(Variable);
        Copy && !keepsValue(Copy))
      return {Ref};

  const Stmt *Block = Map.parent(Last);
  if (const Construct *C = Block ? Bodies.lookup(Block) : nullptr;
      C && C->is(Leaf::Sections))
    return {Ref};
  if (!isa_and_present<CompoundStmt>(Block) || !Map.isWithin(Ref, Block) ||
      isa_and_present<SwitchStmt>(Map.parent(Block)) ||
      !isAutomatic(Variable) ||
      S.Plans.Facts.of(*Constructs.front()).escapes(Variable))
    return {Last};
  const Operation Op = asOperation(Last);
  return {Last, isa<DeclStmt>(Last)   ? Initial
                : Op.Kind == OO_Equal ? Op.Right
                                      : nullptr};
}

const Stmt *FunctionAccesses::common(const Stmt *A, const Stmt *B) const {
  while (!S.Map.isWithin(B, A))
    A = S.Map.parent(A);
  return A;
}

std::pair<unsigned, unsigned>
FunctionAccesses::between(const Stmt *First, const Stmt *Second) const {
  const Stmt *Both = common(First, Second);
  std::pair Orders{S.Map.order(First), S.Map.order(Second)};
  for (; First != Both; First = S.Map.parent(First))
    if (isLoop(First))
      Orders.first = S.Map.first(First);
  for (; Second != Both; Second = S.Map.parent(Second))
    if (isLoop(Second))
      Orders.second = S.Map.order(Second);
  return Orders;
}

bool FunctionAccesses::mayWaitIn(unsigned From, unsigned To) const {
  const auto Next = llvm::lower_bound(Waits, From);
  return Next != Waits.end() && *Next <= To;
}

} // namespace depragma::check
