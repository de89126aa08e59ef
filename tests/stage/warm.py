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
from pathlib import Path

# The product reads these when it runs. Any other variable, such as PYTHONPATH or LANG, may change how it starts.
_READ_LATE = ("SITECRAWLER_", "OPENAI_", "REDIS_", "PYTEST_", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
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
        differing = {name for name, _ in self.env.items() ^ env.items()}
        return is_the_products and all(name.upper().startswith(_READ_LATE) for name in differing)

    def close(self) -> None:
        self.requests.close()
        self._process.wait()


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
    """Two nurseries take turns, so that successive commands order their sets differently, as new processes do."""
    if sys.platform == "linux":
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
