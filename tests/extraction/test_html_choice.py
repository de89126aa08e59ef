"""Where the lines fall in the choice of content: on a busy page, by the scorer's chances, and on a plain one."""

from pathlib import Path

import pytest

from sitecrawler.extraction.html.choose.blocks import cut
from sitecrawler.extraction.html.choose.clues import find_clues
from sitecrawler.extraction.html.choose.plain import is_plain
from sitecrawler.extraction.html.choose.prompts import is_prompt
from sitecrawler.extraction.html.choose.scorer import score
from tests.extraction.html_maker import (
    body_of,
    characters,
    letters,
    link,
    partly_linked,
    scored,
    story,
    styled_boxes,
    text_of,
    wrapped,
)

MANUAL = story(more=f"<p>{'<code>grind</code> ' * 5}</p>")
JUNK = '<p data-chance="0">Junk</p>'


def with_chance(chance, words, tag="p"):
    return f'<{tag} data-chance="{chance}">{words}</{tag}>'


@pytest.mark.parametrize(
    ("styles", "more", "loads_scripts", "expected"),
    [
        (5, "", True, True),
        (6, "", True, False),
        (12, "", False, True),
        (13, "", False, False),
        (12, "<code>grind</code>", True, True),
        (13, "<code>grind</code>", True, False),
        (5, styled_boxes(5), True, True),
        (5, '<div class="spacer"> </div><div class="photo"><img></div>', True, True),
        (5, '<div class="wrapper"> <div>Text</div> <div></div> </div>', True, True),
        (5, '<div class="columns"><div>Text</div><div>Text</div></div>', True, False),
    ],
)
def test_a_plain_page_has_few_kinds_of_box_with_text(styles, more, loads_scripts, expected):
    assert is_plain(body_of(styled_boxes(styles) + more), loads_scripts=loads_scripts) == expected


@pytest.mark.parametrize(("size", "count"), [(45, 1), (55, 2)])
def test_a_small_box_is_one_block(size, count):
    blocks, _ = cut(body_of(wrapped(f"<p>{characters(size)}</p>" * 2, 1)))
    assert len(blocks) == count


def test_the_scorer_gives_whole_pages_the_chances_that_it_was_trained_to():
    """A change to a feature or a clue needs the model to be trained again. After that, put the new figures here."""
    totals = {}
    for path in sorted((Path(__file__).parents[1] / "pages").glob("*.html")):
        totals[path.stem] = sum(score(*cut(body_of(path.read_text(encoding="utf-8")))))
    expected = {
        "article": 11.9116,
        "faq": 10.2538,
        "landing": 11.9978,
        "listing": 16.5343,
        "manual": 13.6633,
        "product": 6.7571,
        "thread": 6.1722,
        "ticket": 12.2198,
    }
    assert totals == pytest.approx(expected, abs=0.0001)


@pytest.mark.parametrize(("size", "clue"), [(40, "prompts 2 False"), (60, "prompts 2 True")])
def test_the_clue_for_prompts_counts_up_to_two_and_tells_a_label_from_a_sentence(size, clue):
    ((_, _, shape),) = find_clues(*cut(body_of(f"<p>Like share follow {characters(size)}</p>")))
    assert clue in shape


@pytest.mark.parametrize(
    ("page", "is_product", "too_low", "enough"),
    [
        pytest.param(story(), False, 0.25, 0.35, id="any page"),
        pytest.param(story(), True, 0.4, 0.5, id="product"),
        pytest.param(story("entry-content"), False, 0.4, 0.5, id="post"),
        pytest.param(MANUAL, False, 0.08, 0.12, id="five pieces of code"),
        pytest.param(MANUAL.replace("<code>grind</code>", "", 1), False, 0.25, 0.35, id="four pieces of code"),
    ],
)
def test_the_chance_that_a_block_needs_depends_on_the_kind_of_page(page, is_product, too_low, enough):
    assert "Doubtful" not in scored(page + with_chance(too_low, "Doubtful"), is_product=is_product)
    assert "Doubtful" in scored(page + with_chance(enough, "Doubtful"), is_product=is_product)


@pytest.mark.parametrize(("size", "is_whole"), [(560, True), (640, False)])
def test_a_short_page_is_kept_whole(size, is_whole):
    assert ("Junk" in scored(story(size=size) + JUNK)) == is_whole


@pytest.mark.parametrize(
    ("likely", "doubtful", "is_kept"), [(250, 750, True), (350, 650, False), (900, 9000, True), (1100, 9000, False)]
)
def test_the_scorer_is_doubted_where_it_would_leave_a_stub(likely, doubtful, is_kept):
    rest = characters(doubtful)
    assert (rest in scored(story(size=likely) + with_chance(0.2, rest))) == is_kept


@pytest.mark.parametrize(
    ("page", "is_trimmed"),
    [
        pytest.param(story(size=350), True, id="a story"),
        pytest.param(story(size=280), False, id="too short for a story"),
        pytest.param(story("a") + story("b"), True, id="half of the page"),
        pytest.param(story("a") + story("b") + story("c") + story("d"), False, id="a quarter of the page"),
        pytest.param(story() + "<article>Teaser</article>" * 7, True, id="a post with its teasers"),
        pytest.param(story() + "<article>Teaser</article>" * 8, False, id="a list of posts"),
    ],
)
def test_a_plain_post_is_trimmed_only_if_one_text_is_what_it_is_there_for(page, is_trimmed):
    junk = characters(350)
    assert (junk not in scored(page + with_chance(0, junk), is_plain_post=True)) == is_trimmed


@pytest.mark.parametrize(("tenths", "is_kept"), [(4, True), (6, False)])
@pytest.mark.parametrize(
    "page",
    [
        pytest.param(story() + with_chance(0, "<tr><td>{}</td><td>1</td></tr>", "table"), id="table"),
        pytest.param(story() + "<h2>Where to buy</h2>" + with_chance(0, "{}"), id="answer"),
        pytest.param(MANUAL + with_chance(0, "<code>{}</code>"), id="synopsis"),
        pytest.param(story() + with_chance(0, "<h6 data-tab-label>A</h6>{}", "div") + story("last"), id="tab"),
    ],
)
def test_what_a_reader_would_miss_is_put_back_unless_it_is_mostly_links(page, tenths, is_kept):
    assert ("link link" in scored(page.format(partly_linked(tenths)))) == is_kept


@pytest.mark.parametrize(("chance", "size", "is_kept"), [(0.12, 160, True), (0.08, 160, False), (0.12, 200, False)])
def test_a_short_way_of_contact_needs_little_chance(chance, size, is_kept):
    assert ("@" in scored(story() + with_chance(chance, f"{characters(size)} sales@mill.test"))) == is_kept


@pytest.mark.parametrize(("lines", "size", "is_kept"), [(0, 90, True), (0, 70, False), (2, 90, True), (3, 90, False)])
def test_the_summary_just_under_the_title_needs_little_chance(lines, size, is_kept):
    opening = with_chance(0.2, "Mill", "h1") + JUNK * lines + with_chance(0.2, characters(size))
    assert (characters(size) in scored(opening + story())) == is_kept


@pytest.mark.parametrize(
    ("words", "chance", "is_kept"),
    [
        pytest.param("Related posts", 0.85, False, id="label"),
        pytest.param("Related posts", 0.95, True, id="the scorer is sure"),
        pytest.param(f"Read also: {partly_linked(8)}", 0.5, False, id="mostly a link"),
        pytest.param(f"Read also: {partly_linked(4)}", 0.5, True, id="mostly text"),
        pytest.param(f"Read also: {link(characters(220))}", 0.5, False, id="long link"),
        pytest.param(f"Read also: {link(characters(260))}", 0.5, True, id="linked paragraph"),
    ],
)
def test_a_prompt_goes_although_the_scorer_likes_it(words, chance, is_kept):
    assert (words[:9] in scored(story() + with_chance(chance, words))) == is_kept


def test_a_prompt_is_a_few_words():
    assert is_prompt("Like this? Share, subscribe, follow us")
    assert not is_prompt("Read, rate, share, like, follow, subscribe, sign on")


@pytest.mark.parametrize(("liked", "missed", "are_kept"), [(2, 1, False), (3, 1, True), (3, 3, True), (3, 4, False)])
def test_a_listing_is_completed_where_half_of_its_items_are_kept(liked, missed, are_kept):
    items = [with_chance(0.9, f"Liked {number}", "div") for number in range(liked)]
    items += [with_chance(0, f"Missed {number}", "div") for number in range(missed)]
    assert scored(story() + "".join(items)).count("Missed") == missed * are_kept


@pytest.mark.parametrize(("lines", "kept"), [(3, 3), (4, 0)])
def test_a_manual_keeps_a_short_gap(lines, kept):
    gap = "".join(with_chance(0, f"Terse {number}", "div") for number in range(lines))
    assert scored(MANUAL + gap + story("last")).count("Terse") == kept


@pytest.mark.parametrize(("article", "liked", "kept"), [(900, 0, 5), (1100, 0, 0), (1100, 1, 0), (1100, 2, 5)])
def test_all_comments_stay_under_a_short_article_or_if_enough_are_liked(article, liked, kept):
    comments = "".join(
        f'<div class="comment" data-chance="{int(number < liked)}"><p>Remark {characters(50, str(number))}</p></div>'
        for number in range(5)
    )
    assert scored(f'{story("entry-content", article)}<div id="comments">{comments}</div>').count("Remark") == kept


MAIN = f"<main><h1>Mill</h1><p>{letters(400, 'main')}</p></main>"


def item(linked, beside):
    return f"<ul><li>{link(letters(linked))} {letters(beside)}</li></ul>"


@pytest.mark.parametrize(
    ("markup", "is_kept"),
    [
        pytest.param(partly_linked(5), True, id="half links"),
        pytest.param(partly_linked(6), False, id="mostly links"),
        pytest.param(f"{link(characters(30))} 9.50", True, id="a price"),
        pytest.param(f"{link(characters(60))} 9.50", False, id="a long link with a figure"),
        pytest.param(item(20, 25), False, id="a name beside each link"),
        pytest.param(item(20, 35), True, id="a sentence beside each link"),
        pytest.param(item(12, 24), False, id="a list that is a third links"),
        pytest.param(item(6, 24), True, id="a list that is a fifth links"),
    ],
)
def test_beside_the_main_landmark_links_go_and_text_stays(markup, is_kept):
    assert (text_of(f'{MAIN}<div role="complementary">{markup}</div>') != text_of(MAIN)) == is_kept


@pytest.mark.parametrize(
    ("prose", "linked", "is_kept"), [(40, 10, False), (60, 10, True), (100, 70, True), (100, 130, False)]
)
def test_a_box_of_prose_outside_the_landmark_keeps_its_links(prose, linked, is_kept):
    words = letters(linked, "link")
    assert (words in text_of(f"{MAIN}<div><p>{letters(prose)}</p><p>{link(words)}</p></div>")) == is_kept


@pytest.mark.parametrize(
    ("change", "is_dropped"),
    [
        ({}, True),
        ({"links": 2}, False),
        ({"tenths": 6}, False),
        ({"prose": 130}, True),
        ({"prose": 110}, False),
        ({"other_prose": 150}, True),
        ({"other_prose": 250}, False),
        ({"depth": 11}, True),
        ({"depth": 12}, False),
    ],
    ids=str,
)
def test_without_a_landmark_a_bar_of_links_before_the_prose_goes(change, is_dropped):
    def page(links=3, tenths=8, prose=300, other_prose=10, depth=0):
        boxes = (partly_linked(tenths, links), f"<p>{letters(prose)}</p>", letters(other_prose))
        return wrapped("".join(wrapped(box, 1) for box in boxes), depth)

    assert ("link link" not in text_of(page(**change))) == is_dropped


@pytest.mark.parametrize(("kept_size", "is_whole"), [(30, True), (70, False)])
def test_a_landmark_of_which_the_scorer_keeps_next_to_nothing_stays_whole(kept_size, is_whole):
    goods = characters(1000 - kept_size, "goods")
    main = f"<main><p>{characters(kept_size)}</p>{with_chance(0, goods)}</main>"
    assert (goods in scored(story(size=1200) + main)) == is_whole


@pytest.mark.parametrize("script", ["history.back()", " window.history.go(-1);", "window.print()"])
def test_a_link_that_only_works_the_browser_goes_unless_it_is_in_a_sentence(script):
    command = link("terug naar de vorige bladzijde", f"javascript:{script}")
    assert "terug" not in text_of(f"{story()}<p>{command}</p>")
    assert "Ga terug naar" in text_of(f"{story()}<p>Ga {command} en kies opnieuw.</p>")
    assert "terug" in text_of(f"{story()}<p>{link('terug naar de vorige bladzijde', 'javascript:unfold()')}</p>")
