"""Runs the product in the current folder as a user would, and reads what it wrote."""

import json
import os
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tests.stage import warm

TIME_LIMIT = 90


@dataclass
class Result:
    code: int
    output: str
    pages: dict[str, str]  # text by URL, from the JSON dump
    records: dict[str, dict]  # by URL, from the JSON Lines dump
    report: dict

    def paths(self, site) -> set[str]:
        return {url.removeprefix(site.url) for url in self.pages}

    def detail(self, url: str) -> str:
        row = self.outcome(url)
        return f"{row['outcome']}: {row['detail']}"

    def outcome(self, url: str) -> dict:
        rows = [row for row in self.report["urls"] if row["url"] == url]
        assert len(rows) == 1, f"the report has {len(rows)} rows for {url}"
        return rows[0]


class Job:
    def __init__(self, command: list[str], env: dict[str, str]) -> None:
        self._log = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115 - closed by `close`
        self.process = warm.start(command, env, self._log)

    def kill(self) -> None:
        """kill -9, with every child in its process group."""
        if self.process.poll() is None:
            with suppress(ProcessLookupError):  # it has just ended
                os.killpg(self.process.pid, signal.SIGKILL)

    def close(self) -> None:
        self.kill()
        self.process.wait()
        self._log.close()

    def wait(self) -> tuple[int, str]:
        try:
            code = self.process.wait(TIME_LIMIT)
        finally:
            self.kill()
        self._log.seek(0)
        return code, self._log.read()


class Product:
    def __init__(self, data: Path, env: dict[str, str]) -> None:
        ambient = ("OPENAI_", "SITECRAWLER_", "REDIS_", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
        inherited = {name: value for name, value in os.environ.items() if not name.upper().startswith(ambient)}
        self.data = data
        self.env = {**inherited, "SITECRAWLER_DATA_DIR": str(data), **env}
        self.jobs: list[Job] = []
        self.settings: dict[str, object] = {"SITECRAWLER_BACKOFF": 0.02}

    def through(self, proxy) -> None:
        """Send the crawl through `proxy`, so that it can stand for any host name."""
        self.env |= {"http_proxy": proxy.url, "https_proxy": proxy.url, "no_proxy": "127.0.0.1"}

    def use(self, setting: str, *names: str) -> None:
        """Turns on components of tests/stage/components.py, in this order."""
        self.settings[setting] = {f"tests.stage.components.{name}": 300 + n for n, name in enumerate(names)}

    def start(self, url: str, *words: str, **options: object) -> Job:
        pairs = {"url": url, "delay": 0, **options}
        arguments = [word for name, value in pairs.items() if value is not None for word in ("-a", f"{name}={value}")]
        for name, value in self.settings.items():
            arguments += ["-s", f"{name}={json.dumps(value) if isinstance(value, dict) else value}"]
        self.jobs.append(Job([sys.executable, "-m", "scrapy", "crawl", "site", *arguments, *words], self.env))
        return self.jobs[-1]

    def crawl(self, url: str, expect: int | None = 0, **options: object) -> Result:
        return self.finish(self.start(url, **options), expect)

    def finish(self, job: Job, expect: int | None = 0) -> Result:
        code, output = job.wait()
        assert expect in (None, code), f"exit code {code}, not {expect}:\n{output[-3000:]}"
        assert "Traceback" not in output and "Warning" not in output, output[-3000:]
        pairs = [pair for dump in self.dumps() for pair in json.loads(dump.read_bytes())]
        pages = {url: text for text, url in pairs}
        assert len(pages) == len(pairs), "a URL is in the dump twice"
        lines = [line for dump in self.data.glob("*.jsonl") for line in dump.read_bytes().splitlines()]
        records = {record["url"]: record for record in map(json.loads, lines)}
        reports = [json.loads(report.read_bytes()) for report in self.data.glob("*.report.json")]
        return Result(code, output, pages, records, reports[0] if reports else {})

    def close(self) -> None:
        """Ends the jobs, and the embedded server that a killed job leaves running in its own session."""
        for job in self.jobs:
            job.close()
        for server in self.servers():
            os.kill(server, signal.SIGTERM)

    def servers(self) -> list[int]:
        """The process ids of the embedded servers that run in this data folder."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                ours = (process / "cwd").readlink().is_relative_to(self.data)
                if ours and (process / "comm").read_text().startswith(("valkey", "redis")):
                    found.append(int(process.name))
        return found

    def dumps(self) -> list[Path]:
        return [path for path in self.data.glob("*.json") if not path.name.endswith(".report.json")]

    def command(self, *words: str, expect: int | None = 0) -> str:
        """`sitecrawler WORDS…`"""
        return self.python("-m", "sitecrawler", *words, expect=expect)

    def python(self, *words: str, expect: int | None = 0) -> str:
        self.jobs.append(Job([sys.executable, *map(str, words)], self.env))
        code, output = self.jobs[-1].wait()
        assert expect in (None, code), f"exit code {code}, not {expect}:\n{output[-3000:]}"
        return output


def wait_for(condition: Callable[[], object], seconds: float = 30) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
