//===- Folding.cpp - The values that a compiler could know ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A compiler finds constants by propagating them, and by unrolling loops. It
// may find one in the user's loop and not in the nest, or the other way round.
// What reaches a region through the runtime is hidden from it in both.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"
#include "depragma/Facts/Expressions.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"

namespace depragma::nest {

namespace {

class StaticReads : public clang::DynamicRecursiveASTVisitor {
public:
  explicit StaticReads(const clang::SourceManager &SM) : SM(SM) {
    ShouldVisitImplicitCode = true;
  }

  bool TraverseDecl(clang::Decl *D) override {
    return !D || SM.isInSystemHeader(D->getLocation()) ||
           clang::DynamicRecursiveASTVisitor::TraverseDecl(D);
  }
  bool VisitFunctionDecl(clang::FunctionDecl *Function) override {
    return !Function->hasSkippedBody();
  }
  bool VisitImplicitCastExpr(clang::ImplicitCastExpr *Cast) override {
    if (Cast->getCastKind() == clang::CK_LValueToRValue)
      Read = Cast->getSubExpr()->IgnoreParens();
    return true;
  }
  bool VisitDeclRefExpr(clang::DeclRefExpr *Name) override {
    if (const auto *Variable = dyn_cast<clang::VarDecl>(Name->getDecl());
        Variable && Variable->hasGlobalStorage() &&
        !Variable->isExternallyVisible() && !Variable->hasAttrs() &&
        !Variable->isStaticDataMember() &&
        Variable->getType()->isScalarType() &&
        !SM.isInSystemHeader(Variable->getLocation()))
      IsOnlyRead.try_emplace(Variable->getCanonicalDecl(), true)
          .first->second &= Name == Read;
    return true;
  }

  llvm::DenseMap<const clang::ValueDecl *, bool> IsOnlyRead;

private:
  const clang::SourceManager &SM;
  const clang::Expr *Read = nullptr;
};

} // namespace

VariableSet findConstantStatics(const ParsedFile &File) {
  StaticReads Reads(File.SM);
  VariableSet Found;
  if (File.Unit.IsForCompiler && Reads.TraverseAST(File.AST))
    for (const auto &[Variable, IsOnlyRead] : Reads.IsOnlyRead)
      if (IsOnlyRead)
        Found.insert(Variable);
  return Found;
}

bool isLiteral(const ExprRef &E) {
  return E->Is == Expr::Kind::Constant ||
         ((E->Is == Expr::Kind::Operator || E->Is == Expr::Kind::Cast) &&
          llvm::all_of(E->Operands, isLiteral));
}

static bool isComparison(const Expr &E) {
  return llvm::is_contained({"<", ">", "<=", ">=", "==", "!="}, E.Text);
}

static bool isLogical(const Expr &E) {
  return llvm::is_contained({"!", "&&", "||"}, E.Text);
}

Folding::Folding(const Draft &D, const Subject &From)
    : D(D), From(From), Revealed(D.Cancelled) {
  const std::map<Access, bool> All = accessesIn(D.Code);
  for (const auto &[Stored, IsWritten] : All)
    for (const Access &Other : llvm::make_first_range(All))
      if (IsWritten && Stored.Array == Other.Array &&
          llvm::none_of(
              (Stored.Index - Other.Index).symbols(),
              [&](SymbolId S) { return D.isCounter(S) && isLong(S); }))
        Followed.insert(Other);
  const auto Of = [&](const Expr &E) { return of(E); };
  Held.settle(D, Of);
  forEachExpr(D.Code, [&](const Expr &E, bool) { noteTests(E); });
  forEachStmt(D.Code, [&](const Stmt &S) {
    if (S.Is == Stmt::Kind::If)
      noteEqual(S.Value, Known::AsZero);
    // In a short loop from `i`, a compiler knows `k - i`.
    if (S.Is == Stmt::Kind::For && !isLong(S.Counter))
      reveal(D.Symbols[S.Counter].A + Polynomial::symbol(S.Counter));
  });
  Held.settle(D, Of);
}

void Folding::reveal(const Polynomial &P) {
  llvm::copy(P.symbols(), std::inserter(Revealed, Revealed.end()));
}

/// Under `if (k == 3)`, a compiler knows `k`.
void Folding::noteEqual(const ExprRef &E, Known Other) {
  if (Other == Known::Never || isComparison(*E) || isLogical(*E))
    return;
  if (E->Is == Expr::Kind::Variable || E->Is == Expr::Kind::Load)
    Held.raise(*E, Other);
  if (E->Is == Expr::Kind::Load)
    Followed.insert(E->Element);
  reveal(E->Value);
  for (const ExprRef &Operand : E->Operands)
    if (E->Is == Expr::Kind::Cast || E->Type->isIntegerType())
      noteEqual(Operand, E->Is == Expr::Kind::Cast ? Other : Known::AsAnything);
}

void Folding::noteTests(const Expr &E) {
  if (E.Is == Expr::Kind::Test) {
    if (llvm::none_of(E.Value.symbols(), [&](SymbolId S) {
          return !D.isCounter(S) && isHidden(Polynomial::symbol(S));
        }))
      reveal(E.Value);
    return;
  }
  for (const auto [Side, Operand] : llvm::enumerate(E.Operands))
    if (E.Text == "==" || E.Text == "!=")
      noteEqual(Operand, of(*E.Operands[1 - Side]));
    else if (isLogical(E) || (E.Text == "?" && Side == 0))
      noteEqual(Operand, Known::AsZero);
}

/// Whether a compiler cannot unroll the loop of `Counter` completely.
bool Folding::isLong(SymbolId Counter) const {
  constexpr int64_t NeverUnrolled = 1024;
  return isHidden(D.trips(Counter)) ||
         D.trips(Counter).asConstant().value_or(0) >= NeverUnrolled;
}

/// A region that may have just one thread is also called directly.
static bool hidesInputs(const ir::Node *Region) {
  const auto *Team = Region ? Region->get<ir::Fork>() : nullptr;
  return Team && !Team->If && !Team->Threads && !Team->IsAutomatic;
}

bool Folding::isHidden(const SiteCode &Input) const {
  const clang::ValueDecl *Root = Input.Root;
  const ir::Node *Region = &From.N;
  for (; Region && !Region->IsOutlined; Region = Region->Parent)
    if (Region->findPrivate(Root))
      return false;
  if (From.Regions.empty() && !hidesInputs(Region))
    return false;
  if (!Root)
    return true;
  if (Root->getType().isConstant(From.file().AST) &&
      !isa<clang::ParmVarDecl>(Root) && !Root->getType()->isPointerType())
    return false;
  if (const PrivateCopy *Copy = Region ? Region->findPrivate(Root) : nullptr)
    return Region == &From.N && Copy->First;
  if (!isLocal(Root))
    return Root->isExternallyVisible();
  return isAutomatic(Root) && (!Region || Region->findCapture(Root));
}

bool Folding::isHidden(const Polynomial &P) const {
  return llvm::any_of(P.symbols(), [&](SymbolId S) {
    const Symbol &Each = D.Symbols[S];
    switch (Each.Is) {
    case Symbol::Kind::Input:
      return isHidden(Each.Value);
    case Symbol::Kind::Begin:
    case Symbol::Kind::End:
      return true;
    case Symbol::Kind::Quotient:
      return isHidden(Each.A) || isHidden(Each.B);
    case Symbol::Kind::Choice:
    case Symbol::Kind::Clamped:
      return isHidden(Each.Then) && isHidden(Each.Else);
    case Symbol::Kind::Remainder:
      return isHidden(Each.Then);
    case Symbol::Kind::Counter:
      return isHidden(Each.A) || isLong(S);
    default:
      return false;
    }
  });
}

Folding::Known Folding::ofOperator(const Expr &E) const {
  // A compiler may take the two outcomes of a test apart.
  if (isComparison(E) || isLogical(E) || E.Type->isBooleanType())
    return Known::AsAnything;
  const llvm::StringRef Name = E.Text;
  llvm::SmallVector<Known, 3> Parts;
  for (const ExprRef &Operand : llvm::drop_begin(E.Operands, Name == "?"))
    Parts.push_back(of(*Operand));
  const auto [Least, Most] = std::ranges::minmax(Parts);
  if (Name == "?" || Name == "&" || Name.starts_with("fm"))
    return Most;
  if (Name.starts_with("copysign"))
    return Parts[0];
  if (Least != Known::AsZero)
    return Least;
  const bool KeepsZero =
      E.Is == Expr::Kind::Call ? isExactFunction(Name) : Name != "~";
  return Name == "*" || (Name == "/" && Parts[0] == Known::AsZero) ? Least
         : KeepsZero ? Most
                     : Known::AsAnything;
}

Folding::Known Folding::of(const Expr &E) const {
  const auto Unless = [](bool IsHidden) {
    return IsHidden ? Known::Never : Known::AsAnything;
  };
  switch (E.Is) {
  case Expr::Kind::Constant:
    return E.Text.ends_with(")0") ||
                   llvm::is_contained({"0", "0.0", "0.0f"}, E.Text)
               ? Known::AsZero
               : Known::AsAnything;
  case Expr::Kind::Integer:
    return Unless(isHidden(E.Value) &&
                  llvm::none_of(E.Value.symbols(), [&](SymbolId S) {
                    return Revealed.contains(S);
                  }));
  case Expr::Kind::Test:
  case Expr::Kind::Every:
    return Known::AsAnything;
  case Expr::Kind::Variable: {
    const SiteCode &Input = D.Variables[E.Variable].Value;
    return std::max(Held.of(E), Unless(Input.empty() || isHidden(Input)));
  }
  case Expr::Kind::Load:
    return std::max(Followed.contains(E.Element) ? Held.of(E) : Known::Never,
                    Unless(isHidden(E.Element.Index) ||
                           isHidden(E.Element.Row) ||
                           isHidden(D.Arrays[E.Element.Array].Pointer)));
  default:
    return ofOperator(E);
  }
}

} // namespace depragma::nest
