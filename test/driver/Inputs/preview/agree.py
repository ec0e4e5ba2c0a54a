# Checks that each form of a preview does what `translate -i` does.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#
#   agree.py DEPRAGMA FOLDER FORMS ARGUMENTS...
#
# The commands run in copies of FOLDER. FORMS is a list such as `git,yaml`.

import base64
import json
import shutil
import subprocess
import sys
from pathlib import Path

depragma, original, forms, *arguments = sys.argv[1:]
# It is not the top of its repository.
work = Path(original + ".copy/below").resolve()


def run(*command: str, given: bytes = b"") -> bytes:
    return subprocess.run(
        command, input=given, cwd=work, check=True, stdout=subprocess.PIPE
    ).stdout


def start_afresh() -> None:
    shutil.rmtree(work.parent, ignore_errors=True)
    shutil.copytree(original, work, symlinks=True)


def files() -> dict[Path, bytes]:
    return {
        path.relative_to(work): path.read_bytes()
        for path in work.rglob("*")
        if path.is_file()
    }


def preview(form: str) -> bytes:
    before = files()
    printed = run(depragma, "preview", "--format", form, *arguments)
    assert files() == before, "the preview has written a file"
    return printed


def with_git() -> None:
    run("git", "init", "--quiet", "..")
    run("git", "apply", "--whitespace=nowarn", given=preview("diff"))


def with_patch() -> None:
    run("patch", "-p1", "--fuzz=0", "--silent", given=preview("diff"))


def with_yaml() -> None:
    replacements = work / "edits.yaml"
    replacements.write_bytes(preview("yaml"))
    # The tool creates no file, as the preview's warning says.
    for path in wanted:
        (work / path).touch()
    run("clang-apply-replacements", ".")
    replacements.unlink()


def with_json() -> None:
    for file in json.loads(preview("json"))["files"]:
        path = work / file["path"]
        assert file["new"] != path.exists()
        text = bytearray(b"" if file["new"] else path.read_bytes())
        for edit in reversed(file["edits"]):
            begin, end = edit["offset"], edit["offset"] + edit["length"]
            assert edit["line"] == text.count(b"\n", 0, begin) + 1
            text[begin:end] = (
                base64.b64decode(edit["base64"])
                if "base64" in edit
                else edit["text"].encode()
            )
        path.write_bytes(text)


start_afresh()
untouched = files()
run(depragma, "translate", "-i", *arguments)
wanted = files()
for name in sorted(wanted):
    if wanted[name] != untouched.get(name):
        print("changed:" if name in untouched else "new:", name)
for form in forms.split(","):
    start_afresh()
    {
        "git": with_git,
        "patch": with_patch,
        "yaml": with_yaml,
        "json": with_json,
    }[form]()
    got = files()
    wrong = [it for it in wanted | got if wanted.get(it) != got.get(it)]
    assert not wrong, f"{form} gives other bytes for {wrong}"
    print(form, "agrees")
