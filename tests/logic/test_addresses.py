"""The guard's judgement, as a pure function. Nothing here opens a connection."""

from ipaddress import ip_address

import pytest

from sitecrawler.discovery import urls
from sitecrawler.discovery.addresses import is_public, literal, typed_as_local

NOT_PUBLIC = """0.0.0.0 127.8.9.1 10.1.1.1 172.31.0.1 192.168.1.1 169.254.169.254 100.64.0.1 168.63.129.16 192.0.0.192
224.0.0.1 255.255.255.255 198.18.0.1 :: ::1 fe80::1 fd00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::7f00:1
2002:7f00:1:: 2001::1 2001:db8::1""".split()


@pytest.mark.parametrize("address", NOT_PUBLIC)
def test_not_public(address):
    assert not is_public(ip_address(address))


@pytest.mark.parametrize("address", ["93.184.215.14", "172.32.0.1", "2606:2800:21f::1", "64:ff9b::5db8:d70e"])
def test_public(address):
    assert is_public(ip_address(address))


@pytest.mark.parametrize("host", ["2130706433", "0x7f.1", "017700000001", "127.1", "①②⑦.0.0.1"])
def test_odd_spellings_of_an_address_are_seen_through(host):
    assert literal(urls.hostname(urls.from_typed(host))) == ip_address("127.0.0.1")


def test_only_plainly_local_start_urls_are_trusted():
    trusted = ["localhost:8000", "127.0.0.1", "http://[::1]:80", "192.168.1.4"]
    others = ["169.254.169.254", "intranet", "localhost.example.com", "100.64.0.1", "0.0.0.0"]
    assert [url for url in trusted + others if typed_as_local(urls.from_typed(url))] == trusted
