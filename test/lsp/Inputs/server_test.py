# Drives `depragma lsp`, which must be on PATH.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from lsp_client import MODERN, Client, Message, edited, span

RACY = """#include <stddef.h>
double total(const double *a, size_t n) {
  double sum = 0;
#pragma omp parallel for // 😀
  for (size_t i = 0; i < n; i++)
    /* é😀 */ sum += a[i];
  return sum;
}
"""
TWO_REGIONS = """#include <stddef.h>
void scale(double *a, size_t n) { // 😀
#pragma omp target teams distribute parallel for map(a[0:n])
  for (size_t i = 0; i < n; i++)
    a[i] *= 2;
#pragma omp parallel for
  for (size_t i = 0; i < n; i++)
    a[i] += 1; // é
}"""
OUTLINE = "refactor.extract.depragma."


class ServerTest(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory(prefix="a b é ")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name).resolve()
        # The search for a database ends here.
        (self.folder / ".git").mkdir()
        self.source = self.folder / "a.c"

    def start(self, *options: str, abilities: Message = MODERN) -> Client:
        client = Client(["depragma", "lsp", *options])
        client.start(abilities)
        self.addCleanup(lambda: self.assertEqual(client.stop(), 0))
        return client

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode())
        return path

    def list_in_database(self, source: str, *flags: str) -> None:
        command = ["cc", "-fopenmp", *flags, source]
        entry = {"directory": "..", "file": source, "arguments": command}
        self.write("build/compile_commands.json", json.dumps([entry]))

    def action(
        self, client: Client, path: Path, at: str, kind: str
    ) -> Message:
        asked = client.at(path, at)
        asked["context"]["only"] = [kind]
        (found,) = client.call("textDocument/codeAction", asked)
        return dict(found)

    def outline(
        self, client: Client, path: Path, at: str, kind: str
    ) -> dict[str, str]:
        """The files' texts after an action, by their names."""
        action = self.action(client, path, at, OUTLINE + kind)
        texts = {path.as_uri(): client.texts[path]}
        edit = client.call("codeAction/resolve", action)["edit"]
        for change in edit["documentChanges"]:
            if change.get("kind") == "create":
                texts[change["uri"]] = ""
            else:
                uri = change["textDocument"]["uri"]
                texts[uri] = edited(texts.get(uri, "old\n"), change["edits"])
        return {uri.split("/")[-1]: text for uri, text in texts.items()}

    def translated(self, *arguments: str) -> dict[str, str]:
        with tempfile.TemporaryDirectory() as out:
            command = ["depragma", "translate", *arguments, "-o", out]
            subprocess.run(command, check=True, cwd=self.folder)
            return {
                each.name: each.read_bytes().decode()
                for each in Path(out).iterdir()
            }

    def test_a_warning_and_its_fix_in_an_unsaved_file(self) -> None:
        client = self.start()
        text = RACY.replace("\n", "\r\n")
        client.open(self.source, text)
        (warning,) = client.diagnostics(self.source)
        self.assertEqual(warning["code"], "-Wdepragma-race")
        self.assertEqual(
            warning["range"]["start"], {"line": 5, "character": 14}
        )
        fix = self.action(client, self.source, "sum +=", "quickfix")
        (change,) = fix["edit"]["documentChanges"]
        mended = text.replace("for //", "for reduction(+ : sum) //")
        self.assertEqual(edited(text, change["edits"]), mended)
        client.change(self.source, "sum += a[i]", "(void)a[i]")
        self.assertEqual(client.diagnostics(self.source), [])

    def test_hovers_and_hints_parse_nothing(self) -> None:
        client = self.start()
        client.open(
            self.source, RACY.replace("for //", "for reduction(+:sum) //")
        )
        for _ in range(3):
            hover = client.hover(self.source, "parallel")
        self.assertIn("`sum` is **reduction(+)**", hover)
        self.assertIn("Schedule: ", hover)
        self.assertIn("dp_parallel(total_parallel_1", hover)
        self.assertEqual(client.hover(self.source, "return"), "")
        everything = client.at(self.source, client.texts[self.source])
        hints = client.call("textDocument/inlayHint", everything)
        self.assertEqual(
            {each["label"] for each in hints}, {"private(i)", "shared(a, n)"}
        )
        end = span(client.texts[self.source], "(+:sum)")["end"]
        self.assertEqual(hints[0]["position"], end)
        self.assertEqual(len(client.parses()), 1)

    def test_actions_give_what_translate_writes(self) -> None:
        client = self.start()
        crlf = TWO_REGIONS.replace("\n", "\r\n") + "\r\n"
        for name, text in ("a.c", TWO_REGIONS), ("b.cpp", crlf):
            path = self.write(name, text)
            client.open(path, text)
            client.notice("$/logTrace", "built the preamble")
            for target in "cpu", "cuda":
                expected = self.translated(name, "--target", target)
                self.assertEqual(len(expected), 1 + (target == "cuda"))
                actual = self.outline(client, path, "+= 1", "file." + target)
                self.assertEqual(actual, expected)

    def test_one_region(self) -> None:
        client = self.start()
        client.open(self.source, TWO_REGIONS)
        text = self.outline(client, self.source, "+= 1", "region.cpu")["a.c"]
        self.write("a.c", TWO_REGIONS)
        shown = subprocess.check_output(
            ["depragma", "preview", "--at=8", "a.c"], cwd=self.folder
        )
        subprocess.run(
            ["patch", "-sp1"], input=shown, check=True, cwd=self.folder
        )
        self.assertEqual(text, self.source.read_bytes().decode())
        self.assertIn("#pragma omp target", text)
        self.assertNotIn("#pragma omp parallel", text)
        asked = {"uri": self.source.as_uri(), "line": 7}
        self.assertEqual(
            client.call("depragma/preview", asked)["files"][0]["text"], text
        )
        # What is left can still be worked on, with a preamble too.
        client.change(self.source, TWO_REGIONS, text)
        files = self.outline(client, self.source, "*= 2", "region.cuda")
        self.assertIn("__global__", files["a.c.cu"])

    def test_kernels_one_by_one(self) -> None:
        client = self.start()
        client.open(self.source, TWO_REGIONS)
        first = self.outline(client, self.source, "*= 2", "region.cuda")
        client.change(self.source, TWO_REGIONS, first["a.c"])
        kind = OUTLINE + "region.cuda"
        action = self.action(client, self.source, "+= 1", kind)
        answer = client.answer(client.ask("codeAction/resolve", action))
        self.assertIn("save 'a.c.cu' first", answer["error"]["message"])
        self.write("a.c.cu", first["a.c.cu"])
        both = self.outline(client, self.source, "+= 1", "region.cuda")
        kernels = first["a.c.cu"].partition("DP_COPY_OF")[0]
        self.assertIn("*= 2", kernels)
        self.assertTrue(both["a.c.cu"].startswith(kernels))
        self.assertIn("+= 1", both["a.c.cu"])

    def test_a_client_that_resolves_nothing(self) -> None:
        client = self.start(abilities={})
        client.open(self.write("a.c", TWO_REGIONS), TWO_REGIONS)
        action = self.action(client, self.source, "+= 1", OUTLINE + "file")
        client.call("workspace/executeCommand", action["command"])
        edits = client.notice("workspace/applyEdit")["edit"]["changes"]
        text = edited(TWO_REGIONS, edits[self.source.as_uri()])
        self.assertEqual({"a.c": text}, self.translated("a.c"))

    def test_an_action_that_cannot_be_taken(self) -> None:
        client = self.start()
        text = "void far(void);\n" + TWO_REGIONS.replace(
            "a[i] += 1", 'asm("")'
        )
        client.open(self.source, text)
        action = self.action(
            client, self.source, "asm", OUTLINE + "region.cuda"
        )
        answer = client.answer(client.ask("codeAction/resolve", action))
        self.assertEqual(answer["error"]["code"], -32803)
        self.assertIn(
            "on line 7 cannot be a kernel: ", answer["error"]["message"]
        )
        client.change(self.source, "void far", "\nvoid far")
        answer = client.answer(client.ask("codeAction/resolve", action))
        self.assertEqual(answer["error"]["code"], -32801)

    def test_half_typed_code(self) -> None:
        client = self.start()
        client.open(self.source, RACY)
        client.diagnostics(self.source)
        # The compiler's error is not repeated, and what was known moves down.
        client.change(self.source, "  double sum", "  int (\n  double sum")
        (warning,) = client.diagnostics(self.source)
        self.assertEqual(warning["range"]["start"]["line"], 6)
        self.assertIn("`sum` is **shared**", client.hover(self.source, "omp"))
        client.change(self.source, "  int (\n", "")
        client.diagnostics(self.source)
        typed = "parallel for"
        for more in " ", "priv", "ate(", "su", "m)":
            client.change(self.source, typed, typed + more)
            typed += more
            first = client.diagnostics(self.source)[0]
            self.assertEqual(
                first["severity"], 2 if more in (" ", "m)") else 1
            )
        self.assertEqual(first["code"], "-Wdepragma-unset-private")
        for length in range(0, len(RACY), 23):
            client.change(
                self.source, client.texts[self.source], RACY[:length] + "\n"
            )
            for each in client.diagnostics(self.source):
                self.assertNotIn("crashed", each["message"])

    def test_functions_with_no_directive(self) -> None:
        client = self.start()
        client.open(self.source, RACY + "void other(void) { int = ; }\n")
        (warning,) = client.diagnostics(self.source)
        self.assertEqual(warning["code"], "-Wdepragma-race")
        # They are read after all if a macro makes one, or a loop calls them.
        made = """#define ALL _Pragma("omp parallel")
            void f(int n) { ALL n++; }"""
        called = """static int twice(int n) { return 2 * n; }
            void f(int *a) {
            #pragma acc kernels
              for (int i = 0; i < 1000000; i++) a[i] = twice(i);
            }"""
        for name, text, at, expected in (
            ("made.c", made, "ALL n", "`n` is **shared**"),
            ("called.c", called, "acc", "runs in parallel"),
        ):
            client.open(self.folder / name, text)
            self.assertIn(expected, client.hover(self.folder / name, at))

    def test_a_crash_costs_one_answer(self) -> None:
        client = self.start()
        crash = "#pragma clang __debug crash\n"
        client.open(self.source, RACY + crash)
        (notice,) = client.diagnostics(self.source)
        self.assertIn("the parser crashed", notice["message"])
        client.change(self.source, crash, "")
        self.assertEqual(
            client.diagnostics(self.source)[0]["code"], "-Wdepragma-race"
        )

    def test_stale_work_is_cancelled(self) -> None:
        # To read a pipe that has no writer takes for ever.
        os.mkfifo(self.folder / "never.h")
        stall = '#include "never.h"\n'
        client = self.start()
        client.open(self.source, RACY + stall)
        client.notice("$/logTrace", "parsing")
        hover = client.at(self.source, "omp")
        first, second = (client.ask("textDocument/hover", hover) for _ in "12")
        client.notify("$/cancelRequest", {"id": first})
        self.assertEqual(client.answer(first)["error"]["code"], -32800)
        client.change(self.source, stall, "")
        self.assertEqual(client.answer(second)["error"]["code"], -32801)
        self.assertEqual(len(client.diagnostics(self.source)), 1)

    def test_the_database_is_found_and_followed(self) -> None:
        self.write("inc/size.h", "typedef unsigned long size_t;\n")
        text = RACY.replace("stddef.h", "size.h")
        client = self.start()
        client.open(self.write("a.c", text), text)
        (notice,) = client.diagnostics(self.source)
        self.assertIn("'size.h' file not found", notice["message"])
        which = {"textDocument": {"uri": self.source.as_uri()}}
        for flags, count in ("-Iinc", 1), ("-Iinc -Wno-depragma-race", 0):
            self.list_in_database("a.c", *flags.split())
            client.notify("textDocument/didSave", which)
            codes = [each["code"] for each in client.diagnostics(self.source)]
            self.assertEqual(codes, ["-Wdepragma-race"] * count)
        self.write("build/compile_commands.json", "[{")
        client.notify("textDocument/didSave", which)
        self.assertIn(
            "is not JSON", client.notice("window/showMessage")["message"]
        )

    def test_a_database_that_comes_later(self) -> None:
        client = self.start()
        client.open(self.write("a.c", RACY), RACY)
        self.assertEqual(len(client.diagnostics(self.source)), 1)
        self.list_in_database("a.c", "-Wno-depragma-race")
        client.notify("workspace/didChangeWatchedFiles", {"changes": []})
        self.assertEqual(client.diagnostics(self.source), [])

    def test_a_header_that_changes_on_disk(self) -> None:
        able = {"didChangeWatchedFiles": {"dynamicRegistration": True}}
        client = self.start(abilities={"workspace": able})
        (asked,) = client.notice("client/registerCapability")["registrations"]
        self.assertIn("**/*.{h,", json.dumps(asked["registerOptions"]))
        self.write("add.h", "#define ADD(x) sum += x\n")
        text = RACY.replace("sum += a[i]", "ADD(a[i])")
        client.open(self.source, '#include "add.h"\n' + text)
        self.assertEqual(len(client.diagnostics(self.source)), 1)
        header = self.write("add.h", "#define ADD(x) (void)x\n")
        change = {"uri": header.as_uri(), "type": 2}
        client.notify(asked["method"], {"changes": [change]})
        self.assertEqual(client.diagnostics(self.source), [])

    def test_a_header_that_needs_its_source(self) -> None:
        body = RACY.split("\n", 1)[1]
        header = self.write("total.h", body)
        self.write("a.c", '#include <stddef.h>\n#include "total.h"\n')
        self.list_in_database("a.c")
        client = self.start()
        client.open(header, "\n" + body)
        (warning,) = client.diagnostics(header)
        self.assertEqual(warning["range"]["start"]["line"], 5)
        actual = self.outline(client, header, "omp", "file.cpu")
        self.write("total.h", "\n" + body)
        self.assertEqual(
            actual["total.h"], self.translated("a.c", "total.h")["total.h"]
        )

    def test_a_header_by_itself_keeps_its_guard_in_the_preamble(self) -> None:
        text = "#ifndef TOTAL_H\n#define TOTAL_H\n" + RACY + "#endif\n"
        header = self.write("total.h", text)
        client = self.start()
        client.open(header, text)
        before = client.diagnostics(header)
        client.notice("$/logTrace", "built the preamble")
        client.change(header, "return sum", "return  sum")
        self.assertEqual(client.diagnostics(header), before)
        self.assertTrue(client.parses()[-1].endswith("with its preamble"))

    def test_the_real_compiler_is_followed_after_a_preamble(self) -> None:
        self.write(
            "gcc.h",
            "static int outer(int x) {\n"
            "  int nested(void) { return x; }\n"
            "  return nested();\n"
            "}\n",
        )
        client = self.start()
        client.open(
            self.source,
            '#include "gcc.h"\n'
            "int first;\n"
            "#if __has_builtin(__builtin_shuffle) && !defined __has_warning\n"
            + RACY
            + "#endif\n",
        )
        (before,) = client.diagnostics(self.source)
        self.assertIn("'sum'", before["message"])
        client.notice("$/logTrace", "built the preamble")
        client.change(self.source, "return sum", "return -sum")
        (after,) = client.diagnostics(self.source)
        self.assertEqual(after["message"], before["message"])
        self.assertTrue(client.parses()[-1].endswith("with its preamble"))

    def test_directives_in_headers_outlast_a_preamble(self) -> None:
        own = "extern double sum;\n#pragma omp threadprivate(sum)\n"
        header = self.write("own.h", own)
        loop = self.write("loop.h", TWO_REGIONS + "\n")
        text = RACY.replace("  double sum = 0;\n", "")
        client = self.start()
        client.open(
            self.source, '#include "loop.h"\n#include "own.h"\n' + text
        )
        self.assertEqual(client.diagnostics(self.source), [])
        client.notice("$/logTrace", "built the preamble")
        client.change(self.source, "return sum", "return -sum")
        self.assertEqual(client.diagnostics(self.source), [])
        self.assertTrue(client.parses()[-1].endswith("with its preamble"))
        self.assertIn("**threadprivate**", client.hover(self.source, "omp"))
        # A header counts as the editor has it, in the preamble or after it.
        client.open(header, "extern double sum;\n")
        self.assertEqual(len(client.diagnostics(self.source)), 1)
        client.open(loop, "#error not saved\n")
        self.assertIn(
            "not saved", client.diagnostics(self.source)[-1]["message"]
        )

    def test_messages_out_of_order_or_malformed(self) -> None:
        client = Client(["depragma", "lsp"])

        def code(method: str, params: object = None) -> int:
            return int(
                client.answer(client.ask(method, params))["error"]["code"]
            )

        self.assertEqual(code("textDocument/hover"), -32002)
        client.start()
        self.assertEqual(code("initialize"), -32600)
        self.assertEqual(code("textDocument/rename"), -32601)
        self.assertEqual(code("textDocument/hover", {"position": 1}), -32602)
        self.assertEqual(
            code("depragma/preview", {"uri": self.source.as_uri()}), -32602
        )
        for body, expected in (b"{", -32700), (b"[]", -32600):
            client.write(body)
            self.assertEqual(client.answer(None)["error"]["code"], expected)
        client.open(self.source, RACY)
        beyond = {
            **client.at(self.source, "omp"),
            "position": {"line": 99, "character": -1},
        }
        self.assertIsNone(client.call("textDocument/hover", beyond))
        self.assertEqual(len(client.diagnostics(self.source)), 1)
        client.notify("textDocument/didClose", beyond)
        self.assertEqual(client.diagnostics(self.source), [])
        self.assertEqual(client.stop(), 0)


if __name__ == "__main__":
    unittest.main()
