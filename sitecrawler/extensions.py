"""Scrapy extensions of the site spider."""

from scrapy.extensions.closespider import CloseSpider

from sitecrawler.model.reasons import Code, Reason
from sitecrawler.scheduler import SiteScheduler
from sitecrawler.state.run import Run
from sitecrawler.system.interrupts import Interrupts
from sitecrawler.system.services import require


class CloseSpiderAsLimit(CloseSpider):
    """Scrapy's CLOSESPIDER settings. Closing the spider would leave the run open, with nothing stored."""

    def _close_spider(self, reason: str) -> None:
        with require(self.crawler, Interrupts).failing():
            require(self.crawler, Run).cut(Reason(Code.CLOSESPIDER, reason.upper()))
        SiteScheduler.of(self.crawler).wind_down()
