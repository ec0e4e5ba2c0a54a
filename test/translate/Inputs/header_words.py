# Prints a `#define` for each word of the runtime's headers that is not theirs.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Usage: header_words.py FOLDER. Each macro stands for a syntax error."""

import re
import sys
from pathlib import Path

KEYWORDS = set(
    """alignas alignof auto bool break case char class const const_cast
    constexpr decltype default defined delete do double else enum explicit
    extern false float for if inline int long namespace new noexcept nullptr
    operator private public reinterpret_cast return short signed sizeof static
    static_assert static_cast struct switch template this thread_local true
    typedef typeid typename union unsigned using void volatile while""".split()
)


def without_parameters(definition: re.Match[str]) -> str:
    parameters = set(re.findall(r"\w+", definition[1] or ""))
    body = re.sub(r"##\s*\w+", "", definition[2])
    return " ".join(set(re.findall(r"\w+", body)) - parameters)


def words(header: Path) -> set[str]:
    text = re.sub(r"/\*.*?\*/", "", header.read_text(), flags=re.S)
    text = re.sub(r"0x[\w.]+", "", text)
    text = re.sub(r'"[^"\n]*"', "", text.replace("\\\n", ""))
    text = re.sub(r"#define \w+(\(.*?\))?(.*)", without_parameters, text)
    text = re.sub(r"^#.*", "", text, flags=re.M)
    return set(re.findall(r"\b[A-Za-z]\w*", text))


found = set().union(*map(words, Path(sys.argv[1]).glob("*.h")))
for word in sorted(found - KEYWORDS):
    if not re.match(r"dp_|DP_|DEPRAGMA_|depragma_", word):
        print(f"#define {word} @")
