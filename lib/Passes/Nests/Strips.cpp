//===- Strips.cpp - Which loops run their iterations in step --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A strip of an independent loop runs each statement for all its iterations
// before the next statement. The loops inside it run once for the whole strip:
//
//   for (i...) {                     for (each strip of i) {
//     s = 0;                           for (lane...) s[lane] = 0;
//     for (k...) s += x[i + k];  -->   for (k...) for (lane...) s[lane] += ...
//     y[i] = s; }                      for (lane...) y[i] = s[lane]; }
//
// Each iteration keeps its own order of operations, and the compiler vectorises
// across the lanes. On any path through the nest one loop may give the lanes,
// and one a few rows. Every such choice is tried, and the cheapest is kept.
//
//===----------------------------------------------------------------------===//

#include "Reader.h"

namespace depragma::nest {

/// A more involved way must be at least this much cheaper than a plainer one.
static constexpr double Preference = 0.85;
/// A strip is a few vectors, so that its sums stay in registers. One that walks
/// down an array's rows is a whole page.
static constexpr unsigned VectorBytes = 64, StreamVectors = 64;
static constexpr unsigned StackBytes = 16384;

namespace {

class StripChooser {
public:
  explicit StripChooser(Draft &D) : D(D), Cost(D) {}

  double run() {
    const double Total = block(D.Code, {});
    const auto Root = Proofs.find(D.Code.front().Counter);
    D.LacksProof = Root != Proofs.end() && !Root->second;
    finish(D.Code, {});
    return Total;
  }

private:
  double block(Block &Code, const Context &At) {
    double Total = 0;
    for (Stmt &S : Code)
      Total += At.Lanes || At.Rows ? inStrip(S, At) : outsideStrips(S, At);
    return Total;
  }

  double outsideStrips(Stmt &S, const Context &At) {
    if (S.Is == Stmt::Kind::For)
      return loop(S, At);
    return S.Is == Stmt::Kind::If && hasLoop(S)
               ? block(S.Body, At) + block(S.Else, At)
               : Cost.plain(S, At, WideVector);
  }

  bool isIndependent(const Stmt &Loop, const Context &At) {
    const auto [Entry, IsNew] = Proofs.try_emplace(Loop.Counter);
    if (Prover Proof(D);
        IsNew && Proof.isIndependent(Loop.Body, Loop.Counter, At.Loops))
      Entry->second = std::move(Proof.Conditions);
    return Entry->second.has_value();
  }

  /// Whether each variable that passes from one iteration to the next is named
  /// by one plain statement alone. That statement then runs in the old order.
  static bool carriesInOrder(const Stmt &Loop) {
    const VariableUse All(Loop.Body);
    std::map<unsigned, unsigned> Statements;
    for (const Stmt &S : Loop.Body)
      for (const VariableUse Own(S); const unsigned V : All.Assigned)
        if (!All.Declared.contains(V) && Own.names(V))
          Statements[V] += hasLoop(S) ? 2 : 1;
    return llvm::all_of(llvm::make_second_range(Statements),
                        [](unsigned Count) { return Count == 1; });
  }

  double inOrder(Stmt &Loop, const Context &At) {
    Context Inside = At;
    Inside.Loops.push_back(Loop.Counter);
    if (!At.Lanes && !At.Rows && !hasLoop(Loop.Body)) {
      Loop.IsIndependent =
          Cost.vectorisesAsWritten(Loop) && isIndependent(Loop, At);
      return Cost.plain(Loop, At,
                        Loop.IsIndependent ? WideVector : NarrowVector);
    }
    const double Chains = (At.Lanes ? 32 : 1) * (At.Rows ? 8 : 1);
    return Cost.trips(Loop.Counter) *
           std::max(block(Loop.Body, Inside), Cost.latency(Loop) / Chains);
  }

  double inStep(Stmt &Loop, Stmt::Axis How, const Context &At) {
    Context Inside = At;
    Inside.Loops.push_back(Loop.Counter);
    Loop.Strips = How;
    (How == Stmt::Axis::Lanes ? Inside.Lanes : Inside.Rows) = &Loop;
    if (How == Stmt::Axis::Lanes)
      Loop.Packs = findPacks(D, Loop);
    // A copy of rows would have to hold them all.
    std::erase_if(Loop.Packs, [&](const Pack &P) {
      return At.Rows && dependsOn(P.From, At.Rows->Counter);
    });
    double Each = block(Loop.Body, Inside);
    for (const Pack &P : Loop.Packs) {
      double Elements = 2;
      for (const SymbolId S : P.Over)
        Elements *= Cost.trips(S);
      Each += At.Rows ? Elements / 4 : Elements;
    }
    const double Chains = At.Lanes || At.Rows ? 8 : 1;
    return Cost.trips(Loop.Counter) *
           std::max(Each, Cost.latency(Loop) / Chains);
  }

  double loop(Stmt &Loop, const Context &At) {
    Loop.Runs = Stmt::Way::Once;
    const Stmt Written = Loop;
    double Best = inOrder(Loop, At);
    for (const Stmt::Axis How : {Stmt::Axis::Lanes, Stmt::Axis::Rows}) {
      const bool IsLanes = How == Stmt::Axis::Lanes;
      if ((IsLanes ? At.Lanes : At.Rows) ||
          (!IsLanes && !hasLoop(Written.Body)) ||
          Cost.trips(Loop.Counter) < (IsLanes ? WideVector : 4) ||
          !carriesInOrder(Written) || !isIndependent(Written, At))
        continue;
      Stmt Trial = Written;
      if (const double Each = inStep(Trial, How, At);
          Each < Preference * Best) {
        Best = Each;
        Loop = std::move(Trial);
      }
    }
    return Best;
  }

  bool isUniform(const Polynomial &P, const Context &At) const {
    return !D.isClamped(P) && !(At.Lanes && names(P, At.Lanes->Counter)) &&
           !(At.Rows && names(P, At.Rows->Counter));
  }

  bool isUniform(const ExprRef &Whole, const Context &At) const {
    std::set<unsigned> Varying;
    for (const Stmt *Axis : {At.Lanes, At.Rows})
      if (Axis)
        Varying.merge(VariableUse(Axis->Body).Assigned);
    bool Result = true;
    forEachExpr(Whole, [&](const Expr &E) {
      Result &= isUniform(E.Value, At) && isUniform(E.Element.Index, At) &&
                isUniform(E.Element.Row, At) &&
                !(E.Is == Expr::Kind::Variable && Varying.contains(E.Variable));
    });
    return Result;
  }

  /// A test of the whole strip that implies that `E` is `Wanted` in each lane,
  /// or null.
  ExprRef everywhere(const ExprRef &E, bool Wanted, const Context &At) const {
    if (isUniform(E, At)) {
      // The loop might not have evaluated an operand that can fault.
      bool IsSafe = true;
      forEachExpr(E, [&](const Expr &Part) {
        IsSafe &=
            Part.Is != Expr::Kind::Load && Part.Text != "/" && Part.Text != "%";
      });
      return !IsSafe ? nullptr : Wanted ? E : operation(E->Type, "!", {E});
    }
    if (E->Is == Expr::Kind::Test) {
      Expr Test = *E;
      if (!Wanted && Test.Text == ">=")
        Test.Value = Test.Value * -1 - 1;
      else if (!Wanted)
        Test.Text = Test.Text == "==" ? "!=" : "==";
      return Test.Text == "=="
                 ? nullptr
                 : make({Expr::Kind::Every, E->Type, "", {make(Test)}});
    }
    if (E->Is != Expr::Kind::Operator ||
        !llvm::is_contained({"!", "&&", "||"}, E->Text))
      return nullptr;
    if (E->Text == "!")
      return everywhere(E->Operands[0], !Wanted, At);
    const ExprRef A = everywhere(E->Operands[0], Wanted, At);
    const ExprRef B = everywhere(E->Operands[1], Wanted, At);
    if ((E->Text == "&&") == Wanted)
      return A && B ? operation(E->Type, "&&", {A, B}) : nullptr;
    return A && B ? operation(E->Type, "||", {A, B}) : A ? A : B;
  }

  double branch(Stmt &If, const Context &At) {
    if (isUniform(If.Value, At)) {
      If.Runs = Stmt::Way::Once;
      return block(If.Body, At) + block(If.Else, At);
    }
    const auto Plain = [&](const Block &Code) {
      double Total = 0;
      for (const Stmt &S : Code)
        Total += Cost.plain(S, At, WideVector);
      return Total;
    };
    If.FavoursElse = Plain(If.Else) > Plain(If.Body) &&
                     llvm::none_of(accessesIn(If.Else), [&](const auto &Each) {
                       return D.isClamped(Each.first.Index);
                     });
    If.Uniform = everywhere(If.Value, !If.FavoursElse, At);
    if (!If.Uniform ||
        (At.Lanes && Cost.vectorises(If, At) && accessesIn(If).empty()))
      return perLane(If, At, /*MayVectorise=*/true);
    If.Runs = Stmt::Way::OnceIfUniform;
    return block(If.FavoursElse ? If.Else : If.Body, At) +
           Cost.plain(If, At, WideVector) / 16;
  }

  double perLane(Stmt &S, const Context &At, bool MayVectorise) {
    const bool IsVector = At.Lanes && MayVectorise && Cost.vectorises(S, At);
    S.Runs = IsVector || (!At.Lanes && !hasLoop(S)) ? Stmt::Way::Together
                                                    : Stmt::Way::InTurn;
    if (hasLoop(S))
      return Cost.plain(S, At, NarrowVector);
    // The lanes of its variables go through memory.
    return Cost.straight(S, At, IsVector ? WideVector : 1) +
           (IsVector || !At.Lanes ? 0 : 1);
  }

  static bool isSureToLoad(const ExprRef &E) {
    bool Result = true;
    forEachLoad(E, [&](const Access &, bool IsSure) { Result &= IsSure; });
    return Result;
  }

  double inStrip(Stmt &S, const Context &At) {
    const bool LanesAreInside =
        !At.Rows || (At.Lanes && llvm::find(At.Loops, At.Lanes->Counter) >
                                     llvm::find(At.Loops, At.Rows->Counter));
    const auto Carries = [&](const Stmt *Axis) {
      return Axis && !std::ranges::includes(VariableUse(Axis->Body).Declared,
                                            VariableUse(S).Assigned);
    };
    if (const Stmt Test{Stmt::Kind::If, nullptr, S.Value};
        S.Is == Stmt::Kind::If && S.Else.empty() && !At.Rows &&
        Carries(At.Lanes) && Cost.vectorises(Test, At) &&
        isSureToLoad(S.Value) &&
        llvm::any_of(VariableUse(Test).Read, [&](unsigned V) {
          return VariableUse(S).Assigned.contains(V);
        })) {
      S.Runs = Stmt::Way::InTurnIfAny;
      return Cost.straight(Test, At, WideVector) + Cost.straight(S, At, 1) / 16;
    }
    if (Carries(LanesAreInside ? At.Lanes : At.Rows))
      return perLane(S, At, !Carries(At.Lanes));
    if (S.Is == Stmt::Kind::If)
      return branch(S, At);
    if (S.Is == Stmt::Kind::For && isUniform(D.Symbols[S.Counter].A, At) &&
        isUniform(D.Symbols[S.Counter].B, At))
      return loop(S, At);
    if (S.Is == Stmt::Kind::For && !hasLoop(S.Body) && !(At.Lanes && At.Rows)) {
      Stmt Shared = S;
      const double InStep =
          inOrder(Shared, At) + Cost.plain(S, At, NarrowVector) / 8;
      if (InStep < Preference * Cost.plain(S, At, NarrowVector)) {
        S = std::move(Shared);
        S.Runs = Stmt::Way::InStepWhereShared;
        return InStep;
      }
    }
    if (S.Is == Stmt::Kind::While && At.Lanes && !At.Rows &&
        Cost.vectorises(S.Body, At)) {
      S.Runs = Stmt::Way::UntilAllEnd;
      // The slowest lane decides.
      return Cost.plain(S, At, 1) * 2 / WideVector;
    }
    if (S.Is == Stmt::Kind::Assign && At.Lanes &&
        S.Value->Is == Expr::Kind::Call && S.Value->Text.starts_with("sqrt")) {
      S.Runs = Stmt::Way::Roots;
      return Cost.straight(S, At, WideVector / 2);
    }
    const double Each = perLane(S, At, /*MayVectorise=*/true);
    if (At.Lanes && At.Rows && !hasLoop(S) &&
        llvm::any_of(accessesIn(S), [&](const auto &Used) {
          return !At.isPacked(Used.first) &&
                 !Costs::isNear(Used.first, At.Lanes->Counter) &&
                 Costs::isAdjacent(Used.first, At.Rows->Counter);
        }))
      S.Runs = Stmt::Way::LaneByLane;
    return Each;
  }

  /// Whether `Test` holds for an element that the strip does not pack, and the
  /// counter of the innermost loop that uses it.
  static bool streams(const Stmt &Lanes,
                      llvm::function_ref<bool(const Access &, SymbolId)> Test) {
    bool Result = false;
    forEachStmt(Lanes.Body, [&](const Stmt &S) {
      if (S.Is == Stmt::Kind::For && !hasLoop(S.Body))
        for (const auto &[A, IsWritten] : accessesIn(S.Body))
          Result |= Test(A, S.Counter) && !Context{{}, &Lanes}.isPacked(A);
    });
    return Result;
  }

  /// Whether an inner loop of the strip goes from row to row of an array.
  static bool walksRows(const Stmt &Lanes) {
    return streams(Lanes, [&](const Access &A, SymbolId Inner) {
      return Costs::isAdjacent(A, Lanes.Counter) && !Costs::isNear(A, Inner);
    });
  }

  /// Whether each lane reads along a row of its own, and so needs a cache line.
  static bool gathers(const Stmt &Lanes) {
    return streams(Lanes, [&](const Access &A, SymbolId Inner) {
      return !Costs::isNear(A, Lanes.Counter) && dependsOn(A, Inner);
    });
  }

  static bool hasAxis(const Block &Code) {
    return llvm::any_of(Code, [](const Stmt &S) {
      return S.Strips != Stmt::Axis::None || hasAxis(S.Body) || hasAxis(S.Else);
    });
  }

  /// The most variables that an innermost loop in `Code` passes from one
  /// iteration to the next.
  static unsigned sumsIn(const Block &Code) {
    size_t Sums = 0;
    forEachStmt(Code, [&](const Stmt &S) {
      if (const VariableUse Use(S.Body);
          S.Is != Stmt::Kind::If && !hasLoop(S.Body))
        Sums = std::max(Sums, Use.Assigned.size() - Use.Declared.size());
    });
    return Sums;
  }

  static unsigned laneBytes(clang::QualType T) {
    using Builtin = clang::BuiltinType;
    return llvm::is_contained({Builtin::Double, Builtin::Long, Builtin::ULong,
                               Builtin::LongLong, Builtin::ULongLong},
                              T->castAs<Builtin>()->getKind())
               ? 8
               : 4;
  }

  unsigned widthOf(const Stmt &Loop, const Context &At) const {
    const bool IsTile = At.Lanes || At.Rows || hasAxis(Loop.Body);
    const unsigned Sums = std::max(1U, sumsIn(Loop.Body));
    if (Loop.Strips == Stmt::Axis::Rows)
      return Sums > 4 ? 2 : IsTile || Sums > 1 ? 4 : 8;
    unsigned Widest = 4, Bytes = 0;
    forEachExpr(Loop.Body, [&](const Expr &E, bool) {
      if (E.Is == Expr::Kind::Variable || E.Is == Expr::Kind::Load)
        Widest = std::max(Widest, laneBytes(E.Type));
    });
    for (const unsigned V : VariableUse(Loop.Body).Declared)
      Bytes += laneBytes(D.Variables[V].Type);
    const unsigned Vectors = IsTile ? llvm::bit_floor(std::max(1U, 4 / Sums))
                             : gathers(Loop)   ? 2
                             : walksRows(Loop) ? StreamVectors
                             : Sums > 4        ? 1
                             : Sums > 1        ? 4
                                               : 8;
    unsigned Width = Vectors * VectorBytes / Widest;
    // A strip at a border runs lane by lane, so it should be a small part.
    forEachStmt(Loop.Body, [&](const Stmt &S) {
      if (S.Runs == Stmt::Way::OnceIfUniform)
        Width = std::min(Width, hasLoop(Loop.Body) ? 64U : 32U);
    });
    while (Width > 16 && Width * Bytes * (IsTile ? 4 : 1) > StackBytes)
      Width /= 2;
    return Width;
  }

  /// Sets the widths, and takes over the proofs of the loops that were chosen.
  void finish(Block &Code, const Context &At) {
    for (Stmt &S : Code) {
      Context Inside = At;
      if (S.Strips != Stmt::Axis::None) {
        S.Width = widthOf(S, At);
        // AVX2 has half the registers, which a tile feels, and half their
        // width.
        const bool IsTile = At.Lanes || At.Rows || hasAxis(S.Body);
        S.NarrowWidth = S.Strips == Stmt::Axis::Rows ? S.Width
                        : IsTile && S.Width >= 32    ? S.Width / 4
                                                     : S.Width / 2;
        // With AVX-512, Clang gathers by an instruction that is far slower than
        // single loads on some processors.
        D.MayUseAvx512 &= IsTile || !gathers(S);
        (S.Strips == Stmt::Axis::Lanes ? Inside.Lanes : Inside.Rows) = &S;
      }
      if (S.Strips != Stmt::Axis::None || S.IsIndependent)
        if (const auto &Needed = Proofs[S.Counter])
          D.Conditions.insert(Needed->begin(), Needed->end());
      for (Pack &P : S.Packs)
        P.Name = D.fresh(P.Name);
      finish(S.Body, Inside);
      finish(S.Else, Inside);
      const VariableUse Use(S.Body);
      S.HasWholeVersion =
          (At.Lanes || At.Rows) && S.Strips == Stmt::Axis::None &&
          (S.Runs == Stmt::Way::UntilAllEnd ||
           S.Runs == Stmt::Way::InStepWhereShared ||
           (S.Is == Stmt::Kind::For && S.Runs == Stmt::Way::Once)) &&
          Use.Assigned != Use.Declared &&
          !(At.Lanes && At.Lanes->Width > 128) && !hasAxis(S.Body);
      S.HasWholeVersion |= S.Runs == Stmt::Way::LaneByLane ||
                           (S.Runs == Stmt::Way::OnceIfUniform && !hasLoop(S));
    }
  }

  Draft &D;
  const Costs Cost;
  /// For each loop that was asked about: the conditions, if it is independent.
  std::map<SymbolId, std::optional<std::set<Condition>>> Proofs;
};

} // namespace

double chooseStrips(Draft &D) { return StripChooser(D).run(); }

} // namespace depragma::nest
