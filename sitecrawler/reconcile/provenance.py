"""Whose change it is. This compares what the site served in two runs, and does not guess from what else is new."""

from sitecrawler.model.records import PageVersion

# The served text has no spaces and no Markdown, so it shrinks by less than the stored text does.
_SITES_SHARE_OF_A_CUT = 0.25


def has_changed(before: PageVersion, after: PageVersion) -> bool:
    # Both hashes must differ, since a version that was recovered from a store has only `sha256`.
    return before.identity != after.identity and before.sha256 != after.sha256


def is_much_shorter(before: PageVersion, after: PageVersion) -> bool:
    return 2 * after.length < before.length


def is_read_alike(before: PageVersion, after: PageVersion) -> bool:
    """Whether the same code, options and settings read both."""
    return before.provenance.recipe == after.provenance.recipe


def is_served_alike(before: PageVersion, after: PageVersion) -> bool:
    """Whether the site is known to have served the same words both times."""
    served = before.provenance.served
    if not served:  # it was stored before this was measured, so only the server's own word is left
        has_etag = before.validators is not None and before.validators.etag is not None
        return has_etag and before.validators == after.validators
    return served == after.provenance.served


def is_our_change(before: PageVersion, after: PageVersion) -> bool:
    """Whether two versions differ only by the user's rules or a new extractor.

    Where the words, the code and the options are all as they were, the site has changed its markup.
    """
    if not is_served_alike(before, after):
        return False
    is_pipelines_work = before.identity == after.identity and bool(before.edited_by or after.edited_by)
    return is_pipelines_work or not is_read_alike(before, after)


def is_sites_doing(before: PageVersion, after: PageVersion) -> bool:
    """Whether the site had a hand in a change, whatever else is new in this run.

    Many pages differ a little with each request, as by a clock. So of a cut, the site must account for a fair share.
    """
    if is_our_change(before, after):
        return False
    was, now = before.provenance, after.provenance
    if not was.served:
        return True  # it was recovered from a store, or stored before this was measured, so nothing clears the site
    if is_read_alike(before, after):
        moved_by_site = was.extracted_length - now.extracted_length
    else:
        moved_by_site = was.served_length - now.served_length
    # A page that has grown may be an error's trace, which the extractor leaves out.
    return abs(moved_by_site) >= _SITES_SHARE_OF_A_CUT * (before.length - after.length)


def is_cut_by_site(before: PageVersion, after: PageVersion) -> bool:
    """Whether a page lost over half of its text, and not merely by the user's rules or a new extractor."""
    return is_much_shorter(before, after) and has_changed(before, after) and is_sites_doing(before, after)
