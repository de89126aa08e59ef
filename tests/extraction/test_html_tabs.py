"""Each tab's label stands directly before its own panel."""

import pytest

from sitecrawler.extraction.html import extract_page


def markdown(body):
    return extract_page(body.encode(), "text/html", "").document.text


def both(template):
    return template.format(n=1, name="Europe", text="30 days") + template.format(n=2, name="Asia", text="90 days")


RADIO = '<input type="radio" name="t" id="t{n}">'
LABEL = '<label for="t{n}">{name}</label>'
BOX = "<div><p>{text}</p></div>"
NAMED = '<div id="p{n}"><p>{text}</p></div>'
PANEL = '<div role="tabpanel" hidden>{text}</div>'
TAB = '<li role="tab">{name}</li>'
SETS = {
    "inputs, then labels, then panels": f"<div>{both(RADIO)}<div>{both(LABEL)}</div><div>{both(BOX)}</div></div>",
    "input, label and panel in turn": f"<div>{both(RADIO + LABEL + BOX)}</div>",
    "panels after the labels": f"<div>{both(RADIO + LABEL)}{both(BOX)}</div>",
    "panels beside the bar": f'<div><div class="tabs">{both(RADIO + LABEL)}</div><div>{both(BOX)}</div></div>',
    "labelled inputs": "<div>" + both('<input type="radio" aria-label="{name}">' + BOX) + "</div>",
    "roles in order": f'<div><ul role="tablist">{both(TAB)}</ul><div>{both(PANEL)}</div></div>',
    "aria-controls": both('<button role="tab" aria-controls="p{n}">{name}</button>') + both(NAMED),
    "aria-labelledby": both('<b role="tab" id="t{n}">{name}</b>')
    + both('<div role="tabpanel" aria-labelledby="t{n}">{text}</div>'),
    "toggling links": "<nav>" + both('<a data-toggle="tab" href="#p{n}">{name}</a>') + f"</nav>{both(NAMED)}",
    "links in a list": '<div id="tabs"><ul>' + both('<li><a href="#p{n}">{name}</a>') + f"</ul>{both(NAMED)}</div>",
    "buttons": both('<button data-tab="p{n}">{name}</button>') + both(NAMED),
    "two tabs a panel": both('<div role="tab" aria-controls="p{n}">{name}</div>')
    + both('<div role="tab" aria-controls="p{n}">{name}</div>' + NAMED),
}
LABELLED = "Europe\n\n30 days\n\nAsia\n\n90 days"


@pytest.mark.parametrize("kind", SETS)
def test_labels_stand_before_their_panels(kind):
    assert markdown(SETS[kind]) == LABELLED


@pytest.mark.parametrize("kind", ["aria-controls", "roles in order", "inputs, then labels, then panels"])
def test_two_sets_with_the_same_ids(kind):
    assert markdown(SETS[kind] * 2) == f"{LABELLED}\n\n{LABELLED}"


def test_tabs_within_a_tab():
    panels = f'<div role="tabpanel">{SETS["roles in order"]}</div><div role="tabpanel">Never</div>'
    tabs = '<ul role="tablist"><li role="tab">Paid<li role="tab">Free</ul>'
    assert markdown(f"<div>{tabs}{panels}</div>") == f"Paid\n\n{LABELLED}\n\nFree\n\nNever"


def test_the_only_panel_belongs_to_the_selected_tab():
    tabs = '<p role="tab" aria-selected="true">Europe</p><p role="tab">Asia</p>'
    body = f'<div role="tablist">{tabs}</div><div role="tabpanel">30 days</div>'
    assert markdown(body) == "Asia\n\nEurope\n\n30 days"


def test_a_table_of_contents_is_no_set_of_tabs():
    links = both('<li><a href="#p{n}">{name}</a>')
    assert markdown(f'<ul class="table-of-contents">{links}</ul>{both(NAMED)}').startswith("- Europe\n- Asia")


def test_a_question_in_a_form_is_no_set_of_tabs():
    assert markdown(f"<form>{both(RADIO + LABEL)}{both(BOX)}</form>").startswith("Europe Asia")


def test_labels_stay_with_their_panels_on_a_busy_page():
    prose = "<p>" + "We keep your data for as long as the law of your region requires, and no longer. " * 8 + "</p>"
    widgets = "".join(f'<div class="widget-{n}"><a href="/{n}">Offer {n}</a></div>' for n in range(30))
    assert LABELLED in markdown(f"<main><h1>Retention</h1>{prose}{SETS['roles in order']}{prose}</main>{widgets}")


def test_a_tab_that_holds_its_panel_loses_nothing():
    assert markdown(both('<div role="tab" aria-controls="p{n}">{name}' + NAMED + "</div>")) == LABELLED
