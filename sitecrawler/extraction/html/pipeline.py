"""The steps from a page's bytes to its Markdown, in order. Each takes the `Work` so far, and changes it."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urljoin

from turbohtml import Document, Element

from sitecrawler.discovery import urls
from sitecrawler.discovery.folders import has_version
from sitecrawler.extraction.decoding import encoding_and_text
from sitecrawler.extraction.document import Extracted, Page, PageInput
from sitecrawler.extraction.html.choose.content import trim_busy
from sitecrawler.extraction.html.choose.plain import is_plain, trim_plain
from sitecrawler.extraction.html.metadata import links
from sitecrawler.extraction.html.metadata.served import served_text
from sitecrawler.extraction.html.metadata.statements import Statements
from sitecrawler.extraction.html.normalise.ages import spell_ages
from sitecrawler.extraction.html.normalise.structure import restore_structure
from sitecrawler.extraction.html.normalise.values import spell_values
from sitecrawler.extraction.html.platforms import any_known
from sitecrawler.extraction.html.remove.boilerplate import clear_boilerplate
from sitecrawler.extraction.html.remove.copies import remove_copies
from sitecrawler.extraction.html.remove.footer import close_footer, without_link_lists
from sitecrawler.extraction.html.remove.hidden import remove_false_badges, remove_hidden_states
from sitecrawler.extraction.html.remove.menus import Lifted, restore_listings
from sitecrawler.extraction.html.remove.unread import remove_commands, remove_empty_headings
from sitecrawler.extraction.html.render.markdown import to_markdown
from sitecrawler.extraction.html.render.outline import find_outline
from sitecrawler.extraction.html.render.surroundings import Surroundings
from sitecrawler.extraction.html.scripts.judge import Scripts, find_script_forward
from sitecrawler.extraction.html.selection import convert, remove_matches, selected_html
from sitecrawler.extraction.html.signs.entries import links_to_posts, lists_pages
from sitecrawler.extraction.html.signs.forms import has_form, labels_beside_form, mark_forms
from sitecrawler.extraction.html.signs.moving import without_moving_parts, without_moving_words
from sitecrawler.extraction.html.signs.versions import find_banner_links
from sitecrawler.extraction.html.trace import explaining
from sitecrawler.extraction.html.tree.measures import is_longer
from sitecrawler.extraction.html.tree.parsing import parse
from sitecrawler.extraction.language import guess_language
from sitecrawler.model.reasons import Reason

_LONGEST_STUB = 250  # letters of a page that is there only to send its reader on
# A path with an extension other than a web page's.
_DOWNLOAD = re.compile(r"\.(?!s?html?$|php$|aspx?$|jsp$|cfm$)[a-z]\w{1,4}$", re.IGNORECASE)


@dataclass
class Work:
    """A page on its way through the steps."""

    source: PageInput
    markup: str
    tree: Document
    page: Page = field(default_factory=lambda: Page(Extracted("", "html")))
    is_finished: bool = False  # the remaining steps are passed over
    # What earlier steps leave for later ones.
    body: Element = field(init=False)
    statements: Statements = field(init=False)
    scripts: Scripts = field(init=False)
    refresh: str | None = None  # where a meta refresh leads
    on_click: Reason | None = None  # why text is missing that only a click would fetch, even in the browser
    api_descriptions: list[str] = field(default_factory=list)
    chosen: str = ""  # the Markdown of what the `select` option matched
    footers: list[Element] = field(default_factory=list)
    menus: Lifted = field(default_factory=dict)
    steady_body: Element | None = None  # the content less what changes with no edit, if it has any such part

    @property
    def base(self) -> str:
        """The URL that the page's links are relative to."""
        with suppress(ValueError):  # browsers ignore a base that is no URL
            return urljoin(self.source.url, self.page.base or "")
        return self.source.url

    @property
    def link_base(self) -> str | None:
        """None unless the Markdown is to keep the targets of links."""
        return self.base if self.source.keep_links else None


def read_links(work: Work) -> None:
    page, tree = work.page, work.tree
    if not work.source.text_only:
        page.links = links.find_links(tree)
        page.nofollow_links = links.find_nofollow(tree)
    page.base = links.find_base(tree)
    page.canonical = links.find_canonical(tree)
    page.robots = links.find_robots(tree)
    if work.source.footer:
        page.feeds = links.find_feeds(tree)
    work.refresh = links.find_forward(tree)
    if work.source.anchors:
        page.anchors = links.find_anchors(tree)


def note_what_was_served(work: Work) -> None:
    if not work.source.text_only:
        work.page.served = served_text(work.tree)
        work.page.has_password_field = work.tree.select_one("input[type=password i]") is not None
        work.page.is_unclosed = work.markup.rfind("</html") < 0 and "</HTML" not in work.markup
    work.statements = Statements(work.tree)


def apply_users_selectors(work: Work) -> None:
    """Before any other change, so that they are matched against the page as the user sees it."""
    source, page = work.source, work.page
    if source.remove:
        page.removed = remove_matches(work.tree, source.remove)
    work.body = work.tree.select_one("body") or Element("body")
    if source.select:
        work.chosen = convert(selected_html(work.tree, source.select), work.link_base)
        page.selected = bool(work.chosen)
    if work.chosen and source.surroundings:
        page.outline = find_outline(work.body)


def read_scripts(work: Work) -> None:
    source, page = work.source, work.page
    scripts = Scripts(work.tree, work.body, rendered=source.rendered)
    work.scripts = scripts
    page.links = scripts.sort_routes(page.links, source.url, source.served)
    if any("#" in link for link in page.links) and work.tree.select_one(any_known("api_viewers")):
        page.links = [link for link in page.links if "#" not in link]  # each only unfolds a part of one description
    if scripts.elements:
        work.api_descriptions = links.find_api_descriptions(work.tree, scripts.code)
        page.links += [link for link in work.api_descriptions if link not in page.links]
    work.on_click = scripts.on_click(work.statements.answers.has)


def read_signs(work: Work) -> None:
    """Notes the forms' fields and any banner about the page's version, before the next steps remove them."""
    if work.source.surroundings:
        mark_forms(work.body)
        if has_version(urls.key(work.source.url) + "/"):
            work.page.banner_links = find_banner_links(work.body)


def normalise(work: Work) -> None:
    spell_ages(work.tree)
    close_footer(work.tree, work.markup)
    restore_structure(work.tree)
    spell_values(work.tree)


def remove_boilerplate(work: Work) -> None:
    work.footers, work.menus = clear_boilerplate(work.body, scripted=bool(work.scripts.elements))


def look_for_more_to_come(work: Work) -> None:
    work.page.partial = work.scripts.more_to_come(work.source.select if work.chosen else None)


def remove_states_and_commands(work: Work) -> None:
    """Buttons go after hidden text, since a button beside such a text shows that a reader can unfold it."""
    remove_hidden_states(work.body, work.markup)
    if work.statements.offers.availability == "in stock":
        remove_false_badges(work.body)
    remove_commands(work.body)
    remove_empty_headings(work.body)


def read_metadata(work: Work) -> None:
    work.page.document = work.statements.describe()


def finish_a_stub(work: Work) -> None:
    """A page that only sends its reader on, or that no reader sees as it was served, has no text."""
    page, scripts = work.page, work.scripts
    is_short = not is_longer(work.body, _LONGEST_STUB)
    forward = None
    if is_short:
        forward = work.refresh or find_script_forward(scripts.code)
    if forward and _is_elsewhere(forward, work):
        page.leads_to = forward
        if forward not in page.links:
            page.links.append(forward)
    elif is_short and work.api_descriptions:
        page.leads_to = work.api_descriptions[0]
    elif scripts.hide_the_page(is_short=is_short):
        page.needs_javascript = True
    elif is_short:
        page.partial = page.partial or scripts.possible_forward()
    if page.leads_to or page.needs_javascript:
        page.selected = None
        page.outline = None
        work.is_finished = True


def finish_with_users_choice(work: Work) -> None:
    if not work.chosen:
        return
    document = work.page.document
    document.text = work.chosen
    document.language = document.language or guess_language(work.chosen)
    work.is_finished = True


def render_footer(work: Work) -> None:
    if work.source.footer:
        work.page.footer = to_markdown(without_link_lists(work.footers), work.link_base)


def finish_a_shell(work: Work) -> None:
    """A shell is an application's frame, which is empty until its scripts have run."""
    if work.scripts.fill_a_shell(had_menus=bool(work.menus)):
        work.page.needs_javascript = True
        work.is_finished = True
    else:
        work.page.partial = work.page.partial or work.scripts.body_in_json()


def choose_content(work: Work) -> None:
    restore_listings(work.body, work.menus)
    loads_scripts = any("src" in script.attrs for script in work.scripts.elements)
    if is_plain(work.body, loads_scripts=loads_scripts):
        trim_plain(work.body, work.menus)
        remove_copies(work.body)
    else:
        trim_busy(work.body, is_product=bool(work.statements.offers))


def add_what_is_declared(work: Work) -> None:
    work.statements.offers.add_to(work.body, work.page.document.title or "")
    work.statements.answers.add_to(work.body)


def read_signs_of_content(work: Work) -> None:
    if not work.source.surroundings:
        return
    work.page.has_form = has_form(work.body)
    work.page.beside_form = None if work.statements.offers else labels_beside_form(work.body)
    work.page.lists_pages = lists_pages(work.body)
    work.page.post_links = links_to_posts(work.body)
    work.steady_body = without_moving_parts(work.body, work.page.cards)


def render(work: Work) -> None:
    source, page = work.source, work.page
    document = page.document
    if source.surroundings:
        marks = Surroundings(work.body, document.title, source.url)
        document.text, page.surroundings = marks.locate(to_markdown(work.body, work.link_base))
        page.outline = find_outline(work.body)
    else:
        document.text = to_markdown(work.body, work.link_base)
    document.language = document.language or guess_language(document.text)
    if page.partial and page.partial.code.needs_browser and not document.text:
        page.needs_javascript = True


def note_steady_text(work: Work) -> None:
    """The steady text is the text less what changes with no edit, such as a count of views."""
    if not work.source.surroundings:
        return
    text = work.page.document.text
    steady = text if work.steady_body is None else to_markdown(work.steady_body, work.link_base)
    steady = without_moving_words(steady)
    work.page.steady_text = None if steady == text else steady


STEPS: tuple[Callable[[Work], None], ...] = (
    read_links,
    note_what_was_served,
    apply_users_selectors,
    read_scripts,
    read_signs,
    normalise,
    remove_boilerplate,
    look_for_more_to_come,
    remove_states_and_commands,
    read_metadata,
    finish_a_stub,
    finish_with_users_choice,
    render_footer,
    finish_a_shell,
    choose_content,
    add_what_is_declared,
    read_signs_of_content,
    render,
    note_steady_text,
)


def read_html(source: PageInput) -> Page:
    """The main content of a page as Markdown, with its metadata and links."""
    encoding, markup = encoding_and_text(source.body, source.content_type)
    media_type = source.content_type.partition(";")[0].strip().lower()
    work = Work(source, markup, parse(markup, media_type))
    if source.served:
        # A rendered page has been written out as UTF-8, and its links are sent in the encoding that it was served in.
        encoding, _ = encoding_and_text(*source.served)
    links.encode_queries(work.tree, encoding)
    if source.explain:
        with explaining() as work.page.dropped:
            _run_steps(work)
    else:
        _run_steps(work)
    return work.page


def _run_steps(work: Work) -> None:
    for step in STEPS:
        step(work)
        if work.is_finished:
            break
    work.page.partial = work.page.partial or work.on_click


def _is_elsewhere(target: str, work: Work) -> bool:
    """A page may refresh itself, or start the download that it describes."""
    end = urls.resolve(work.base, target)
    if not end:
        return False
    is_itself = urls.key(end.partition("#")[0]) == urls.key(work.source.url.partition("#")[0])
    return not is_itself and not _DOWNLOAD.search(urls.split(end)[2])
