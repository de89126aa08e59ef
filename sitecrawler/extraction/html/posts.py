"""Tell a blog post or a news article from the other pages of a site."""

from turbohtml import Element

from sitecrawler.extraction.html.names import names

_ENTRY = ".hentry, .h-entry, .entry, .entry-content, .post-content, .post-body, article time, [itemprop=articleBody]"
_STATED = "meta[property='og:type'][content=article], meta[property='article:published_time']"
_FORUM = "[itemtype*=DiscussionForumPosting], [itemtype*=QAPage]"
_FORUM_NAMES = frozenset(("forum", "forums", "discussion", "thread"))


def is_post(body: Element) -> bool:
    """Forums use the markup of posts too, and their threads are not meant."""
    *_, tree = body, *body.ancestors
    if not (body.select_one(_ENTRY) or tree.select_one(_STATED)) or tree.select_one(_FORUM):
        return False
    title = body.select_one("h1")
    around = [box for box in title.ancestors if isinstance(box, Element)] if title else [body]
    return not any(names(box) & _FORUM_NAMES for box in around)
