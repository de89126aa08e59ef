"""sitecrawler against its peers, in turn, on real sites."""

import json
import os
import shutil
import subprocess
import sys
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from urllib.parse import urldefrag, urlsplit

from benchmarks.measure import Cost, crawl_command, environment, measure, report_of
from benchmarks.sites import CACHE, manual, nginx
from sitecrawler.config.chromium import find_browser
from sitecrawler.download.browser import PAGES_AT_ONCE
from tests.stage.http import Reply
from tests.stage.website import Website, html, prose

PEERS = Path(__file__).parent / "peers"
FAST = ("--delay", "0", "--concurrency", "16")
# A page's script, and the state that Playwright must wait for if it is to get the text without knowing the site.
RENDERED = {
    "holds": ("root.innerHTML = '<p>TEXT</p>'", "load"),
    "fetches": ("fetch(location + '.txt').then(reply => reply.text()).then(text => root.append(text))", "networkidle"),
}


def race(site: str, work: Path, repeats: int) -> None:
    python, data, dump, known = _peers_python(), work / "data", work / "peer.json", work / "known.txt"
    # Crawl4AI would otherwise fetch a price list, and keep files in the home folder.
    env = environment(data, LITELLM_LOCAL_MODEL_COST_MAP="True", CRAWL4_AI_BASE_DIRECTORY=str(work))
    costs, misses = defaultdict(list), {}
    with nginx(manual(site)) as url:
        peers = {
            "Scrapy, a known list (the floor)": [PEERS / "with_scrapy.py", url, dump, known],
            "crawlberg": [PEERS / "with_crawlberg.py", url, dump],
            "Crawlee": [PEERS / "with_crawlee.py", url, dump],
            "Crawl4AI": [PEERS / "with_crawl4ai.py", url, dump],
            "Scrapy with trafilatura": [PEERS / "with_scrapy.py", url, dump],
        }
        for _ in range(repeats):
            shutil.rmtree(data, ignore_errors=True)
            costs["sitecrawler"].append(measure(crawl_command(url, *FAST), env))
            ours = {row["url"] for row in report_of(data)["urls"] if row["outcome"] in ("added", "duplicate")}
            known.write_text("\n".join(sorted(ours)))
            costs["sitecrawler again, unchanged"].append(measure(crawl_command(url, *FAST), env))
            if sum(report_of(data)["counts"][outcome] for outcome in ("unchanged", "duplicate")) != len(ours):
                raise SystemExit("The second run did not find the site unchanged.")
            for name, arguments in peers.items():
                costs[name].append(measure([python, *arguments], env))
                if differing := ours ^ {urldefrag(address).url for _, address in json.loads(dump.read_bytes())}:
                    misses[name] = f"NOT COMPARABLE: {len(differing)} pages differ, such as {min(differing)}"
    print(f"{site}: {len(ours):,} pages, medians of {repeats}")
    for name, runs in costs.items():
        cost = Cost.median(runs)
        ratio = f"{cost.wall / Cost.median(costs['sitecrawler']).wall:5.2f} times sitecrawler's time"
        if name.startswith("sitecrawler again"):
            ratio = f"{cost.wall / Cost.median(costs[next(iter(peers))]).wall:5.2f} times the floor's"
        print(f"  {name:34}{cost}  {misses.get(name, ratio)}")


def race_rendered(work: Path, repeats: int) -> None:
    python, data, dump, count = _peers_python(), work / "data", work / "peer.json", 60
    browser = find_browser(os.environ.get("SITECRAWLER_BROWSER"))
    env = environment(data, SITECRAWLER_BROWSER=browser)
    for kind, (script, state) in RENDERED.items():
        costs = defaultdict(list)
        with closing(Website()) as site:
            for path in site.hub(count):
                code = script.replace("TEXT", prose(path))
                site[path] = html(f"<div id='root'></div><script>window.kept = Array(1e6).fill(1); {code}</script>")
                site[f"{path}.txt"] = Reply(prose(path), type="text/plain")
            peer = [python, PEERS / "with_crawlee_browser.py", f"{site.url}/", dump, browser, str(PAGES_AT_ONCE), state]
            for _ in range(repeats):
                shutil.rmtree(data, ignore_errors=True)
                costs["sitecrawler"].append(measure(crawl_command(site.url, *FAST), env, shared_once=True))
                costs["Crawlee's PlaywrightCrawler"].append(measure(peer, env, shared_once=True))
                for pages in (data / "site.json", dump):
                    if sum(prose(urlsplit(url).path) in text for text, url in json.loads(pages.read_bytes())) != count:
                        raise SystemExit(f"{pages} lacks the text of some pages.")
        print(f"{count} pages whose script {kind} the text, {PAGES_AT_ONCE} at once in {browser}, medians of {repeats}")
        for name, runs in costs.items():
            print(f"  {name:34}{Cost.median(runs)}")


def _peers_python() -> Path:
    folder, wanted = CACHE / "peers", PEERS / "requirements.txt"
    stamp = folder / "installed"
    if not stamp.exists() or stamp.read_text() != wanted.read_text():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/python", "-m", "pip", "install", "--quiet", "-r", wanted], check=True)
        shutil.copy(wanted, stamp)
    return folder / "bin/python"
