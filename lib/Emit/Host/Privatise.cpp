//===- Privatise.cpp - Private copies -------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   firstprivate(x) lastprivate(x)
//   -->   int *dp_x_original = &x;   int x = *dp_x_original;
//         ...   if (last) *dp_x_original = x;
//
//===----------------------------------------------------------------------===//

#include "Host.h"
#include "depragma/Facts/Expressions.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace depragma::host {

std::vector<std::string> extentsInRegion(const Context &Cx,
                                         const NamedDecl *D) {
  std::vector<std::string> Extents =
      Cx.Types.measureExtents(WrittenType::of(D).Type, "");
  for (auto [I, Extent] : llvm::enumerate(Extents)) {
    Extent = Cx.nameFor(D, "extent" + std::to_string(I));
    if (!Cx.isCxx())
      Extent = Cx.Write("dp_data->$extent", Extent).str();
  }
  return Extents;
}

/// Whether the type as it was written means the same, and is no reference,
/// at `N` and whatever the template's arguments.
static bool printsWellInCxx(const Context &Cx, const Node &N,
                            const ValueDecl *Variable) {
  QualType T = typeOf(Variable);
  const auto *Declared = dyn_cast<DeclaratorDecl>(Variable);
  if (!Declared || !Declared->getTypeSourceInfo() ||
      Declared->getTypeSourceInfo()->getType()->getContainedDeducedType() ||
      !Cx.Types.canName(T) || Cx.Types.mayBeHidden(T))
    return false;
  const Type *Innermost = T.getTypePtr();
  // The names in a type from another scope, even those in an array's size, may
  // mean something else here.
  const bool SameScopes = isLocalTo(Variable, N.Function);
  while (isa<PointerType>(Innermost) ||
         (SameScopes && isa<ConstantArrayType>(Innermost)))
    Innermost = Innermost->getPointeeOrArrayElementType();
  return (isa<BuiltinType>(Innermost) && !Innermost->isDependentType()) ||
         (SameScopes && (!T->isDependentType() || isa<PointerType>(T)));
}

/// The variable's type, taken from the variable itself. A template would lose a
/// typedef's attributes, so one is used only where there is no other way.
static std::string typeFromVariable(const Context &Cx, const Node &N,
                                    const ValueDecl *Variable, bool KeepConst,
                                    bool IsReference) {
  QualType T = typeOf(Variable);
  const std::string Declared = Cx.declaredType(Variable, N.Parent);
  const bool IsConst = Cx.File.AST.getBaseElementType(T).isConstQualified();
  if (!KeepConst && T.isRestrictQualified())
    return "depragma::plain<" + Declared + ">";
  if (!KeepConst && (IsConst || T->isDependentType()))
    return "depragma::private_t<" + Declared + ">";
  const bool AddsConst =
      KeepConst && !IsConst && isConstIn(Variable, N.Function);
  const bool MayBeReference = !isa<VarDecl, FieldDecl>(Variable) ||
                              T->isDependentType() ||
                              Variable->getType()->isReferenceType() ||
                              ir::isRebound(Variable, N.Parent);
  return (AddsConst ? "const " : "") +
         (!MayBeReference || (IsReference && !AddsConst) ? Declared
          : T->isDependentType()
              ? "depragma::object_t<" + Declared + ">"
              : "__typeof__(" + Cx.lvalue(Variable, N.Parent) + ")");
}

std::string declareLike(const Context &Cx, const Node &N,
                        const ValueDecl *Variable, StringRef Declarator,
                        bool KeepConst) {
  WrittenType T = WrittenType::of(Variable);
  if (!KeepConst)
    T = T.withoutConst(Cx.File.AST);
  else if (Cx.isCxx() && isConstIn(Variable, N.Function))
    T.Type.addConst();
  bool Variably = T.Type->isVariablyModifiedType();
  if (Variably && N.IsOutlined)
    return Cx.Types.declare(T, Declarator, extentsInRegion(Cx, Variable));
  if (!Variably && (Cx.isCxx() ? printsWellInCxx(Cx, N, Variable)
                               : Cx.Types.canName(T.Type)))
    return Cx.Types.declare(T, Declarator);
  if (Variably || !Cx.isCxx())
    return spaced("__typeof__(" + Cx.lvalue(Variable, N.Parent) + ")",
                  Declarator);
  return spaced(
      typeFromVariable(Cx, N, Variable, KeepConst, Declarator.starts_with("&")),
      Declarator);
}

std::string alignmentOf(const Context &Cx, const ValueDecl *Variable) {
  if (!isOveraligned(Variable))
    return "";
  const ASTContext &AST = Cx.File.AST;
  QualType T = typeOf(Variable);
  uint64_t Bits =
      T->isDependentType() || T->isIncompleteType() ? 0 : AST.getTypeAlign(T);
  for (const AlignedAttr *Each : Variable->specific_attrs<AlignedAttr>()) {
    if (Each->isAlignmentDependent())
      return "__alignof__(" + Cx.lvalue(Variable, nullptr) + ")";
    Bits = std::max<uint64_t>(Bits, Each->getAlignment(Cx.File.AST));
  }
  return Bits == 0 ? "" : std::to_string(Bits / 8);
}

std::string aligned(const Context &Cx, const ValueDecl *Variable,
                    const std::string &Declaration) {
  const std::string Alignment = alignmentOf(Cx, Variable);
  return Alignment.empty() ? Declaration
                           : "DP_ALIGNED(" + Alignment + ") " + Declaration;
}

static Text nameOriginal(const Context &Cx, const Node &N,
                         const ValueDecl *Variable) {
  std::string Name = Cx.nameFor(Variable, "original");
  bool Variably = typeOf(Variable)->isVariablyModifiedType();
  const PrivateCopy &Copy = *N.findPrivate(Variable);
  bool InTasks = Copy.Reduces && Copy.Among == ReductionScope::Tasks;
  if (Cx.isCxx() && !Variably && !N.offloads() &&
      !(InTasks && Copy.isPointee()))
    return Cx.Write(
        InTasks ? "auto &$name = *DP_REDUCED(__builtin_addressof($original));"
                : "auto &$name = $original;",
        Name, Cx.outer(N, Variable));
  // An outlined region gets its originals as arguments.
  if (N.IsOutlined)
    return {};
  if (Cx.isCxx())
    return Cx.Write("$declaration = $original;",
                    declareLike(Cx, N, Variable, "&" + Name),
                    Cx.outer(N, Variable));
  return Cx.Write("$declaration = $address;",
                  declareLike(Cx, N, Variable, "*" + Name, /*KeepConst=*/true),
                  addressOf(Cx.outer(N, Variable)));
}

/// `(*p)` needs no parentheses on its own.
static std::string alone(StringRef Lvalue) {
  return Lvalue.starts_with("(*") ? Lvalue.drop_front().drop_back().str()
                                  : Lvalue.str();
}

std::string savedName(const Context &Cx, const PrivateCopy &Copy) {
  return Cx.nameFor(Copy.Variable, "kept");
}

bool isSavedInPlace(const Context &Cx, const Node &N, const PrivateCopy &Copy) {
  return Copy.IsSaved && Cx.isCxx() &&
         (!N.isTaskloop() || Copy.Variable->isParameterPack()) &&
         !Copy.Allocation && !typeOf(Copy.Variable)->isVariablyModifiedType();
}

bool mayHoldClassObjects(const Context &Cx, QualType T) {
  T = Cx.File.AST.getBaseElementType(T);
  return Cx.isCxx() && !T->isPointerType() &&
         (T->isDependentType() ||
          (T->isRecordType() && !T.isTrivialType(Cx.File.AST)));
}

/// Whether a task has saved only the variable's bytes, and not an object.
static bool savesBytes(const Context &Cx, const PrivateCopy &Copy) {
  return Copy.IsSaved &&
         (!Cx.isCxx() || typeOf(Copy.Variable)->isVariablyModifiedType());
}

Text firstValueAddress(const Context &Cx, const Node &N,
                       const PrivateCopy &Copy) {
  if (savesBytes(Cx, Copy))
    return Cx.Write(Cx.isCxx() ? "$name" : "dp_data->$name",
                    savedName(Cx, Copy));
  return Cx.Write("DP_ADDRESS($first)",
                  Copy.IsSaved ? savedName(Cx, Copy)
                               : alone(Cx.original(N, Copy.Variable)));
}

static Text declareCopy(const Context &Cx, const Node &N,
                        const PrivateCopy &Copy) {
  const ValueDecl *Variable = Copy.Variable;
  QualType T = typeOf(Variable);
  StringRef Name = Cx.name(Variable);
  std::string Original =
      Copy.IsSaved ? savedName(Cx, Copy) : Cx.original(N, Variable);
  // The bytes that a C task has saved can initialise a copy, which may then be
  // const.
  if (savesBytes(Cx, Copy) && !T->isArrayType() && !Cx.isCxx() &&
      T.isConstQualified())
    Original =
        Cx.Write("(*($type)$kept)", declareLike(Cx, N, Variable, "*", true),
                 firstValueAddress(Cx, N, Copy))
            .str();
  const bool ByBytes =
      T->isArrayType() ||
      (savesBytes(Cx, Copy) && (Cx.isCxx() || !T.isConstQualified()));
  bool Trivial = !T->isDependentType() &&
                 (T.isTrivialType(Cx.File.AST) || T->isVariablyModifiedType());
  const bool IsConst =
      Copy.First && !Copy.Last && isConstIn(Variable, N.Function);
  if (Copy.First && (!Trivial || IsConst) && !T->isVariablyModifiedType() &&
      (T->isArrayType() || (T->isDependentType() && !T->isPointerType())) &&
      Cx.isCxx())
    return Cx.Write(
        R"(
      $declaration($original);
      DP_UNUSED $type$name = $holder.value;)",
        aligned(Cx, Variable,
                "depragma::local<depragma::private_t<decltype(" + Original +
                    ")>> " + Cx.nameFor(Variable, "copy")),
        Original, "decltype(" + Original + ") ", Name,
        Cx.nameFor(Variable, "copy"));

  // A function-like macro of the same name must not see the parenthesis.
  const bool Constructs =
      Copy.First && !ByBytes && Cx.isCxx() && T->isRecordType();
  const bool MayBeMacro =
      Constructs && Variable->getIdentifier()->hadMacroDefinition();
  std::string Declaration =
      aligned(Cx, Variable,
              declareLike(Cx, N, Variable,
                          MayBeMacro ? "(" + Name.str() + ")" : Name.str(),
                          /*KeepConst=*/IsConst && !ByBytes));
  if (!Copy.IsRead && !Copy.Last && !(ByBytes && Copy.First))
    Declaration = "DP_UNUSED " + Declaration;
  if (Copy.First && ByBytes)
    return Cx.Write(R"(
      $declaration;
      $copy($name, $source);)",
                    Declaration,
                    mayHoldClassObjects(Cx, T) ? "DP_REBUILD" : "DP_ASSIGN",
                    Name, firstValueAddress(Cx, N, Copy));
  if (Copy.First)
    return Cx.Write(Constructs ? "$declaration($original);"
                               : "$declaration = $original;",
                    Declaration, alone(Original));
  // The compiler cannot see that the last iteration sets it.
  if (Copy.Last && !Copy.Item && !Copy.IsCounter && isOfUnknownKind(T))
    return Declaration + "{};";
  if (!Copy.Last || !T->isScalarType() || T->isEnumeralType())
    return Declaration + ";";
  return Declaration + " = " + (T->isAnyPointerType() ? Cx.null() : "0").str() +
         ";";
}

/// OpenACC's `private(p[0:n])`: the pointer leads to storage of its own.
static void addSection(const Context &Cx, const Node &N,
                       const PrivateCopy &Copy, PrivateCode &Code) {
  const ValueDecl *Variable = Copy.Variable;
  const Subscript &S = Copy.subscripts().front();
  Text Lower = S.Lower ? parenthesised(sectionBound(Cx, N, S.Lower)) : "0";
  std::string Storage = Cx.nameFor(Variable, "copy");
  std::string Count = Cx.nameFor(Variable, "count");
  const StringRef Name = Cx.name(Variable);
  const Text Type = Cx.Write("__typeof__($name)", Name);
  const Text Bytes = Cx.Write("$count * sizeof *$name", Count, Name);
  const Text Source =
      Copy.First ? Cx.original(N, Variable) + " + " + Lower : Text();
  Text &Out = Code.Declarations;
  Out.addLine(Cx.Write(
      R"(
    const dp_size $count = $length;
    DP_UNUSED $declaration;)",
      Count, S.Length ? Cx.cast("dp_size", sectionBound(Cx, N, S.Length)) : "1",
      declareLike(Cx, N, Variable, Name)));
  QualType T = typeOf(Variable);
  T = T->isPointerType() ? T->getPointeeType() : T;
  if (mayHoldClassObjects(Cx, T)) {
    // A template cannot take a row of variable length.
    std::string Element = Name.str() + "[0]";
    for (; T->isVariablyModifiedType();
         T = Cx.File.AST.getAsArrayType(T)->getElementType())
      Element += "[0]";
    Out.addLine(Cx.Write(R"(
      const depragma::dp_heap_array<decltype($element)> $storage($arguments);
      $name = $start - $lower;)",
                         Element, Storage, join({Bytes, Source}, ", "), Name,
                         Cx.pointerCast(Type, Storage + ".data()"), Lower));
    return;
  }
  Out.addLine(Cx.Write(R"(
    void *$storage = DP_PRIVATE_ALLOC($count, *$name);
    $name = $start - $lower;)",
                       Storage, Count, Name, Cx.pointerCast(Type, Storage),
                       Lower));
  if (Copy.First)
    Out.addLine(Cx.Write("__builtin_memcpy($storage, $source, $bytes);",
                         Storage, Source, Bytes));
  Code.Finish.addLine(Cx.Write("dp_private_free($storage);", Storage));
}

static Text storeLast(const Context &Cx, const Node &N,
                      const ValueDecl *Variable) {
  QualType T = typeOf(Variable);
  bool MayBeArray =
      T->isArrayType() || (T->isDependentType() && !T->isPointerType());
  return Cx.Write(MayBeArray ? "DP_ASSIGN($original, DP_ADDRESS($name));"
                             : "$original = $name;",
                  alone(Cx.original(N, Variable)), Cx.name(Variable));
}

/// Each assignment to the variable has become one that notes its chunk.
static void addConditional(const Context &Cx, const Node &N,
                           const ValueDecl *Variable, PrivateCode &Code) {
  std::string Latest = Cx.nameFor(Variable, "latest");
  Code.Declarations.addLine(
      Cx.Write("dp_assignment $latest = {0, 0};", Latest));
  Code.Finish.addLine(Cx.Write(R"(
    if (dp_assigned_last($latest))
      $store)",
                               Latest, storeLast(Cx, N, Variable)));
}

/// Declares the value from which a linear variable's steps are counted.
static Text declareStart(const Context &Cx, const Node &N,
                         const ValueDecl *Variable, StringRef Value) {
  return Cx.Write("$declaration = $value;",
                  declareLike(Cx, N, Variable, Cx.nameFor(Variable, "start")),
                  Value);
}

PrivateCode privatise(const Context &Cx, const Node &N,
                      ArrayRef<PrivateCopy> Copies) {
  PrivateCode Code;
  for (const PrivateCopy &Copy : Copies) {
    const ValueDecl *Variable = Copy.Variable;
    if (Copy.needsOriginal() && Copy.OriginalHasAddress)
      Code.Originals.addLine(nameOriginal(Cx, N, Variable));
    if (Copy.Linear && !Copy.IsSaved)
      Code.Declarations.addLine(
          declareStart(Cx, N, Variable,
                       Copy.InPlace ? Cx.outer(N, Variable)
                                    : alone(Cx.original(N, Variable))));
    if (Copy.ByValue || Copy.InPlace ||
        (Copy.IsCounter && N.is<ir::Workshare>()) ||
        isSavedInPlace(Cx, N, Copy))
      continue;
    if (Copy.Allocation) {
      addAllocated(Cx, N, Copy, Code);
      if (Copy.Reduces)
        addReduction(Cx, N, Copy, Code);
      continue;
    }
    if (Copy.Reduces || Copy.isSection()) {
      Copy.Reduces ? addReduction(Cx, N, Copy, Code)
                   : addSection(Cx, N, Copy, Code);
      continue;
    }
    // A constructor runs even for a copy that is never used.
    bool MayConstruct = Cx.isCxx() &&
                        !typeOf(Variable).isTrivialType(Cx.File.AST) &&
                        !typeOf(Variable)->isVariablyModifiedType();
    if (Copy.IsUsed || Copy.needsOriginal() || Copy.IsSaved ||
        (MayConstruct && Copy.Item))
      Code.Declarations.addLine(declareCopy(Cx, N, Copy));
    if (Copy.Linear && Copy.IsSaved)
      Code.Declarations.addLine(
          declareStart(Cx, N, Variable, Cx.name(Variable)));
    if (Copy.Conditional && N.is<ir::Workshare, ir::Sections>())
      addConditional(Cx, N, Variable, Code);
    else if (Copy.Last)
      Code.LastValues.addLine(storeLast(Cx, N, Variable));
  }
  return Code;
}

PrivateCode privatise(const Context &Cx, const Node &N) {
  PrivateCode Code = privatise(Cx, N, N.Privates);
  for (const PrivateCopy &Partial : N.Partials)
    addPartial(Cx, N, Partial, Code);
  addUsedAllocators(Cx, N, Code);
  Code.Declarations.addLine(barrier(Cx, N.AfterCopies));
  return Code;
}

} // namespace depragma::host
