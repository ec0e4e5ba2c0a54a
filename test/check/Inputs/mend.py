# mend.py FILE < SARIF: applies the first fix of each result to the file.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

import json
import sys


def main(path: str) -> None:
    with open(path, encoding="utf-8", newline="") as source:
        lines = [each.encode("utf-16-le") for each in source]
    units = b"".join(lines)

    def offset(line: int, column: int) -> int:
        return sum(map(len, lines[: line - 1])) + 2 * (column - 1)

    changes = set()
    for result in json.load(sys.stdin)["runs"][0]["results"]:
        for fix in result.get("fixes", [])[:1]:
            for each in fix["artifactChanges"][0]["replacements"]:
                old = each["deletedRegion"]
                begin = offset(old["startLine"], old["startColumn"])
                end = offset(old["endLine"], old["endColumn"])
                changes.add((begin, end, each["insertedContent"]["text"]))
    for begin, end, text in sorted(changes, reverse=True):
        units = units[:begin] + text.encode("utf-16-le") + units[end:]
    with open(path, "w", encoding="utf-8", newline="") as source:
        source.write(units.decode("utf-16-le"))


if __name__ == "__main__":
    main(sys.argv[1])
