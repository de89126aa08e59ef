"""Which crawls an update makes. A *visit* is one crawl of one site for one store."""

import json
import socket
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from redis import Redis

from sitecrawler.config.environment import Environment
from sitecrawler.config.options import Options
from sitecrawler.config.stores import public
from sitecrawler.discovery import urls
from sitecrawler.discovery.secrets import without_secrets
from sitecrawler.errors import OptionError
from sitecrawler.model.routine import Routine, SpotCheck
from sitecrawler.state.heartbeat import Heartbeat
from sitecrawler.state.ledger import Ledger, site_names
from sitecrawler.state.sites import known_site, match_site
from sitecrawler.updating.sites_file import ListedSite, SitesFile, read_leniently


@dataclass(frozen=True)
class Wishes:
    """What the user asked `update` for."""

    sites: Sequence[str] = ()
    file: Path | None = None
    quick: bool = False
    pages: Sequence[str] = ()
    jobs: int = 4
    notify: Sequence[str] = field(default=(), repr=False)  # Apprise's addresses, which are secrets

    def __post_init__(self) -> None:
        if self.pages and (self.quick or self.file):
            raise OptionError("A page is updated by itself, without quick or a file of sites.")
        if not 1 <= self.jobs <= 256:
            raise OptionError(f"Bad jobs {self.jobs!r}: expected a number from 1 to 256.")


@dataclass(frozen=True)
class Visit:
    site: str
    routine: Routine
    spot_check: SpotCheck | None = None


@dataclass
class Plan:
    visits: list[Visit] = field(default_factory=list)
    unlisted: list[str] = field(default_factory=list)  # the sites that have left the file
    mistakes: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def make_plan(redis: Redis, environment: Environment, wishes: Wishes) -> Plan:
    if wishes.file:
        plan = _of_file(redis, environment, wishes.file, wishes.sites)
    else:
        plan = Plan(list(_of_known_sites(redis, wishes.sites)))
    if wishes.pages:
        plan.visits = _for_pages(redis, plan.visits, wishes.pages)
    elif wishes.quick:
        plan.visits = [replace(visit, spot_check=SpotCheck()) for visit in plan.visits]
    plan.visits = [one for visit in plan.visits for one in _with_what_must_go_first(redis, environment, visit)]
    return plan


def _of_known_sites(redis: Redis, typed: Sequence[str]) -> Iterator[Visit]:
    names = list(dict.fromkeys(known_site(redis, one) for one in typed)) or site_names(redis)
    routines = {name: Ledger(redis, name).routines() for name in names}
    has_retired_site = any(Ledger(redis, name).noted("retired") for name in names)
    if not any(routines.values()) and not typed and not has_retired_site:
        raise OptionError(
            "No site has been crawled here. Run `sitecrawler crawl URL` first, or give a file of sites with --from. "
            "If you have, run this in the same folder, or with the same SITECRAWLER_DATA_DIR or REDIS_URL."
        )
    for name, by_store in routines.items():
        if typed and not by_store:
            raise OptionError(f"{name} has no crawl to repeat. Run `sitecrawler crawl` for it.")
        yield from (Visit(name, routine) for routine in by_store.values())


def _of_file(redis: Redis, environment: Environment, path: Path, typed: Sequence[str]) -> Plan:
    file = read_leniently(path)
    origin = f"{socket.gethostname()}:{path.resolve()}"
    plan = Plan(mistakes=[f"{path}: {one}" for one in file.mistakes], notes=[f"{path}: {one}" for one in file.notes])
    listed = {site.options.site: site for site in _under_known_names(redis, file)}
    starts = {name: site.options.start_url for name, site in listed.items()}
    chosen = {one: match_site(starts, one) for one in typed}
    for one in typed:
        if chosen[one] is None:
            raise OptionError(f"{path} does not list {one!r}.")
    for name, site in listed.items():
        if not typed or name in chosen.values():
            ledger = Ledger(redis, name)
            ledger.note(listed_in=origin, url=ledger.noted("url") or site.options.start_url)
            plan.visits += [Visit(name, routine) for routine in _routines_for(site, ledger, environment)]
    if typed:
        return plan
    for name in site_names(redis):
        if name not in listed and name not in file.mistaken and Ledger(redis, name).noted("listed_in") == origin:
            plan.unlisted.append(name)
    return plan


def _under_known_names(redis: Redis, file: SitesFile) -> Iterator[ListedSite]:
    """A site that is known by another name than in the file stays one site, with its pipelines and its store.

    A spreadsheet's names are mostly its suppliers'. A name in sites.toml is meant for a site of its own.
    """
    names = site_names(redis)
    in_file = {site.options.site for site in file.sites}
    others = defaultdict(list)  # the names that the file lacks, by the key of their start URL
    for name in set(names) - in_file:
        if start := urls.from_typed(Ledger(redis, name).noted("url")):
            others[urls.key(start)].append(name)
    times_listed = Counter(urls.key(site.options.start_url) for site in file.sites)
    for site in file.sites:
        start = urls.key(site.options.start_url)
        may_be_renamed = site.options.site not in names and (file.is_spreadsheet or not site.options.name)
        if may_be_renamed and len(others[start]) == times_listed[start] == 1:
            yield replace(site, options=site.options.model_copy(update={"name": others[start][0]}))
        else:
            yield site


def _routines_for(site: ListedSite, ledger: Ledger, environment: Environment) -> Iterator[Routine]:
    """The file's options, over what the site was crawled with otherwise. What the file no longer gives is dropped."""
    given = site.options.model_dump(mode="json", exclude_unset=True)
    known = list(ledger.routines().values())
    if store := given.get("vector_store"):
        bases = [routine for routine in known if routine.options.get("vector_store") == public(store)] or known[-1:]
    else:
        bases = [routine for routine in known if "vector_store" not in routine.from_file] or known[-1:]
    if not bases:  # the site has never been crawled
        bases = [Routine({"vector_store": environment.vector_store} if environment.vector_store else {})]
    listed_host = urls.site_of(site.options.start_url)
    for base in bases:
        by_hand = {name: value for name, value in base.options.items() if name not in base.from_file}
        # The same site may have been typed in another way, and only what was typed at a shell is trusted.
        is_trusted = base.is_trusted and urls.site_of(Options.parse(base.options).start_url) == listed_host
        yield replace(base, options=by_hand | given, from_file=tuple(given), is_trusted=is_trusted)


def _for_pages(redis: Redis, visits: list[Visit], typed: Sequence[str]) -> list[Visit]:
    pages = [Options.parse({"url": one}).start_url for one in typed]
    chosen = []
    taken = set()
    refusals = {}
    for visit in visits:
        ledger = Ledger(redis, visit.site)
        options = Options.parse(visit.routine.options)
        home = ledger.noted("home")  # the host to which the start URL led
        scope = options.scope_at(options.start_url)
        if home and not scope.on_site(f"http://{home}/"):
            scope = options.scope_at(f"https://{home}/")
        on_site = [page for page in pages if scope.on_site(page) or urls.site_of(page) in scope.pdf_hosts]
        own = []
        for page in dict.fromkeys(on_site):
            rule = scope.refusal(page) or _too_deep(ledger, page, options.depth)
            if rule:
                refusals[page] = f"{visit.site} leaves it out ({rule})"
            else:
                own.append(page)
        if own:
            chosen.append(replace(visit, spot_check=SpotCheck(tuple(own))))
            taken.update(own)
    for page in pages:
        if page not in taken:
            why = refusals.get(page, "it is of no site that is known here")
            raise OptionError(f"Cannot update {without_secrets(page)}: {why}.")
    return chosen


def _too_deep(ledger: Ledger, page: str, depth_limit: int | None) -> str | None:
    """Under a limit, only a crawl can show that a page is near enough to the start."""
    if depth_limit is None:
        return None
    record = ledger.record(urls.key(page))
    is_within = record is not None and (record.depth or 0) <= depth_limit
    return None if is_within else f"no crawl has reached it within depth {depth_limit}"


def _with_what_must_go_first(redis: Redis, environment: Environment, visit: Visit) -> list[Visit]:
    """A spot check needs a whole run to go by, and would discard the work of one that was cut off."""
    if not visit.spot_check:
        return [visit]
    ledger = Ledger(redis, visit.site)
    whole = replace(visit, spot_check=None)
    unfinished = json.loads(redis.hget(ledger.keys.run(), "content") or "{}")
    is_running = bool(unfinished) and Heartbeat(redis, visit.site, environment.private_dir).others() > 0
    if is_running:
        return [visit]
    if not ledger.noted("home"):
        return [whole]
    whole_run_was_cut_off = unfinished and not unfinished.get("spot_check")
    return [whole, visit] if whole_run_was_cut_off else [visit]
