"""Starts the product's commands without their imports, which are most of what a small crawl costs.

Each is still a process of its own, with its own environment, signals and exit code. See nursery.py.
"""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from pkgutil import iter_modules

# Python or a library reads these as it starts, so a command with other values needs a new interpreter.
_READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ", "SSL_", "TMPDIR", "HOME", "HF_", "SCRAPY_")
_nurseries: list["Nursery"] = []


class Nursery:
    def __init__(self) -> None:
        self.env = dict(os.environ)
        self.requests, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-m", "tests.stage.nursery", str(theirs.fileno())],
                cwd=Path(__file__).parents[2],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
            )

    def can_run(self, command: list[str], env: dict[str, str]) -> bool:
        is_the_products = command[:2] == [sys.executable, "-m"] and command[2] in ("scrapy", "sitecrawler")
        differing = {name for name, _ in self.env.items() ^ env.items()} - {"PYTHONPATH"}
        if not is_the_products or any(name.startswith(_READ_AT_START) for name in differing):
            return False
        return not any(map(_shadows_a_module, filter(None, env.get("PYTHONPATH", "").split(os.pathsep))))

    def close(self) -> None:
        self.requests.close()
        self._process.wait()


def _shadows_a_module(folder: str) -> bool:
    """Whether a folder on the import path has a module that the nursery may already have from elsewhere."""
    return any(find_spec(module.name) for module in iter_modules([folder]))


class WarmProcess:
    """What the tests need of a `Popen`."""

    def __init__(self, nursery: Nursery, command: list[str], env: dict[str, str], output) -> None:
        self._command = command
        self._code = None
        ours, theirs = socket.socketpair()
        with ours, theirs:
            socket.send_fds(nursery.requests, [b"."], [output.fileno(), theirs.fileno()])
            request = {"module": command[2], "words": command[3:], "env": env, "folder": str(Path.cwd())}
            ours.sendall(json.dumps(request).encode() + b"\n")
            answers = ours.makefile()
        self.pid = int(answers.readline())
        self._waiter = threading.Thread(target=self._await_code, args=(answers,), daemon=True)
        self._waiter.start()

    def poll(self) -> int | None:
        return self._code

    def wait(self, timeout: float | None = None) -> int:
        self._waiter.join(timeout)
        if self._code is None:
            raise subprocess.TimeoutExpired(self._command, timeout)
        return self._code

    def send_signal(self, number: int) -> None:
        if self._code is None:
            os.kill(self.pid, number)

    def _await_code(self, answers) -> None:
        with answers:
            self._code = int(answers.readline() or -signal.SIGKILL)  # nothing comes if the reporter was killed


@contextmanager
def warm_starts() -> Iterator[None]:
    """Two nurseries take turns, so that successive commands order their sets differently, as new processes do.

    With CI set there are none, so that every command is also tested with its real start.
    """
    if sys.platform == "linux" and not os.environ.get("CI"):
        _nurseries.extend([Nursery(), Nursery()])
    try:
        yield
    finally:
        while _nurseries:
            _nurseries.pop().close()


def start(command: list[str], env: dict[str, str], output) -> subprocess.Popen | WarmProcess:
    """A process in a session of its own, which writes to the file `output`."""
    _nurseries.reverse()
    if _nurseries and _nurseries[0].can_run(command, env):
        return WarmProcess(_nurseries[0], command, env, output)
    return subprocess.Popen(
        command, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
    )
