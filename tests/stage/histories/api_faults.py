"""Makes the stand-in for OpenAI fail, or kills the run, at one of its calls."""

import itertools

from sitecrawler.crawling.job import Job
from tests.stage.http import Reply
from tests.stage.openai_standin import error

API_FAULTS = [
    "kill before",
    "kill after",
    "lose",
    "fail once",
    "outage",
    "rate limit",
    "quota",
    "refuse",
    "index fails",
]


class Killed(BaseException):
    pass


def arm(openai, job: Job, fault: str | None, at: int) -> None:
    """The fault strikes at the call with that number."""
    numbers = itertools.count(1)

    def kill():
        job.interrupts.error = Killed()
        return Reply(hang_up=True)

    def before(request):
        request.number = number = next(numbers)
        if fault and (job.interrupts.error or (number == at and fault == "kill before")):
            return kill()
        if number >= at and fault in ("outage", "quota"):
            return error(500, "Down.") if fault == "outage" else error(429, "Spent.", "insufficient_quota")
        status = {"fail once": 500, "rate limit": 429, "refuse": 400}.get(fault)
        return error(status, "No.") if number == at and status else None

    def after(request):
        if request.number == at and fault in ("kill after", "lose"):
            return kill() if fault == "kill after" else Reply(hang_up=True)
        return None

    openai.before, openai.after = before, after
    openai.verdict = lambda text: "failed" if fault == "index fails" and len(text) % 3 == at % 3 else "completed"
