import json

from tests.stage.http import Reply, json_reply
from tests.stage.website import html, page, prose, redirect, with_etag


def script(code):
    return f"<script>{code}</script>"


def module(code):
    return Reply(code, type="text/javascript")


def finished_by_scripts(site):
    """A site with one page of each kind."""
    site["/"] = html("<p>Redirecting…</p>" + script("location.replace('/en/')"))
    site["/en/"] = page("home", "/offices", "/story", "/news", "/guess")
    fill = "fetch('/offices.json').then(r => r.json()).then(text => list.innerHTML = `<p>${text}</p>`)"
    site["/offices"] = with_etag(page("offices", extra='<div id="list">Loading…</div>' + script(fill)))
    site["/offices.json"] = json_reply(prose("north"))
    data = f'<script id="data" type="application/json">{json.dumps({"body": prose("body", 300)})}</script>'
    show = script("text.textContent = JSON.parse(data.textContent).body")
    site["/story"] = page("story", extra=f'<p id="text"></p>{data}{show}')
    more = f"more.onclick = () => {{ more.outerHTML = '<p>{prose('older')}</p>' }}"
    site["/news"] = page("news", extra='<button id="more">Load more</button>' + script(more))
    site["/guess"] = html("<p>You are being redirected.</p>" + script("location = '/gu' + 'essed'"))
    site["/guessed"] = page("guessed")


def test_without_a_browser_what_scripts_would_add_is_reported(site, product):
    finished_by_scripts(site)
    for outcome in "added", "unchanged":
        result = product.crawl(site.url, render="never")
        assert result.paths(site) == {"/en/", "/offices", "/story", "/news"}
        for path, sign in {"/offices": "Loading…", "/story": "JSON", "/news": "Load more"}.items():
            assert result.detail(site.url + path).startswith(f"{outcome}: partial") and sign in result.detail(
                site.url + path
            )
        assert result.detail(f"{site.url}/guess") == "empty: the page needs JavaScript"
        assert (result.report["partial"], result.report["complete"]) == (3, False)
        assert "Partial: 3 URLs" in result.output and "set render to auto" in result.output
    assert not any(request.headers["If-None-Match"] for request in site.log)


def test_with_a_browser_it_is_read_and_outlasts_a_night_without_one(site, product, chromium):
    finished_by_scripts(site)
    site["/en/"] = page("home", "/offices", "/story", "/news", "/guess", "/a", "/b")
    site["/a"], site["/b"] = page("a"), page("b")
    result = product.crawl(site.url)
    added = {"/offices": prose("north"), "/story": prose("body", 300), "/news": prose("older")}
    assert all(text in result.pages[site.url + path] for path, text in added.items())
    assert result.detail(f"{site.url}/guess").startswith("redirected") and "/guessed" in result.paths(site)
    assert (result.report["partial"], result.report["complete"]) == (0, True)
    product.env["SITECRAWLER_BROWSER"] = "no-such-browser"
    later = product.crawl(site.url)
    assert later.pages == result.pages and later.detail(f"{site.url}/offices").startswith("kept: partial")


def test_the_browser_waits_scrolls_and_presses_but_does_not_act(site, product, chromium):
    def add(text):
        return f"list.insertAdjacentHTML('beforeend', `<p>{text}</p>`)"

    def listing(name, markup, code):
        site[f"/{name}"] = page(name, extra=f'<div id="list"></div>{markup}{script(code)}')

    button = '<button id="more">Load more</button>'
    late = f"setTimeout(() => {{ {add(prose('after'))}; box.remove() }}, 1500)"
    listing("late", '<div id="box" aria-busy="true"></div>', late)
    watch = (
        f"new IntersectionObserver(([seen]) => {{ if (seen.isIntersecting) {{ end.remove(); {add(prose('low'))} }} }})"
    )
    listing("long", '<div style="height: 5000px"></div><hr id="end">', f"{watch}.observe(end)")
    listing("endless", button, f"let n = 0; more.onclick = () => {add('Entry number ${++n} of a list without end.')}")
    listing(
        "posts",
        button,
        "more.onclick = () => fetch('/act', {method: 'POST'}).catch(_ => more.outerHTML = 'Sorry, that went wrong.')",
    )
    listing("leaves", button, "more.onclick = () => { fetch('/logout'); location = '/second' }")
    listing(
        "form",
        '<form action="/act"><button>Load more</button></form><button id="buy">Buy</button>',
        "buy.onclick = () => fetch('/act')",
    )
    listing("last", button, "more.onclick = () => more.outerHTML = '<a href=/end>End</a>'")

    def on_scroll(name, code):
        listing(name, '<div style="height: 3000px"></div>', f"onscroll = () => {{ onscroll = null; {code} }}")

    on_scroll("marks", "fetch('/act/mark-read', {method: 'POST'}); fetch('/act?add-to-cart=7')")
    on_scroll("denied", "fetch('/forbidden')")
    listing("deletes", "", "fetch('/act', {method: 'DELETE'}); fetch('/logout')")
    listing("dead", button, "more.onclick = () => fetch('/gone')")
    listing("emptied", '<p id="box">Loading...</p>', "fetch('/forbidden').then(() => box.remove())")
    site["/end"], site["/second"], site["/forbidden"] = page("end"), page("second"), Reply("no", 403)
    partial = ["/endless", "/posts", "/leaves", "/denied", "/dead", "/emptied"]
    site["/"] = page("home", "/last", "/late", "/long", "/form", "/marks", "/deletes", *partial)
    result = product.crawl(site.url, render="always")
    assert prose("after") in result.pages[f"{site.url}/late"] and prose("low") in result.pages[f"{site.url}/long"]
    assert "Entry number 20 " in result.pages[f"{site.url}/endless"] and "20 steps" in result.detail(
        f"{site.url}/endless"
    )
    assert prose("posts") in result.pages[f"{site.url}/posts"] and "Load more" in result.detail(f"{site.url}/posts")
    assert all("partial" in result.detail(site.url + path) for path in partial)
    assert (
        result.report["partial"] == 6 and {"/end", "/second"} <= result.paths(site) and "Sorry" not in str(result.pages)
    )
    assert not [request.target for request in site.log if request.target.startswith(("/act", "/logout"))]


def test_routes_are_pages_and_are_kept_true(site, product, chromium):
    app = """const route = location.hash.replace(/^#!?\\/?/, "").split("#")[0] || "home";
        fetch(`/views/${route}`).then(r => r.ok ? r.text() : "404 - Not found").then(view => root.innerHTML = view)"""
    site["/"], site["/app"] = page("home", "/app#/deep"), redirect("/app/")
    site["/app/"] = with_etag(html('<div id="root"></div>' + script(app)))
    menu = "".join(f'<a href="{to}">Go</a>' for to in ("#/", "#!", "#/one", "#/one#part", "#!two", "#/dead", "#top"))
    for name in "home", "deep", "one", "two":
        site[f"/views/{name}"] = f"<nav>{menu}</nav><main><p>{prose('view' + name)}</p></main>"
    result = product.crawl(site.url)
    assert result.paths(site) == {"/", "/app/", "/app/#/deep", "/app/#/one", "/app/#!two"}
    assert result.pages[f"{site.url}/app/#!two"] == prose("viewtwo")
    assert "not-found" in result.detail(f"{site.url}/app/#/dead")
    site["/views/one"] = f"<main><p>{prose('new')}</p></main>"
    assert product.crawl(site.url).pages == result.pages | {f"{site.url}/app/#/one": prose("new")}


def test_routes_on_a_plain_site_are_no_pages(site, product):
    site["/"] = page("home", "#!", "#/", "#/about", "/#!/", "/a#!top", "/blog", "/faq#!shipping")
    site["/faq"] = html("<main><h1>FAQ</h1><p>We ship within two days.</p></main>" + script("menu()"))
    site["/a"] = page("a", "#!next")
    site["/blog"] = page(
        "blog",
        "#!one",
        "#!two",
        "#!three",
        "#/signup",
        "/#/portal/signin",
        extra=f"<p>{prose('post', 200)}</p>" + script("menu()"),
    )
    result = product.crawl(site.url, render="never")
    assert result.paths(site) == {"/", "/a", "/blog", "/faq"} and "JavaScript" not in result.output
    assert result.report["complete"] and result.report["counts"]["duplicate"] == 1
    assert result.detail(f"{site.url}/faq#!shipping").startswith("duplicate")


def test_a_scripts_redirects_are_followed_as_a_browser_would(site, product, chromium):
    site["/"] = html('<div id="root"></div><script type="module" src="/latest.js"></script>')
    site["/latest.js"], site["/lib"] = redirect("/v2/app.js", 302), redirect("/v2/lib/index.js")
    site["/v2/lib/index.js"] = module("export {default} from './post.js'")
    site["/v2/lib/post.js"] = module("export default to => fetch(to, {method: 'POST', body: 'q'}).then(r => r.text())")
    site["/v2/words.js"] = module(f"export const words = '{prose('words')}'")
    site["/v2/app.js"] = module(
        """import post from '/lib'; import {words} from './words.js';
        root.innerHTML = `<p>${words} ${await Promise.all([302, 303, 307, 308].map(to => post('/' + to)))}</p>`"""
    )
    site.routes |= {f"/{status}": redirect("/echo", status) for status in (302, 303, 307, 308)}
    site["/echo"] = lambda request: request.method + request.body.decode()
    assert product.crawl(site.url).pages == {f"{site.url}/": f"{prose('words')} GET,GET,POSTq,POSTq"}
