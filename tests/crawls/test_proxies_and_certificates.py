"""How a crawl gets to its site: through which proxy, and on whose word."""

import os
import ssl
from contextlib import closing

import pytest
import trustme

from sitecrawler.download.proxies import Proxies
from tests.stage.website import Website, page

ALL = {"all_proxy": "all.test:1"}


@pytest.mark.parametrize(
    "variables, url, proxy",
    [
        (ALL, "https://a.test/", "http://all.test:1"),
        ({"ALL_PROXY": "https://all.test"}, "http://a.test/", "https://all.test"),
        ({"all_proxy": "socks5://all.test", "https_proxy": "own.test:1"}, "https://a.test/", "http://own.test:1"),
        (ALL | {"https_proxy": ""}, "https://a.test/", "http://all.test:1"),
        ({"all_proxy": "socks5://all.test", "no_proxy": "*"}, "https://a.test/", None),
        (ALL | {"no_proxy": "b.test, .a.test"}, "https://www.a.test:8/", None),
        (ALL | {"no_proxy": "a.test"}, "https://nota.test/", "http://all.test:1"),
        (ALL | {"no_proxy": "a.test, 10.1.0.1/16"}, "http://10.1.2.3:8/", None),
        (ALL | {"no_proxy": "10.1.0.0/16,fd00::/8,10.0.0.0/99"}, "http://10.2.0.1/", "http://all.test:1"),
        (ALL | {"no_proxy": "fd00::/8"}, "http://[fd00::1]/", None),
        (ALL | {"no_proxy": "::1"}, "http://[::1]:8/", None),
        (ALL | {"no_proxy": "127.0.0.0/8"}, "http://localhost/", "http://all.test:1"),
    ],
)
def test_which_proxy_is_used(monkeypatch, variables, url, proxy):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert Proxies().for_url(url) == proxy


def test_all_proxy_is_used_or_refused_and_never_passed_by(site, other, product):
    site["/"], other[f"{site.url}/"] = page("direct"), page("proxied")
    product.env["all_proxy"] = other.url.replace("http://", "socks5h://me:hunter2@")
    output = product.crawl(site.url, expect=1).output
    assert "all_proxy names a SOCKS proxy" in output and "hunter2" not in output and not other.log
    product.env["all_proxy"] = other.url
    assert product.crawl(site.url).pages and other.log and not site.log


def test_a_missing_intermediate_certificate_names_a_remedy_that_works(product, tmp_path):
    root, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    intermediate = root.create_child_ca()
    leaf, served, trusted = intermediate.issue_cert("127.0.0.1"), tmp_path / "leaf.pem", tmp_path / "trusted.pem"
    served.write_bytes(leaf.private_key_pem.bytes() + leaf.cert_chain_pems[0].bytes())
    context.load_cert_chain(served)
    trusted.write_bytes(root.cert_pem.bytes())
    product.env["SSL_CERT_FILE"] = str(trusted)
    with closing(Website(tls=context)) as site:
        site["/"] = page("home")
        output = " ".join(product.crawl(site.url, expect=1).output.split())
        assert "SSL_CERT_FILE to a PEM file with the intermediate and its root" in output and not site.log
        trusted.write_bytes(root.cert_pem.bytes() + intermediate.cert_pem.bytes())
        assert product.crawl(site.url).pages
