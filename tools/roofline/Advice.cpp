//===- Advice.cpp - What would help a region ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each piece of advice names the fact that it rests on.
//
//===----------------------------------------------------------------------===//

#include "Report.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace depragma::roofline {

/// Less than this part of a region's time or work is not worth a word.
static constexpr double Notable = 0.15;

static bool isTooShort(const Region &R) {
  static constexpr double LongNanoseconds = 20e3;
  const double Longest = R.Timed["longest_ns"];
  return R.Imbalance && R.Timed["threads"] > 1 &&
         Longest < LongNanoseconds * R.Timed["calls"] &&
         R.Timed["wall_ns"] > 1.4 * Longest;
}

static std::string onDistance(const Region &R, const Report & /*Whole*/) {
  if (!R.isFarFromRoof() || isTooShort(R))
    return "";
  return formatv("At {0} of its roof, neither bandwidth nor peak arithmetic "
                 "limits it. Look at {1}branches, integer work, waiting, and "
                 "operations or loads that depend on each other.",
                 percent(R.shareOfRoof()),
                 R.Counted.Uncounted.empty()
                     ? ""
                     : "its uncounted calls first, and then at ");
}

static std::string onLength(const Region &R, const Report & /*Whole*/) {
  if (!isTooShort(R))
    return "";
  const auto Each = [&](double Nanoseconds) {
    return amount(Nanoseconds / R.Timed["calls"] / 1e9, "s");
  };
  return formatv("Too short to pay well for its threads: a call works for {0}, "
                 "and spends {1} to start and join them. Merge it with its "
                 "neighbours, or give it an 'if' clause.",
                 Each(R.Timed["longest_ns"]),
                 Each(R.Timed["wall_ns"] - R.Timed["longest_ns"]));
}

static std::string onImbalance(const Region &R, const Report & /*Whole*/) {
  if (R.Imbalance.value_or(0) < Notable || isTooShort(R))
    return "";
  return formatv("Its threads wait for each other {0} of the time. Try {1}, "
                 "and less serial work between barriers.",
                 percent(*R.Imbalance),
                 R.IsDynamic ? "smaller chunks or more iterations"
                             : "'schedule(dynamic)' or smaller chunks");
}

static std::string onPageFaults(const Region &R, const Report & /*Whole*/) {
  // About what the kernel takes to find a page and to clear it.
  static constexpr double FaultNanoseconds = 1000;
  const double Faults = R.Timed["page_faults"];
  if (!R.Seconds || Faults < 1000 ||
      Faults * FaultNanoseconds <
          Notable * R.Timed["wall_ns"] * R.Timed["threads"])
    return "";
  return formatv(
      "It takes {0:N0} page faults, on memory that is newly allocated. "
      "Keep such arrays between calls, or use huge pages.",
      static_cast<uint64_t>(Faults));
}

static std::string onThreads(const Region &R, const Report &Whole) {
  if (R.IsKernel || R.Timed["threads"] != 1 || Whole.Machine.Threads <= 1)
    return "";
  return formatv("It ran on one thread of {0:f0}, so its roof is one thread's.",
                 Whole.Machine.Threads);
}

/// "N% of its requested bytes, most at FILE:LINE", if they are many.
static std::string partOfBytes(const Totals &Accesses, const Region &R) {
  double Sum = 0;
  for (const double Bytes : make_second_range(Accesses))
    Sum += Bytes;
  if (Sum == 0 || Sum < Notable * R.Requested)
    return "";
  return formatv("{0} of its requested bytes, most at {1}",
                 percent(Sum / R.Requested),
                 max_element(Accesses, less_second())->first);
}

static std::string onOptimiser(const Region &R, const Report & /*Whole*/) {
  if (R.Counted.Optimised.empty() || R.IsKernel)
    return "";
  return "A loop is " + R.Counted.Optimised +
         ". The time is that version's, but the counts are those of your loop.";
}

static std::string onStrides(const Region &R, const Report & /*Whole*/) {
  const std::string Part = partOfBytes(R.Counted.Strided, R);
  // A GPU wants neighbouring threads, not iterations, to share lines.
  if (Part.empty() || R.IsKernel || !R.Counted.Optimised.empty())
    return "";
  return "Strided access makes " + Part +
         ". Interchange the loops or change the layout, so that the innermost "
         "loop runs along memory.";
}

static std::string onIndirection(const Region &R, const Report & /*Whole*/) {
  const std::string Part = partOfBytes(R.Counted.Indirect, R);
  if (Part.empty())
    return "";
  return "Indirect access makes " + Part +
         ". Order the data so that neighbouring iterations use neighbouring "
         "elements.";
}

static std::string onRefetching(const Region &R, const Report & /*Whole*/) {
  const double Touched = R.Counted["touched"];
  if (Touched == 0 || R.Memory < 2 * Touched || !R.waitsForMemory())
    return "";
  return formatv(
      "A call's {0} do not stay in the cache, and are fetched about "
      "{1} times. Tile the loops, so that data is used again sooner.",
      amount(Touched / R.Timed.calls(), "B"), figure(R.Memory / Touched));
}

static std::string onCache(const Region &R, const Report & /*Whole*/) {
  if (!R.WaitsForCache || R.isFarFromRoof())
    return "";
  return formatv("The bandwidth of {0} limits it before arithmetic does: it "
                 "reads about {1} from there again, in {2} or more. Tile the "
                 "loops, so that data is used again from a nearer cache.",
                 R.Level, amount(R.Counted["resupplied"], "B"),
                 amount(R.DataSeconds, "s"));
}

static std::string onReuse(const Region &R, const Report & /*Whole*/) {
  const double Uses = R.Requested / R.Memory;
  if (R.Requested == 0 || !R.waitsForMemory() || Uses >= 2)
    return "";
  const std::string Fact =
      Uses < 0.75
          ? formatv("it uses {0} of the bytes that it fetches", percent(Uses))
                .str()
          : formatv("a fetched byte is used {0:f1} times", Uses).str();
  return "Low reuse: " + Fact +
         ". Fuse it with loops over the same data, or make the data smaller.";
}

static std::string onVectors(const Region &R, const Report & /*Whole*/) {
  // Vectors cannot help what already waits for its data.
  if (R.IsKernel || ((R.isMemoryBound() || R.WaitsForCache) && R.Seconds &&
                     R.DataSeconds > 0.7 * *R.Seconds))
    return "";
  const std::pair<const std::string, LoopWork> *Worst = nullptr;
  for (const auto &Each : R.Counted.Loops)
    if (!Each.second.WhyScalar.empty() &&
        Each.second.Flops > Notable * R.Flops &&
        (!Worst || Each.second.Flops > Worst->second.Flops))
      Worst = &Each;
  if (!Worst)
    return "";
  return formatv("The loop at {0} has {1} of its operations and did not "
                 "vectorise ({2}). 'simd', with 'reduction' for a sum, or "
                 "'restrict' may allow it.",
                 Worst->first, percent(Worst->second.Flops / R.Flops),
                 Worst->second.WhyScalar);
}

static std::string onCoalescing(const Region &R, const Report & /*Whole*/) {
  static constexpr double SectorBytes = 32;
  const double Moved = SectorBytes * R.Timed["sim_transactions"];
  if (R.Timed["sim_bytes"] >= Moved / 2)
    return "";
  return formatv(
      "Its warps use {0} of the bytes that they move (simulated). Let "
      "the innermost parallel loop run along memory.",
      percent(R.Timed["sim_bytes"] / Moved));
}

static std::string onUncounted(const Region &R, const Report & /*Whole*/) {
  Words Calls;
  for (const auto &[Name, Count] : R.Counted.Uncounted)
    Calls.push_back(
        formatv("{0} ({1:N0})", Name, static_cast<uint64_t>(Count)));
  if (Calls.empty())
    return "";
  return "The work in these calls is not counted: " + llvm::join(Calls, ", ") +
         ".";
}

static std::string onGpu(const Region &R, const Report &Whole) {
  const GpuBound &Bound = R.OnGpu;
  if (Bound.CouldPay.empty())
    return "";
  const StringRef Verdict =
      Bound.CouldPay == "yes"  ? "A GPU could pay"
      : Bound.CouldPay == "no" ? "A GPU cannot pay"
                               : "A GPU could pay only if the data stays there";
  return formatv(
      "{0}. Bound on {1}: {2}, plus {3} to move its data once, or {4} "
      "for every call.",
      Verdict, Whole.Device.Name, amount(Bound.Seconds, "s"),
      amount(Bound.MoveOnce, "s"), amount(Bound.MoveEveryCall, "s"));
}

std::vector<Advice> advise(const Region &R, const Report &Whole) {
  static constexpr struct {
    const char *Kind;
    std::string (*Write)(const Region &, const Report &);
    bool NeedsCounts;
  } Rules[] = {{"short", onLength, false},
               {"imbalance", onImbalance, false},
               {"page-faults", onPageFaults, false},
               {"one-thread", onThreads, false},
               {"far-from-roof", onDistance, true},
               {"optimised", onOptimiser, true},
               {"strided", onStrides, true},
               {"indirect", onIndirection, true},
               {"refetch", onRefetching, true},
               {"cache", onCache, true},
               {"reuse", onReuse, true},
               {"not-vectorised", onVectors, true},
               {"uncoalesced", onCoalescing, false},
               {"uncounted", onUncounted, true},
               {"gpu", onGpu, true}};
  std::vector<Advice> All;
  for (const auto &Rule : Rules)
    if (R.IsCounted || !Rule.NeedsCounts)
      if (std::string Text = Rule.Write(R, Whole); !Text.empty())
        All.push_back({Rule.Kind, std::move(Text)});
  return All;
}

} // namespace depragma::roofline
