//===- Counter.cpp - One loop's counter, in generated code ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   for (T i = a; i < b; i += 2)
//   -->   T dp_i_first = a;
//         const dp_index dp_i_trips = DP_TRIPS(dp_i_first, <, b, 2);
//
//===----------------------------------------------------------------------===//

#include "Counter.h"
#include "depragma/Facts/Expressions.h"

using namespace clang;

namespace depragma::host {

bool Counter::isClassOrUnknown() const {
  QualType T = typeOf(L.Counter);
  return T->isRecordType() || T->isDependentType() ||
         (Cx.isCxx() && T->getContainedDeducedType());
}

std::string Counter::declare(StringRef Name) const {
  if (!L.DeclaresCounter)
    return declareLike(Cx, N, L.Counter, Name);
  return (Cx.text({L.Declaration.Begin, L.Name.Begin}) + Name +
          Cx.text({L.Name.End, L.DeclaratorEnd}))
      .str();
}

bool Counter::startsAtZero() const {
  const SourceFile &Source = Cx.File.Source;
  return L.DeclaresCounter && !L.IsRangeBased && L.First && !N.isTaskloop() &&
         L.AskedForType.empty() && Source[L.First.Where] == "0" &&
         Source[{L.Declaration.Begin, L.Name.Begin}].trim() == "int" &&
         typeOf(L.Counter) == Cx.File.AST.IntTy;
}

Text Counter::step() const {
  return L.LiteralStep ? std::to_string(*L.LiteralStep)
                       : Cx.nameFor(L.Counter, "step");
}

Text Counter::setUp() const {
  const Writer &Write = Cx.Write;
  if (L.IsRangeBased)
    return Write(R"(
      auto &&$range = $source;
      auto $first = depragma::begin($range);
      const dp_index $trips = depragma::end($range) - $first;)",
                 Cx.nameFor(L.Counter, "range"), Cx.text(L.First.Where),
                 first(), trips());

  for (Range Use : L.AskedForType)
    Cx.Out.replace(Use, first());
  // A C taskloop's bounds are evaluated outside its function, but the
  // declaration's text has been edited for use inside it.
  Text Code = startsAtZero() ? Text()
              : N.isTaskloop() && !L.DependsOnOuter && !Cx.isCxx() &&
                      !typeOf(L.Counter)->isVariablyModifiedType()
                  ? Write("$declaration = $value;",
                          declareLike(Cx, N, L.Counter, first()),
                          Cx.text(L.First.Where))
              : L.DeclaresCounter
                  ? declare(first()) +
                        Cx.text({L.DeclaratorEnd, L.Declaration.End}) + ";"
                  : Write("$declaration = $value;", declare(first()),
                          Cx.text(L.First.Where));
  // The macro may evaluate its arguments more than once.
  Text Bound = Cx.argument(L.Bound);
  // An object that converts to a number, as an atomic does, may have no copy.
  if (asWritten(L.Bound.Value)->getType()->isRecordType() &&
      L.Bound.Value->getType()->isIntegerType())
    Bound = Cx.cast(L.Bound.Value->getType().getCanonicalType().getAsString(),
                    Bound);
  // Pointers to different types can be compared, but not subtracted.
  if (const QualType Own = typeOf(L.Counter),
      Other = asWritten(L.Bound.Value)->getType();
      Own->isPointerType() && Other->isPointerType() &&
      !Own->isDependentType() && !Own->isVariablyModifiedType() &&
      !Cx.File.AST.hasSameUnqualifiedType(Own->getPointeeType(),
                                          Other->getPointeeType()))
    Bound = "(__typeof__(" + first() + "))" + parenthesised(Bound);
  if (!isa<DeclRefExpr, IntegerLiteral>(asWritten(L.Bound.Value))) {
    std::string Name = Cx.nameFor(L.Counter, "bound");
    QualType Type = L.Bound.Value->getType().getUnqualifiedType();
    std::string Declaration =
        Cx.isCxx() ? "auto " + Name
        : Type->isPointerType()
            ? "__typeof__(&*" + parenthesised(Bound).str() + ") " + Name
            : Cx.Types.declare({Type, {}}, Name);
    Code.addLine(Write("$declaration = $bound;", Declaration, Bound));
    Bound = Name;
  }
  if (!L.LiteralStep)
    Code.addLine(Write("const dp_index $step = $sign$value;", step(),
                       L.Subtracts ? "-" : "",
                       Cx.asIndex(Cx.text(L.Step.Where))));
  bool ByDistance = !Cx.isCxx() && typeOf(L.Counter)->isPointerType();
  return Code.addLine(
      Write("const dp_index $trips = DP_TRIPS($first, $test, $bound, $step);",
            trips(), ByDistance ? "0" : first(), getOperatorSpelling(L.Test),
            ByDistance ? Bound + " - " + first() : Bound, step()));
}

Text Counter::valueAt(const Text &Number) const {
  return Cx.Write("DP_ADVANCE($first, $number, $step)", first(), Number,
                  step());
}

Text Counter::declareAt(const Text &Number) const {
  if (L.IsRangeBased)
    return Cx.Write("$declaration = *$position;", Cx.text(L.Declaration),
                    valueAt(Number));
  bool Named =
      llvm::any_of(Cx.File.Log.entries(L.Body), [&](const TokenLog::Entry &E) {
        return E.Tok.is(tok::identifier) &&
               E.Tok.getIdentifierInfo() == L.Counter->getIdentifier();
      });
  return Cx.Write("$unused$declaration = $value;", Named ? "" : "DP_UNUSED ",
                  declare(Cx.name(L.Counter)), valueAt(Number));
}

bool Counter::hasConstantStep() const {
  return L.LiteralStep || (!N.isTaskloop() &&
                           constantValue(asWritten(L.Step.Value), Cx.File.AST));
}

Text Counter::increment() const {
  // The user's increment evaluates the step in each iteration, which is right
  // only for a constant step.
  if (hasConstantStep())
    return Cx.text(L.Increment);
  return Cx.Write("$name = DP_ADVANCE($name, 1, $step)", Cx.name(L.Counter),
                  step());
}

Counter::Header Counter::header(const Text &Part, bool Canonical) const {
  if (startsAtZero() && L.LiteralStep == 1 && L.Test == OO_Less)
    return ownHeader(Part);
  const Writer &Write = Cx.Write;
  QualType T = typeOf(L.Counter);
  Text Begin = Part + ".begin";
  Text End = Part + ".end";
  // The value after the range must exist. It does after steps of one, and the
  // serial loop relies on it too where overflow is undefined.
  bool Plain = !L.IsRangeBased && !isClassOrUnknown() &&
               !Cx.File.AST.isPromotableIntegerType(T) &&
               L.Test != OO_ExclaimEqual;
  bool Unit = L.LiteralStep && std::abs(*L.LiteralStep) == 1;

  if (Plain && (Unit || (Canonical && hasConstantStep() &&
                         !T->isUnsignedIntegerType()))) {
    StringRef Name = Cx.name(L.Counter);
    bool Up = L.Test == OO_Less || L.Test == OO_LessEqual;
    return {Write("$declaration = $value;",
                  declare(Cx.nameFor(L.Counter, "end")), valueAt(End)),
            Write("for ($declaration = $value; $name $test $end; $increment)",
                  declare(Name), valueAt(Begin), Name, Up ? "<" : ">",
                  Cx.nameFor(L.Counter, "end"), increment()),
            {},
            Name.str()};
  }
  const Text K = Write("dp_k");
  // An iterator may not go past the end, even if it is not used there.
  if (Canonical || L.IsRangeBased || (isClassOrUnknown() && !Unit))
    return {
        {},
        Write("for (dp_index dp_k = $begin; dp_k < $end; dp_k++)", Begin, End),
        declareAt(K),
        K.str()};
  return {declareAt(Begin),
          Write("for (dp_index dp_k = $begin; dp_k < $end; dp_k++, $increment)",
                Begin, End, increment()),
          {},
          K.str()};
}

Text Counter::ownRange() const {
  auto AsIndex = [&](const Operand &E) {
    QualType T = asWritten(E.Value)->getType();
    bool Fits = T->isSignedIntegerOrEnumerationType() ||
                Cx.File.AST.getIntWidth(T) < 64;
    return Fits ? Cx.text(E.Where) : Cx.asIndex(Cx.text(E.Where));
  };
  Text End = L.Test == OO_Less ? AsIndex(L.Bound)
                               : Cx.asIndex(Cx.text(L.Bound.Where)) + " + 1";
  return AsIndex(L.First) + ", " + End;
}

Counter::Header Counter::ownHeader(const Text &Part) const {
  QualType T = typeOf(L.Counter);
  StringRef Name = Cx.name(L.Counter);
  const auto End = [&](StringRef Member) {
    Text Value = Part + Member;
    if (!T->getContainedDeducedType() && T->isSignedIntegerType() &&
        Cx.File.AST.getIntWidth(T) == 64)
      return Value;
    const std::string Type =
        T->getContainedDeducedType()
            ? T.getCanonicalType().getAsString()
            : declareLike(Cx, N, L.Counter, "", /*KeepConst=*/false);
    return Cx.isCxx() ? Cx.cast(Type, Value) : "(" + Type + ")" + Value;
  };
  return {{},
          Cx.Write("for ($declaration = $begin; $name < $end; $increment)",
                   declare(Name), End(".begin"), Name, End(".end"),
                   Cx.text(L.Increment)),
          {},
          Name.str()};
}

static std::string sectionBoundName(const Context &Cx, size_t Index) {
  return Cx.Free.get("dp_section_bound_" + Twine(Index + 1));
}

Text sectionBound(const Context &Cx, const Node &N, const Expression &Bound) {
  for (auto [Index, Each] : llvm::enumerate(N.Outline.SectionBounds))
    if (Each == &Bound)
      return sectionBoundName(Cx, Index);
  return Cx.clause(N, Bound);
}

Text evaluateBounds(const Context &Cx, const Node &N) {
  Text Code;
  for (auto [Index, Bound] : llvm::enumerate(N.Outline.SectionBounds))
    Code.addLine(Cx.Write("DP_UNUSED const dp_index $name = $value;",
                          sectionBoundName(Cx, Index),
                          indexValue(Cx, N, *Bound)));
  if (N.isTaskloop())
    for (const Loop &L : N.Loops->Loops)
      if (!L.DependsOnOuter)
        Code.addLine(Counter(Cx, N, L).setUp());
  return Code;
}

std::vector<BoundValue> boundValues(const Context &Cx, const Node &N) {
  std::vector<BoundValue> Values;
  for (size_t Index = 0; Index < N.Outline.SectionBounds.size(); ++Index) {
    const std::string Name = sectionBoundName(Cx, Index);
    Values.push_back({Name, "const dp_index " + Name});
  }
  if (!N.isTaskloop())
    return Values;
  for (const Loop &L : N.Loops->Loops) {
    const Counter Own(Cx, N, L);
    if (L.DependsOnOuter)
      continue;
    Values.push_back({Own.first(), Cx.isCxx() ? "" : Own.declare(Own.first()),
                      typeOf(L.Counter)->isPointerType()});
    Values.push_back({Own.trips(), "const dp_index " + Own.trips()});
    if (const std::string Step = Own.step().str(); !L.LiteralStep)
      Values.push_back({Step, "const dp_index " + Step});
  }
  return Values;
}

} // namespace depragma::host
