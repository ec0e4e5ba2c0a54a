# Uses the pages that preview-page.test has written.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

import re
from pathlib import Path

import browser

ODD = "tree/<img src=x onerror=alert(1)>.c"


def lines(path: str) -> list[str]:
    return Path(path).read_text().splitlines()


def shown(page: browser.Page, side: str) -> list[str]:
    return page.texts(f"td.code.{side}:not(.absent)")


def brightness(page: browser.Page, part: str) -> float:
    colour = page.evaluate(f"getComputedStyle(document.body).{part}")
    return sum(map(int, re.findall(r"\d+", colour)[:3])) / (3 * 255)


def is_dark(page: browser.Page) -> bool:
    ground = brightness(page, "backgroundColor")
    text = brightness(page, "color")
    assert abs(ground - text) > 0.6
    return ground < text


def check_list(page: browser.Page) -> None:
    assert page.texts("#summary") == ["4 regions in 3 files, for CUDA"]
    names = [ODD, "tree/sum.c", "tree/sum.c.cu"]
    assert page.texts("nav .file .name") == names
    assert page.texts("nav .region .at") == ["2", "16", "17", "24"]
    directive = 'omp parallel if (sizeof "</script>" > 1)'
    assert page.texts("h2 code") == [directive]


def check_texts(page: browser.Page) -> None:
    page.click("nav .file", 1)
    assert "int sixth;" not in shown(page, "before")
    while page.texts(".fold button"):
        page.click(".fold button")
    assert shown(page, "before") == lines("tree/sum.c")
    assert shown(page, "after") == lines("sum.out")
    assert page.texts(".before .comment") == lines("tree/sum.c")[:2]
    assert page.texts(".before .directive")[0] == "#pragma omp parallel"
    assert '"</script><b>&amp; @DATA@"' in page.texts(".before .literal")
    assert "dp_parallel" in page.texts(".after .runtime")
    assert page.evaluate("window.broken") is None
    assert page.evaluate("document.querySelectorAll('b, img').length") == 0
    page.click("nav .file", 2)
    assert shown(page, "after") == lines("sum.out.cu")
    assert not shown(page, "before") and not page.texts("#details")


def check_decisions(page: browser.Page) -> None:
    page.click("nav .region", 2)
    assert page.texts(".chosen .number.before") == ["17", "18", "19"]
    assert page.texts("#variables td:nth-child(1)") == ["n", "a", "total", "i"]
    assert page.texts("#variables td:nth-child(3)") == [
        "shared (implicit)",
        "shared (implicit)",
        "reduction(+)",
        "private (implicit)",
    ]
    page.hover("#variables tbody tr", 3)
    assert page.texts(".marked") == ["i"] * 4
    page.type("j")
    assert page.texts("#moved td")[:2] == ["a[0:n]", "from"]
    assert page.texts("#details dd")[-1] == "yes"
    page.click("#kernel summary")
    assert page.evaluate("document.getElementById('kernel').open")
    assert "__global__ void clear_parallel_1" in page.texts("#kernel pre")[0]
    page.click("tr[data-line='16'] .code.before")
    assert page.texts("h2 span") == ["tree/sum.c:16, in sum"]


def check_moving_about(page: browser.Page) -> None:
    page.click("#filter")
    page.type("acc")
    assert page.texts("nav .region .at") == ["24"]
    page.click("#next")
    page.load("page.html", page.evaluate("location.hash"))
    assert page.texts("h2 span") == ["tree/sum.c:24, in clear"]


def check_colours(page: browser.Page) -> None:
    page.prefer("light")
    assert not is_dark(page)
    page.prefer("dark")
    assert is_dark(page)
    page.click("#theme")
    assert not is_dark(page)


with browser.opened("page.html") as opened:
    check_list(opened)
    check_texts(opened)
    check_decisions(opened)
    check_moving_about(opened)
    check_colours(opened)
    opened.load("empty.html")
    assert opened.texts("main") == ["There is nothing to rewrite."]
