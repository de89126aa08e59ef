"""One process's part in the crawl of one site: what all of its components share, and how it ends."""

import hashlib
import json
import os
import socket
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from redis import RedisError

from sitecrawler import extraction
from sitecrawler.config.environment import Environment
from sitecrawler.config.options import Options
from sitecrawler.crawling.finish import Finisher
from sitecrawler.custom_scrapers.registry import load_registry
from sitecrawler.discovery.addresses import typed_as_local
from sitecrawler.errors import BY_NAME, OptionError, SitecrawlerError, StateError, Stopped
from sitecrawler.model.progress import Progress
from sitecrawler.model.records import Summary
from sitecrawler.state.connection import connect, explain, now
from sitecrawler.state.heartbeat import Heartbeat, LeadershipLost
from sitecrawler.state.ledger import Ledger
from sitecrawler.state.run import Run
from sitecrawler.system.interrupts import Interrupts

if TYPE_CHECKING:
    from scrapy.crawler import Crawler


class Job:
    def __init__(self, options: Options, environment: Environment, *, typed_by_user: bool = False) -> None:
        """`typed_by_user` is for the command lines, where a start URL that is plainly local may be crawled."""
        if options.vector_store is None and environment.vector_store:
            options = options.model_copy(update={"vector_store": environment.vector_store})
        self.options = options
        self.environment = environment
        self.trusted_url = options.start_url if typed_by_user and typed_as_local(options.start_url) else None
        self.registry = load_registry(environment.scrapers)
        self.progress = Progress(has_store=bool(options.vector_store))
        self.interrupts = Interrupts()
        self.summary: Summary | None = None
        self.error: BaseException | None = None
        self.reused = False
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self.redis = stack.enter_context(connect(self.environment))
            self._check_folder()
            options = self.options
            self.ledger = Ledger(self.redis, options.site)
            self.heartbeat = Heartbeat(self.redis, options.site, self.environment.private_dir, dry_run=options.dry_run)
            self.run = Run(self.heartbeat, self.ledger, options)
            self.finisher = Finisher(self)
            if options.max_age and not options.dry_run:
                self.summary = self.finisher.reuse(options.max_age)
                self.reused = self.summary is not None
            self._stack = stack.pop_all()
        return self

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> None:
        if error:
            self.stop(error)
        self._note_failure()
        self._stack.close()
        if error and self.error is not error and self.error:
            raise self.error from None

    @cached_property
    def content(self) -> dict[str, Any]:
        """All that decides what a run finds."""
        model = self.environment.model if self.options.focus else None
        code = {"extractor": extraction.VERSION, "scrapers": self.registry.source_hash, "model": model}
        return self.options.content() | code

    @cached_property
    def content_hash(self) -> str:
        return hashlib.sha256(json.dumps(self.content, sort_keys=True).encode()).hexdigest()

    @property
    def is_over(self) -> bool:
        return bool(self.summary or self.error)

    def join(self) -> None:
        self._stack.enter_context(self.heartbeat.present())
        # `cleanup` or `forget` has the site for a moment.
        while (how := self.run.join(self.content)) == "busy":
            self.check()
            time.sleep(0.2)
        if self.options.dry_run:
            self._stack.callback(self._discard)
        else:
            self.ledger.note(url=self.options.start_url, options=self.options.model_dump_json(exclude_unset=True))
        verb = {"started": "Crawling", "joined": "Joining the crawl of", "resumed": "Resuming the crawl of"}[how]
        self.progress.notes.append(f"{verb} {self.options.start_url}")

    def blank_summary(self) -> Summary:
        return Summary(
            self.options.site,
            self.options.start_url,
            self.heartbeat.run_id,
            int(self.run.started_at),
            machine=socket.gethostname(),
            folder=str(self.environment.data_dir),
            dry_run=self.options.dry_run,
        )

    def cut(self, reason: str) -> None:
        """Ends the crawl at a limit. What was found is still published."""
        with self.watching():
            self.run.cut(reason)
        self.interrupts.abort()

    def stop(self, error: BaseException) -> None:
        """Ends this process's part. The run stays, to be resumed."""
        if not self.error:
            self.error = explain(error, self.environment) if isinstance(error, RedisError | OSError) else error
        self.interrupts.abort()

    def check(self) -> None:
        """For work in threads, which `stop` cannot cut short by itself."""
        if self.error:
            raise self.error

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Stops the job on an expected failure in the block. Scrapy would log a traceback and carry on."""
        try:
            yield
        except (RedisError, OSError, SitecrawlerError) as error:
            self.stop(error)

    def learn_ending(self) -> None:
        """Takes the summary of a run that another worker ended."""
        last = self.ledger.last_run()
        if last and last.finished_at >= int(self.run.started_at):
            self.summary = last
        else:
            self.stop(StateError("Redis no longer holds this run: it was flushed or replaced. Run the command again."))

    def failure(self) -> BaseException | None:
        """What makes the exit code other than 0, if anything."""
        if not self.summary:
            return self.error or SitecrawlerError("The crawl was closed before its end. Run it again to resume.")
        problems = self.summary.problems
        return BY_NAME[problems[0].kind]("\n".join(problem.message for problem in problems)) if problems else None

    def _check_folder(self) -> None:
        self.environment.data_dir.mkdir(parents=True, exist_ok=True)
        try:
            tempfile.TemporaryFile(dir=self.environment.data_dir).close()
        except OSError as error:
            raise OSError(error.errno, error.strerror, os.fspath(self.environment.data_dir)) from None

    def _note_failure(self) -> None:
        """Leaves word for `status` of a failure that ended no run, such as a wrong key."""
        is_failure = isinstance(self.error, Exception) and not isinstance(
            self.error, Stopped | OptionError | LeadershipLost
        )
        if is_failure and not (self.summary or self.options.dry_run):
            with suppress(RedisError):
                self.ledger.note(url=self.options.start_url, refused=str(self.error), refused_at=now(self.redis))

    def _discard(self) -> None:
        with suppress(RedisError):
            self.run.discard()


def job_of(crawler: "Crawler") -> Job:
    spider: Any = crawler.spider
    job: Job = spider.job
    return job
