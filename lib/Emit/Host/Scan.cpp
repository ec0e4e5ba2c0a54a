//===- Scan.cpp - Prefix sums and their kin -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   { x += a[i];                  for (int dp_pass = 0; dp_pass < 2; dp_pass++)
//     #pragma omp scan ...  -->     for (...)
//     b[i] = x; }                     if (dp_pass == 0) { x += a[i]; ... }
//                                     else { x = ...; b[i] = x; }
//
// In the first pass each thread scans its own block into a buffer. In the
// second it adds what the threads before it have found. One thread by itself,
// as in a `simd` loop, needs only one pass.
//
//===----------------------------------------------------------------------===//

#include "Host.h"
#include "depragma/Facts/Expressions.h"

using namespace clang;

namespace depragma::host {
namespace {

/// The code for a loop's scanned variables, by where it goes.
struct ScanCode {
  Text Start, BeforeInput, AfterInput, BeforeOutput, BetweenPasses, End;
};

class ScanWriter {
public:
  ScanWriter(const Context &Cx, const Node &N, const PrivateCopy &Copy)
      : Cx(Cx), Write(Cx.Write), N(N), Copy(Copy), X(Cx.name(Copy.Variable)),
        Type(Write("__typeof__($x)", X)), Total(role("total")),
        Original(Cx.original(N, Copy.Variable)) {}

  void addAlone(ScanCode &Code) const {
    addInput(Code, Original);
    Code.AfterInput.addLine(combine(Total, X));
    Code.BeforeOutput.addLine(Write("$x = $total;", X, Total));
    Code.End.addLine(Write("$original = $total;", Original, Total));
  }

  void addInTeam(ScanCode &Code, bool Inclusive) const {
    std::string Before = role("before");
    std::string Sums = role("sums");
    Text Sum = Write("$sums[dp_nth_sum]", Sums);
    // The buffer is raw storage, in which an object must be built.
    const bool IsObject = mayHoldClassObjects(Cx, typeOf(Copy.Variable));
    Text Store = Write(IsObject ? "depragma::dp_cxx_build($sum, $total);"
                                : "$sum = $total;",
                       Sum, Total);
    addInput(Code, X);
    Code.Start.addLine(Write(
        R"(
      $type $before = $original;
      $type *$sums =
        $storage;)",
        Type, Before, Original, Sums,
        Cx.pointerCast(
            Type + " *",
            Write("DP_PRIVATE_ALLOC($count, $x)",
                  Cx.cast("dp_size", Write("dp_mine.end - dp_mine.begin")),
                  X))));
    Code.AfterInput.addLine(Inclusive ? Text() : Store)
        .addLine(combine(Total, X))
        .addLine(Inclusive ? Store : Text());
    Code.BeforeOutput.addLine(Write("$x = $before;", X, Before))
        .addLine(combine(X, Sum.str()))
        .addLine(IsObject ? Write("depragma::dp_cxx_destroy($sum);", Sum)
                          : Text());
    const Text Earlier =
        Write(R"(
      for (int dp_peer = 0; dp_peer < dp_thread_num(); dp_peer++) {
        $type dp_theirs = *$shown;
        $combine
      })",
              Type, Cx.pointerCast(Type + " *", Write("dp_shown_by(dp_peer)")),
              combine(Before, Write("dp_theirs").str()));
    Code.BetweenPasses.addLine(Write(R"(
      dp_show(&$total);
      $earlier
      dp_barrier();)",
                                     Total, scopeLoop(Cx, Earlier)));
    Code.End.addLine(Write(R"(
      dp_private_free($sums);
      if (dp_thread_num() == dp_team_size() - 1) {
        $combine
        $original = $before;
      })",
                           Sums, combine(Before, Total), Original, Before));
  }

private:
  std::string role(StringRef Role) const {
    return Cx.nameFor(Copy.Variable, Role);
  }

  Text combine(StringRef Out, StringRef In) const {
    return combineScalars(Cx, N, Copy, Out, In);
  }

  void addInput(ScanCode &Code, StringRef FirstTotal) const {
    Code.Start.addLine(Write(R"(
      const $type $identity = $x;
      $type $total = $first;)",
                             Type, role("identity"), X, Total, FirstTotal));
    Code.BeforeInput.addLine(Write("$x = $identity;", X, role("identity")));
  }

  const Context &Cx;
  const Writer &Write;
  const Node &N;
  const PrivateCopy &Copy;
  StringRef X;
  Text Type;
  std::string Total, Original;
};

} // namespace

static bool isInclusive(const Node &Scan) {
  return Scan.get<ir::Scan>()->Kind == ScanKind::Inclusive;
}

static ScanCode scanCode(const Context &Cx, const Node &Scan) {
  const Node &N = *Scan.Parent;
  ScanCode Code;
  for (const PrivateCopy &Copy : N.Privates) {
    if (Copy.Scans && N.is<ir::Workshare>())
      ScanWriter(Cx, N, Copy).addInTeam(Code, isInclusive(Scan));
    else if (Copy.Scans)
      ScanWriter(Cx, N, Copy).addAlone(Code);
  }
  return Code;
}

void lowerScan(const Context &Cx, const Node &Scan) {
  ScanCode Code = scanCode(Cx, Scan);
  bool TwoPasses = Scan.Parent->is<ir::Workshare>();
  Range Body = Scan.Parent->Loops->Loops.back().Body;
  Range Line = Cx.File.Source.withOwnLines(Scan.DirectiveText);
  Text Input = withoutBraces(Cx.text({Body.Begin, Line.Begin}) + "}");
  Text Output = withoutBraces("{\n" + Cx.File.Source.indentUnit().str() +
                              Cx.text({Line.End, Body.End}));
  bool Inclusive = isInclusive(Scan);
  if (!Inclusive)
    std::swap(Input, Output);
  auto Phase = [&](StringRef Pass, const Text &Statements) {
    return Cx.Write(R"(
      $test{
        $statements
      })",
                    TwoPasses ? Cx.Write("if (dp_pass == $n) ", Pass) : Text(),
                    Statements);
  };
  Input = Phase("0", Code.BeforeInput.addLine(Input).addLine(Code.AfterInput));
  Output = Phase("1", Code.BeforeOutput.addLine(Output));
  Cx.Out.replace(Body,
                 Cx.Write(R"(
    { $directive
      $first
      $second
      $next
    })",
                          comment(Scan.Spelling), Inclusive ? Input : Output,
                          Inclusive ? Output : Input,
                          TwoPasses ? Cx.Write("dp_nth_sum++;") : Text()));
}

Text withScans(const Context &Cx, const Node &N, const Text &Loop) {
  auto Scan = llvm::find_if(
      N.Children, [](const Node *Child) { return Child->is<ir::Scan>(); });
  if (Scan == N.Children.end())
    return Loop;
  ScanCode Code = scanCode(Cx, **Scan);
  if (!N.is<ir::Workshare>())
    return Code.Start.addLine(Loop).addLine(Code.End);
  const Text Passes = Cx.Write(R"(
    for (int dp_pass = 0; dp_pass < 2; dp_pass++) {
      dp_size dp_nth_sum = 0;
      $loop
      if (dp_pass == 0) {
        $between
      }
    })",
                               Loop, Code.BetweenPasses);
  return Code.Start.addLine(scopeLoop(Cx, Passes)).addLine(Code.End);
}

} // namespace depragma::host
