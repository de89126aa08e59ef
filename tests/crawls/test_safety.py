"""The guard's wiring and the limits, against loopback servers that each test starts."""

import gzip
import itertools
import json
import ssl
import time
from contextlib import closing

import trustme

from tests.stage.http import Reply
from tests.stage.website import Website, page, pdf, redirect


def test_the_start_urls_exception_covers_its_own_host_and_port_alone(site, other, product):
    other["/"] = page("secret")
    for target in (other.url, other.url.replace("127.0.0.1", "localhost")):
        site["/"] = redirect(f"{target}/")
        assert "is not a public address: set allow_private" in product.crawl(site.url, expect=1).output
    site["/"], site["/robots.txt"] = page("home"), redirect(f"{other.url}/robots.txt")
    product.crawl(site.url, expect=1)
    assert not other.log


def test_a_proxy_is_not_asked_for_a_private_address(site, other, product):
    product.env |= {"http_proxy": site.url}
    site[f"{site.url}/"] = page("home", f"{other.url}/a.pdf", other.url.replace("127.0.0.1", "localhost") + "/b.pdf")
    hosts = f"{other.url},{other.url.replace('127.0.0.1', 'localhost')}"
    result = product.crawl(site.url, pdf_hosts=hosts)
    assert all(request.target.startswith(site.url + "/") for request in site.log)
    assert sum("allow_private" in row["detail"] for row in result.report["urls"]) == 2


def test_local_files_are_never_read(site, product, tmp_path):
    (tmp_path / "local.html").write_text(page("local"))
    site["/"] = page("home", (tmp_path / "local.html").as_uri(), "/go")
    site["/go"] = redirect((tmp_path / "local.html").as_uri())
    result = product.crawl(site.url)
    assert result.paths(site) == {"/"} and "not an http" in result.detail(f"{site.url}/go")


def test_certificates_are_verified_and_secrets_stay_off_plain_http(other, product, tmp_path):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with closing(Website(tls=context)) as site:
        site["/"], other["/a.pdf"] = page("home", f"{other.url}/a.pdf"), pdf("Plain.")
        assert "certificate" in product.crawl(site.url, expect=1).output and not site.log
        product.env["SSL_CERT_FILE"] = str(tmp_path / "ca.pem")
        product.env["SITECRAWLER_HEADERS"] = json.dumps({url: {"X-Token": "hunter2"} for url in (site.url, other.url)})
        assert len(product.crawl(site.url, pdf_hosts=other.url, allow_private=True).pages) == 2
    assert [{request.headers["X-Token"] for request in server.log} for server in (site, other)] == [{"hunter2"}, {None}]


def test_headers_go_to_their_own_host_alone_and_are_stored_nowhere(site, other, product):
    product.env["SITECRAWLER_HEADERS"] = json.dumps({"127.0.0.1": {"Authorization": "Bearer hunter2", "Cookie": "a=1"}})
    site["/"] = Reply(page("home", "/get"), headers={"Set-Cookie": "b=2"})
    site["/get"], other["/a.pdf"] = redirect(f"{other.url}/a.pdf"), pdf("Elsewhere.")
    product.settings["LOG_LEVEL"] = "DEBUG"
    result = product.crawl(site.url, pdf_hosts=other.url, allow_private=True)
    assert len(result.pages) == 2 and "hunter2" not in result.output
    assert {request.headers["Authorization"] for request in site.log} == {"Bearer hunter2"}
    assert next(r for r in site.log if r.target == "/get").headers["Cookie"] == "a=1; b=2"
    assert {request.headers["Authorization"] for request in other.log} == {None}
    assert not any(b"hunter2" in path.read_bytes() for path in product.data.rglob("*") if path.is_file())


def test_bodies_past_a_limit_are_refused_and_the_rest_goes_on(site, product):
    def drip():
        while True:
            yield b"<p>a"
            time.sleep(0.05)

    site.hub(6)
    site["/p0"] = Reply(gzip.compress(b"<p>" + b"a " * 20_000_000, 1), headers={"Content-Encoding": "gzip"})
    site["/p1"], site["/p2"] = Reply(stream=itertools.repeat(b"<p>endless" * 1000)), Reply(stream=drip())
    site["/p3"], site["/p4"] = (
        Reply(delay=600),
        Reply(page("cut short"), headers={"Content-Length": "9999", "Connection": "close"}),
    )
    product.settings["DOWNLOAD_TIMEOUT"] = 2
    result = product.crawl(site.url, max_size="5MB")
    assert result.paths(site) == {"/", "/p5"}
    reasons = [
        "skipped: max_size",
        "skipped: max_size",
        "failed: timeout: the body",
        "failed: timeout",
        "failed: the connection",
    ]
    assert [result.detail(f"{site.url}/p{n}")[: len(reason)] for n, reason in enumerate(reasons)] == reasons
