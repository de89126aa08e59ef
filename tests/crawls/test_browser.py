import json

from tests.stage.http import Reply, json_reply
from tests.stage.website import html, page, prose, redirect, with_etag

SHELL = html('<div id="root"></div><script src="/app.js"></script>')
APP = """
async function show() {
  const answer = await fetch("/api" + location.pathname), root = document.getElementById("root");
  const view = answer.ok ? await answer.json() : {text: "There is no such view. ".repeat(5), links: []};
  const menu = view.links.map(to => `<a href="${to}">Go</a>`).join("");
  root.innerHTML = `<nav>${menu}</nav><main><p>${view.text}</p></main>`;
}
addEventListener("click", event => { event.preventDefault(); history.pushState({}, "", event.target.href); show(); });
show();
"""
TEXT = "document.getElementById('root').innerHTML = '<main><p>{}</p></main>';"


def shell(script):
    return html(f'<div id="root"></div><script>{script}</script>')


def test_an_app_with_history_routing_is_crawled_whole_and_kept_true(site, product, chromium):
    views = {"/": ["/plans", "/help", "/dead"], "/plans": ["/plans/duo"], "/plans/duo": ["/"], "/help": []}
    site.routes |= {f"/api{path}": json_reply({"text": prose(path), "links": links}) for path, links in views.items()}
    site["/app.js"] = Reply(APP, type="text/javascript")
    site.fallback = lambda request: (
        Reply(status=404) if request.target.startswith("/api") else with_etag(SHELL)(request)
    )
    assert product.crawl(site.url).pages == {site.url + path: prose(path) for path in views}
    assert site.hits("/app.js") == 1
    site["/api/help"], site["/api/plans/duo"] = json_reply({"text": prose("new"), "links": []}), Reply(status=500)
    pages = product.crawl(site.url).pages
    assert (pages[f"{site.url}/help"], pages[f"{site.url}/plans/duo"]) == (prose("new"), prose("/plans/duo"))


def test_scope_and_the_guard_hold_inside_the_browser(site, other, product, each_browser):
    reach = f"""const away = {json.dumps(other.url)};
        fetch(away + "/fetch"); fetch("/bounce"); new Image().src = away + "/image";
        navigator.sendBeacon(away + "/beacon");
        new WebSocket(away.replace("http", "ws")); new EventSource(away + "/events"); window.open(away + "/popup");
        const work = `fetch("${{away}}/worker"); new WebSocket("${{away.replace("http", "ws")}}")`;
        new Worker(URL.createObjectURL(new Blob([work])));
        document.body.append(Object.assign(document.createElement("iframe"), {{src: away + "/frame"}}));
        document.head.append(Object.assign(document.createElement("link"), {{rel: "prefetch", href: away}}));"""
    site["/"], site["/bounce"] = page("home", "/app", "/leave", "/onward"), redirect(f"{other.url}/redirected")
    site["/app"] = shell(TEXT.format(prose("app")) + reach)
    site["/leave"], site["/onward"] = shell(f"location = '{other.url}/'"), shell("location = '/there'")
    site["/there"] = page("there")
    assert product.crawl(site.url).paths(site) == {"/", "/app", "/there"}
    assert site.hits("/bounce") and not other.log


def test_without_a_browser_a_shell_is_empty_and_the_summary_says_how_to_get_one(site, product):
    site["/"], site["/app"] = page("home", "/app"), shell(TEXT.format(prose("app")))
    product.env["SITECRAWLER_BROWSER"] = "no-such-browser"
    result = product.crawl(site.url)
    assert result.detail(f"{site.url}/app") == "empty: the page needs JavaScript" and "pip install" in result.output
    assert "playwright" in product.crawl(site.url, expect=2, render="always").output


def test_a_plain_site_starts_no_browser(site, product, tmp_path):
    site.hub(1)
    (browser := tmp_path / "browser").write_text(f"#!/bin/sh\ntouch '{tmp_path}/started'\n")
    browser.chmod(0o755)
    product.env["SITECRAWLER_BROWSER"] = str(browser)
    product.crawl(site.url)
    assert not (tmp_path / "started").exists()
    assert "the browser failed" in product.crawl(site.url, expect=1, render="always").output
    assert (tmp_path / "started").exists()


def test_a_scraper_and_parse_get_the_rendered_page(site, product, chromium, tmp_path):
    site["/"] = page("home", extra="<p id='late'></p><script>late.textContent = 6 * 7</script>")
    (tmp_path / "mine.py").write_text(
        "def late(html, url): return {'content': html.split('\"late\">')[1][:2]}, [], []\n"
        "late.render = True\ncustom_scraper_map = {'127.0.0.1': late}"
    )
    product.env["SITECRAWLER_SCRAPERS"] = str(tmp_path / "mine.py")
    assert json.loads(product.command("parse", site.url, "--json"))["text"] == "42"


def test_what_applications_need_and_what_they_may_not_have(site, other, product, chromium):
    show = "const show = text => root.innerHTML = `<p>${text}</p>`;"
    styled = (
        "document.head.append(Object.assign(document.createElement('link'), {rel: 'stylesheet', href: '/a.css', %s}))"
    )
    site["/"], site["/track"] = (
        page("home", "/styled", "/shadow", "/tracked", "/nosy", "/down", "/short"),
        Reply(status=500),
    )
    script = show + styled % f"onload: () => show(document.cookie + ' {prose('styled')}')"
    site["/styled"] = Reply(shell(script), headers={"Set-Cookie": "a=1"})
    site["/shadow"] = shell(f"root.attachShadow({{mode: 'open'}}).innerHTML = '<p>{prose('shadow')}</p>'")
    site["/tracked"] = shell(TEXT.format(prose("tracked")) + "fetch('/track', {method: 'POST'})")
    site["/nosy"] = shell(TEXT.format(prose("nosy")) + f"fetch('{other.url}/private')")
    site["/down"] = shell(show + f"fetch('{other.url}/api').then(() => show('Something went wrong. '.repeat(5)))")
    site["/short"], other["/api"] = (
        html('<p>Closed today.</p><div id="app"></div><script>1</script>'),
        Reply(status=503),
    )
    product.env["SITECRAWLER_HEADERS"] = json.dumps({other.url: {"X-Token": "hunter2"}})
    result = product.crawl(site.url, allow_private=True)
    texts = [result.pages[f"{site.url}/{name}"] for name in ("styled", "shadow", "tracked")]
    assert texts == [f"a=1 {prose('styled')}", prose("shadow"), prose("tracked")]
    assert result.detail(f"{site.url}/down") == f"failed: the page needs {other.url}/api: HTTP 503"
    assert result.pages[f"{site.url}/short"] == "Closed today."
    assert other.hits("/private") and {request.headers["X-Token"] for request in other.log} == {None}


def test_a_page_finds_nothing_of_those_that_its_tab_showed_before(site, product, each_browser):
    script = """const stores = [localStorage, sessionStorage];
        indexedDB.databases().then(databases => {
          const found = stores.map(store => store.length) + document.cookie + window.name + databases.length;
          root.innerHTML = `<p>${location.pathname} found ${found} here, ${history.length}. TEXT</p>`;
          stores.forEach(store => store.seen = 1); document.cookie = "seen=1";
          window.name = "seen"; indexedDB.open("a");
          onpagehide = () => { localStorage.late = 1; fetch("/goodbye", {keepalive: true}); };
        });"""
    paths = site.hub(12)
    site.routes |= {
        path: html(f"<div id=root></div><script>{script.replace('TEXT', prose(path))}</script>") for path in paths
    }
    pages = product.crawl(site.url).pages
    assert [path for path in paths if f"{path} found 0,00 here, 2." not in pages[site.url + path]] == []
    assert not site.hits("/goodbye")


def test_a_browser_without_a_usable_sandbox_is_named_with_the_way_out(site, product, tmp_path):
    words = "[FATAL:zygote_host_impl_linux.cc] No usable sandbox! If this is a Debian system, please install"
    (browser := tmp_path / "chromium").write_text(f"#!/bin/sh\necho '{words}' >&2\nexit 133\n")
    browser.chmod(0o755)
    product.env["SITECRAWLER_BROWSER"] = str(browser)
    site["/"] = shell(TEXT.format(prose("home")))
    output = product.crawl(site.url, expect=1).output
    assert "No usable sandbox" in output and "chromium-sandbox" in output and "render to never" in output
