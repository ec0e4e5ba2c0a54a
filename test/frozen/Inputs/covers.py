# Whether a report still has all that a frozen one has.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""usage: covers.py FROZEN.json NEW.json

Each member of the first must be in the second, with a value of the same type.
"""

import json
import sys
from pathlib import Path


def members(value: object, path: str = "") -> set[str]:
    if isinstance(value, dict):
        parts = [members(each, f"{path}.{key}") for key, each in value.items()]
    elif isinstance(value, list):
        parts = [members(each, f"{path}[]") for each in value]
    else:
        kind = "float" if type(value) is int else type(value).__name__
        return set() if value is None else {f"{path}: {kind}"}
    return set().union(*parts)


frozen, new = (json.loads(Path(name).read_text()) for name in sys.argv[1:])
if missing := members(frozen) - members(new):
    sys.exit(f"these are gone: {', '.join(sorted(missing))}")
if frozen["version"] != new["version"]:
    sys.exit("the version has changed")
