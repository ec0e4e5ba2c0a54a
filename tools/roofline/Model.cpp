//===- Model.cpp - From times and counts to roofs and bounds --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Report.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"
#include <cmath>

using namespace llvm;

namespace depragma::roofline {

double Report::seconds() const {
  double Sum = 0;
  for (const Region &Each : Regions)
    Sum += Each.Seconds.value_or(0);
  return Sum;
}

std::string Region::place() const {
  StringRef Name = File;
  if (SmallString<128> Folder; !sys::fs::current_path(Folder))
    Name.consume_front((Folder + "/").str());
  return (Name + ":" + Twine(Line)).str();
}

/// The text of `Line` outside comments. A comment may be open from an earlier
/// line.
static std::string codeOf(StringRef Line, bool &IsInComment) {
  std::string Code;
  while (!Line.empty() && (IsInComment || !Line.starts_with("//"))) {
    if (Line.consume_front(IsInComment ? "*/" : "/*")) {
      IsInComment = !IsInComment;
      continue;
    }
    if (!IsInComment)
      Code += Line.front();
    Line = Line.drop_front();
  }
  return StringRef(Code).trim().str();
}

/// A directive and its statement, as far as brackets tell.
static std::string excerpt(StringRef Text, unsigned Line) {
  static constexpr unsigned MostLines = 100;
  SmallVector<StringRef> Lines;
  Text.split(Lines, '\n');
  std::string Result;
  ptrdiff_t Depth = 0;
  bool IsInComment = false;
  for (const auto [Index, Each] : enumerate(ArrayRef(Lines).drop_front(
           std::min<size_t>(Line - 1, Lines.size())))) {
    if (Index == MostLines)
      return Result + "...\n";
    Result += Each.rtrim().str() + "\n";
    const std::string Code = codeOf(Each, IsInComment);
    Depth += count(Code, '{') + count(Code, '(') - count(Code, '}') -
             count(Code, ')');
    if (Depth <= 0 && (Code.ends_with(";") || Code.ends_with("}")))
      break;
  }
  return Result;
}

static bool hasDynamicSchedule(StringRef Source) {
  std::string Code;
  bool IsInComment = false;
  for (const StringRef Line : split(Source, '\n'))
    Code += codeOf(Line, IsInComment);
  erase_if(Code, [](char C) { return isSpace(C) || C == '\\'; });
  return Regex(R"(schedule\(([a-z,]+:)?(dynamic|guided)[,)])").match(Code);
}

static void scale(Record &Counts, double Factor) {
  for (auto &[Key, Number] : Counts.Numbers)
    if (!StringRef(Key).starts_with("largest"))
      Number = std::round(Number * Factor);
  for (Totals *Each : {&Counts.Uncounted, &Counts.Strided, &Counts.Indirect})
    for (double &Number : make_second_range(*Each))
      Number = std::round(Number * Factor);
  for (LoopWork &Loop : make_second_range(Counts.Loops)) {
    Loop.Flops = std::round(Loop.Flops * Factor);
    Loop.Bytes = std::round(Loop.Bytes * Factor);
  }
}

/// Sets the peak for the region's mix of precisions, and the time at that peak.
static void setPeak(Region &R, double Double, double Single) {
  R.ComputeSeconds =
      (R.Counted["fp64"] / Double + R.Counted["fp32"] / Single) / 1e9;
  R.Peak = R.Counted["fp32"] > 0 ? R.Flops / R.ComputeSeconds / 1e9 : Double;
}

static void placeOnProcessor(Region &R, const Processor &Machine) {
  const double Threads = std::max(1., R.Timed["threads"]);
  setPeak(R, Machine.Double.on(Threads), Machine.Single.on(Threads));
  R.Bandwidth = Machine.Memory.on(Threads);

  struct Source {
    std::string Name;
    double Bytes, Bandwidth;
  };
  std::vector<Source> Sources;
  for (const auto [Index, Level] : enumerate(Machine.Caches))
    Sources.push_back({"L" + std::to_string(Index + 1),
                       R.Counted["from_" + std::to_string(Index + 1)],
                       Level.Bandwidth.on(Threads)});
  Sources.push_back({"memory", R.Counted["from_memory"], R.Bandwidth});
  // The model sees only regions. Data that has arrived well before it could
  // have from its level was left nearer by other code, if it fits there.
  static constexpr double Tolerance = 1.1;
  for (;; Sources.pop_back()) {
    R.DataSeconds = 0;
    double Longest = -1;
    for (const Source &Each : Sources) {
      const double Seconds = Each.Bytes / Each.Bandwidth / 1e9;
      R.DataSeconds += Seconds;
      if (Seconds > Longest)
        std::tie(Longest, R.Level) = std::pair(Seconds, Each.Name);
    }
    if (Sources.size() == 1 || !R.Seconds ||
        R.DataSeconds <= *R.Seconds * Tolerance)
      return;
    const Cache &Nearer = Machine.Caches[Sources.size() - 2];
    if (R.Counted["largest_touched"] >
        static_cast<double>(Nearer.Bytes) * Nearer.Copies)
      return;
    Sources.end()[-2].Bytes += Sources.back().Bytes;
  }
}

/// A call that sweeps its data many times may wait for the last-level cache,
/// however little comes from memory.
static void addResupply(Region &R, const Processor &Machine) {
  if (Machine.Caches.empty())
    return;
  const double Seconds =
      R.Counted["resupplied"] / 1e9 /
      Machine.Caches.back().Bandwidth.on(std::max(1., R.Timed["threads"]));
  if (Seconds <= R.DataSeconds)
    return;
  R.DataSeconds = Seconds;
  R.Level = "L" + std::to_string(Machine.Caches.size());
  R.WaitsForCache = Seconds > R.ComputeSeconds;
}

static void placeOnGpu(Region &R, const Gpu &Device) {
  setPeak(R, Device.peak(Device.DoubleLanes), Device.peak(Device.SingleLanes));
  R.Bandwidth = Device.Bandwidth;
  R.Level = "memory";
  // The processor's cache says nothing of the GPU's, so only first uses count.
  R.Memory = std::max(R.Counted["touched"], std::min(R.Memory, 64.));
  R.DataSeconds = R.Memory / R.Bandwidth / 1e9;
}

static GpuBound boundOn(const Gpu &Device, Region R) {
  placeOnGpu(R, Device);
  GpuBound Bound;
  Bound.IsMemoryBound = R.isMemoryBound();
  Bound.Seconds = std::max(R.ComputeSeconds, R.DataSeconds) +
                  R.Timed.calls() * Device.LaunchMicroseconds / 1e6;
  Bound.MoveOnce = R.Counted["largest_moved"] / Device.Link / 1e9;
  Bound.MoveEveryCall =
      (R.Counted["read"] + R.Counted["written"]) / Device.Link / 1e9;
  if (R.Seconds && !R.IsKernel)
    Bound.CouldPay = Bound.Seconds + Bound.MoveEveryCall < *R.Seconds ? "yes"
                     : Bound.Seconds + Bound.MoveOnce < *R.Seconds ? "resident"
                                                                   : "no";
  return Bound;
}

static void addTimes(Region &R) {
  R.Seconds = std::max(1., R.Timed["wall_ns"] + R.Timed["kernel_ns"]) / 1e9;
  // A thread that seems to wait may be running tasks.
  if (!R.IsKernel && R.Timed["task_calls"] == 0 && R.Timed["longest_ns"] > 0)
    R.Imbalance =
        R.Timed["threads"] > 1
            ? std::max(0., 1 - R.Timed["busy_ns"] / R.Timed["longest_ns"])
            : 0;
}

static void addCounts(Region &R, const Record &Counted, Report &Result) {
  R.IsCounted = true;
  R.Counted = Counted;
  if (Counted.calls() != R.Timed.calls()) {
    scale(R.Counted, R.Timed.calls() / Counted.calls());
    Result.Notes.push_back(formatv("{0} had {1:f0} calls when it was timed and "
                                   "{2:f0} when it was counted, "
                                   "so its counts are scaled.",
                                   R.place(), R.Timed.calls(),
                                   Counted.calls()));
  }
  R.Flops = R.Counted["fp64"] + R.Counted["fp32"];
  R.Requested = R.Counted["bytes"];
  for (const char *Source : {"from_1", "from_2", "from_3", "from_memory"})
    R.Memory += R.Counted[Source];
  // Each call reads the line that has its variables, so intensity is finite.
  R.Memory = std::max(R.Memory, 64 * R.Timed.calls());
  if (R.IsKernel) {
    placeOnGpu(R, Result.Device);
  } else {
    placeOnProcessor(R, Result.Machine);
    addResupply(R, Result.Machine);
  }
  R.OnGpu = boundOn(Result.Device, R);
}

void addRegions(const Profile &Runs, Report &Result) {
  Result.IsSimulated = Runs.Timed.IsSimulated;
  if (Result.IsSimulated)
    Result.Notes.emplace_back("The GPU was simulated, so there are no times.");
  if (Runs.Timed.Ended < Runs.Timed.Started)
    Result.Notes.push_back(
        formatv("{0} of {1} processes did not call 'exit', and are left out.",
                Runs.Timed.Started - Runs.Timed.Ended, Runs.Timed.Started));
  if (Runs.Timed.Ended > 1)
    Result.Notes.push_back(formatv(
        "Times and counts are sums over {0} processes.", Runs.Timed.Ended));

  std::map<std::string, std::string> Texts;
  for (const auto &[Where, Timed] : Runs.Timed.Regions) {
    Region &R = Result.Regions.emplace_back();
    R.File = Timed.File;
    R.Line = Where.second;
    const auto [Text, IsNew] = Texts.try_emplace(Where.first);
    if (IsNew)
      Text->second = expectedToOptional(readFile(Where.first)).value_or("");
    R.Source = excerpt(Text->second, R.Line);
    if (!json::isUTF8(R.Source))
      R.Source = json::fixUTF8(R.Source);
    R.IsDynamic = hasDynamicSchedule(R.Source);
    R.Timed = Timed;
    R.IsKernel = Timed["kernel_calls"] > 0;
    if (!Result.IsSimulated)
      addTimes(R);
    if (const auto Counted = Runs.Counted.Regions.find(Where);
        Counted != Runs.Counted.Regions.end())
      addCounts(R, Counted->second, Result);
    else
      Result.Notes.push_back(R.place() +
                             " has no counts: it did not run the "
                             "second time, or its file has no twin.");
    R.Hints = advise(R, Result);
  }
  llvm::sort(Result.Regions, [](const Region &A, const Region &B) {
    return std::tie(B.Seconds, B.Flops, A.File, A.Line) <
           std::tie(A.Seconds, A.Flops, B.File, B.Line);
  });
}

} // namespace depragma::roofline
