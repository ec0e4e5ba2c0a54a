//===- Text.cpp - Tables, and the report for a terminal -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Report.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>

using namespace llvm;

namespace depragma::roofline {

std::string figure(double Number) {
  std::string Text;
  raw_string_ostream(Text) << format(
      Number >= 999.5 && Number < 1e6 ? "%.0f" : "%.3g", Number);
  return Text;
}

std::string amount(double Number, StringRef Unit) {
  static constexpr StringRef Prefixes[] = {"n", "u", "m", "",  "k",
                                           "M", "G", "T", "P", "E"};
  static constexpr int Plain = 3;
  int Index = Plain;
  for (; Number >= 999.5 && Unit != "s" && Index < 9; ++Index)
    Number /= 1000;
  for (; Number > 0 && Number < 0.9995 && Index > 0; --Index)
    Number *= 1000;
  return StringRef((figure(Number) + " " + Prefixes[Index] + Unit).str())
      .rtrim()
      .str();
}

std::string percent(double Part) {
  return formatv(Part > 0 && Part < 0.00995 ? "{0:P1}" : "{0:P0}", Part);
}

std::string describe(const Processor &Machine) {
  return formatv("{0}, {1:f0} {2}: {3} GFLOP/s in FP64, {4} GB/s from memory, "
                 "ridge at {5} FLOP/B",
                 Machine.Name, Machine.Threads,
                 Machine.Threads == 1 ? "thread" : "threads",
                 figure(Machine.Double.All), figure(Machine.Memory.All),
                 figure(Machine.ridge()));
}

std::string describe(const Gpu &Device) {
  const double Tensor = Device.peak(Device.TensorCores * Device.TensorFmas);
  return formatv(
      "{0}, in theory: {1} TFLOP/s in FP64, {2:f1} in FP32{3}; {4} "
      "GB/s from memory, {5} from the host",
      Device.Name, figure(Device.peak(Device.DoubleLanes) / 1e3),
      Device.peak(Device.SingleLanes) / 1e3,
      Tensor > 0 ? formatv(", {0:f1} in tensor cores", Tensor / 1e3).str() : "",
      figure(Device.Bandwidth), figure(Device.Link));
}

Table ceilingsTable(const Processor &Machine) {
  Table Rows = {{"Ceiling", "One thread", "All threads", "In theory"}};
  const auto Add = [&](const Twine &Name, Rate Measured, double Theory) {
    if (Measured.All > 0)
      Rows.push_back({Name.str(), figure(Measured.One), figure(Measured.All),
                      Theory > 0 ? figure(Theory) : "-"});
  };
  const std::string Vector = Machine.Vector.empty() ? "vector" : Machine.Vector;
  const double Scalar = Machine.VectorBytes > 0
                            ? Machine.theoreticalPeak(Machine.VectorBytes)
                            : 0;
  Add("FP64 " + Vector + ", GFLOP/s", Machine.Double,
      Machine.theoreticalPeak(8));
  Add("FP64 scalar, GFLOP/s", Machine.ScalarDouble, Scalar);
  Add("FP32 " + Vector + ", GFLOP/s", Machine.Single,
      Machine.theoreticalPeak(4));
  Add("FP32 scalar, GFLOP/s", Machine.ScalarSingle, Scalar);
  for (const auto [Index, Level] : enumerate(Machine.Caches))
    Add(formatv("L{0} ({1:f0} x {2} KiB), GB/s", Index + 1, Level.Copies,
                Level.Bytes / 1024),
        Level.Bandwidth, 0);
  Add("Memory, GB/s", Machine.Memory, 0);
  return Rows;
}

static std::string boundCell(const Region &R) {
  if (R.IsKernel)
    return R.limit().str() + " (GPU)";
  if (R.isFarFromRoof())
    return R.limit().str();
  const bool NamesLevel =
      R.WaitsForCache || (R.isMemoryBound() && R.Level != "memory");
  return R.bound().str() + (NamesLevel ? " (" + R.Level + ")" : "");
}

Table regionsTable(const Report &Whole) {
  Table Rows = {{"Region", "Calls", "Time", "Part", "Imbalance", "FLOP",
                 "Requested", "Memory*", "FLOP/B*", "GFLOP/s", "Bound",
                 "Of roof"}};
  for (const Region &R : Whole.Regions) {
    const auto If = [](bool IsKnown, auto Write) {
      return IsKnown ? Write() : std::string("-");
    };
    const StringRef More = R.Counted.Uncounted.empty() ? "" : "+";
    Rows.push_back(
        {R.place(), formatv("{0:f0}", R.Timed.calls()),
         If(R.Seconds.has_value(), [&] { return amount(*R.Seconds, "s"); }),
         If(R.Seconds.has_value(),
            [&] { return percent(*R.Seconds / Whole.seconds()); }),
         If(R.Imbalance.has_value(), [&] { return percent(*R.Imbalance); }),
         If(R.IsCounted, [&] { return amount(R.Flops, "") + More.str(); }),
         If(R.IsCounted, [&] { return amount(R.Requested, "B"); }),
         If(R.IsCounted, [&] { return amount(R.Memory, "B"); }),
         If(R.IsCounted, [&] { return figure(R.intensity()); }),
         If(R.isPlaced(), [&] { return figure(R.gflops()); }),
         If(R.IsCounted, [&] { return boundCell(R); }),
         If(R.isPlaced(), [&] { return percent(R.shareOfRoof()); })});
  }
  return Rows;
}

static std::string timeCell(std::optional<double> Seconds) {
  return Seconds ? amount(*Seconds, "s") : "-";
}

static std::string changeCell(std::optional<double> Before, double Now) {
  if (!Before || (*Before == 0 && Now != 0))
    return "-";
  if (*Before == Now)
    return "same";
  const double Change = std::abs(Now / *Before - 1);
  return Change < 0.0005 ? "0%" : (Now > *Before ? "+" : "-") + percent(Change);
}

Table comparisonTable(const Report &Whole) {
  Table Rows = {{"Region", "Before", "Now", "Speed-up", "FLOP", "Requested",
                 "Memory*", "Roof"}};
  for (const Region &R : Whole.Regions) {
    if (!R.Before) {
      Rows.push_back(
          {R.place(), "new", timeCell(R.Seconds), "", "", "", "", ""});
      continue;
    }
    const BaselineRegion Old = R.IsCounted ? *R.Before : BaselineRegion();
    const std::string Bound = R.IsCounted ? R.bound().str() : "-";
    Rows.push_back(
        {R.place(), timeCell(R.Before->Seconds), timeCell(R.Seconds),
         R.Seconds && R.Before->Seconds
             ? formatv("{0:f2}x", *R.Before->Seconds / *R.Seconds).str()
             : "-",
         changeCell(Old.Flops, R.Flops), changeCell(Old.Requested, R.Requested),
         changeCell(Old.Memory, R.Memory),
         Old.Bound.empty() || Old.Bound == Bound
             ? Bound
             : Bound + ", was " + Old.Bound});
  }
  for (const BaselineRegion &Old : Whole.Gone)
    Rows.push_back({Old.File + ":" + std::to_string(Old.Line),
                    timeCell(Old.Seconds), "gone", "", "", "", "", ""});
  return Rows;
}

static void printTable(raw_ostream &OS, const Table &Rows) {
  std::vector<size_t> Widths(Rows.front().size());
  for (const Words &Row : Rows)
    for (auto [Width, Cell] : zip_equal(Widths, Row))
      Width = std::max(Width, Cell.size());
  OS << '\n';
  for (const Words &Row : Rows) {
    std::string Line;
    raw_string_ostream Cells(Line);
    for (const auto [Index, Cell] : enumerate(Row))
      if (Index == 0 || is_contained({"Bound", "Roof"}, Rows.front()[Index]))
        Cells << left_justify(Cell, Widths[Index]) << "  ";
      else
        Cells << right_justify(Cell, Widths[Index]) << "  ";
    OS << StringRef(Line).rtrim() << '\n';
  }
}

static void printWrapped(raw_ostream &OS, StringRef Lead, StringRef Text) {
  static constexpr size_t Width = 100;
  OS << Lead;
  size_t Column = Lead.size();
  for (const StringRef Word : split(Text, ' ')) {
    if (Column > Lead.size() && Column + 1 + Word.size() > Width) {
      (OS << '\n').indent(Lead.size());
      Column = Lead.size();
    }
    const StringRef Space = Column > Lead.size() ? " " : "";
    OS << Space << Word;
    Column += Space.size() + Word.size();
  }
  OS << '\n';
}

/// Only the regions that matter get advice here, but all their uncounted calls.
static void printAdvice(raw_ostream &OS, const Report &Whole) {
  static constexpr size_t AlwaysAdvised = 3, MostAdvised = 10;
  for (const auto [Index, R] : enumerate(Whole.Regions)) {
    const bool Matters =
        Index < AlwaysAdvised ||
        (Index < MostAdvised && R.Seconds.value_or(0) >= Whole.seconds() / 50);
    bool HasHeading = false;
    for (const Advice &Hint : R.Hints) {
      if (!Matters && Hint.Kind != "uncounted")
        continue;
      if (!std::exchange(HasHeading, true))
        OS << '\n'
           << R.place() << ": "
           << StringRef(R.Source).split('\n').first.trim(" \t\\") << '\n';
      printWrapped(OS, "  - ", Hint.Text);
    }
  }
}

std::string asText(const Report &Whole) {
  std::string Text;
  raw_string_ostream OS(Text);
  OS << '\n' << describe(Whole.Machine) << '\n';
  if (Whole.Regions.empty()) {
    const Processor &M = Whole.Machine;
    printTable(OS, ceilingsTable(M));
    if (M.theoreticalPeak(8) > 0)
      OS << formatv(
          "\nIn theory: {0:f0} cores x {1:f2} GHz x {2:f0} FMA units x "
          "2 x {3:f0} FP64 lanes\n",
          M.Cores, M.Megahertz / 1e3, M.FmaUnits, M.VectorBytes / 8);
    OS << '\n' << describe(Whole.Device) << '\n';
    return Text;
  }
  if (any_of(Whole.Regions, std::mem_fn(&Region::IsKernel)))
    OS << describe(Whole.Device) << '\n';
  printTable(OS, regionsTable(Whole));
  OS << "\n* An estimate, from a model of the cache.\n";
  if (any_of(Whole.Regions,
             [](const Region &R) { return !R.Counted.Uncounted.empty(); }))
    OS << "+ And the work of calls that cannot be counted, which are listed "
          "below.\n";
  for (const std::string &Note : Whole.Notes)
    printWrapped(OS, "", Note);
  printAdvice(OS, Whole);
  if (!Whole.Baseline.empty()) {
    OS << "\nCompared with " << Whole.Baseline << ":\n";
    printTable(OS, comparisonTable(Whole));
  }
  return Text;
}

} // namespace depragma::roofline
