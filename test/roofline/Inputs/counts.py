# Checks a JSON report against the comments in its regions' sources.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#
#   counts.py REPORT SOURCE THREADS

import json
import math
import pathlib
import re
import sys
from typing import Any


def claims_by_line(lines: list[str]) -> dict[int, dict[str, str]]:
    """What the comments say of each directive that follows them."""
    found = {}
    claims: dict[str, str] = {}
    for number, line in enumerate(lines, 1):
        if line.startswith("#pragma") and claims:
            found[number], claims = claims, {}
        elif re.match(r" *// (counts|memory|uncounted): ", line):
            claims.update(re.findall(r"(\w+): ([^;]+)", line))
    return found


def check(region: Any, claims: dict[str, str], names: dict[str, int]) -> None:
    def claimed(key: str, usual: str) -> Any:
        return eval(claims.get(key, usual), dict(names))

    counts = region["calls"], region["flops"], region["bytes_requested"]
    assert counts == claimed("counts", ""), (counts, claimed("counts", ""))
    assert region["flops_fp32"] == claimed("fp32", "0")
    calls = {each["name"]: each["calls"] for each in region["uncounted_calls"]}
    assert calls == claimed("uncounted", "{}"), calls
    if "memory" in claims:
        ratio = region["bytes_memory"] / claimed("memory", "")
        assert 0.9 < ratio < 1.1, ratio
    if "imbalance" in claims:
        assert region["imbalance"] == claimed("imbalance", "")
    kinds = [each["kind"] for each in region["advice"]]
    for kind in filter(None, claims.get("advice", "").split(", ")):
        # This advice alone depends on the time.
        is_far = kind == "reuse" and region["roof_share"] < 0.05
        is_denied = kind.startswith("not ") or is_far
        assert (kind.removeprefix("not ") in kinds) != is_denied, kinds

    intensity = region["flops"] / region["bytes_memory"]
    assert math.isclose(region["intensity"], intensity)
    is_low = intensity < region["ridge"]
    assert region["bound"] == ("memory" if is_low else "compute")
    if region["seconds"] is not None:
        rate = region["flops"] / region["seconds"] / 1e9
        assert math.isclose(region["gflops"], rate)


def main(report_path: str, source_path: str, threads: str) -> None:
    report = json.loads(pathlib.Path(report_path).read_text())
    source = pathlib.Path(source_path).read_text()
    constants = re.findall(r"\b([A-Z]+) = (\d+)", source)
    names = {name: int(value) for name, value in constants}
    expected = claims_by_line(source.splitlines())
    regions = {region["line"]: region for region in report["regions"]}
    assert sorted(regions) == sorted(expected), sorted(regions)
    times = [region["seconds"] or 0 for region in report["regions"]]
    assert times == sorted(times, reverse=True)
    for line, region in sorted(regions.items()):
        print(f"{region['file']}:{line}", flush=True)
        assert source_path.endswith(region["file"])
        assert region["source"].startswith("#pragma")
        assert str(region["threads"]) == threads, region["threads"]
        check(region, expected[line], names)


main(*sys.argv[1:])
