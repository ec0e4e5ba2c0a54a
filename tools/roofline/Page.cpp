//===- Page.cpp - The report as one page ----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The whole page is generated here. The script only chooses which region is
// shown.
//
//===----------------------------------------------------------------------===//

#include "Report.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace depragma::roofline {

static constexpr StringRef PageHead = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>Roofline</title>
<style>
body { font: 14px/1.45 system-ui, sans-serif; color: #222; background: white;
       margin: 1em auto; padding: 0 1.5em; max-width: 1500px }
h1 { font-size: 1.5em; margin: 0 }
h2 { font-size: 1.15em; margin: 1em 0 0.3em }
p { margin: 0.3em 0 }
.aside { color: #666 }
main { display: grid; grid-template-columns: minmax(0, 3fr) minmax(0, 2fr);
       gap: 1.5em }
#details { position: relative }
#details section { position: absolute; inset: 0; overflow: auto }
@media (max-width: 900px) {
  main { display: block }
  #details section { position: static }
}
ul { padding-left: 1.2em; margin: 0.4em 0 }
pre { font: 12px/1.35 ui-monospace, monospace; background: #f6f6f6;
      padding: 0.6em; overflow-x: auto; tab-size: 4 }
.wide { overflow: auto; max-height: 60vh }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 2px 10px; text-align: right; white-space: nowrap }
th { position: sticky; top: 0; background: white; box-shadow: 0 1px #bbb }
:is(th, td):first-child { text-align: left }
tr.chosen { background: #e8f1fa }
</style>
<h1>Roofline</h1>
)";

static constexpr StringRef PageScript = R"(<script>
function choose(index) {
  for (const each of document.querySelectorAll("[data-region]"))
    each.classList.toggle("chosen", each.dataset.region === index);
  for (const each of document.querySelectorAll("#details section"))
    each.hidden = each.id !== "region-" + index;
}
for (const kind of ["mouseover", "focusin"])
  document.addEventListener(kind, event => {
    const each = event.target.closest("[data-region]");
    if (each) choose(each.dataset.region);
  });
choose("0");
</script>
</html>
)";

static void writeTable(raw_ostream &OS, StringRef Name, const Table &Rows,
                       size_t RegionCount) {
  OS << formatv("<div class=\"wide\"><table id=\"{0}\">\n", Name);
  for (const auto [Index, Row] : enumerate(Rows)) {
    if (Index == 0 || Index > RegionCount)
      OS << "<tr>";
    else
      OS << formatv(R"(<tr data-region="{0}" tabindex="0">)", Index - 1);
    for (const std::string &Cell : Row)
      OS << formatv("<{0}>{1}</{0}>", Index == 0 ? "th" : "td", escaped(Cell));
    OS << "</tr>\n";
  }
  OS << "</table></div>\n";
}

static std::string summary(const Region &R, const Report &Whole) {
  std::string Text;
  if (R.Seconds)
    Text = formatv("{0}, {1} of the time in regions. ", amount(*R.Seconds, "s"),
                   percent(*R.Seconds / Whole.seconds()));
  if (R.IsCounted)
    Text += formatv("Bound by {0}, at {1} FLOP/B. ",
                    R.isFarFromRoof() ? "neither memory nor compute"
                    : R.WaitsForCache && !R.isMemoryBound()
                        ? "the " + R.Level + " cache"
                        : R.bound().str(),
                    figure(R.intensity()));
  if (R.isPlaced())
    Text += formatv("{0} GFLOP/s is {1} of its roof, with data from {2}.",
                    figure(R.gflops()), percent(R.shareOfRoof()), R.Level);
  return Text;
}

/// Where a region's work is, if that is in several loops.
static void writeLoops(raw_ostream &OS, const Region &R, size_t Index) {
  static constexpr double Least = 0.05;
  Table Rows = {{"Loop", "FLOP", "Requested"}};
  for (const auto &[Where, Loop] : R.Counted.Loops)
    if (Loop.Flops > Least * R.Flops || Loop.Bytes > Least * R.Requested)
      Rows.push_back({Where, amount(Loop.Flops, ""), amount(Loop.Bytes, "B")});
  if (Rows.size() > 2)
    writeTable(OS, "loops-" + std::to_string(Index), Rows, 0);
}

static void writeDetails(raw_ostream &OS, const Report &Whole) {
  OS << "<div id=\"details\">\n";
  for (const auto [Index, R] : enumerate(Whole.Regions)) {
    OS << formatv(
        "<section id=\"region-{0}\"{1}><h2>{2}</h2>\n<p>{3}</p>\n<ul>", Index,
        Index == 0 ? "" : " hidden", escaped(R.place()),
        escaped(summary(R, Whole)));
    for (const Advice &Hint : R.Hints)
      OS << "<li>" << escaped(Hint.Text) << "</li>\n";
    OS << "</ul>";
    writeLoops(OS, R, Index);
    OS << "<pre>"
       << escaped(R.Source.empty() ? "Its source cannot be read." : R.Source)
       << "</pre></section>\n";
  }
  OS << "</div>\n";
}

std::string asPage(const Report &Whole) {
  std::string Text;
  raw_string_ostream OS(Text);
  const auto Aside = [&](StringRef Words) {
    OS << "<p class=\"aside\">" << escaped(Words) << "</p>\n";
  };
  OS << PageHead;
  Aside(describe(Whole.Machine));
  for_each(Whole.Notes, Aside);
  OS << "<main>\n" << plot(Whole);
  writeDetails(OS, Whole);
  OS << "</main>\n";
  if (!Whole.Regions.empty()) {
    OS << "<h2>Regions</h2>\n";
    writeTable(OS, "regions", regionsTable(Whole), Whole.Regions.size());
    Aside("* An estimate, from a model of the cache. + And the work of calls "
          "that cannot be counted. A region with no operations has no point, "
          "and a point beyond the axes is drawn at their edge.");
  }
  if (!Whole.Baseline.empty()) {
    OS << "<h2>Compared with " << escaped(Whole.Baseline) << "</h2>\n";
    writeTable(OS, "comparison", comparisonTable(Whole), Whole.Regions.size());
  }
  OS << "<h2>Ceilings</h2>\n";
  writeTable(OS, "ceilings", ceilingsTable(Whole.Machine), 0);
  Aside(describe(Whole.Device));
  OS << PageScript;
  return Text;
}

} // namespace depragma::roofline
