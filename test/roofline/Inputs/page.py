# Uses the page of edited.c, and holds its plot against the JSON report.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

import json
import math
import pathlib
import sys

import browser

regions = json.loads(pathlib.Path(sys.argv[2]).read_text())["regions"]

with browser.opened(sys.argv[1]) as page:

    def numbers(selector: str, name: str) -> list[float]:
        found = page.evaluate(
            f"[...document.querySelectorAll('{selector}')]"
            f".map(each => each.getAttribute('{name}'))"
        )
        return [float(each) for each in found]

    assert "A <small> machine" in page.texts(".aside")[0]
    labels = page.texts("svg text")
    for label in "ridge 4", "Memory 30 GB/s", "FP64 120 GFLOP/s":
        assert label in labels, labels
    assert len(page.texts("#regions tr")) == 1 + len(regions)

    # Distances from the ridge go with the logarithm of intensity.
    assert len(numbers(".point", "cx")) == len(regions)
    first, second = numbers(".grid", "x1")[:2]
    [ridge] = numbers(".ridge", "x1")
    for left, region in zip(numbers(".point", "cx"), regions):
        decades = math.log10(region["intensity"] / 4)
        assert abs(ridge + decades * (second - first) - left) < 1

    for selector in ".point", "#regions [data-region]":
        for index, region in reversed(list(enumerate(regions))):
            page.hover(selector, index)
            assert page.texts("#details pre") == [region["source"]]
            assert len(page.texts("#details li")) == len(region["advice"])
    assert any("</pre><b>" in region["source"] for region in regions)
