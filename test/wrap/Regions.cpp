//===- Regions.cpp - Regions that cannot change a result ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A run of statements becomes a region in three steps:
//
// 1. It must be a structured block that leaves nothing behind in its scope,
//    needs no particular frame, and cannot be left by unwinding.
// 2. A kind is drawn from those that may stand there. A device region must not
//    run inside another, whether it is written there or reached by calls.
// 3. Clauses share each variable that may change or whose address matters, and
//    copy some of the others.
//
// The regions are neutral on a device that shares the host's memory.
//
//===----------------------------------------------------------------------===//

#include "Regions.h"
#include "Program.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "llvm/ADT/StringExtras.h"
#include <random>

using namespace clang;

namespace depragma::wrap {
namespace {

constexpr size_t MostDepth = 3, MostStatements = 5;
/// Copies are made on the stack.
constexpr int64_t MostCopiedBytes = 4096;

bool isDevice(RegionKind Kind) {
  return Kind == RegionKind::Target || Kind == RegionKind::Serial;
}

/// True if a copy of an object of the type can be made, has no side effect, and
/// reads as the original does.
bool hasPlainCopies(QualType Type, const ASTContext &Context) {
  if (Type->isReferenceType() || Type->isIncompleteType() ||
      (Type->isConstantSizeType() &&
       Context.getTypeSizeInChars(Type).getQuantity() > MostCopiedBytes))
    return false;
  Type = Context.getBaseElementType(Type);
  const RecordDecl *Record = Type->getAsRecordDecl();
  if (Type.isVolatileQualified() || Type->isAtomicType())
    return false;
  if (!Record)
    return true;
  if (Record->hasFlexibleArrayMember() || Record->hasVolatileMember())
    return false;
  const auto *Class = dyn_cast<CXXRecordDecl>(Record);
  if (!Class)
    return true;
  // A constructor or a default initialiser may have kept the object's address.
  bool MayKeepThis =
      !Class->isLambda() && (Class->hasUserDeclaredConstructor() ||
                             Class->hasNonTrivialDefaultConstructor());
  return !MayKeepThis && Class->hasSimpleCopyConstructor() &&
         Class->isTriviallyCopyable() && !Class->hasMutableFields();
}

/// The function's result type if it is arithmetic, or a pointer to a built-in
/// type, and otherwise nothing. Such a type has one spelling in every scope.
std::string spellResultType(const FunctionDecl *Function,
                            const ASTContext &Context) {
  QualType Type = Function->getReturnType().getCanonicalType();
  bool IsPlain = Type->isPointerType()
                     ? Type->getPointeeType()->isBuiltinType()
                     : Type->isBuiltinType() && Type->isArithmeticType();
  if (!IsPlain || Type->isDependentType())
    return "";
  return Type.getUnqualifiedType().getAsString(Context.getPrintingPolicy());
}

/// What the clauses must know of a name that a run uses from outside itself.
/// In a template it holds for every instantiation.
struct OuterVariable {
  /// True if a private copy gives the same result.
  bool MayCopy = true;
  /// True if a clause can name it.
  bool MayList = true;
  bool IsScalar = false;
  bool IsConst = false;
};

/// A run that can be a region.
struct Candidate {
  Extent Text;
  /// Keyed by the name and by where it is declared.
  std::map<std::pair<StringRef, SourceLocation>, OuterVariable> Variables;
  FunctionSet Callees;
  bool MayMap = true;
};

class Chooser {
public:
  Chooser(ASTContext &Context, ArrayRef<RegionKind> Kinds, unsigned Seed)
      : Context(Context), Whole(Context), Kinds(Kinds), Random(Seed) {}

  std::vector<Region> choose() {
    for (const FunctionDecl *Function : Whole.functions()) {
      Body = Function->getBody();
      ResultType = spellResultType(Function, Context);
      forEachRun(Body, [&](Run Statements, bool EndsScope) {
        chooseAmong(Statements, EndsScope);
      });
    }
    return std::move(Chosen);
  }

private:
  /// A number below `Count`. The standard's distributions differ by library.
  size_t draw(size_t Count) { return Random() % Count; }

  /// Cuts the statements into runs, and makes regions of those that can be.
  void chooseAmong(Run Statements, bool EndsScope) {
    while (!Statements.empty()) {
      size_t Length = draw(3) ? 1 : 1 + draw(MostStatements);
      if (Length > Statements.size() || draw(12) == 0)
        Length = Statements.size();
      for (; Length > 0; --Length) {
        Run Part = Statements.take_front(Length);
        bool IsLast = Length == Statements.size();
        if (tryRegion(Part, EndsScope && IsLast)) {
          chooseAmong(Part, EndsScope && IsLast);
          break;
        }
      }
      Statements = Statements.drop_front(std::max<size_t>(Length, 1));
    }
  }

  bool tryRegion(Run Statements, bool EndsScope) {
    std::optional<Extent> Text = extentOf(Statements, Context);
    if (!Text || (!EndsScope && extendsScope(Statements)))
      return false;
    // The value of a `return` is wrapped only once.
    const Stmt *Value = returnedValue(Statements, *Text);
    if (Value && !Chosen.empty() && Chosen.back().Text.Begin == Text->Begin)
      return false;
    SmallVector<RegionKind> Around;
    for (const Region &Outer : Chosen)
      if (Outer.Text.contains(Text->Begin))
        Around.push_back(Outer.Kind);
    bool Skips = Around.empty() ? draw(8) == 0 : draw(4 * Around.size()) != 0;
    if (Skips || Around.size() >= MostDepth ||
        !isStructuredBlock(Value ? Run(Value) : Statements, Body))
      return false;
    std::optional<Candidate> Found = examine(Statements, *Text);
    if (!Found)
      return false;

    SmallVector<RegionKind> Allowed;
    for (RegionKind Kind : Kinds)
      if (allows(Kind, *Found, Around))
        Allowed.push_back(Kind);
    if (Allowed.empty())
      return false;
    RegionKind Kind = Allowed[draw(Allowed.size())];
    if (isDevice(Kind)) {
      HaveDeviceRegions.insert(Body->getBeginLoc());
      RunOnDevice.insert_range(Found->Callees);
    }
    Chosen.push_back({Kind, directive(Kind, *Found, Value), *Text,
                      needsBraces(Statements), Value ? ResultType : ""});
    return true;
  }

  /// The value of a lone `return`, if it can be assigned to a variable.
  const Expr *returnedValue(Run Statements, Extent Text) const {
    const auto *Return = dyn_cast<ReturnStmt>(Statements.front());
    const SourceManager &Sources = Context.getSourceManager();
    if (!Return || Statements.size() > 1 || ResultType.empty() ||
        !Return->getRetValue() || Return->getBeginLoc().isMacroID() ||
        Sources.getBufferData(Sources.getMainFileID())[Text.End - 1] != ';')
      return nullptr;
    const Expr *Value = Return->getRetValue()->IgnoreImplicit();
    return isa<InitListExpr>(Value) ? nullptr : Value;
  }

  std::optional<Candidate> examine(Run Statements, Extent Text) {
    Candidate Result{Text, {}, {}};
    for (const Stmt *Written : Statements) {
      if (Whole.instances(Written).empty())
        return std::nullopt;
      for (const Stmt *S : Whole.instances(Written)) {
        Effects Code = effectsOf(S);
        if (Code.NeedsFrame || Whole.mayUnwind(Code))
          return std::nullopt;
        Result.Callees.insert_range(Whole.reachedFrom(Code));
        for (const Use &U : Code.Uses)
          addUse(U, Result);
      }
    }
    return Result;
  }

  void addUse(const Use &U, Candidate &Result) const {
    const SourceManager &Sources = Context.getSourceManager();
    const auto *Variable = dyn_cast<VarDecl>(U.Variable);
    QualType Type = U.Variable->getType();
    bool IsThreadLocal = Variable && Variable->getTLSKind();
    Result.MayMap &= !IsThreadLocal;
    auto [File, Offset] =
        Sources.getDecomposedExpansionLoc(U.Variable->getLocation());
    bool IsInside =
        File == Sources.getMainFileID() && Result.Text.contains(Offset);
    if (IsInside && !(Variable && Variable->hasExternalStorage()))
      return;

    const IdentifierInfo *Name = U.Variable->getIdentifier();
    OuterVariable &Outer =
        Result.Variables[{Name ? Name->getName() : "",
                          U.Variable->getCanonicalDecl()->getLocation()}];
    Outer.MayList &= Variable && Name && U.ByName && !IsInside &&
                     !IsThreadLocal && !Name->hadMacroDefinition() &&
                     !Whole.isPackElement(Variable) &&
                     !isa<VarTemplateSpecializationDecl>(Variable);
    Outer.MayCopy &= Variable && U.How == Access::Read &&
                     changesOnlyByName(Variable) &&
                     hasPlainCopies(Type, Context);
    Type = Type.getNonReferenceType();
    Outer.IsScalar |= !Type->isArrayType() && !Type->isRecordType();
    Outer.MayList &= !Type->isFunctionType();
    Outer.IsConst |= Type.isConstQualified();
    Result.MayMap &= !Type->isIncompleteType();
  }

  /// True if a run that does not write the variable sees one value of it.
  bool changesOnlyByName(const VarDecl *Variable) const {
    if (Variable->hasLocalStorage())
      return Whole.accessTo(Variable) != Access::Escape;
    return Whole.accessTo(Variable) == Access::Read &&
           Variable->hasDefinition() && !Variable->hasAttrs();
  }

  bool allows(RegionKind Kind, const Candidate &Found,
              ArrayRef<RegionKind> Around) const {
    // The two families do not nest in each other, nor OpenACC in itself.
    if (llvm::is_contained(Around, RegionKind::Serial) ||
        (Kind == RegionKind::Serial && !Around.empty()))
      return false;
    if (!isDevice(Kind))
      return true;
    SourceLocation Self = Body->getBeginLoc();
    if (!Found.MayMap || llvm::any_of(Around, isDevice) ||
        RunOnDevice.contains(Self) ||
        llvm::any_of(Found.Callees, [&](SourceLocation Callee) {
          return Callee == Self || HaveDeviceRegions.contains(Callee);
        }))
      return false;
    // OpenACC copies each scalar that no clause lists.
    return Kind != RegionKind::Serial ||
           llvm::all_of(llvm::make_second_range(Found.Variables),
                        [](const OuterVariable &V) {
                          return !V.IsScalar || V.MayCopy || V.MayList;
                        });
  }

  std::string directive(RegionKind Kind, const Candidate &Found,
                        bool SetsResult) {
    std::map<StringRef, std::vector<StringRef>> Lists;
    if (SetsResult && Kind == RegionKind::Serial)
      Lists["copyout"].push_back(ResultName);
    bool Copies = draw(2);
    for (const auto &[Key, Variable] : Found.Variables) {
      if (!Variable.MayList)
        continue;
      if (Variable.MayCopy) {
        if (Copies && draw(4))
          Lists["firstprivate"].push_back(Key.first);
      } else if (Kind == RegionKind::Serial && Variable.IsScalar) {
        Lists[Variable.IsConst ? "copyin" : "copy"].push_back(Key.first);
      }
    }
    std::string Text = opening(Kind);
    for (const auto &[Clause, Names] : Lists)
      Text += (" " + Clause + "(" + llvm::join(Names, ", ") + ")").str();
    return Text;
  }

  static const char *opening(RegionKind Kind) {
    switch (Kind) {
    case RegionKind::Parallel:
      return "omp parallel num_threads(1)";
    case RegionKind::Task:
      return "omp task if(0) default(shared)";
    case RegionKind::Target:
      return "omp target defaultmap(tofrom)";
    case RegionKind::Serial:
      return "acc serial";
    }
    llvm_unreachable("every kind has a directive");
  }

  ASTContext &Context;
  Program Whole;
  ArrayRef<RegionKind> Kinds;
  std::mt19937 Random;
  /// The body of the function whose regions are being chosen.
  const Stmt *Body = nullptr;
  /// How that function's result type is spelt; see `spellResultType`.
  std::string ResultType;
  FunctionSet HaveDeviceRegions, RunOnDevice;
  std::vector<Region> Chosen;
};

} // namespace

std::vector<Region> chooseRegions(ASTContext &Context,
                                  ArrayRef<RegionKind> Kinds, unsigned Seed) {
  return Chooser(Context, Kinds, Seed).choose();
}

} // namespace depragma::wrap
