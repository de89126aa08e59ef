"""Has a language model pick a page's links and pull out its infos."""

import asyncio
import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import TYPE_CHECKING

from pydantic import ValidationError

from sitecrawler.destinations.openai.api import Api
from sitecrawler.discovery import urls
from sitecrawler.discovery.scope import Scope
from sitecrawler.errors import StoreError
from sitecrawler.focus.prompts import MAX_LINKS, PLAIN_TAG, ModelAnswer, Question
from sitecrawler.model.records import PageRecord
from sitecrawler.parser_pool.messages import ParseResult
from sitecrawler.state.connection import text

if TYPE_CHECKING:
    from sitecrawler.crawling.job import Job

_CALLS_AT_ONCE = 8
_CACHE_SECONDS = 90 * 86400


class NoAnswer(Exception):
    """The message is the reason, worded for the report."""


class Focus:
    def __init__(self, job: "Job", backoff: float) -> None:
        focus = job.options.focus
        self._job = job
        self._points = focus if isinstance(focus, dict) else {PLAIN_TAG: focus or ""}
        self._api = None if job.options.dry_run else Api(job.interrupts.check, backoff)
        self._threads = ThreadPoolExecutor(_CALLS_AT_ONCE)

    async def apply(self, reading: ParseResult, url: str, scope: Scope | None, known: PageRecord | None) -> str:
        """Changes `reading` by the model's answer, or gives the reason that there was none.

        Without a `scope` the page's links lead nowhere, so none is offered.
        """
        snapshot, own_key = reading.snapshot, urls.key(url)
        useful = (pair for pair in reading.candidates.items() if scope and not scope.refusal(pair[0]))
        offered = dict(islice((pair for pair in useful if urls.key(pair[0]) != own_key), MAX_LINKS))
        wants_infos = bool(reading.text and not snapshot.infos and not snapshot.noindex)
        if not (offered or wants_infos):
            return ""
        question = Question(self._points, url, reading.text if wants_infos else "", offered)
        try:
            with self._job.interrupts.allowed():
                answer = await asyncio.get_running_loop().run_in_executor(self._threads, self._ask, question)
        except NoAnswer as reason:
            self._fall_back(reading, known, bool(offered))
            return str(reason)
        found = question.believe(answer)
        if offered:
            reading.set_links(found.links)
        if wants_infos:
            snapshot.infos = found.infos or None
            snapshot.author = snapshot.author or found.author
            snapshot.publish_date = snapshot.publish_date or found.publish_date
        if not scope:
            # Its links were not judged, so a 304 must not stand for it should it come nearer the start.
            snapshot.etag = snapshot.modified = None
        return ""

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _fall_back(self, reading: ParseResult, known: PageRecord | None, had_choice: bool) -> None:
        """Goes by the last answer, if any, and makes sure that the next run asks again."""
        snapshot, before = reading.snapshot, known.snapshot if known else None
        snapshot.etag = snapshot.modified = None
        if had_choice:
            followed = set(self._job.run.recall("", before.links)[1]) if before else set()
            reading.set_links([link for link in reading.links if link in followed])
        if before and before.sha256 == snapshot.sha256:
            snapshot.infos = snapshot.infos or before.infos

    def _ask(self, question: Question) -> ModelAnswer:
        job, api = self._job, self._api
        request = question.request(job.environment.model)
        key = job.ledger.keys.answer(hashlib.sha256(json.dumps(request).encode()).hexdigest()[:32])
        if cached := job.redis.get(key):
            if api:
                job.redis.expire(key, _CACHE_SECONDS)
            return ModelAnswer.model_validate_json(text(cached))
        if not api:
            raise NoAnswer("a dry run makes no model calls")
        try:
            api.sleep(0)
            if not job.run.spend("model_calls", 1, job.options.max_model_calls):
                raise NoAnswer(f"max_model_calls ({job.options.max_model_calls}) was reached")
            reply = api.call(lambda: api.client.chat.completions.create(**request))
        except StoreError as error:
            raise NoAnswer(f"the model failed: {str(error).rstrip('.')}") from None
        job.run.spend("model_tokens", getattr(getattr(reply, "usage", None), "total_tokens", None) or 0)
        message = reply.choices[0].message if getattr(reply, "choices", None) else None
        if message and message.refusal:
            raise NoAnswer("the model refused")
        try:
            answer = ModelAnswer.model_validate_json((message and message.content) or "")
        except ValidationError:
            raise NoAnswer("the model's answer was malformed") from None
        job.redis.set(key, answer.model_dump_json(), ex=_CACHE_SECONDS)
        return answer
