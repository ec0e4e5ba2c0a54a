//===- Loop.cpp - Worksharing loops ---------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   for (long i = 0; i < n; i++)
//   -->   dp_range dp_mine = dp_static_range(0, n);
//         for (long i = dp_mine.begin; i < dp_mine.end; i++)
//
// A collapsed nest is shared out as one range and then run row by row, so that
// the innermost loop stays an ordinary counted one.
//
//===----------------------------------------------------------------------===//

#include "Counter.h"
#include "Schedule.h"
#include "depragma/Facts/Expressions.h"

using namespace clang;

namespace depragma::host {

Text linearValues(const Context &Cx, const Node &N) {
  Text Code;
  for (const PrivateCopy &Copy : N.Privates)
    if (Copy.Linear)
      Code.addLine(Cx.Write(
          "$name = DP_ADVANCE($start, dp_nth, $step);", Cx.name(Copy.Variable),
          Cx.nameFor(Copy.Variable, "start"),
          Copy.Linear->Value ? Cx.nameFor(Copy.Variable, "step") : "1"));
  return Code.empty() ? Code : Code.addLine(Cx.Write("dp_nth++;"));
}

Text linearSteps(const Context &Cx, const Node &N) {
  Text Code;
  for (const PrivateCopy &Copy : N.Privates)
    if (Copy.Linear && Copy.Linear->Value)
      Code.addLine(Cx.Write("const dp_index $step = $value;",
                            Cx.nameFor(Copy.Variable, "step"),
                            Cx.asIndex(Cx.clause(N, Copy.Linear->Value))));
  return Code;
}

Text scopeLoop(const Context &Cx, const Text &Code, Text Pragmas,
               StringRef Variable) {
  if (Cx.isCxx() || Cx.File.AST.getLangOpts().C99)
    return Pragmas.addLine(Code);
  static constexpr StringRef Opening = "for (";
  const std::string Plain = Code.str();
  assert(Plain.starts_with(Opening) && "not a generated loop");
  // `omp simd` needs the variable to be set in the loop's header.
  const size_t End = Plain.find(Variable.empty() ? ";" : " = ");
  return Cx.Write(
      R"(
    {
      $declaration;
      $pragmas
      for ($variable$rest
    })",
      Text(Code.bytes().slice(Opening.size(), End - Opening.size()).vec()),
      Pragmas, Variable, Text(Code.bytes().drop_front(End).vec()));
}

void prefixBody(const Context &Cx, const Loop &L, const Text &Prefix) {
  if (Prefix.empty())
    return;
  // Comments and directives before the body stay where they are.
  bool Adjoins = Cx.File.Source[{L.Header.End, L.Body.Begin}].trim().empty();
  Text Block = Cx.Write(
      R"(
    {
      $prefix
      $body
    })",
      Prefix, Cx.statements(loopBody(L.Statement), L.Body, [&](StringRef Name) {
        return llvm::is_contained(wordsOf(Prefix), Name);
      }));
  Cx.Out.replace({Adjoins ? L.Header.End : L.Body.Begin, L.Body.End},
                 (Adjoins ? " " : "") + Block);
}

namespace {

class LoopWriter {
public:
  LoopWriter(const Context &Cx, const Node &N, const PrivateCode &Private)
      : Cx(Cx), Write(Cx.Write), N(N), Loops(N.Loops->Loops),
        Share(*N.get<ir::Workshare>()), Private(Private),
        Mine(Write("dp_mine")) {}

  Text run() {
    Text SetUp = linearSteps(Cx, N);
    for (const Loop &L : Loops)
      if (!L.DependsOnOuter && !Share.DividesCounter && !N.isTaskloop())
        SetUp.addLine(counter(L).setUp());
    if (Share.Doacross)
      SetUp.addLine(startDoacross(Cx, N));
    Text Start;
    Text Work;
    if (N.Loops->isRectangular()) {
      std::vector<Text> Counts;
      for (size_t Level = 0; Level < Loops.size(); ++Level) {
        if (!Share.Tile.empty())
          SetUp.addLine(tileSetUp(Level));
        Counts.emplace_back(!Share.Tile.empty()
                                ? Cx.nameFor(Loops[Level].Counter, "tiles")
                                : counter(Loops[Level]).trips());
      }
      Schedule Deal(Cx, N,
                    Share.DividesCounter ? counter(Loops[0]).ownRange()
                                         : "0, " + join(Counts, " * "));
      Start = Deal.start();
      Work = Deal.run(Write(
          R"(
        $nth
        $code
        $last)",
          linearValues(Cx, N).empty()
              ? Text()
              : Write("dp_index dp_nth = dp_mine.begin;"),
          withScans(Cx, N, Share.Tile.empty() ? rectangle() : tiles()),
          ifLast(Deal.isLast(Mine + ".last"))));
    } else {
      Work = walk();
    }
    Work = cancellable(Cx, N, Work);
    if (Share.Doacross)
      Work.addLine(Write("dp_doacross_end(&dp_across);"));
    return Write(R"(
      $originals
      $setup
      $copies
      $schedule
      $work)",
                 N.IsOutlined ? Text() : Private.Originals, SetUp,
                 Private.Declarations, Start, Work);
  }

private:
  Counter counter(const Loop &L) const { return {Cx, N, L}; }

  Text ifLast(const Text &Condition) const {
    Text Stores = Private.LastValues;
    for (const Loop &L : Loops) {
      const PrivateCopy *Copy = N.findPrivate(L.Counter);
      if (Copy && Copy->Last)
        Stores.addLine(Write("$original = $value;", Cx.original(N, L.Counter),
                             L.DependsOnOuter
                                 ? Text(Cx.nameFor(L.Counter, "final"))
                                 : counter(L).valueAt(counter(L).trips())));
    }
    return Stores.empty() ? Stores
                          : Write(R"(
      if ($last) {
        $stores
      })",
                                  Condition, Stores);
  }

  /// Whether there is nothing but braces between the loops.
  bool isPerfect() const {
    auto OnlyBraces = [&](Range R) {
      return StringRef(Cx.text(R).str()).trim("{} \t\r\n").empty();
    };
    return llvm::all_of(llvm::seq<size_t>(1, Loops.size()), [&](size_t I) {
      return OnlyBraces({Loops[I - 1].Header.End, Loops[I].Header.Begin}) &&
             OnlyBraces({Loops[I].Body.End, Loops[I - 1].Body.End});
    });
  }

  /// The user's nest, with only its innermost loop left, running over `Part`.
  Text innermost(const Text &Part) const {
    const Loop &L = Loops.back();
    Text Request = N.is<ir::Simd>() ? simdRequest(Cx, N) : Text();
    Counter::Header Header = Share.DividesCounter
                                 ? counter(L).ownHeader(Part)
                                 : counter(L).header(Part, !Request.empty());
    for (const Loop &Each : Loops) {
      for (Range Hint : Each.Hints) {
        // Only the innermost loop is left to take a hint, and `simd` takes a
        // hint's place.
        if (&Each == &L && !N.is<ir::Simd>())
          Request.addLine(Cx.File.Source.text(Hint));
        Cx.Out.remove(Hint);
      }
    }
    Cx.Out.replace(L.Header, Header.For);
    prefixBody(Cx, L, Header.Prefix.addLine(linearValues(Cx, N)));
    Range Whole{L.Header.Begin, L.Body.End};
    Text Code = scopeLoop(Cx, Cx.text(Whole), Request, Header.Variable);
    if (isPerfect())
      return Header.Before.addLine(Code);
    // The user's own declaration between the loops must not hide the new one.
    if (!L.DeclaresCounter &&
        Loops[0].Body.contains(Cx.File.offsetOf(L.Counter->getLocation())))
      Code = Write(R"(
        {
          (void)$counter;
          $before
          $loop
        })",
                   Cx.name(L.Counter), std::exchange(Header.Before, {}), Code);
    Cx.Out.replace(Whole,
                   Code + (Cx.File.Source[Whole].contains("//") ? "\n" : ""));
    for (const Loop &Middle : Loops.drop_front().drop_back())
      Cx.Out.remove(Middle.Header);
    return Header.Before.addLine(
        trimmed(Cx.text({Loops[0].Header.End, Loops[0].Body.End})));
  }

  static Text trimmed(const Text &Code) {
    return Text(Code.bytes()
                    .drop_while([](const Text::Byte &B) {
                      return llvm::isSpace(B.Value);
                    })
                    .vec());
  }

  Text rectangle() const {
    if (Loops.size() == 1)
      return unlessOptimised(Cx, N, {Mine}, innermost(Mine));
    Text Counters;
    NestRange Rows{Write("dp_row")};
    for (size_t Level = 0; Level + 1 < Loops.size(); ++Level) {
      Text Number = Write("dp_row.index");
      for (const Loop &Inner : Loops.drop_back().drop_front(Level + 1))
        Number += " / " + counter(Inner).trips();
      if (Level > 0)
        Number += " % " + counter(Loops[Level]).trips();
      Counters.addLine(counter(Loops[Level]).declareAt(Number));
      Rows.FirstRow = parenthesised(Number);
    }
    if (!N.Nests.empty() && N.Nests.front().Depth > 1) {
      Rows.Rows = Write("dp_row_count");
      Counters.addLine(Write("const dp_index dp_row_count = "
                             "dp_whole_rows(&dp_row, $trips - $first);",
                             counter(Loops[Loops.size() - 2]).trips(),
                             Rows.FirstRow));
    }
    return scopeLoop(Cx,
                     Write(R"(
      for (dp_rows dp_row = dp_rows_of(dp_mine, $trips); dp_next_row(&dp_row);) {
        $counters
        $loop
      })",
                           counter(Loops.back()).trips(), Counters,
                           unlessOptimised(Cx, N, Rows, innermost(Rows.Part))));
  }

  /// The first size is the innermost loop's. A loop with none has tiles of one.
  Text tileSetUp(size_t Level) const {
    size_t Index = Loops.size() - 1 - Level;
    const Expression *Size =
        Index < Share.Tile.size() ? &Share.Tile[Index] : nullptr;
    const ValueDecl *Variable = Loops[Level].Counter;
    return Write(R"(
      const dp_index $size = $value;
      const dp_index $tiles = DP_TRIPS($zero, <, $trips, $size);)",
                 Cx.nameFor(Variable, "tile"),
                 !Size    ? "1"
                 : !*Size ? "DP_DEFAULT_TILE"
                          : Cx.asIndex(Cx.clause(N, *Size)),
                 Cx.nameFor(Variable, "tiles"), Cx.asIndex("0"),
                 counter(Loops[Level]).trips());
  }

  /// The schedule deals out tiles, and each is run in order.
  Text tiles() const {
    Text Parts;
    Text Code = innermost(Cx.nameFor(Loops.back().Counter, "part"));
    Text Number = Write("dp_tile_number");
    for (const Loop &L : llvm::reverse(Loops)) {
      std::string Part = Cx.nameFor(L.Counter, "part");
      std::string Count = Cx.nameFor(L.Counter, "tiles");
      Parts.addLine(Write(
          "const dp_range $part = dp_tile($number % $count, $size, $trips);",
          Part, Number, Count, Cx.nameFor(L.Counter, "tile"),
          counter(L).trips()));
      Number += " / " + Count;
      std::string K = Cx.nameFor(L.Counter, "number");
      if (&L != &Loops.back())
        Code = scopeLoop(Cx, Write(R"(
          for (dp_index $k = $part.begin; $k < $part.end; $k++) {
            $counter
            $inner
          })",
                                   K, Part, counter(L).declareAt(K), Code));
    }
    return scopeLoop(Cx, Write(R"(
      for (dp_index dp_tile_number = dp_mine.begin; dp_tile_number < dp_mine.end; dp_tile_number++) {
        $parts
        $code
      })",
                               Parts, Code));
  }

  /// Runs `Row` for each iteration of the loops from `Level` to the last but
  /// one, with the last one's trip count set.
  Text eachRow(size_t Level, const Text &Row, bool NotesFinalValues) const {
    const Loop &L = Loops[Level];
    Counter Own = counter(L);
    Text Code = L.DependsOnOuter ? Own.setUp() : Text();
    if (NotesFinalValues && needsFinalValue(L))
      Code.addLine(Write("$final = $value;", Cx.nameFor(L.Counter, "final"),
                         Own.valueAt(Own.trips())));
    if (Level + 1 == Loops.size())
      return Code.addLine(Row);
    std::string Number = Cx.nameFor(L.Counter, "number");
    return Code.addLine(
        scopeLoop(Cx, Write(R"(
      for (dp_index $k = 0; $k < $trips; $k++) {
        $counter
        $mention
        $inner
      })",
                            Number, Own.trips(), Own.declareAt(Number),
                            NotesFinalValues && !L.IsRangeBased
                                ? "(void)" + Cx.name(L.Counter).str() + ";"
                                : "",
                            eachRow(Level + 1, Row, NotesFinalValues))));
  }

  bool needsFinalValue(const Loop &L) const {
    const PrivateCopy *Copy = N.findPrivate(L.Counter);
    return L.DependsOnOuter && Copy && Copy->Last;
  }

  /// A nest whose rows differ in length: add them up, then go through them
  /// again, running the parts that are this thread's.
  Text walk() const {
    Text Finals;
    for (const Loop &L : Loops)
      if (needsFinalValue(L))
        Finals.addLine(
            declareLike(Cx, N, L.Counter, Cx.nameFor(L.Counter, "final")) +
            " = 0;");
    std::string Trips = counter(Loops.back()).trips();
    Text Count = eachRow(0, Write("dp_total += $trips;", Trips),
                         /*NotesFinalValues=*/true);
    Text Row = Write("dp_walk_row(&dp_path, $trips);", Trips);
    Row.addLine(scopeLoop(Cx, Write(R"(
      for (dp_range dp_row; dp_walk_next(&dp_path, &dp_row);) {
        $loop
      })",
                                    innermost(Write("dp_row")))));
    Text Finish = Write("dp_walk_finish(&dp_path)");
    Schedule Deal(Cx, N, Write("0, dp_total"));
    Text Last = ifLast(Deal.isLast(Finish));
    Text Path =
        Write(R"(
      dp_walk dp_path = dp_walk_start(&dp_work);
      $rows
      $finish)",
              eachRow(0, Row, false), Last.empty() ? Finish + ";" : Last);
    return Write(R"(
      $finals
      dp_index dp_total = 0;
      $count
      $schedule
      $path)",
                 Finals, Count, Deal.start(), Deal.run(Path));
  }

  const Context &Cx;
  const Writer &Write;
  const Node &N;
  ArrayRef<Loop> Loops;
  const ir::Workshare &Share;
  const PrivateCode &Private;
  Text Mine;
};

} // namespace

Text shareLoop(const Context &Cx, const Node &N, const PrivateCode &Private) {
  return LoopWriter(Cx, N, Private).run();
}

} // namespace depragma::host
