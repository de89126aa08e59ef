"""One process's part in the crawl of one site: its options, its connection to Redis, and its place in the run."""

import hashlib
import json
import secrets
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

from redis import RedisError

from sitecrawler.config.components import KINDS, Components
from sitecrawler.config.environment import Environment
from sitecrawler.config.options import Options
from sitecrawler.config.shaping import request_settings
from sitecrawler.config.stores import public, refuse_other_forms, scheme_of, with_secrets
from sitecrawler.crawling.conditional import reading_hash
from sitecrawler.crawling.finish import Finisher
from sitecrawler.crawling.freshness import Freshness
from sitecrawler.crawling.routine import routine_of
from sitecrawler.custom_scrapers.registry import load_registry
from sitecrawler.destinations.dumps import Dumps
from sitecrawler.discovery.scope import Scope
from sitecrawler.errors import BY_NAME, OptionError, SitecrawlerError, Stopped
from sitecrawler.extraction import formats
from sitecrawler.extraction.ocr.setup import check_ocr
from sitecrawler.model.progress import Progress
from sitecrawler.model.routine import SpotCheck
from sitecrawler.state.connection import connect, explain, refuse_eviction
from sitecrawler.state.heartbeat import Heartbeat, LeadershipLost
from sitecrawler.state.ledger import Ledger
from sitecrawler.state.migrations import FORMAT_VERSION
from sitecrawler.state.run import Run
from sitecrawler.system.interrupts import Interrupts


class Job:
    def __init__(
        self,
        options: Options,
        environment: Environment,
        components: Components | None = None,
        spider_arguments: dict[str, Any] | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        """`spider_arguments` are those that the __init__ of a subclass of the spider declares.

        `settings` are the Scrapy settings that were given.
        """
        self.settings = settings or {}
        self.spider_arguments = spider_arguments or {}
        # The options are shown and stored, so only this has the store's password.
        store = options.vector_store or environment.vector_store or ""
        self.store_address = with_secrets(store, environment.vector_store)
        refuse_other_forms(self.store_address)
        if self.store_address:
            options = options.model_copy(update={"vector_store": public(self.store_address)})
        if scheme_of(self.store_address) and options.upload == "site":
            raise OptionError("upload=site is for OpenAI's stores. This one gets each page's chunks.")
        check_ocr(options)
        self.options = options
        self.environment = environment
        self.components = components or Components()
        self.registry = load_registry(environment.scrapers)
        self.progress = Progress(has_store=bool(options.vector_store), embeds=options.embed)
        self.interrupts = Interrupts()
        self.spider_rules: Callable[[str], bool] | None = None
        self.warnings: list[str] = []  # about its settings
        self.reused = False  # max_age made a crawl needless
        # `update` sets these before the job is opened.
        self.is_repeat = False
        self.spot_check: SpotCheck | None = None
        self.from_file: tuple[str, ...] = ()  # the names of the options that a file of sites gave
        self.keeps_news = False  # its changes are to be told to somebody
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        options, environment = self.options, self.environment
        with ExitStack() as stack:
            self.redis = stack.enter_context(connect(environment))
            refuse_eviction(self.redis)
            self.ledger = Ledger(self.redis, options.site)
            self.heartbeat = Heartbeat(self.redis, options.site, environment.private_dir, dry_run=options.dry_run)
            self.run = Run(self.heartbeat, self.ledger, options, environment.login_for, self.spot_check)
            self.dumps = Dumps(environment.data_dir, self.ledger, self.heartbeat.check_lead, dry_run=options.dry_run)
            self.dumps.check()
            digest = hashlib.sha256(json.dumps(self.content, sort_keys=True).encode()).hexdigest()
            self.freshness = Freshness(self.run, environment, digest, self.store_address)
            self.finisher = Finisher(
                self.run, environment, self.interrupts, self.scope_at, self.freshness, reading_hash(self.content)
            )
            if options.max_age and not options.dry_run:
                self.finisher.records = self.freshness.reuse(options.max_age)
                self.reused = self.finisher.records is not None
            self._stack = stack.pop_all()
        return self

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> None:
        if error:
            self.interrupts.fail(error)
        self._note_failure()
        self._stack.close()
        if not error:
            return
        explained = self.error
        if explained and explained is not error:
            raise explained from None

    @cached_property
    def content(self) -> dict[str, Any]:
        """All that decides what a run finds. Workers must agree on it, and `max_age` reuses no run that differs."""
        embedding_model = self.environment.embedding_model if self.options.embed else None
        model = self.environment.model if self.options.focus else None
        return self.options.content() | {
            "format": FORMAT_VERSION,
            "extractor": formats.versions(),
            "scrapers": self.registry.source_hash,
            "components": self.components.source_hash("spider", *(set(KINDS.values()) - {"extension"})),
            "request_settings": request_settings(self.settings),
            "spider_arguments": repr(self.spider_arguments),
            "embedding_model": embedding_model,
            "login": self.environment.login,
            "model": model,
            # No other process may join one, since a page that it has read may have been edited again.
            "spot_check": secrets.token_hex(4) if self.spot_check else None,
        }

    @property
    def error(self) -> BaseException | None:
        """What stopped this process, if anything, worded for the user."""
        error = self.interrupts.error
        if error is None or isinstance(error, SitecrawlerError):
            return error
        if blamed := self.components.blame(error):
            return blamed[0].failure(error)
        if isinstance(error, RedisError | OSError):
            return explain(error, self.environment)
        return error

    @property
    def failure(self) -> BaseException | None:
        """Why the job did not end well, if it did not."""
        error, summary = self.error, self.run.summary
        if summary and summary.problems:
            kind = BY_NAME[summary.problems[0].kind]
            message = "\n".join(problem.message for problem in summary.problems)
            cause = "\n".join(problem.cause or problem.message for problem in summary.problems)
            return kind(message, cause=cause)
        if summary and isinstance(error, Stopped):
            return None  # a signal that comes after the end stops nothing
        return error

    @property
    def is_over(self) -> bool:
        return bool(self.run.summary or self.interrupts.error)

    def scope_at(self, root: str) -> Scope:
        """The scope of a crawl whose start URL led to `root`."""
        logged_in = bool(self.environment.login_for(root) or self.environment.login_for(self.options.start_url))
        return replace(self.options.scope_at(root), spider_rules=self.spider_rules, logged_in=logged_in)

    def join(self) -> None:
        """Starts, joins or resumes the run."""
        self._stack.enter_context(self.heartbeat.beating())
        # `cleanup`, `forget` or a spot check has the site for a moment.
        while (how := self.run.join(self.content)) == "busy":
            self.interrupts.checkpoint()
            time.sleep(0.2)
        if self.options.dry_run:
            self._stack.callback(self._discard)
        elif not self.spot_check:
            self.ledger.note(url=self.options.start_url, options=self.options.model_dump_json(exclude_unset=True))
            self._note_routine()
            self._stack.callback(self._note_scraper)
        if self.keeps_news:
            self.redis.sadd(self.ledger.keys.untold, self.heartbeat.run_id)
        verb = {"started": "Crawling", "joined": "Joining the crawl of", "resumed": "Resuming the crawl of"}[how]
        self.progress.notes.append(f"{verb} {self.options.start_url}")

    def _note_routine(self) -> None:
        """Says so if it takes the place of another, since a crawl that is meant for once changes every later night."""
        store = self.run.store or ""
        routine = routine_of(self)
        earlier = {} if self.is_repeat else self.ledger.routines()
        replaced = earlier.get(store) or earlier.get("")
        lost = routine.lacks_of(replaced) if replaced else []
        if lost:
            self.progress.notes.append(
                f"`update` will now repeat this crawl, and not the last one, which differed in: {', '.join(lost)}."
            )
        self.ledger.note_routine(store, routine, is_repeat=self.is_repeat)

    def _note_failure(self) -> None:
        """Records, for `status`, a failure that is in no run's summary, such as a wrong key."""
        error = self.error
        is_failure = isinstance(error, Exception) and not isinstance(error, Stopped | OptionError | LeadershipLost)
        if is_failure and not self.options.dry_run:
            with suppress(RedisError):
                self.ledger.note_refusal(self.options.start_url, str(error), is_spot_check=bool(self.spot_check))

    def _note_scraper(self) -> None:
        """Only a run shows to which host the start URL leads, and so whether a scraper of the user's is at work."""
        if self.run.summary and not self.run.summary.site_failed:
            with suppress(RedisError):
                routine = routine_of(self)
                if routine.has_scraper:
                    self.ledger.note_routine(self.run.store or "", routine, is_repeat=True)

    def _discard(self) -> None:
        with suppress(RedisError):
            self.run.discard()
