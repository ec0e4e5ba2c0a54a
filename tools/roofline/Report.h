//===- Report.h - Each region under its roof --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_TOOLS_ROOFLINE_REPORT_H
#define DEPRAGMA_TOOLS_ROOFLINE_REPORT_H

#include "Profile.h"

namespace depragma::roofline {

struct Advice {
  /// A stable identifier, for programs that read the report.
  std::string Kind;
  std::string Text;
};

/// The least time that a region could take on a GPU, over all its calls.
struct GpuBound {
  double Seconds = 0;
  bool IsMemoryBound = false;
  /// What moving its data adds, if that is done once or for every call.
  double MoveOnce = 0, MoveEveryCall = 0;
  /// "yes", "resident" (if its data stays there), "no", or empty with no time.
  std::string CouldPay;
};

/// What an earlier report has for a region.
struct BaselineRegion {
  std::string File, Source, Bound;
  unsigned Line = 0;
  std::optional<double> Seconds, Flops, Requested, Memory;
};

struct Region {
  std::string File;
  unsigned Line = 0;
  /// Its text, from the directive on, if the file can still be read.
  std::string Source;
  /// Whether that text has a `dynamic` or `guided` schedule.
  bool IsDynamic = false;
  /// The counts are scaled to the timed run's calls, if those differ.
  Record Timed, Counted;
  bool IsCounted = false, IsKernel = false;
  /// Unset under the simulator.
  std::optional<double> Seconds;
  /// The part of the threads' time that they wait for each other.
  std::optional<double> Imbalance;
  double Flops = 0, Requested = 0, Memory = 0;

  /// In GFLOP/s and GB/s, for its precision and threads, or for its GPU.
  double Peak = 0, Bandwidth = 0;
  /// Where its data comes from: "L1", "L2", "L3" or "memory".
  std::string Level;
  /// The least time for its arithmetic, and for its data from that level.
  double ComputeSeconds = 0, DataSeconds = 0;
  /// Whether its re-reads from the last-level cache take longer than both.
  bool WaitsForCache = false;

  GpuBound OnGpu;
  std::vector<Advice> Hints;
  std::optional<BaselineRegion> Before;

  /// FILE:LINE, from the current folder if it is in that.
  std::string place() const;
  double intensity() const { return Flops / Memory; }
  double ridge() const { return Peak / Bandwidth; }
  bool isMemoryBound() const { return intensity() < ridge(); }
  /// The side of the ridge that it is on, however far below the roof.
  llvm::StringRef bound() const {
    return isMemoryBound() ? "memory" : "compute";
  }
  bool isPlaced() const { return IsCounted && Seconds; }
  /// `gflops` and `shareOfRoof` need `isPlaced`.
  double gflops() const { return Flops / *Seconds / 1e9; }
  double shareOfRoof() const {
    return std::max(ComputeSeconds, DataSeconds) / *Seconds;
  }
  /// Whether it is so slow that neither memory nor arithmetic explains its
  /// time.
  bool isFarFromRoof() const { return isPlaced() && shareOfRoof() < 0.05; }
  bool waitsForMemory() const { return isMemoryBound() && !isFarFromRoof(); }
  llvm::StringRef limit() const {
    return isFarFromRoof() ? "neither" : bound();
  }
};

struct Report {
  Processor Machine;
  Gpu Device;
  /// The regions, the longest first.
  std::vector<Region> Regions;
  /// What a reader must know of the runs.
  std::vector<std::string> Notes;
  bool IsSimulated = false;
  /// The earlier report's file, and its regions that this run lacks.
  std::string Baseline;
  std::vector<BaselineRegion> Gone;

  double seconds() const;
};

/// Model.cpp
void addRegions(const Profile &Runs, Report &Result);
/// Advice.cpp
std::vector<Advice> advise(const Region &R, const Report &Whole);
/// Compare.cpp
llvm::Expected<std::vector<BaselineRegion>> readBaseline(llvm::StringRef Path);
void compare(std::vector<BaselineRegion> Before, Report &Result);

/// Text.cpp: three digits, and the same with a unit and its prefix.
std::string figure(double Number);
std::string amount(double Number, llvm::StringRef Unit);
std::string percent(double Part);

/// Text.cpp: rows of cells, whose first has the headings.
using Table = std::vector<Words>;
Table ceilingsTable(const Processor &Machine);
Table regionsTable(const Report &Whole);
Table comparisonTable(const Report &Whole);
std::string describe(const Processor &Machine);
std::string describe(const Gpu &Device);

/// Text.cpp, Json.cpp and Page.cpp
std::string asText(const Report &Whole);
std::string asJson(const Report &Whole);
std::string asPage(const Report &Whole);
/// Plot.cpp: an SVG element, whose points have their region's index.
std::string plot(const Report &Whole);
std::string escaped(llvm::StringRef Text);

} // namespace depragma::roofline

#endif
