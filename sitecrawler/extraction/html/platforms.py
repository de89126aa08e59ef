"""What is known of particular software, as data. An entry is for what no general rule can tell from a page.

Most sites run software that has none. Unless a field says otherwise, it holds CSS selectors. A selector that begins
with a tag is found through the document's index of tags, and so costs least.
"""

from dataclasses import dataclass
from typing import Literal

Field = Literal[
    "api_viewers",
    "decorations",
    "menus",
    "paging_names",
    "consent_names",
    "consent_labels",
    "comment_forms",
    "code_lines",
    "code_tooltips",
    "formula_copies",
    "hidden_by_style",
    "mount_points",
    "moved_by_script",
    "scrambled_addresses",
]


@dataclass(frozen=True)
class Platform:
    name: str
    api_viewers: tuple[str, ...] = ()  # where an API's description is drawn
    decorations: tuple[str, ...] = ()  # a few letters that say nothing, such as an "edit" link or a line's number
    menus: tuple[str, ...] = ()  # a menu, if mostly links, although it has an `h1`
    paging_names: tuple[str, ...] = ()  # words in the class of a bar that repeats titles outside its links
    consent_names: tuple[str, ...] = ()  # words in a class or id that make a box a suspect of being a consent dialog
    consent_labels: tuple[str, ...] = ()  # parts of a class or id that prove it
    comment_forms: tuple[str, ...] = ()  # the box of a form that a script or a login supplies
    code_lines: tuple[str, ...] = ()  # one line of a block of code
    code_tooltips: tuple[str, ...] = ()  # texts within a block of code that show only under the pointer
    formula_copies: tuple[str, ...] = ()  # a formula as typeset, beside its source
    hidden_by_style: tuple[str, ...] = ()  # a message or a badge that its style sheet hides, since it is not true now
    mount_points: tuple[str, ...] = ()  # where an application draws itself
    moved_by_script: tuple[str, ...] = ()  # text that is sent hidden, and that a script at once moves into its place
    scrambled_addresses: tuple[str, ...] = ()  # an e-mail address in `data-cfemail`


PLATFORMS = (
    # Manuals and wikis
    Platform("DocBook", paging_names=("navheader", "navfooter")),
    Platform("docsify", menus=("aside.sidebar:is(main > *):has(> .sidebar-nav):has(+ * > article)",)),
    Platform("Doxygen", code_tooltips=("div.ttc",)),
    Platform("MediaWiki", decorations=("span.mw-editsection",)),
    Platform("Swagger UI", api_viewers=("div#swagger-ui", "div.swagger-ui")),
    # Blogs
    Platform("WordPress", comment_forms=("#respond:is(.comment-respond, :has(#reply-title))",)),
    # Shops and site builders
    Platform(
        "Shopify",
        hidden_by_style=(
            "span.price__badge-sold-out:not(.price--sold-out *)",
            "span.price__badge-sale:not(.price--on-sale *)",
            "div.price__sale:not(.price--on-sale *)",
        ),
    ),
    Platform("Webflow", hidden_by_style=("div:is(.w-form-done, .w-form-fail)",)),
    # Highlighters and typesetters
    Platform("CodeMirror", code_lines=("pre.CodeMirror-line",)),
    Platform("KaTeX", formula_copies=("span.katex-html",)),
    Platform("MathJax", formula_copies=("span:is(.MathJax_Preview, .MathJax, .MathJax_SVG, .MathJax_CHTML)",)),
    Platform("Pygments", decorations=("span:is(.linenos, .lineno)", "td.linenos")),
    Platform("Rouge", decorations=("td:is(.gutter, .rouge-gutter)",)),
    Platform("Material Icons", decorations=("i.material-icons",)),
    # Frameworks
    Platform("Angular", mount_points=("app-root", "[ng-view]", "[ui-view]", "div#app-root")),
    Platform("Gatsby", mount_points=("div#___gatsby",)),
    Platform("Next.js", mount_points=("div#__next",)),
    Platform("Nuxt", mount_points=("div#__nuxt",)),
    Platform("Quasar", mount_points=("div#q-app",)),
    Platform("React", mount_points=("div#root", "div#react-root"), moved_by_script=("[id^='S:']",)),
    Platform("Svelte", mount_points=("div#svelte",)),
    Platform("Vue", mount_points=("div#app",)),
    # Consent managers
    Platform("Complianz", consent_names=("cmplz",), consent_labels=("cmplz",)),
    Platform("Cookiebot", consent_names=("cookiebot",), consent_labels=("cookiebot",)),
    Platform("CookieYes", consent_names=("cky", "cli"), consent_labels=("cky-", "cli-modal")),
    Platform("Didomi", consent_names=("didomi",), consent_labels=("didomi",)),
    Platform("Moove", consent_labels=("moove_gdpr",)),
    Platform("OneTrust", consent_names=("onetrust",), consent_labels=("onetrust",)),
    Platform("Usercentrics", consent_names=("usercentrics",), consent_labels=("usercentrics",)),
    # Networks
    Platform("Cloudflare", scrambled_addresses=("a[data-cfemail]", "span[data-cfemail]")),
)


def known(field: Field) -> tuple[str, ...]:
    """One field of all the platforms."""
    return tuple(value for platform in PLATFORMS for value in getattr(platform, field))


def any_known(field: Field) -> str:
    """The same as one selector."""
    return ", ".join(known(field))
