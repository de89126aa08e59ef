"""Clear by rule what surrounds the content: menus, consent dialogs and the site's footer.

A name raises the question, and what the element holds answers it.
"""

from collections import Counter

from turbohtml import Element

from sitecrawler.extraction.html.consent import CONSENT_NAMES, is_consent_dialog
from sitecrawler.extraction.html.footer import FOOTER_NAMES, is_site_footer
from sitecrawler.extraction.html.menus import MENU_NAMES, is_menu, lift_menus
from sitecrawler.extraction.html.names import label, names
from sitecrawler.extraction.html.tables import flatten_layout_tables
from sitecrawler.extraction.html.unread import remove_commands, remove_unread

_CONTAINERS = ("div", "ul", "nav", "header", "footer", "aside", "section", "dialog")
_SUSPECT_NAMES = CONSENT_NAMES | FOOTER_NAMES | MENU_NAMES


def clear_furniture(body: Element) -> tuple[list[Element], dict[Element, Element]]:
    """Returns the footers and the lifted menus, for which there may yet be a use."""
    remove_unread(body)
    flatten_layout_tables(body)
    dialogs, footers, menus = [], [], []
    covered: set[Element] = set()
    footer_labels = Counter(map(label, body.select("footer, div.footer")))
    for element in body.iter_elements(_CONTAINERS):
        if element in covered or _SUSPECT_NAMES.isdisjoint(called := names(element)):
            continue
        if called & CONSENT_NAMES and is_consent_dialog(element):
            dialogs.append(element)
        elif called & FOOTER_NAMES and is_site_footer(element, repeated=footer_labels[label(element)] > 1):
            footers.append(element)
        elif called & MENU_NAMES and is_menu(element):
            menus.append(element)
        else:
            continue
        covered.update(element.iter_elements(_CONTAINERS))
    for element in dialogs + footers:
        element.extract()
    lifted = lift_menus(menus)
    remove_commands(body)
    return footers, lifted
