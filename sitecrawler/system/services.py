"""Hands a Scrapy component the objects that it needs, by their type. Scrapy itself gives it only the crawler."""

from typing import Any, TypeVar

T = TypeVar("T")


def provide(crawler: Any, *services: object) -> None:
    vars(crawler).setdefault("sitecrawler_services", {}).update({type(service): service for service in services})


def require(crawler: Any, kind: type[T]) -> T:
    try:
        service: T = crawler.sitecrawler_services[kind]
    except (AttributeError, KeyError):
        raise TypeError("sitecrawler's components work only in the `site` spider and its subclasses") from None
    return service
