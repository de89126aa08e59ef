"""Makers of what a run found, so that reconciling is tested with no site, no Redis and no process.

A page is named by its path, and the start page's is "". An *answer* holds the fields of a `FetchResult`.
"""

import hashlib
from collections import Counter
from dataclasses import replace

from sitecrawler.config.options import Options
from sitecrawler.discovery import urls
from sitecrawler.discovery.fingerprints import masked, opening
from sitecrawler.discovery.notices import SHORT, notice_in
from sitecrawler.discovery.scope import Scope
from sitecrawler.model.reasons import Code, Reason, http_error
from sitecrawler.model.records import FetchResult, Fingerprints, PageVersion, Provenance, Reply
from sitecrawler.model.summary import Summary
from sitecrawler.reconcile.data import RunData
from sitecrawler.reconcile.decide import reconcile
from sitecrawler.reconcile.downloads import rehome_downloads
from sitecrawler.reconcile.graph import SITEMAP, walk
from sitecrawler.reconcile.summarise import summarise
from tests.stage.website import prose

ROOT = "https://a.test/"
SCOPE = Scope(ROOT, ROOT)
DAY = 86400
NEXT_WEEK = 1 + 7 * DAY
NEXT_YEAR = 365 * DAY
TEXTS = {}


def url_of(path):
    return path if "//" in path else ROOT + path


def key_of(path):
    if path.startswith(SITEMAP):
        return SITEMAP + key_of(path.removeprefix(SITEMAP))
    return urls.key(url_of(path))


def path_of(key):
    return key.removeprefix("a.test/")


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest() if text else ""


def text_of(name, length):
    """Prose of exactly that many characters."""
    return prose(name, length)[:length]


def reply(text, title=None, form=False):
    return Reply(title or "", text[:80], notice_in(title, text), len(text) < SHORT, form)


def read(text, title=None, *, served=None, form=False, how=None, **more):
    """A page that was read. `form` is a password field, and `links` has paths with spaces between them.

    `served` is the page's text before any rule, and `how` has the other fields of its provenance.
    """
    served = text if served is None else served
    measures = {"served": digest(served), "served_length": len(served), "extracted_length": len(text)}
    provenance = Provenance(**{"recipe": "usual", **measures, **(how or {})})
    signs = Fingerprints("", "", masked(text, [title]), opening(text, [title]), notice_in(title, text), form)
    more = {"parser": "html", "no_text": None if text else Reason(Code.NO_TEXT, "no text"), **more}
    version = PageVersion(sha256=digest(text), length=len(text), title=title, **more)
    version.provenance, version.fingerprints = provenance, signs
    TEXTS[version.sha256] = text
    return {"verdict": "read", "version": version, "links": version.links, "reply": reply(text, title, form)}


def piped(text, result, **more):
    """A page whose `text` a pipeline turned into `result`."""
    how = {"edited_by": ("Redact",), "extracted_length": len(text), **more.pop("how", {})}
    return read(result, served=text, extracted_sha256=digest(text), how=how, **more)


def recovered(records):
    """The records as a store gives them back after Redis was lost, with nothing measured."""

    def bare(version):
        return PageVersion(version.kind, sha256=version.sha256, length=version.length, title=version.title)

    return {key: replace(record, version=bare(record.version)) for key, record in records.items() if record.stored}


def status(code, saying=None, form=False):
    answer = {"verdict": "gone" if code == 404 else "failed", "reason": http_error(code), "status": code}
    return answer | {"reply": reply(saying, form=form)} if saying else answer


def because(code, message="as given"):
    return Reason(code, message)


def failed(code, verdict="failed", saying=None):
    return {"verdict": verdict, "reason": because(code), "reply": reply(saying) if saying else None}


def soft_404(saying):
    """The text that the site also gave for a made-up URL."""
    return failed(Code.SOFT_404, saying=saying)


def moved(target, kind="permanent"):
    reason = Reason(Code(f"redirect/{kind}"), "redirects")
    return {"verdict": f"{kind}_redirect", "target": url_of(target), "reason": reason}


def stub(target):
    """A page that only forwards its reader."""
    return read("", leads_to=key_of(target), no_text=because(Code.REDIRECT_STUB))


def sitemap_of(paths):
    return {"verdict": "sitemap", "links": paths}


def each(paths, answer):
    return dict.fromkeys(paths, answer)


def gather(known, pages, links=None, scope=SCOPE, at=1, unfetched=None, login="", **more):
    """`pages` has each path's answer, or None for no request. The start page links to `links`, by default to all."""
    results = {}
    for path, answer in {"": HOME, **pages}.items():
        if answer:
            results[key_of(path)] = FetchResult(url_of(path.removeprefix(SITEMAP)), at=at, **answer)
    if links is None:
        links = [path for path in pages if path and not path.startswith(SITEMAP)]
    start = results.get(key_of(""))
    if start and start.version:
        start.links = " ".join(sorted(links))

    def lists(names):
        return [[url_of(path) for path in name.split()] for name in names]

    def texts(keys):
        return map(TEXTS.get, keys)

    met = walk(results, scope, lists, known).met
    rehome_downloads(results, met, known, key_of(""))
    unfetched = {key_of(path): reason for path, reason in (unfetched or {}).items()}
    return RunData(known, results, met, unfetched, scope, lists, now=at, texts=texts, login_for=lambda _: login, **more)


def run(known, pages, links=None, **more):
    return reconcile(gather(known, pages, links, **more))


def summary_of(known, pages, links=None, options=None, pdf_hosts=(), **more):
    data, summary = gather(known, pages, links, **more), Summary("a.test", ROOT)
    summarise(summary, data, reconcile(data), Options(url=ROOT, **(options or {})), Counter(pdf_hosts))
    return summary


def first_crawl(pages, links=None, **more):
    return run({}, pages, links, **more).records


def record(reconciled, path):
    return reconciled.records[key_of(path)]


def outcomes(reconciled):
    """Those of all but the start page, by path."""
    return {path_of(key): one.outcome for key, one in reconciled.records.items() if path_of(key)}


def without(paths, pages):
    return {path: answer for path, answer in pages.items() if path not in list(paths)}


HOME = read(prose("home"))
SITE = {name: read(prose(name)) for name in "abcdefghi"}
KNOWN = first_crawl(SITE)
SOFT_404 = failed(Code.SOFT_404)

MEMBERS_SITE = {name: read(prose(name or "home"), how={"login": "cookie"}) for name in ["", *SITE]}
MEMBERS_KNOWN = first_crawl(MEMBERS_SITE, login="cookie")

MAINTENANCE = "We are down for maintenance."
SIGN_IN = "Please sign in."
FOREIGN_WALL = "Palaamme pian."  # in a language whose words are not known
