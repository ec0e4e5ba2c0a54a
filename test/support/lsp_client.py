# As much of an editor as the language server's tests and benchmark need.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

import json
import re
import subprocess
from pathlib import Path
from typing import Any, Callable, Optional

Message = dict[str, Any]

MODERN = {
    "workspace": {
        "workspaceEdit": {
            "documentChanges": True,
            "resourceOperations": ["create"],
        }
    },
    "textDocument": {
        "codeAction": {
            "dataSupport": True,
            "resolveSupport": {"properties": ["edit"]},
        }
    },
}


def position(text: str, offset: int) -> Message:
    lines = re.split("\r\n|\r|\n", text[:offset])
    return {
        "line": len(lines) - 1,
        "character": len(lines[-1].encode("utf-16-le")) // 2,
    }


def span(text: str, part: str) -> Message:
    """The range of the first `part` in `text`."""
    start = text.index(part)
    return {
        "start": position(text, start),
        "end": position(text, start + len(part)),
    }


def edited(text: str, edits: list[Message]) -> str:
    starts = [0] + [each.end() for each in re.finditer("\r\n|\r|\n", text)]

    def offset(place: Message) -> int:
        if place["line"] >= len(starts):
            return len(text)
        start = starts[place["line"]]
        units = text[start:].encode("utf-16-le")[: 2 * place["character"]]
        return start + len(units.decode("utf-16-le"))

    pieces, done = [], 0
    for edit in edits:
        start = offset(edit["range"]["start"])
        pieces += [text[done:start], edit["newText"]]
        done = offset(edit["range"]["end"])
    return "".join(pieces) + text[done:]


class Client:
    def __init__(self, command: list[str]) -> None:
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        assert self.process.stdin and self.process.stdout
        self.input, self.output = self.process.stdin, self.process.stdout
        self.unread: list[Message] = []
        self.events: list[str] = []
        self.texts: dict[Path, str] = {}
        self.version = self.last_id = 0

    def write(self, body: bytes) -> None:
        self.input.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.input.flush()

    def notify(self, method: str, params: Any = None, **more: Any) -> None:
        message = {
            "jsonrpc": "2.0",
            "method": method,
            "params": params,
            **more,
        }
        self.write(json.dumps(message).encode())

    def ask(self, method: str, params: Any = None) -> int:
        self.last_id += 1
        self.notify(method, params, id=self.last_id)
        return self.last_id

    def take(self, wanted: Callable[[Message], bool]) -> Message:
        """Waits for the first message that is wanted, and keeps the others."""
        while not any(map(wanted, self.unread)):
            header = self.output.readline()
            assert header, "the server has gone"
            self.output.readline()
            message = json.loads(self.output.read(int(header.split()[1])))
            if message.get("method") == "$/logTrace":
                self.events.append(message["params"]["message"])
            self.unread.append(message)
        found = next(filter(wanted, self.unread))
        self.unread.remove(found)
        return found

    def answer(self, number: Optional[int]) -> Message:
        return self.take(
            lambda each: "method" not in each and each["id"] == number
        )

    def call(self, method: str, params: Any = None) -> Any:
        answer = self.answer(self.ask(method, params))
        assert "result" in answer, answer
        return answer["result"]

    def notice(self, method: str, containing: str = "") -> Any:
        return self.take(
            lambda each: (
                each.get("method") == method
                and containing in json.dumps(each, ensure_ascii=False)
            )
        )["params"]

    def start(self, abilities: Message = MODERN) -> None:
        self.call(
            "initialize", {"capabilities": abilities, "trace": "messages"}
        )
        self.notify("initialized", {})

    def stop(self) -> int:
        self.call("shutdown")
        self.notify("exit")
        self.input.close()
        self.output.close()
        return self.process.wait()

    def open(self, path: Path, text: str) -> None:
        self.texts[path] = text
        self.version += 1
        item = {
            "uri": path.as_uri(),
            "languageId": "cpp",
            "version": self.version,
        }
        self.notify(
            "textDocument/didOpen", {"textDocument": {**item, "text": text}}
        )

    def change(self, path: Path, old: str, new: str) -> None:
        change = {"range": span(self.texts[path], old), "text": new}
        self.texts[path] = self.texts[path].replace(old, new, 1)
        self.version += 1
        which = {"uri": path.as_uri(), "version": self.version}
        self.notify(
            "textDocument/didChange",
            {"textDocument": which, "contentChanges": [change]},
        )

    def diagnostics(self, path: Path) -> list[Message]:
        """The next that are published for the file."""
        published = self.take(
            lambda each: (
                each.get("method") == "textDocument/publishDiagnostics"
                and each["params"]["uri"] == path.as_uri()
            )
        )
        return list(published["params"]["diagnostics"])

    def at(self, path: Path, part: str) -> Message:
        """Parameters that serve a hover, an inlay hint or a code action."""
        where = span(self.texts[path], part)
        return {
            "textDocument": {"uri": path.as_uri()},
            "position": where["start"],
            "range": where,
            "context": {"diagnostics": []},
        }

    def hover(self, path: Path, part: str) -> str:
        answer = self.call("textDocument/hover", self.at(path, part))
        return str(answer["contents"]["value"]) if answer else ""

    def parses(self) -> list[str]:
        return [each for each in self.events if each.startswith("parsing")]
