"""The `sitecrawler` command. Each subcommand imports what it needs when it runs, so that all of them start quickly."""

import gc
import io
import json
import sys
from collections.abc import Callable, Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any, BinaryIO

import click

from sitecrawler import __version__
from sitecrawler.cli.crawl_options import CrawlCommand, crawl_options
from sitecrawler.cli.url_list import read_url_list
from sitecrawler.config.environment import Environment
from sitecrawler.config.extras import require_extra
from sitecrawler.config.options import Options
from sitecrawler.config.times import duration
from sitecrawler.discovery.secrets import without_secrets
from sitecrawler.errors import OptionError, SitecrawlerError
from sitecrawler.model.summary import plural
from sitecrawler.parser_pool.processes import start_ahead
from sitecrawler.system.processes import unwind_on_sigterm
from sitecrawler.system.terminal import escape_controls, say

_dry_run = click.option("--dry-run", is_flag=True, help="Show what would be done, changing nothing.")
_as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def _where_to_look(command: Callable[..., None]) -> Callable[..., None]:
    store = click.option(
        "--vector-store", help="Its id, name or address. By default, the one that --site last went to."
    )
    local = click.option("--local", is_flag=True, help="Use the local index, even if there is a store.")
    site = click.option("--site", help="Keep to one site: its name, its domain or a URL of it.")
    return store(local(site(command)))


def _show(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(escape_controls(line))


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__)
def sitecrawler() -> None:
    """Turn a website into a knowledge base, and keep it true."""


@sitecrawler.command(cls=CrawlCommand)
@click.argument("starts", metavar="URL...", nargs=-1)
@click.option(
    "--urls-from",
    type=click.File("rb"),
    multiple=True,
    metavar="FILE",
    help="Start pages: one a line, or a CSV. - is standard input.",
)
@crawl_options
@click.option(
    "--set", "-s", "settings", multiple=True, metavar="NAME=VALUE", help="A Scrapy setting. Repeat it for more."
)
def crawl(starts: tuple[str, ...], urls_from: tuple[BinaryIO, ...], settings: tuple[str, ...], **given: Any) -> None:
    """Crawl a site into the dumps, and into a vector store if one is named."""
    arguments = {name: value for name, value in given.items() if value is not None}
    listed = list(starts)
    for file in urls_from:
        listed += read_url_list(file)
    if not listed:
        raise click.UsageError("Give a URL, or a file of them with --urls-from.")
    arguments["url"] = listed[0]
    if len(listed) > 1:
        arguments["urls"] = listed[1:]
    options = Options.parse(arguments)  # so that a mistake is named before Scrapy is imported
    for pair in settings:
        if "=" not in pair:
            raise OptionError(f"Bad --set {pair!r}: expected NAME=VALUE.")
    start_ahead(_parsers_surely_needed(options))
    gc.disable()  # imports leave the collector nothing to find; `run_job` turns it on again
    from sitecrawler.runner import run_command
    from sitecrawler.spiders.configure import make_job, project_settings

    scrapy_settings = project_settings(dict(pair.split("=", 1) for pair in settings))
    sys.exit(run_command(lambda: make_job(arguments, scrapy_settings, typed_by_user=True), scrapy_settings))


def _parsers_surely_needed(options: Options) -> int:
    """How many parser processes are worth starting while Scrapy is imported."""
    if options.max_age:
        return 0  # there may be nothing to crawl
    return 1 if options.depth == 0 else 2


@sitecrawler.command()
@click.argument("sites", metavar="[SITE]...", nargs=-1)
@click.option("--from", "file", type=click.Path(path_type=Path), help="A sites.toml, or a CSV or xlsx of sites.")
@click.option("--quick", is_flag=True, help="Fetch only what sitemaps and feeds say is new, changed or gone.")
@click.option("--page", "pages", multiple=True, metavar="URL", help="Fetch only this page. Repeat it for more.")
@click.option("--jobs", default=4, show_default=True, help="Sites at once.")
@click.option(
    "--notify", multiple=True, metavar="URL", help="An Apprise address for the news. Or set SITECRAWLER_NOTIFY."
)
@_as_json
def update(notify: tuple[str, ...], as_json: bool, **wishes: Any) -> None:
    """Crawl every known site again, as it last was, and tell what changed. Exits 1 if one failed."""
    gc.disable()  # imports leave the collector nothing to find
    from sitecrawler.cli.update import print_update
    from sitecrawler.updating.plan import Wishes

    sys.exit(print_update(Wishes(**wishes, notify=notify or Environment.read().notify), as_json))


@sitecrawler.command()
@click.argument("sources", metavar="FILE_OR_URL...", nargs=-1, required=True)
@click.option("--url", help="The URL that the files came from. It picks the custom scraper and resolves links.")
@click.option("--keep-links", is_flag=True, help="Keep link targets in the Markdown.")
@click.option("--select", metavar="CSS", multiple=True, help="The content, in place of the extractor's choice.")
@click.option("--remove", metavar="CSS", multiple=True, help="Parts to leave out.")
@click.option("--ocr", default="auto", metavar="auto|never", help="With auto, scans are read if Tesseract is on PATH.")
@click.option("--ocr-languages", default="", metavar="NAMES", help="Tesseract's languages for scans, such as deu,eng.")
@click.option("--allow-private", is_flag=True, help="Allow addresses that are not public.")
@click.option("--explain", is_flag=True, help="Also show what was left out of a page, and by which rule.")
@_as_json
def parse(sources: tuple[str, ...], url: str | None, explain: bool, as_json: bool, **options: object) -> None:
    """Show what would be extracted from pages, PDFs and other documents."""
    from sitecrawler.api.parse import Parsed, parse_all
    from sitecrawler.cli.parse import print_parsed

    failures = []

    def show(parsed: Parsed) -> None:
        print_parsed(parsed, as_json, titled=len(sources) > 1)
        failures.append(parsed.failed)

    parse_all(sources, url, options, show, with_links=not as_json, explain=explain)
    sys.exit(1 if any(failures) else 0)


@sitecrawler.command()
@click.argument("site", required=False)
@_as_json
def status(site: str | None, as_json: bool) -> None:
    """Show each site's last run. Exits 1 if one failed, was interrupted or is overdue."""
    from sitecrawler.api import status as api
    from sitecrawler.cli.status import table

    found = api.status(site)
    if as_json:
        _show([json.dumps([vars(one) for one in found], indent=1)])
    else:
        _show(map(without_secrets, table(found)))
    sys.exit(0 if all(one.is_well for one in found) else 1)


@sitecrawler.command()
@click.argument("url")
@_as_json
def why(url: str, as_json: bool) -> None:
    """Tell one URL's story, from where it was found to its file's status."""
    from sitecrawler.api import why as api
    from sitecrawler.cli.why import story_lines

    url = Options.parse({"url": url}).start_url
    if as_json:
        _show(json.dumps(asdict(story)) for story in api.why(url))
    else:
        _show(map(without_secrets, story_lines(url, api.why(url))))


@sitecrawler.command()
@click.argument("site", required=False)
@click.option("--since", metavar="TIME", help="Such as 7d, or 2026-03-01. By default, the last run's changes.")
@_as_json
def changes(site: str | None, since: str | None, as_json: bool) -> None:
    """Show the pages that were added, changed or removed, and how they differ."""
    from sitecrawler.api.history import find_changes
    from sitecrawler.cli.changes import print_changes

    print_changes(find_changes(Environment.read(), site, since, say), as_json)


@sitecrawler.command()
@click.argument("url")
@click.option("--at", metavar="TIME", help="Such as 30d for that long ago, or 2026-03-01T09:30Z.")
@_as_json
def show(url: str, at: str | None, as_json: bool) -> None:
    """Print a page's stored text, as it is or as it was. Exits 1 if there was none."""
    from sitecrawler.api.pages import document

    page = document(url, at=at)
    if not page:
        if not at:
            raise SitecrawlerError(f"No page is stored at {url}. `sitecrawler why` tells what became of it.")
        message = f"No page was stored under {url} at that time."
        if today := document(url):
            message += f" Today it gives the text of {today.url}."
        raise SitecrawlerError(message)
    _show([json.dumps(page.as_dict()) if as_json else page.text])


@sitecrawler.command()
@click.argument("query")
@_where_to_look
@click.option("--limit", default=5, show_default=True, help="Most passages.")
@click.option("--per-site", type=int, help="Most passages of each site.")
@_as_json
def search(
    query: str, vector_store: str | None, site: str | None, local: bool, limit: int, per_site: int | None, as_json: bool
) -> None:
    """Find passages, with links that open them."""
    from sitecrawler.api.search import find_passages
    from sitecrawler.cli.search import local_search, print_passages

    print_passages(find_passages(query, site, vector_store, limit, local, local_search(), per_site), query, as_json)


@sitecrawler.command()
@click.argument("question")
@_where_to_look
@click.option("--model", help="By default, SITECRAWLER_MODEL.")
def ask(question: str, vector_store: str | None, site: str | None, local: bool, model: str | None) -> None:
    """Have a model answer from what was crawled, citing pages."""
    from sitecrawler.api.search import find_answer
    from sitecrawler.cli.search import local_search

    answer = find_answer(question, site, vector_store, model, local, local_search())
    _show([answer.text, "", "Sources:" if answer.sources else "The answer cites no page."])
    _show(f"  [{number}] {source.url or source.title}" for number, source in enumerate(answer.sources, 1))


@sitecrawler.command()
def mcp() -> None:
    """Serve the crawled sites to an agent, over MCP on standard input and output."""
    require_extra("mcp", "The MCP server needs", "mcp")
    from sitecrawler.mcp_server import serve

    serve()


@sitecrawler.command()
@click.argument("site")
@click.option("--format", "form", required=True, type=click.Choice(["chunks", "markdown", "llms-txt"]))
@click.option("--to", required=True, type=click.Path(path_type=Path), help="A file for chunks, or else a folder.")
def export(site: str, form: str, to: Path) -> None:
    """Write a crawled site as chunks, as a folder of Markdown, or as llms.txt."""
    from sitecrawler.api.export import export_site

    _show([export_site(site, form, to)])


@sitecrawler.command()
@click.option("--older-than", required=True, metavar="DURATION", help="Such as 30d.")
@_dry_run
def cleanup(older_than: str, dry_run: bool) -> None:
    """Remove files that no run has confirmed lately, with their pages."""
    from sitecrawler.api import maintenance
    from sitecrawler.reports.terminal import cleanup_lines

    events = maintenance.cleanup(Environment.read(), duration("--older-than", older_than), dry_run)
    _show(cleanup_lines(events, dry_run))


@sitecrawler.command()
@click.argument("site")
@click.option("--vector-store", help="Also look in this store, which Redis may not know.")
@click.option("--force", is_flag=True, help="Pass over a store that the key cannot see.")
@click.option("--only", type=click.Choice(["history", "pages"]), help="Only its old texts, or all but those.")
@_dry_run
def forget(site: str, vector_store: str | None, only: str | None, dry_run: bool, force: bool) -> None:
    """Remove a site from its stores, from Redis and from the data folder."""
    from sitecrawler.api import maintenance
    from sitecrawler.reports.terminal import removal_line

    forgot = "Would forget" if dry_run else "Forgot"
    if only == "history":
        name, count = maintenance.forget_history(Environment.read(), site, dry_run)
        _show([f"{forgot} the history of {name}: {plural(count, 'older text')}"])
        return
    events = maintenance.forget(Environment.read(), site, vector_store, dry_run, force, keeps_history=only == "pages")
    if only == "pages":
        forgot += " the pages of"
    _show(f"{forgot} {event}" if isinstance(event, str) else removal_line(event, dry_run) for event in events)


@sitecrawler.command()
@click.argument("file", metavar="SITES.toml", type=click.Path(path_type=Path))
@click.option("--loop", is_flag=True, help="Keep running, and look again every 30 seconds.")
@click.option("--check", is_flag=True, help="Only read the file, and show what it says.")
def schedule(file: Path, loop: bool, check: bool) -> None:
    """Submit to scrapyd each listed site that is due."""
    from sitecrawler.scrapyd.rounds import one_round, rounds
    from sitecrawler.updating.sites_file import read_sites

    if check:
        _show(read_sites(file).describe())
    elif loop:
        _show(rounds(file, Environment.read()))
    else:
        _show(one_round(file, Environment.read()))


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    unwind_on_sigterm()
    try:
        sitecrawler.main(prog_name="sitecrawler", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except click.Abort:
        sys.exit(130)
    except SitecrawlerError as error:
        say(f"Error: {error}")
        sys.exit(error.exit_code)
