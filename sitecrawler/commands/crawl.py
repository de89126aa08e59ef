"""`scrapy crawl`, with an exit code that tells the truth. Scrapy's own exits 0 however a crawl went."""

import argparse
import os
import sys
from importlib.machinery import PathFinder

from scrapy.commands import crawl
from scrapy.exceptions import UsageError
from scrapy.spiderloader import get_spider_loader

from sitecrawler.runner import run_command
from sitecrawler.spiders.site import make_job


class Command(crawl.Command):
    requires_crawler_process = False

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        # scrapyd runs this command too, but with a URL that came over the network.
        typed = "_job" not in opts.spargs
        if not typed:
            _prefer_the_egg()
        settings = self.settings
        assert settings is not None
        names = get_spider_loader(settings).list()
        if len(args) != 1 or args[0] not in names:
            raise UsageError(f"name one spider, as in: scrapy crawl {names[0]} -a url=example.com")
        self.exitcode = run_command(lambda: make_job(opts.spargs, settings, typed_by_user=typed), settings, args[0])


def _prefer_the_egg() -> None:
    """Starts this process again from the deployed egg, if an installed copy of the package has shadowed it."""
    eggs = [entry for entry in sys.path if entry.endswith(".egg") and PathFinder.find_spec("sitecrawler", [entry])]
    if eggs and not __file__.startswith(tuple(eggs)):
        path = os.pathsep.join(filter(None, [eggs[0], os.environ.get("PYTHONPATH")]))
        os.execve(sys.executable, sys.orig_argv, {**os.environ, "PYTHONPATH": path, "PYTHONSAFEPATH": "1"})
