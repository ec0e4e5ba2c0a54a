//===- Reduction.cpp - Reductions, built in and declared ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   reduction(+ : sum)
//   -->   double sum = 0;   ...   dp_reduce(DP_ADD, dp_sum_original, sum);
//
//===----------------------------------------------------------------------===//

#include "Host.h"
#include "depragma/Facts/Expressions.h"
#include "clang/AST/DeclCXX.h"
#include "llvm/ADT/StringSwitch.h"

using namespace clang;

namespace depragma::host {
namespace {

/// A built-in operator's names in the runtime.
struct Builtin {
  StringRef InC, InCxx;
  /// Its identity, where that is the same for every arithmetic type.
  StringRef Identity;
};

Builtin builtin(StringRef Identifier) {
  return llvm::StringSwitch<Builtin>(Identifier)
      .Case("*", {"DP_MUL", "mul", "1"})
      .Case("&", {"DP_BIT_AND", "bit_and", ""})
      .Case("|", {"DP_BIT_OR", "bit_or", "0"})
      .Case("^", {"DP_BIT_XOR", "bit_xor", "0"})
      .Case("&&", {"DP_AND", "logical_and", "1"})
      .Case("||", {"DP_OR", "logical_or", "0"})
      .Case("min", {"DP_MIN", "min", ""})
      .Case("max", {"DP_MAX", "max", ""})
      .Default({"DP_ADD", "add", "0"});
}

class ReductionWriter {
public:
  ReductionWriter(const Context &Cx, const Node &N, const PrivateCopy &Copy,
                  PrivateCode &Code, bool IsPartial = false)
      : Cx(Cx), Write(Cx.Write), N(N), Copy(Copy), How(*Copy.Reduces),
        Code(Code), Variable(Copy.Variable), IsPartial(IsPartial),
        Name(IsPartial         ? Cx.nameFor(Variable, "partial")
             : Copy.Allocation ? Cx.lvalue(Variable, &N)
                               : Cx.name(Variable).str()),
        Original(N.is<ir::Taskgroup>() ? Cx.outer(N, Variable)
                                       : Cx.original(N, Variable)),
        Op(builtin(How.Builtin)), Alone(Copy.Among != ReductionScope::Team),
        Element(reducedType(typeOf(Variable), Copy.subscripts().size(),
                            Cx.File.AST)) {}

  void run() {
    // A sum that no clause asked for must keep even the sign of a zero.
    if (!Copy.Item && Op.InC == "DP_ADD" && Element->isRealFloatingType())
      Op.Identity =
          Element->isSpecificBuiltinType(BuiltinType::Float) ? "-0.0f" : "-0.0";
    if (Copy.isSection() || typeOf(Variable)->isArrayType())
      Cx.isCxx() ? arrayInCxx() : arrayInC();
    else if (!Cx.isCxx())
      scalarInC();
    else if (!Copy.OriginalHasAddress)
      packedMember();
    else if (!Copy.Scans && llvm::any_of(How.Declared, [](const auto *R) {
               return isBuiltInPlace(*R);
             }))
      objectInCxx();
    else
      scalarInCxx();
    if (IsPartial || (isInTasks() && N.MaySynchronise))
      tellTasks();
  }

  Text combine(StringRef Out, StringRef In) const {
    if (Cx.isCxx())
      return Write("depragma::combine<$reducer>($out, $in);", scalarReducer(),
                   Out, In);
    if (!How.Declared.empty())
      return Write("$combine(&$out, &$in);", declaredInC("combine"), Out, In);
    if (How.Builtin == "min" || How.Builtin == "max")
      return Write("$out = $in $test $out ? $in : $out;", Out, In,
                   How.Builtin == "min" ? "<" : ">");
    return Write("$out = $out $op $in;", Out,
                 How.Builtin == "-" ? "+" : How.Builtin, In);
  }

private:
  bool isInTasks() const { return Copy.Among == ReductionScope::Tasks; }

  /// Whether each copy goes straight into a result that threads share.
  bool combinesAtOnce() const {
    return isInTasks() || Copy.Among == ReductionScope::AtOnce;
  }

  std::string role(StringRef Role) const {
    return Cx.nameFor(Variable, (IsPartial ? "partial_" : "") + Role.str());
  }

  /// Where the copy goes, given where the original is.
  Text destination(const Text &Pointer) const {
    return isInTasks() ? Write("DP_PARTIAL($pointer)", Pointer) : Pointer;
  }

  /// Records, for the tasks that begin here, what the variable's name stands
  /// for and where any partial result is.
  void tellTasks() {
    bool IsArray = Copy.isSection() || typeOf(Variable)->isArrayType();
    auto Start = [&](StringRef Lvalue) {
      return Write(IsArray ? "DP_ADDRESS($array[0])" : "DP_ADDRESS($scalar)",
                   Lvalue);
    };
    Text Result = Write("$null, $null, 0", Cx.null());
    if (IsPartial && !IsArray)
      Result = Write("$original, $partial, sizeof $name", Start(Original),
                     Start(Name), Name);
    else if (IsPartial && Cx.isCxx())
      Result =
          Write("$copy.original(), $copy.data(), $copy.bytes()", role("copy"));
    else if (IsPartial)
      Result = Write("DP_ADDRESS(*$part), $copy, $count * sizeof *$copy",
                     role("part"), role("copy"), role("count"));
    Code.Declarations.addLine(Write(
        R"(
      dp_task_reduction $record;
      dp_reduction_begin($arguments);)",
        role("record"),
        Write.list(
            {"&" + role("record"), Start(Original),
             N.is<ir::Taskgroup>() ? Cx.null() : Start(Cx.name(Variable)),
             Result},
            24)));
    Code.Finish.addLine("dp_reduction_end();");
  }

  /// A scan stores its result by itself.
  void finishScalar(const Text &Reduce) {
    if (combinesAtOnce())
      finish(Reduce);
    else if (!Copy.Scans)
      Code.Finish.addLine(Reduce);
  }

  /// Adds code that combines into the original by itself. Other gangs may be
  /// doing the same.
  void finish(const Text &Combine) {
    bool Locks = Copy.Among == ReductionScope::AllTeams || combinesAtOnce();
    Code.Finish.addLine(Locks ? "dp_gang_lock();" : "")
        .addLine(Combine)
        .addLine(Locks ? "dp_gang_unlock();" : "");
  }

  /// Of the runtime's three functions for a scalar, the one for this scope.
  StringRef action() const {
    return Copy.Among == ReductionScope::Thread || combinesAtOnce() ? "combine"
           : Copy.Among == ReductionScope::Team ? "reduce"
                                                : "gang_reduce";
  }

  /// What comes before the `=` that gives the copy its first value.
  std::string declareCopy() const {
    if (Copy.Allocation)
      return Name;
    return aligned(Cx, Variable, declareLike(Cx, N, Variable, Name));
  }

  std::string declaredInC(StringRef Role) const {
    return Cx.Free.get(Cx.nameOf(*How.Declared.front()) + "_" + Role);
  }

  /// A loop that runs `Statement` for each `dp_k` below `Count`.
  Text forEach(const Text &Count, const Text &Statement) const {
    return scopeLoop(Cx, Write(R"(
      for (dp_size dp_k = 0; dp_k < $count; dp_k++)
        $statement)",
                               Count, Statement));
  }

  /// Combines values of a type that the runtime does not know.
  void finishByOperator(const Text &To, const Text &From, const Text &Count) {
    Code.Finish.addLine("dp_gang_lock();")
        .addLine(
            forEach(Count, combine(Write("($to)[dp_k]", destination(To)).str(),
                                   Write("($from)[dp_k]", From).str())))
        .addLine("dp_gang_unlock();");
  }

  void scalarInC() {
    std::string Declaration = declareCopy();
    if (!How.Declared.empty()) {
      Code.Declarations.addLine(Declaration + ";")
          .addLine(
              How.Declared.front()->Initializer
                  ? Write("$initialise(&$name, $original);",
                          declaredInC("initialise"), Name, addressOf(Original))
                  : Write(
                        "__builtin_memset(DP_ADDRESS($name), 0, sizeof $name);",
                        Name));
      if (!Copy.Scans)
        finish(Write(Alone ? "$combine($original, &$name);"
                           : "dp_reduce_with($combine, $original, &$name, 1);",
                     declaredInC("combine"), destination(addressOf(Original)),
                     Name));
      return;
    }
    Text Identity = Op.Identity.empty()
                        ? Write("DP_IDENTITY($op, $name)", Op.InC, Name)
                        : Text(Op.Identity);
    Code.Declarations.addLine(
        Write("$declaration = $identity;", Declaration, Identity));
    if (Element->isComplexIntegerType() && !Copy.Scans)
      return finishByOperator(addressOf(Original), "&" + Name, "1");
    finishScalar(Write("$action($op, $original, $name);",
                       "dp_" + action().str(), Op.InC,
                       destination(addressOf(Original)), Name));
  }

  std::string reducerClass(const DeclaredReduction &R) const {
    const DeclContext *Home = R.Marker->getDeclContext();
    std::string Scope;
    if (const auto *Named = dyn_cast<NamedDecl>(Home);
        Named && !Home->isFunctionOrMethod() && !Home->isDependentContext()) {
      PrintingPolicy Policy = Cx.File.AST.getPrintingPolicy();
      Policy.SuppressUnwrittenScope = true;
      llvm::raw_string_ostream Out(Scope);
      for (const auto *Space = dyn_cast<NamespaceDecl>(Named);
           Space && Space->isAnonymousNamespace();
           Space = dyn_cast_if_present<NamespaceDecl>(Named))
        Named = dyn_cast<NamedDecl>(Space->getParent());
      if (Named) {
        Named->printQualifiedName(Out, Policy);
        Out << "::";
      }
    }
    return Scope + Cx.nameOf(R);
  }

  Text reducer(const Text &Type) const {
    SmallVector<Text> Choices;
    for (const DeclaredReduction *R : How.Declared)
      Choices.push_back(
          Write("depragma::$adapter<$class>",
                isBuiltInPlace(*R) ? "declared_in_place" : "declared",
                reducerClass(*R)));
    if (!How.Builtin.empty())
      Choices.emplace_back("depragma::" + Op.InCxx.str());
    return Choices.size() == 1 ? Choices.front()
                               : Write("depragma::reducer_for<$type, $choices>",
                                       Type, depragma::join(Choices, ", "));
  }

  Text scalarReducer() const {
    return reducer("depragma::plain<decltype(" + Original + ")>");
  }

  void scalarInCxx() {
    Text Reducer = scalarReducer();
    bool Plain = How.Declared.empty() && !Op.Identity.empty() &&
                 Element->isArithmeticType() && !Element->isEnumeralType();
    Text Initial = Plain ? Text(Op.Identity)
                         : Write("depragma::initial<$reducer>($original)",
                                 Reducer, Original);
    Code.Declarations.addLine(
        Write("$declaration = $initial;", declareCopy(), Initial));
    finishScalar(Write(
        "depragma::$action<$reducer>($original, $name);", action(), Reducer,
        isInTasks() ? "*" + destination("__builtin_addressof(" + Original + ")")
                    : Text(Original),
        Name));
  }

  /// The runtime combines through a pointer, which this original cannot have.
  void packedMember() {
    Code.Declarations.addLine(Write(R"(
      $declaration = {};
      $name = depragma::initial<$reducer>($name);)",
                                    declareCopy(), Name, scalarReducer()));
    Code.Finish.addLine(Write(R"(
      dp_atomic_lock();
      auto $total = $original;
      $combine
      $original = $total;
      dp_atomic_unlock();)",
                              role("total"), Original,
                              combine(role("total"), Name)));
  }

  /// An object that must stay where it was built is kept as an array of one.
  void objectInCxx() {
    const std::string Storage = role("copy");
    Code.Declarations.addLine(Write(
        R"(
      depragma::private_array<$reducer, depragma::plain<decltype($original)>> $storage(__builtin_addressof($original), 1$alignment);
      auto &$name = *$storage.data();)",
        scalarReducer(), Original, Storage, alignmentArgument(), Name));
    finishArray(Storage);
  }

  std::string alignmentArgument() const {
    const std::string Alignment =
        Copy.isPointee() ? "" : alignmentOf(Cx, Variable);
    return Alignment.empty() ? "" : ", " + Alignment;
  }

  void finishArray(StringRef Storage) {
    finish(Write(
        "$storage.$action($into);", Storage, Alone ? "combine" : "reduce",
        isInTasks() ? destination(Storage.str() + ".original()") : Text()));
  }

  /// The reduced part of the array, as a run of innermost elements.
  struct Part {
    /// The first of them, given the array or pointer.
    Text Subscripts;
    Text Count;
    bool FromStart = true;
  };

  Part part() const {
    Part Result;
    std::vector<Text> Factors;
    std::string Prefix = Original;
    QualType T = typeOf(Variable);
    ArrayRef<Subscript> Written = Copy.subscripts();
    for (size_t I = 0; I < Written.size() || T->isArrayType(); ++I) {
      const Subscript *S = I < Written.size() ? &Written[I] : nullptr;
      Text Lower = S && S->Lower ? sectionBound(Cx, N, S->Lower) : "0";
      bool FromStart = Lower.str() == "0";
      Result.FromStart &= FromStart;
      Result.Subscripts += "[" + Lower + "]";
      if (S && S->Length)
        Factors.push_back(Cx.cast("dp_size", sectionBound(Cx, N, S->Length)));
      else if (!S || S->IsSection)
        Factors.push_back(FromStart ? Write("DP_EXTENT($array)", Prefix)
                                    : Write("(DP_EXTENT($array) - $lower)",
                                            Prefix, Cx.cast("dp_size", Lower)));
      Prefix += "[0]";
      T = T->isArrayType() || T->isPointerType()
              ? WrittenType{T, {}}.element().Type
              : T;
    }
    Result.Count = Factors.empty() ? "1" : join(Factors, " * ");
    return Result;
  }

  /// A class may have an `operator&` of its own.
  Text addressOfElement(const Text &Subscripts) const {
    return Write(Cx.isCxx() && !Element->isArithmeticType()
                     ? "__builtin_addressof($original$subscripts)"
                     : "&$original$subscripts",
                 Original, Subscripts);
  }

  /// Where the whole array would begin, if `Storage` is where the part does.
  Text wholeFrom(const Text &Storage, const Part &Reduced) const {
    if (Reduced.FromStart)
      return Storage;
    return Write("dp_rebase($storage, $first, $whole)", Storage,
                 addressOfElement(Reduced.Subscripts), addressOfElement("[0]"));
  }

  void arrayInC() {
    Part Reduced = part();
    std::string Storage = role("copy");
    std::string Count = role("count");
    Text Target = Write("&$original$subscripts", Original, Reduced.Subscripts);

    // The bounds are evaluated once, before the copy hides the name.
    std::string First = role("part");
    Text &Out = Code.Declarations;
    Out.addLine(Write(R"(
      const dp_size $count = $length;
      __typeof__($target) $first = $target;)",
                      Count, Reduced.Count, Target, First));
    if (Copy.OnlySection) {
      Out.addLine(Write(R"(
        __typeof__($first) $storage = DP_PRIVATE_ALLOC($count, *$storage);
        DP_UNUSED __typeof__(&$original[0]) $name = (void *)$whole;)",
                        First, Storage, Count, Original, Name,
                        wholeFrom(Storage, Reduced)));
    } else {
      Out.addLine(Write(R"(
        $declaration;
        __typeof__($first) $storage = &$name$subscripts;)",
                        declareCopy(), First, Storage, Name,
                        Reduced.Subscripts));
    }
    if (How.Declared.empty() && Element->isComplexIntegerType()) {
      Out.addLine(forEach(
          Count, Write("$storage[dp_k] = $identity;", Storage, Op.Identity)));
      finishByOperator(First, Storage, Count);
    } else if (How.Declared.empty()) {
      Out.addLine(Write("dp_fill_identity($op, $storage, $count);", Op.InC,
                        Storage, Count));
      finish(Write("$action($op, $first, $storage, $count);",
                   Alone ? "dp_combine_array" : "dp_reduce_array", Op.InC,
                   destination(First), Storage, Count));
    } else {
      auto ForEach = [&](StringRef Role, StringRef To, StringRef From) {
        return forEach(Count, Write("$function($to + dp_k, $from + dp_k);",
                                    declaredInC(Role), To, From));
      };
      Out.addLine(
          How.Declared.front()->Initializer
              ? ForEach("initialise", Storage, First)
              : Write(
                    "__builtin_memset($storage, 0, $count * sizeof *$storage);",
                    Storage, Count));
      finish(Alone
                 ? ForEach("combine", destination(First).str(), Storage)
                 : Write("dp_reduce_with($combine, $first, $storage, $count);",
                         declaredInC("combine"), First, Storage, Count));
    }
    if (Copy.OnlySection)
      Code.Finish.addLine(Write("dp_private_free($storage);", Storage));
  }

  void arrayInCxx() {
    Part Reduced = part();
    std::string Storage = role("copy");
    Text ElementType = Write("depragma::plain<decltype($original$subscripts)>",
                             Original, Reduced.Subscripts);
    if (Element->isBuiltinType() && !Element->isDependentType())
      ElementType = Cx.Types.declare(
          {Element.getCanonicalType().getUnqualifiedType(), {}}, "");
    Code.Declarations.addLine(
        Write("depragma::private_array<$reducer, $element> "
              "$storage($first, $count$alignment);",
              reducer(ElementType), ElementType, Storage,
              addressOfElement(Reduced.Subscripts), Reduced.Count,
              alignmentArgument()));
    Text Whole = wholeFrom(Storage + ".data()", Reduced);
    // Clang 22 crashes on the type of `&x`, where x is a template's static.
    if (Copy.OnlySection)
      Code.Declarations.addLine(
          Write("DP_UNUSED __typeof__($original[0]) *$name = "
                "DP_POINTER_CAST(__typeof__($original[0]) *, $whole);",
                Original, Name, Whole));
    else
      Code.Declarations.addLine(
          Write("DP_UNUSED __typeof__($original) &$name "
                "= *DP_POINTER_CAST(__typeof__($original) *, $whole);",
                Original, Name, Whole));
    finishArray(Storage);
  }

  const Context &Cx;
  const Writer &Write;
  const Node &N;
  const PrivateCopy &Copy;
  const Reducer &How;
  PrivateCode &Code;
  const ValueDecl *Variable;
  /// Whether it writes the partial result of tasks, and not a private copy.
  bool IsPartial;
  std::string Name;
  std::string Original;
  Builtin Op;
  /// Whether it combines its copy by itself, and not up a team's tree.
  bool Alone;
  QualType Element;
};

} // namespace

void addReduction(const Context &Cx, const Node &N, const PrivateCopy &Copy,
                  PrivateCode &Code) {
  ReductionWriter(Cx, N, Copy, Code).run();
}

void addPartial(const Context &Cx, const Node &N, const PrivateCopy &Partial,
                PrivateCode &Code) {
  ReductionWriter(Cx, N, Partial, Code, /*IsPartial=*/true).run();
}

Text combineScalars(const Context &Cx, const Node &N, const PrivateCopy &Copy,
                    StringRef Out, StringRef In) {
  PrivateCode Unused;
  return ReductionWriter(Cx, N, Copy, Unused).combine(Out, In);
}

} // namespace depragma::host
