//===- Region.cpp - What parallel regions need in C and C++ ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Host.h"
#include "depragma/Basic/Print.h"
#include "depragma/Emit/OverlapCheck.h"
#include "depragma/Facts/Expressions.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace depragma::host {

/// What must hold for a loop that analysis made parallel to get threads.
static Text checks(const Context &Cx, const Node &N,
                   const ir::ParallelGuard &Guard) {
  const Loop &L = N.Loops->Loops.front();
  std::vector<Text> Terms;
  if (Guard.NeedsLength) {
    Text Low = Cx.asIndex(Cx.outside(N, L.First.Value));
    Text High = Cx.asIndex(Cx.outside(N, L.Bound.Value));
    if (L.Test == OO_Greater || L.Test == OO_GreaterEqual ||
        (L.Test == OO_ExclaimEqual && L.Subtracts))
      std::swap(Low, High);
    Terms.push_back(Cx.Write("$high - $low >= DP_LONG_LOOP", High, Low));
  }
  for (const std::string &Term :
       printCheck(Guard.Check, [&](const ValueDecl *Variable) {
         return Cx.outer(N, Variable);
       }))
    Terms.emplace_back(Term);
  return join(Terms, " &&\n");
}

static Text evaluateOptions(const Context &Cx, const Node &N) {
  const ir::Fork &F = *N.get<ir::Fork>();
  Text Options =
      F.Threads ? Cx.Write("dp_threads($count)", indexValue(Cx, N, F.Threads))
      : F.OneThread ? "DP_ONE_THREAD"
                    : "DP_DEFAULT_THREADS";
  if (F.Guard || (F.If && F.SharesCondition))
    Options = Cx.Write("(dp_if ? $team : DP_ONE_THREAD)", Options);
  else if (F.If)
    Options = Cx.Write("DP_PARALLEL_IF($condition, $team)",
                       Cx.clauseOutside(N, F.If), Options);
  return join({Options, F.IsAutomatic ? "DP_AS_CALLER" : "",
               F.Affinity ? constantFor(*F.Affinity, "DP_BIND_") : ""},
              " | ");
}

Text launchOptions(const Context &Cx, const Node &N) {
  return N.get<ir::Fork>()->EvaluatesFirst ? Cx.Write("dp_options")
                                           : evaluateOptions(Cx, N);
}

Text beforeLaunch(const Context &Cx, const Node &N) {
  const ir::Fork &F = *N.get<ir::Fork>();
  if (F.EvaluatesFirst)
    return Cx.Write("const dp_launch dp_options = $options;",
                    evaluateOptions(Cx, N));
  if (!F.IsAutomatic)
    return {};
  Text Code;
  if (F.Guard)
    Code = Cx.Write(R"(
      const int dp_if =
        $condition;)",
                    checks(Cx, N, *F.Guard));
  // A loop that runs no iteration still sets its counter.
  const Loop &L = N.Loops->Loops.front();
  const PrivateCopy *Counter = N.findPrivate(L.Counter);
  if (Counter && Counter->Last)
    Code.addLine(Cx.Write("$if$counter = $first;",
                          Code.empty() ? Text() : Cx.Write("if (dp_if) "),
                          Cx.outer(N, L.Counter),
                          Cx.outside(N, L.First.Value)));
  return Code;
}

std::vector<const NamedDecl *> variablyModified(const Node &N) {
  std::vector<const NamedDecl *> All = N.Outline.Redeclared;
  for (const Capture &Shared : N.Captures)
    All.push_back(Shared.Variable);
  for (const PrivateCopy &Copy : N.Privates)
    if (Copy.IsUsed || Copy.IsSaved || Copy.needsOriginal())
      All.push_back(Copy.Variable);
  llvm::erase_if(All, [](const NamedDecl *D) {
    return !WrittenType::of(D).Type->isVariablyModifiedType();
  });
  return All;
}

std::vector<std::string> measureExtents(const Context &Cx, const Node &N,
                                        const NamedDecl *D) {
  QualType T = WrittenType::of(D).Type;
  const auto *Variable = dyn_cast<ValueDecl>(D);
  if (!Variable)
    return Cx.Types.measureExtents(T, "*(" + D->getName().str() + " *)0");
  std::vector<std::string> Extents =
      Cx.Types.measureExtents(T, Cx.lvalue(Variable, N.Parent));
  // An array that has decayed has lost its length, and does not need it.
  if (ir::accessTo(Variable, N.Parent) == Access::Decayed &&
      isa<VariableArrayType>(T->getAsArrayTypeUnsafe()))
    Extents.front() = "0";
  return Extents;
}

Text redeclarations(const Context &Cx, const Node &N) {
  Text Code;
  for (const NamedDecl *D : N.Outline.Redeclared) {
    StringRef Specifiers = isa<TypedefNameDecl>(D)    ? "DP_UNUSED typedef"
                           : Cx.IR.isThreadprivate(D) ? "extern DP_THREAD_LOCAL"
                                                      : "extern";
    std::string Attributes;
    if (isa<TypedefNameDecl>(D) && D->getMaxAlignment() != 0)
      Attributes =
          " DP_ALIGNED(" + std::to_string(D->getMaxAlignment() / 8) + ")";
    if (D->hasAttr<MayAliasAttr>())
      Attributes += " __attribute__((__may_alias__))";
    Code.addLine(Cx.Write("$specifiers $declaration$attributes;", Specifiers,
                          Cx.Types.declare(WrittenType::of(D), D->getName(),
                                           extentsInRegion(Cx, D)),
                          Attributes));
  }
  for (const VarDecl *Constant : N.Outline.Constants) {
    const Expr *Value = Constant->getInit();
    const TokenLog &Log = Cx.File.Log;
    const std::string Declaration =
        Cx.isCxx() && Cx.Types.mayBeHidden(Constant->getType())
            ? Cx.Types.declare({Constant->getType().getCanonicalType(), {}},
                               Constant->getName())
            : Cx.Types.declare(WrittenType::of(Constant), Constant->getName());
    Code.addLine(
        Cx.Write("DP_UNUSED $constexpr$declaration = $value;",
                 Constant->isConstexpr() ? "constexpr " : "", Declaration,
                 Cx.File.Source[{Log.find(Value->getBeginLoc())->Where.Begin,
                                 Log.find(Value->getEndLoc())->Where.End}]));
  }
  return Code;
}

Text copyIn(const Context &Cx, const Node &N,
            llvm::function_ref<std::string(const ValueDecl *)> Source) {
  Text Code;
  for (const ValueDecl *Variable : N.Broadcast)
    Code.addLine(Cx.Write("DP_ASSIGN($variable, $source);",
                          Cx.lvalue(Variable, &N), Source(Variable)));
  // The primary thread must not change its copy while others read it.
  return Code.addLine(Code.empty() ? "" : "dp_barrier();");
}

/// The uses of `__func__` and the like that this region replaces. In C++ the
/// outermost region of a function replaces them all.
static std::vector<const PredefinedExpr *> functionNames(const Context &Cx,
                                                         const Node &N) {
  const Node *Outer = N.enclosingRegion();
  if (!N.IsOutlined || (Cx.isCxx() && Outer && Outer->Function == N.Function))
    return {};
  // The C library's `assert` may as well name the region.
  std::vector<const PredefinedExpr *> Uses = N.Outline.FunctionNames;
  llvm::erase_if(Uses, [&](const PredefinedExpr *Use) {
    return Cx.File.SM.isInSystemMacro(Use->getLocation());
  });
  return Uses;
}

static std::string functionNameVariable(const Context &Cx, const Node &N,
                                        StringRef Predefined) {
  // A C region is handed a pointer to the name, which is no array or constant.
  const Node *Outermost = &N;
  while (Outermost->enclosingRegion())
    Outermost = Outermost->enclosingRegion();
  if (Cx.isCxx() || !Outermost->Outline.NeedsConstantName)
    return Cx.Free.get("dp_outer_" + Predefined.trim('_').lower());
  return stringLiteral((*llvm::find_if(N.Outline.FunctionNames,
                                       [&](const auto *Use) {
                                         return Use->getIdentKindName() ==
                                                Predefined;
                                       }))
                           ->getFunctionName()
                           ->getBytes());
}

static bool isPlain(const Context &Cx, const PredefinedExpr *Use) {
  return Cx.File.Log.isInText(Use->getLocation());
}

static std::string locationName(const Context &Cx, size_t Index) {
  return Cx.Free.get("dp_location_" + Twine(Index + 1));
}

void replaceFunctionNames(const Context &Cx, const Node &N) {
  for (auto [Index, Use] : llvm::enumerate(N.Outline.Locations))
    Cx.Out.replace(Use.Where,
                   Cx.isCxx() ? Use.Before + locationName(Cx, Index) + Use.After
                              : "((const char *)" +
                                    stringLiteral(N.Function->getName()) + ")");
  for (const PredefinedExpr *Use : functionNames(Cx, N))
    if (isPlain(Cx, Use))
      Cx.Out.replace(Cx.File.Log.find(Use->getLocation())->Where,
                     functionNameVariable(Cx, N, Use->getIdentKindName()));
}

FunctionNameCode keepFunctionNames(const Context &Cx, const Node &N) {
  std::map<StringRef, bool> InMacros;
  for (const PredefinedExpr *Use : functionNames(Cx, N))
    InMacros[Use->getIdentKindName()] |= !isPlain(Cx, Use);
  FunctionNameCode Code;
  for (auto [Index, Use] :
       llvm::enumerate(Cx.isCxx() ? ArrayRef(N.Outline.Locations)
                                  : ArrayRef<LocationUse>()))
    Code.Outside.addLine(Cx.Write("static constexpr auto $name = $call;",
                                  locationName(Cx, Index),
                                  Use.IsName
                                      ? "__builtin_FUNCTION()"
                                      : "::std::source_location::current()")
                             .placeAt(Use.Where.Begin));
  for (auto [Name, Hidden] : InMacros) {
    const std::string StandIn = functionNameVariable(Cx, N, Name);
    if (Cx.isCxx())
      Code.Outside.addLine(Cx.Write(
          "static constexpr auto &$name = $predefined;", StandIn, Name));
    else if (StandIn.front() != '"')
      Code.Pointers.emplace_back(StandIn, N.enclosingRegion()
                                              ? StandIn
                                              : "__extension__ " + Name.str());
    if (!Hidden)
      continue;
    Code.Before.addLine(Cx.Write("#define $name $value", Name, StandIn));
    Code.After.addLine(Cx.Write("#undef $name", Name));
  }
  return Code;
}

std::string inheritedAttributes(const Context &Cx, const Node &N) {
  std::string Code;
  for (StringRef Attribute : Cx.File.Unit.Attributes.of(N.Function)) {
    const std::string Written =
        Cx.isCxx() && Attribute.ltrim('_').starts_with("target_clones")
            ? "DP_LAMBDA_CLONES(" + Attribute.str() + ") "
            : "__attribute__((" + Attribute.str() + ")) ";
    Code += Written;
  }
  return Code;
}

} // namespace depragma::host
