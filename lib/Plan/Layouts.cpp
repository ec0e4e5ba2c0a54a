//===- Layouts.cpp - Where an object has its pointers ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   struct { double *p; long ids[20]; double *q; }   -->   "176: p0 p168"
//
// The runtime changes only the words that a layout lists, so a number stays as
// it is even if it is an address. `depragma/rt/layout.h` gives the format.
//
// The instantiations of a template share one text, and the runtime tells their
// types apart by size. So one word may be a pointer in one type and an integer
// in another, as it may be in a union. The runtime must then go by its value,
// and stops the program if the integer too may have been set to an address.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"
#include "depragma/Facts/Expressions.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/RecordLayout.h"

using namespace clang;

namespace depragma {
namespace {

/// Finds the variables, members and functions that get an integer which has
/// been computed from a pointer.
class AddressFlow : public ConstDynamicRecursiveASTVisitor {
public:
  explicit AddressFlow(const ParsedFile &File) {
    ShouldVisitTemplateInstantiations = ShouldVisitImplicitCode = true;
    File.traverse(*this);
  }

  llvm::DenseSet<const Decl *> solve() const {
    llvm::DenseSet<const Decl *> Found;
    const auto IsAddress = [&](const Stmt *S) {
      const auto *Cast = dyn_cast<CastExpr>(S);
      return Cast ? Cast->getCastKind() == CK_PointerToIntegral
                  : Found.contains(declarationAt(S));
    };
    for (bool Grows = true; std::exchange(Grows, false);)
      for (auto [Target, Value] : Flows)
        if (!Found.contains(Target) && anyNode(Value, IsAddress))
          Grows = Found.insert(Target).second;
    return Found;
  }

  bool VisitVarDecl(const VarDecl *Variable) override {
    return add(Variable, Variable->getInit());
  }

  bool VisitFunctionDecl(const FunctionDecl *Function) override {
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Function))
      for (const CXXCtorInitializer *Each : Constructor->inits())
        add(Each->getAnyMember(), Each->getInit());
    anyNode(Function->getBody(), [&](const Stmt *S) {
      if (const auto *Return = dyn_cast<ReturnStmt>(S))
        add(Function, Return->getRetValue());
      return false;
    });
    return true;
  }

  bool VisitBinaryOperator(const BinaryOperator *Store) override {
    const Decl *Target = nullptr;
    if (Store->isAssignmentOp())
      anyNode(Store->getLHS(), [&](const Stmt *S) {
        Target = declarationAt(S);
        return isa_and_present<VarDecl, FieldDecl>(Target);
      });
    return add(Target, Store->getRHS());
  }

  bool VisitInitListExpr(const InitListExpr *List) override {
    const RecordDecl *Record =
        List->getType().isNull() ? nullptr : List->getType()->getAsRecordDecl();
    if (!Record || !List->isSemanticForm() || List->getNumInits() == 0)
      return true;
    if (Record->isUnion())
      return add(List->getInitializedFieldInUnion(), List->getInit(0));
    return addFromEnd<FieldDecl>(llvm::to_vector(Record->fields()),
                                 List->inits());
  }

  bool VisitCallExpr(const CallExpr *Call) override {
    return addCall(Call->getDirectCallee(),
                   {Call->getArgs(), Call->getNumArgs()});
  }

  bool VisitCXXConstructExpr(const CXXConstructExpr *Made) override {
    return addCall(Made->getConstructor(),
                   {Made->getArgs(), Made->getNumArgs()});
  }

private:
  static const Decl *declarationAt(const Stmt *S) {
    if (const auto *Member = dyn_cast<MemberExpr>(S))
      return Member->getMemberDecl()->getCanonicalDecl();
    const auto *Ref = dyn_cast<DeclRefExpr>(S);
    return Ref ? Ref->getDecl()->getCanonicalDecl() : nullptr;
  }

  bool add(const Decl *Target, const Expr *Value) {
    if (Target && Value && !Value->getType().isNull() &&
        Value->getType()->getBaseElementTypeUnsafe()->isIntegerType() &&
        !Value->getType()->isBooleanType())
      Flows.emplace_back(Target->getCanonicalDecl(), Value);
    return true;
  }

  /// The values may start with bases, or with the object of a call.
  template <class Kind>
  bool addFromEnd(ArrayRef<Kind *> Targets, ArrayRef<const Expr *> Values) {
    for (auto [Target, Value] :
         llvm::zip(llvm::reverse(Targets), llvm::reverse(Values)))
      add(Target, Value);
    return true;
  }

  bool addCall(const FunctionDecl *Callee, ArrayRef<const Expr *> Values) {
    return !Callee || !Callee->getBody(Callee) ||
           addFromEnd<ParmVarDecl>(Callee->parameters(), Values);
  }

  std::vector<std::pair<const Decl *, const Expr *>> Flows;
};

class LayoutWriter {
public:
  LayoutWriter(Analysis &A, bool ListsAddresses)
      : A(A), AST(A.File.AST), ListsAddresses(ListsAddresses) {}

  std::string write(QualType T, bool Repeats) {
    Repeats |= T->isArrayType();
    T = AST.getBaseElementType(T);
    return std::to_string(bytes(T)) + (Repeats ? "*" : ":") +
           parts(T, 0, {.IsShared = ListsAddresses});
  }

  /// Whether any word so far is no plain pointer, and whether one is an
  /// integer that may be an address.
  bool HasOthers = false, HasAddresses = false;

private:
  /// How a part of an object is reached.
  struct Context {
    /// The members, or captured variables, that it is in.
    SmallVector<const Decl *> Path = {};
    /// Whether a pointer may be at the same place.
    bool IsShared = false;
    bool IsBase = false;
  };

  uint64_t bytes(QualType T) const {
    return AST.getTypeSizeInChars(T).getQuantity();
  }

  bool mayBeAddress(QualType T, ArrayRef<const Decl *> Path) {
    if (!T->isIntegerType() || bytes(T) != bytes(AST.VoidPtrTy))
      return false;
    for (const TypedefType *Name = T->getAs<TypedefType>(); Name;
         Name = Name->desugar()->getAs<TypedefType>())
      if (Name->getDecl()->getName().ends_with("intptr_t"))
        return true;
    if (!A.KeepAddresses)
      A.KeepAddresses = AddressFlow(A.File).solve();
    return llvm::any_of(Path, [&](const Decl *Each) {
      return A.KeepAddresses->contains(Each->getCanonicalDecl());
    });
  }

  std::string parts(QualType T, uint64_t Start, Context In) {
    const std::string At = std::to_string(Start);
    if (const auto *Atomic = T->getAs<AtomicType>())
      T = Atomic->getValueType();
    if (T->isReferenceType() || T->isObjectPointerType())
      return " p" + At;
    if (const ConstantArrayType *Array = AST.getAsConstantArrayType(T)) {
      const QualType Element = Array->getElementType();
      const std::string Inner = parts(Element, 0, std::move(In));
      return Inner.empty()
                 ? ""
                 : " [" + At + " " + std::to_string(Array->getZExtSize()) +
                       " " + std::to_string(bytes(Element)) + Inner + "]";
    }
    const RecordDecl *Record = T->getAsRecordDecl();
    if (Record && Record->isInStdNamespace() && Record->getName() == "vector" &&
        bytes(T) == 3 * bytes(AST.VoidPtrTy)) {
      HasOthers = true;
      return " v" + At;
    }
    if (Record)
      return members(Record->getDefinition(), Start, std::move(In));
    const bool IsAddress = In.IsShared && mayBeAddress(T, In.Path);
    HasOthers = true;
    HasAddresses |= IsAddress;
    return IsAddress ? " a" + At : "";
  }

  std::string members(const RecordDecl *Record, uint64_t Start, Context In) {
    const ASTRecordLayout &Layout = AST.getASTRecordLayout(Record);
    const auto *Class = dyn_cast<CXXRecordDecl>(Record);
    const bool IsWhole = !std::exchange(In.IsBase, true);
    std::string Text;
    if (Class) {
      const auto AddBase = [&](const CXXBaseSpecifier &Base) {
        const CXXRecordDecl *Of = Base.getType()->getAsCXXRecordDecl();
        const CharUnits Offset = Base.isVirtual()
                                     ? Layout.getVBaseClassOffset(Of)
                                     : Layout.getBaseClassOffset(Of);
        Text += parts(Base.getType(), Start + Offset.getQuantity(), In);
      };
      for (const CXXBaseSpecifier &Base : Class->bases())
        if (!Base.isVirtual())
          AddBase(Base);
      if (IsWhole)
        llvm::for_each(Class->vbases(), AddBase);
    }
    In.IsBase = false;
    In.IsShared |=
        Record->isUnion() && mayHoldPointers(AST.getCanonicalTagType(Record));
    for (const FieldDecl *Field : Record->fields()) {
      const LambdaCapture *Captured =
          Class && Class->isLambda()
              ? Class->captures_begin() + Field->getFieldIndex()
              : nullptr;
      In.Path.push_back(Captured && Captured->capturesVariable()
                            ? Captured->getCapturedVar()
                            : Field);
      Text += parts(Field->getType(),
                    Start + AST.getFieldOffset(Field) / AST.getCharWidth(), In);
      In.Path.pop_back();
    }
    return Text;
  }

  Analysis &A;
  const ASTContext &AST;
  bool ListsAddresses;
};

} // namespace

std::string layoutOf(Analysis &A, const ObjectTypes &Types) {
  // A header that is kept depends on its instantiations only where it must.
  const bool MustAgree = Types.AreInstances && !A.maySeeInstances();
  LayoutWriter Writer(A, MustAgree || Types.Each.size() > 1);
  std::set<std::string> Texts;
  for (QualType T : Types.Each)
    if (const QualType Element = A.File.AST.getBaseElementType(T);
        hasFixedSize(Element) &&
        (Element->isRecordType() || Element->isObjectPointerType()))
      Texts.insert(Writer.write(T, Types.Repeats));
  return (MustAgree ? Writer.HasAddresses : Writer.HasOthers)
             ? llvm::join(Texts, "; ")
             : "";
}

} // namespace depragma
