"""Says which of the programs beside this script get a report.

`score.py check LOG` reads the output of `depragma check`, and `score.py run
PROGRAM` runs each one under ThreadSanitizer.
"""
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

import pathlib
import re
import subprocess
import sys

HERE = pathlib.Path(__file__).parent
PROGRAM = re.compile(r"^void (\w+)\(void\) \{$.*?^\}$", re.M | re.S)
HELPER = re.compile(r"^static [^\n;=]*?(\w+)\([^\n]*\{$.*?^\}$", re.M | re.S)


def is_warned_of(source: str, code: "re.Match[str]", log: str) -> bool:
    """Whether a warning is in the code, or in a function that it calls."""
    text = code.string
    called = [f for f in HELPER.finditer(text) if f[1] + "(" in code[0]]
    lines = re.findall(re.escape(source) + r":(\d+):\d+: warning", log)
    return any(
        int(line) - text.count("\n", 0, part.start()) - 1
        in range(part[0].count("\n"))
        for part in [code, *called]
        for line in lines
    )


def is_reported(program: str, name: str) -> bool:
    run = subprocess.run(
        [program, name], capture_output=True, text=True, timeout=100
    )
    if "ThreadSanitizer: data race" in run.stderr:
        return True
    if run.returncode != 0:
        sys.exit(f"{name} failed: {run.stderr}")
    return False


def main() -> None:
    mode, path = sys.argv[1:]
    log = pathlib.Path(path).read_text() if mode == "check" else ""
    for kind in ("racy", "stale", "free"):
        reported = total = 0
        for source in sorted(HERE.glob(kind + "-*.c")):
            for code in PROGRAM.finditer(source.read_text()):
                if mode == "check":
                    found = is_warned_of(source.name, code, log)
                else:
                    found = is_reported(path, code[1])
                if found == (kind == "free"):
                    print("false report:" if found else "missed:", code[1])
                reported += found
                total += 1
        print(f"{kind}: {reported} of {total}")


if __name__ == "__main__":
    main()
