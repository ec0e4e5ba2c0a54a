//===- Privatise.cpp - Private copies -------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   firstprivate(x) lastprivate(x)
//   -->   int *dp_x_original = &x;   int x = *dp_x_original;
//         ...   if (last) *dp_x_original = x;
//
//===----------------------------------------------------------------------===//

#include "Host.h"
#include "depragma/Analysis/Expressions.h"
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
/// wherever the variable is visible and whatever the template's arguments.
static bool printsWellInCxx(const Context &Cx, const ValueDecl *Variable) {
  QualType T = typeOf(Variable);
  const auto *Declared = dyn_cast<DeclaratorDecl>(Variable);
  if (!Declared || !Declared->getTypeSourceInfo() ||
      Declared->getTypeSourceInfo()->getType()->getContainedDeducedType() ||
      !Cx.Types.canName(T))
    return false;
  const Type *Innermost = T.getTypePtr();
  while (isa<PointerType, ConstantArrayType>(Innermost))
    Innermost = Innermost->getPointeeOrArrayElementType();
  return isa<BuiltinType>(Innermost) ||
         (isLocal(Variable) && (!T->isDependentType() || isa<PointerType>(T)));
}

std::string declareLike(const Context &Cx, const Construct &C,
                        const ValueDecl *Variable, StringRef Declarator,
                        bool KeepConst) {
  WrittenType T = WrittenType::of(Variable);
  T = KeepConst ? T : T.withoutConst(Cx.File.AST);
  bool Variably = T.Type->isVariablyModifiedType();
  if (Variably && C.isOutlined())
    return Cx.Types.declare(T, Declarator, extentsInRegion(Cx, Variable));
  if (!Variably &&
      (Cx.isCxx() ? printsWellInCxx(Cx, Variable) : Cx.Types.canName(T.Type)))
    return Cx.Types.declare(T, Declarator);
  std::string Name = Cx.lvalue(Variable, C.Parent);
  if (Variably || !Cx.isCxx())
    return ("__typeof__(" + Name + ") " + Declarator).str();
  return (KeepConst ? "decltype(" + Name + ") "
                    : "depragma::private_t<decltype(" + Name + ")> ") +
         Declarator.str();
}

static Text nameOriginal(const Context &Cx, const Construct &C,
                         const ValueDecl *Variable) {
  std::string Name = Cx.nameFor(Variable, "original");
  bool Variably = typeOf(Variable)->isVariablyModifiedType();
  const PrivateCopy &Copy = *Cx.Plans[C].findPrivate(Variable);
  bool InTasks = Copy.Reduces && Copy.Among == ReductionScope::Tasks;
  if (Cx.isCxx() && !Variably && !C.is(Leaf::Target) &&
      !(InTasks && Copy.isPointee()))
    return Cx.Write(
        InTasks ? "auto &$name = *DP_REDUCED(__builtin_addressof($original));"
                : "auto &$name = $original;",
        Name, Cx.lvalue(Variable, C.Parent));
  // A region is handed its originals.
  if (C.isOutlined())
    return {};
  if (Cx.isCxx())
    return Cx.Write("$declaration = $original;",
                    declareLike(Cx, C, Variable, "&" + Name),
                    Cx.lvalue(Variable, C.Parent));
  return Cx.Write("$declaration = $address;",
                  declareLike(Cx, C, Variable, "*" + Name, /*KeepConst=*/true),
                  Cx.address(Variable, C.Parent));
}

/// `(*p)` needs no parentheses on its own.
static std::string alone(StringRef Lvalue) {
  return Lvalue.starts_with("(*") ? Lvalue.drop_front().drop_back().str()
                                  : Lvalue.str();
}

std::string keptName(const Context &Cx, const PrivateCopy &Copy) {
  return Cx.nameFor(Copy.Variable, "kept");
}

bool keepsInPlace(const Context &Cx, const Construct &C,
                  const PrivateCopy &Copy) {
  return Copy.Kept && Cx.isCxx() && C.is(Leaf::Task) && !Copy.Allocation &&
         !typeOf(Copy.Variable)->isVariablyModifiedType();
}

/// Whether a task has kept only the variable's bytes, and not an object.
static bool keepsBytes(const Context &Cx, const PrivateCopy &Copy) {
  return Copy.Kept &&
         (!Cx.isCxx() || typeOf(Copy.Variable)->isVariablyModifiedType());
}

Text firstValueAddress(const Context &Cx, const Construct &C,
                       const PrivateCopy &Copy) {
  if (keepsBytes(Cx, Copy))
    return Cx.Write(Cx.isCxx() ? "$name" : "dp_data->$name",
                    keptName(Cx, Copy));
  return Cx.Write("DP_ADDRESS($first)",
                  Copy.Kept ? keptName(Cx, Copy)
                            : alone(Cx.original(C, Copy.Variable)));
}

static Text declareCopy(const Context &Cx, const Construct &C,
                        const PrivateCopy &Copy) {
  const ValueDecl *Variable = Copy.Variable;
  QualType T = typeOf(Variable);
  StringRef Name = Variable->getName();
  std::string Original =
      Copy.Kept ? keptName(Cx, Copy) : Cx.original(C, Variable);
  bool ByBytes = T->isArrayType() || keepsBytes(Cx, Copy);
  bool Trivial = !T->isDependentType() &&
                 (T.isTrivialType(Cx.File.AST) || T->isVariablyModifiedType());
  if (Copy.First && !Trivial &&
      (T->isArrayType() || (T->isDependentType() && !T->isPointerType())) &&
      Cx.isCxx())
    return Cx.Write(R"(
      depragma::local<$type> $holder($original);
      DP_UNUSED auto &$name = $holder.value;)",
                    "depragma::private_t<decltype(" + Original + ")>",
                    Cx.nameFor(Variable, "copy"), Original, Name);

  std::string Declaration = declareLike(
      Cx, C, Variable, Name, /*KeepConst=*/Copy.First && !Copy.Last &&
                                 !ByBytes && T.isConstQualified() &&
                                 !Variable->getType()->isReferenceType());
  if (unsigned Bits = Variable->hasAttr<AlignedAttr>() && !T->isDependentType()
                          ? Variable->getMaxAlignment()
                          : 0)
    Declaration +=
        " __attribute__((aligned(" + std::to_string(Bits / 8) + ")))";
  if (!Copy.IsRead && !Copy.Last && !(ByBytes && Copy.First))
    Declaration = "DP_UNUSED " + Declaration;
  if (Copy.First && ByBytes)
    return Cx.Write(R"(
      $declaration;
      DP_ASSIGN($name, $source);)",
                    Declaration, Name, firstValueAddress(Cx, C, Copy));
  if (Copy.First)
    return Cx.Write(Cx.isCxx() && T->isRecordType()
                        ? "$declaration($original);"
                        : "$declaration = $original;",
                    Declaration, alone(Original));
  // The compiler cannot see that the last iteration sets it.
  return Declaration + (Copy.Last && T->isScalarType() && !T->isEnumeralType()
                            ? " = 0;"
                            : ";");
}

/// OpenACC's `private(p[0:n])`: the pointer leads to storage of its own.
static void addSection(const Context &Cx, const Construct &C,
                       const PrivateCopy &Copy, PrivateCode &Code) {
  const ValueDecl *Variable = Copy.Variable;
  const Subscript &S = Copy.subscripts().front();
  Text Lower = S.Lower ? parenthesised(Cx.clause(C, S.Lower)) : "0";
  std::string Storage = Cx.nameFor(Variable, "copy");
  std::string Count = Cx.nameFor(Variable, "count");
  Code.Declarations.addLine(
      Cx.Write(R"(
    const dp_size $count = (dp_size)$length;
    DP_UNUSED $declaration;
    void *$storage = dp_private_alloc($count * sizeof *$name);
    $name = (__typeof__($name))$storage - $lower;)",
               Count, S.Length ? parenthesised(Cx.clause(C, S.Length)) : "1",
               declareLike(Cx, C, Variable, Variable->getName()), Storage,
               Variable->getName(), Lower));
  if (Copy.First)
    Code.Declarations.addLine(Cx.Write("__builtin_memcpy($storage, $original + "
                                       "$lower, $count * sizeof *$name);",
                                       Storage, Cx.original(C, Variable), Lower,
                                       Count, Variable->getName()));
  Code.Finish.addLine(Cx.Write("dp_private_free($storage);", Storage));
}

static Text storeLast(const Context &Cx, const Construct &C,
                      const ValueDecl *Variable) {
  QualType T = typeOf(Variable);
  bool MayBeArray =
      T->isArrayType() || (T->isDependentType() && !T->isPointerType());
  return Cx.Write(MayBeArray ? "DP_ASSIGN($original, DP_ADDRESS($name));"
                             : "$original = $name;",
                  alone(Cx.original(C, Variable)), Variable->getName());
}

/// Each assignment to the variable has become one that notes its chunk.
static void addConditional(const Context &Cx, const Construct &C,
                           const ValueDecl *Variable, PrivateCode &Code) {
  std::string Latest = Cx.nameFor(Variable, "latest");
  Code.Declarations.addLine(
      Cx.Write("dp_assignment $latest = {0, 0};", Latest));
  Code.Finish.addLine(Cx.Write(R"(
    if (dp_assigned_last($latest))
      $store)",
                               Latest, storeLast(Cx, C, Variable)));
}

PrivateCode privatise(const Context &Cx, const Plan &P) {
  const Construct &C = *P.Of;
  PrivateCode Code;

  for (const PrivateCopy &Copy : P.Privates) {
    const ValueDecl *Variable = Copy.Variable;
    if (Copy.needsOriginal() &&
        (C.isOutlined() || Copy.First || Copy.Last || Copy.Reduces))
      Code.Originals.addLine(nameOriginal(Cx, C, Variable));
    if (Copy.Linear) {
      std::string Start = Copy.InPlace ? Cx.lvalue(Variable, C.Parent)
                                       : alone(Cx.original(C, Variable));
      Code.Declarations.addLine(Cx.Write(
          "$declaration = $start;",
          declareLike(Cx, C, Variable, Cx.nameFor(Variable, "start")), Start));
    }
    if (Copy.ByValue || Copy.InPlace || (Copy.IsCounter && C.sharesLoop()) ||
        keepsInPlace(Cx, C, Copy))
      continue;
    if (Copy.Allocation) {
      addAllocated(Cx, C, Copy, Code);
      continue;
    }
    if (Copy.Reduces || Copy.isSection()) {
      Copy.Reduces ? addReduction(Cx, P, Copy, Code)
                   : addSection(Cx, C, Copy, Code);
      continue;
    }
    // A constructor runs even for a copy that is never used.
    bool MayConstruct = Cx.isCxx() &&
                        !typeOf(Variable).isTrivialType(Cx.File.AST) &&
                        !typeOf(Variable)->isVariablyModifiedType();
    if (Copy.IsUsed || Copy.needsOriginal() || Copy.Kept ||
        (MayConstruct && Copy.Item))
      Code.Declarations.addLine(declareCopy(Cx, C, Copy));
    if (Copy.Conditional && (C.is(Leaf::For) || C.is(Leaf::Sections)))
      addConditional(Cx, C, Variable, Code);
    else if (Copy.Last)
      Code.LastValues.addLine(storeLast(Cx, C, Variable));
  }
  for (const PrivateCopy &Partial : P.Partials)
    addPartial(Cx, P, Partial, Code);
  addUsedAllocators(Cx, C, Code);
  if (P.NeedsStartBarrier)
    Code.Declarations.addLine("dp_barrier();");
  return Code;
}

} // namespace depragma::host
