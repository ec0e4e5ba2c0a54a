# How soon the language server answers.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""The table `editor`: an edit and a hover in a long C++ file."""

import subprocess
import sys
import time
from pathlib import Path
from statistics import median

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))
from lsp_client import Client  # noqa: E402

LINES = 3000
HEADERS = """algorithm cmath functional iostream map memory numeric string
unordered_map vector""".split()

SECTION = """
struct CellN {
  std::string name;
  std::vector<double> heat;
  double loss = 0.5;
};

static double spreadN(const std::vector<double> &values) {
  if (values.empty())
    return 0;
  auto ends = std::minmax_element(values.begin(), values.end());
  return *ends.second - *ends.first;
}

double relaxN(CellN &cell, int steps) {
  std::vector<double> next(cell.heat.size());
  const long n = next.size();
  double change = 0;
  for (int step = 0; step < steps; step++) {
#pragma omp parallel for reduction(+ : change)
    for (long i = 1; i < n - 1; i++) {
      const double around = cell.heat[i - 1] + cell.heat[i + 1];
      next[i] = cell.loss * around;
      change += std::abs(next[i] - cell.heat[i]);
    }
    cell.heat.swap(next);
  }
  return change;
}

void reportN(CellN &cell, std::map<std::string, double> &seen) {
  const double before = spreadN(cell.heat);
  const double change = relaxN(cell, 10);
  if (change > before)
    std::cout << cell.name << " has not settled: " << change << '\\n';
  seen[cell.name] = std::accumulate(cell.heat.begin(), cell.heat.end(), 0.0);
}
"""


def long_file() -> str:
    text = "".join(f"#include <{name}>\n" for name in HEADERS)
    while (lines := text.count("\n")) < LINES:
        text += SECTION.replace("N", str(lines))
    return text


def report(build_dir: Path, folder: Path, rounds: int) -> None:
    program = str(build_dir / "bin/depragma")
    source, text = folder.resolve() / "long.cpp", long_file()
    source.write_text(text)
    client = Client([program, "lsp", "--"])
    client.start()
    client.open(source, text)
    client.diagnostics(source)
    client.notice("$/logTrace", "built the preamble")

    times, hover_parses = [], 0
    for number in range(rounds):
        start = time.perf_counter()
        subprocess.run([program, "check", source, "--"], check=True)
        checked = time.perf_counter()
        client.change(source, "next[i] = ", f"next[i] = {number} + ")
        if client.diagnostics(source):
            sys.exit("bench: the edited file has diagnostics")
        answered, parses = time.perf_counter(), len(client.parses())
        if f"next[i] = {number} + " not in client.hover(source, "#pragma"):
            sys.exit("bench: the hover does not show the edit")
        hovered = time.perf_counter()
        hover_parses += len(client.parses()) - parses
        times.append((checked - start, answered - checked, hovered - answered))
    client.stop()

    lines, regions = text.count("\n"), text.count("#pragma")
    print(f"\nA C++ file of {lines} lines with {regions} regions")
    print(f"{'':34}{'ms':>10}{'of cold':>10}")
    titles = (
        "A cold parse, by depragma check",
        "An edit, to its diagnostics",
        f"A hover, with {hover_parses} parses in all",
    )
    for column, title in enumerate(titles):
        took = median(each[column] for each in times)
        share = median(each[column] / each[0] for each in times)
        print(f"{title:34}{1000 * took:10.1f}{share:10.3f}", flush=True)
