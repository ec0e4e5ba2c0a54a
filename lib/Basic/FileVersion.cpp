//===- FileVersion.cpp - Merges the translations of one file --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Basic/FileVersion.h"
#include "depragma/Basic/SourceFile.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace depragma {

bool isSkipped(const SkippedText &Skipped, Range R) {
  auto Found =
      partition_point(Skipped, [&](Range S) { return S.End <= R.End; });
  return Found != Skipped.end() && Found->Begin < R.Begin;
}

std::string FileVersion::print() const {
  return Edited ? depragma::print(*Edited, Original, Lines, Mode) : Original;
}

bool FileVersion::isUnreached(Range R) const {
  return all_of(Readings,
                [&](const SkippedText &Each) { return isSkipped(Each, R); });
}

namespace {

/// Which version decides what becomes of a line.
enum class Owner { Both, First, Second };

struct Line {
  Text Whole;
  std::string Code;
  /// The code without the notes of what its lambdas capture. Those do no harm
  /// to a reading in which no device calls the lambda.
  std::string Unnoted;
  unsigned Origin = 0;
  Owner Of = Owner::Both;
  /// Whether it does no harm to a reading that has no use for it.
  bool IsOptional = false;
};

class Merger {
public:
  Merger(const std::string &Original, const FileVersion &First,
         const FileVersion &Second)
      : Source(Original, widestDialect()), First(First), Second(Second) {
    for (const Conditional &Group : Source.conditionals())
      for (size_t I = 0; I < Group.branches(); ++I)
        if (Range Branch = Group.branch(I); First.isUnreached(Branch))
          Branches.emplace_back(Branch, Second.isUnreached(Branch)
                                            ? Owner::First
                                            : Owner::Second);
        else if (Second.isUnreached(Branch))
          Branches.emplace_back(Branch, Owner::First);
  }

  /// Fills `Merged`, or gives the offset of a conflict.
  std::optional<unsigned> run(Text &Merged) const {
    const std::vector<Line> OfFirst = split(First), OfSecond = split(Second);
    ArrayRef<Line> A = OfFirst, B = OfSecond;
    auto Take = [&](ArrayRef<Line> &From, Owner Side) {
      const Line &Next = From.consume_front();
      if (Next.Of != Owner::Both && Next.Of != Side)
        return;
      if (!Merged.empty() && Merged.bytes().back().Value != '\n')
        Merged += "\n";
      Merged += Next.Whole;
    };
    auto IsOwned = [](ArrayRef<Line> Rest) {
      return !Rest.empty() && Rest.front().Of != Owner::Both;
    };
    while (!A.empty() || !B.empty()) {
      // A blank line comes after the others.
      const bool Waits = isExtra(B, A) && !B.front().Code.empty() &&
                         !A.empty() && A.front().Code.empty();
      if (IsOwned(A) || (!IsOwned(B) && !Waits && isExtra(A, B))) {
        Take(A, Owner::First);
      } else if (IsOwned(B) || isExtra(B, A)) {
        Take(B, Owner::Second);
      } else if (serves(A, B)) {
        Take(A, Owner::First);
        B.consume_front();
      } else if (serves(B, A)) {
        Take(B, Owner::Second);
        A.consume_front();
      } else {
        return (A.empty() ? B : A).front().Origin;
      }
    }
    return std::nullopt;
  }

private:
  /// Whether the first line of `Rest` can stand for that of `Other`.
  static bool serves(ArrayRef<Line> Rest, ArrayRef<Line> Other) {
    return !Rest.empty() && !Other.empty() &&
           (Rest.front().Code == Other.front().Code ||
            Rest.front().Unnoted == Other.front().Code);
  }

  /// Any other generated `)` has a `(` that makes its own line differ.
  static std::string withoutNotes(ArrayRef<Text::Byte> Rest) {
    std::string Code;
    while (!Rest.empty()) {
      const bool IsGenerated = Rest.front().Generated;
      const ArrayRef<Text::Byte> Run = Rest.take_while(
          [&](const Text::Byte &B) { return B.Generated == IsGenerated; });
      const std::string Part = Text(Run.vec()).str();
      if (!IsGenerated ||
          (Part != ")" && !Part.starts_with("((void)depragma::captures(")))
        Code += Part;
      Rest = Rest.drop_front(Run.size());
    }
    return StringRef(Code).trim().str();
  }

  /// Whether `Rest` starts with an optional line that `Other` lacks here.
  static bool isExtra(ArrayRef<Line> Rest, ArrayRef<Line> Other) {
    if (Rest.empty() || !Rest.front().IsOptional)
      return false;
    const std::string &Code = Rest.front().Code;
    Other = Code.empty()
                ? Other.take_front(1)
                : Other.take_while([](const Line &L) { return L.IsOptional; });
    return none_of(Other, [&](const Line &L) { return L.Code == Code; });
  }

  /// The outermost branch around `Offset` that is not taken by both decides.
  Owner ownerOf(unsigned Offset) const {
    Owner Result = Owner::Both;
    // A conditional comes after those inside it.
    for (auto [Branch, Of] : Branches)
      if (Branch.contains(Offset))
        Result = Of;
    return Result;
  }

  std::vector<Line> split(const FileVersion &Version) const {
    const Text All = Version.Edited.value_or(Source.text(Source.all()));
    std::vector<Line> Lines;
    for (ArrayRef<Text::Byte> Rest = All.bytes(); !Rest.empty();) {
      const ArrayRef<Text::Byte> Bytes = takeLine(Rest);
      const auto *Leader = find_if(Bytes, [](const Text::Byte &B) {
        return !B.Generated && !isSpace(B.Value);
      });
      const bool IsGenerated = Leader == Bytes.end();
      if (IsGenerated)
        Leader = find_if(Bytes.drop_back(),
                         [](const Text::Byte &B) { return !isSpace(B.Value); });
      Line &New = Lines.emplace_back(Text(Bytes.vec()));
      New.Code = StringRef(New.Whole.str()).trim();
      New.Unnoted = withoutNotes(Bytes);
      New.Origin = Leader->Origin;
      New.Of = ownerOf(New.Origin);
      New.IsOptional =
          IsGenerated && (New.Code.empty() || isPrologue(New.Code));
    }
    return Lines;
  }

  static bool isPrologue(StringRef Code) {
    return Code.contains("<depragma/rt.h>") || Code.contains("<depragma/rt/") ||
           Code.contains("DP_TRANSLATED_") ||
           Code.contains("DEPRAGMA_TRANSLATES") ||
           Code.contains("build with depragma-cc") ||
           Code.contains("DP_DEFINE_CRITICAL");
  }

  SourceFile Source;
  const FileVersion &First, &Second;
  /// Those that some version did not take.
  std::vector<std::pair<Range, Owner>> Branches;
};

} // namespace

std::optional<unsigned> FileVersion::merge(const FileVersion &Other) {
  if (Edited.value_or(Text()).str() != Other.Edited.value_or(Text()).str()) {
    const FileVersion &Changed = Edited ? *this : Other;
    Text Merged;
    if (auto Conflict = Merger(Changed.Original, *this, Other).run(Merged))
      return Conflict;
    Original = Changed.Original;
    Lines = Changed.Lines;
    Edited = Merged.str() == Original ? std::nullopt
                                      : std::optional(std::move(Merged));
  }
  Mode = std::max(Mode, Other.Mode);
  for (const SkippedText &Reading : Other.Readings)
    if (!is_contained(Readings, Reading))
      Readings.push_back(Reading);
  return std::nullopt;
}

} // namespace depragma
