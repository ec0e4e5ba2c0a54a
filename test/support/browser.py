# Opens a page in headless Chromium and uses it, as a person would.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#
#   with browser.opened("report.html") as page:
#       page.click("button.next")
#       assert page.texts("h2") == ["Second"]
#
# It speaks the DevTools protocol over two pipes, so it needs no driver, port
# or package. CHROMIUM names the program, if that is not on PATH.

import base64
import contextlib
import fcntl
import json
import os
import pathlib
import shutil
import subprocess
import tempfile
from typing import IO, Any, Iterator

FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--no-first-run",
    # Nothing is to leave the machine.
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


class Page:
    def __init__(self, commands: IO[bytes], replies: IO[bytes]) -> None:
        self._commands = commands
        self._replies = replies
        self._unread = b""
        self._sent = 0
        self._session: dict[str, str] = {}
        self._events: list[dict[str, Any]] = []
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call(
            "Target.attachToTarget", flatten=True, **target
        )
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(domain + ".enable")

    def _receive(self) -> dict[str, Any]:
        while b"\0" not in self._unread:
            more = self._replies.read(1 << 16)
            if not more:
                raise RuntimeError("Chromium has stopped")
            self._unread += more
        text, self._unread = self._unread.split(b"\0", 1)
        message: dict[str, Any] = json.loads(text)
        if "method" in message:
            self._events.append(message)
        return message

    def _seen(self, method: str) -> list[dict[str, Any]]:
        return [it["params"] for it in self._events if it["method"] == method]

    def call(self, method: str, **params: Any) -> dict[str, Any]:
        """Sends one command of the protocol, and waits for its result."""
        self._sent += 1
        command = {"id": self._sent, "method": method, "params": params}
        command.update(self._session)
        self._commands.write(json.dumps(command).encode() + b"\0")
        self._commands.flush()
        while (reply := self._receive()).get("id") != self._sent:
            pass
        if "error" in reply:
            raise RuntimeError(f"{method}: {reply['error']}")
        result: dict[str, Any] = reply["result"]
        return result

    def load(self, path: str, fragment: str = "") -> None:
        """Opens a file afresh, and waits until it has loaded."""
        address = pathlib.Path(path).resolve().as_uri() + fragment
        for url in ("about:blank", address):
            loader = self.call("Page.navigate", url=url)["loaderId"]
            self.call("Page.setLifecycleEventsEnabled", enabled=True)
            while not any(
                each["name"] == "load" and each["loaderId"] == loader
                for each in self._seen("Page.lifecycleEvent")
            ):
                self._receive()

    def evaluate(self, script: str) -> Any:
        """The value of a JavaScript expression, or of its promise."""
        result = self.call(
            "Runtime.evaluate",
            expression=script,
            returnByValue=True,
            awaitPromise=True,
        )
        if "exceptionDetails" in result:
            raise RuntimeError(f"{script}: {result['result']}")
        return result["result"].get("value")

    def texts(self, selector: str) -> list[str]:
        """The text of each element that matches and is not hidden."""
        found: list[str] = self.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})]"
            ".filter(each => each.getClientRects().length)"
            ".map(each => each.textContent)"
        )
        return found

    def hover(self, selector: str, index: int = 0) -> dict[str, float]:
        """Moves the mouse to the middle of an element, and says where."""
        quoted = json.dumps(selector)
        point: dict[str, float] = self.evaluate(
            f"{{ const all = document.querySelectorAll({quoted});"
            f"const it = all[{index}];"
            "it.scrollIntoView({block: 'nearest', behavior: 'instant'});"
            "const box = it.getBoundingClientRect();"
            "({x: box.x + box.width / 2, y: box.y + box.height / 2}); }"
        )
        self.call("Input.dispatchMouseEvent", type="mouseMoved", **point)
        return point

    def click(self, selector: str, index: int = 0) -> None:
        point = self.hover(selector, index)
        for kind in ("mousePressed", "mouseReleased"):
            self.call(
                "Input.dispatchMouseEvent",
                type=kind,
                button="left",
                clickCount=1,
                **point,
            )

    def type(self, characters: str) -> None:
        for key in characters:
            event = "Input.dispatchKeyEvent"
            self.call(event, type="keyDown", key=key, text=key)
            self.call(event, type="keyUp", key=key)

    def prefer(self, scheme: str) -> None:
        """Makes the system's colours "light" or "dark"."""
        feature = {"name": "prefers-color-scheme", "value": scheme}
        self.call("Emulation.setEmulatedMedia", features=[feature])

    def resize(self, width: int, height: int) -> None:
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=1,
            mobile=False,
        )

    def screenshot(self, path: str) -> None:
        picture = self.call("Page.captureScreenshot", format="png")["data"]
        pathlib.Path(path).write_bytes(base64.b64decode(picture))

    def problems(self) -> list[str]:
        """The page's errors so far, and its requests for other files."""
        self.evaluate("0")
        thrown = [str(each) for each in self._seen("Runtime.exceptionThrown")]
        logged = [
            each["entry"]["text"]
            for each in self._seen("Log.entryAdded")
            if each["entry"]["level"] == "error"
        ]
        requests = [
            "a request for " + each["request"]["url"]
            for each in self._seen("Network.requestWillBeSent")
            if each.get("type") != "Document"
            and not each["request"]["url"].startswith("data:")
        ]
        return thrown + logged + requests


def _pipe() -> list[int]:
    """A pipe whose ends are clear of 3 and 4, where Chromium wants its own."""
    ends = os.pipe()
    moved = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 5) for end in ends]
    for end in ends:
        os.close(end)
    return moved


@contextlib.contextmanager
def opened(path: str, width: int = 1400, height: int = 900) -> Iterator[Page]:
    """Gives the page once it has loaded. It must have no `problems`."""
    program = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    if not program:
        raise RuntimeError("there is no 'chromium' on PATH or in CHROMIUM")
    # Chromium does not start as root with its sandbox.
    flags = FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else [])
    (its_input, commands), (replies, its_output) = _pipe(), _pipe()

    def connect() -> None:
        os.dup2(its_input, 3)
        os.dup2(its_output, 4)

    home = tempfile.mkdtemp()
    process = subprocess.Popen(
        [program, *flags, "--user-data-dir=" + home],
        env={**os.environ, "HOME": home},
        stdin=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=connect,
        close_fds=False,
    )
    os.close(its_input)
    os.close(its_output)
    try:
        # It ends by itself once its pipes are closed.
        with open(commands, "wb") as to_it, open(replies, "rb", 0) as from_it:
            page = Page(to_it, from_it)
            page.resize(width, height)
            page.load(path)
            yield page
            if problems := page.problems():
                raise AssertionError("\n".join(problems))
    finally:
        try:
            process.wait(timeout=10)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
        shutil.rmtree(home, ignore_errors=True)
