"""Every word that is left out of a page is accounted for, by the rule that took it."""

import ast
import json
import random
import re
from itertools import count
from pathlib import Path

import pytest

from sitecrawler.extraction import html
from tests.extraction.html_maker import APP, read

PAGE = """<title>Mill</title><nav><a href="/">Home</a> <a href="/shop">Shop</a></nav>
<h1>Flour</h1><p>Ground this week.</p><div hidden>Sold out</div><style>{style}</style>"""
STYLE = "p { color: black } " * 5 + "h1 { color: red }"


def test_parse_shows_what_was_left_out_and_why(product, tmp_path):
    file = tmp_path / "flour.html"
    file.write_text(PAGE.format(style=STYLE))
    text, _, left_out = product.command("parse", "--explain", str(file)).partition("left out (3):\n")
    assert "Ground this week." in text and "Sold out" not in text
    assert left_out.splitlines() == [f"  [not text] {STYLE[:60]}…", "  [menu] Home Shop", "  [hidden state] Sold out"]


def test_parse_gives_the_same_unclipped_as_json_and_only_if_asked(product, site):
    site["/"] = PAGE.format(style=STYLE)
    explained = json.loads(product.command("parse", "--explain", "--json", site.url))
    assert explained.pop("dropped") == [
        {"rule": "not text", "text": STYLE},
        {"rule": "menu", "text": "Home Shop"},
        {"rule": "hidden state", "text": "Sold out"},
    ]
    unexplained = json.loads(product.command("parse", "--json", site.url))
    assert "dropped" not in unexplained and unexplained["text"] == explained["text"]


def test_a_menu_that_is_put_back_was_not_left_out():
    page = read('<h1>Contents</h1><nav><a href="/a">Stones</a> <a href="/b">Sails</a></nav>', explain=True)
    assert "Sails" in page.document.text and page.dropped == []


# In these, W stands for a word, S for a sentence, and _ for a place where an empty box may go.
PARTS = (
    *["<p>S</p>", "<p>S S</p>"] * 3,
    "<h2>W W</h2>",
    "<ul><li>W</li><li>S</li></ul>",
    '<ul><li><a href="/a">W W</a></li><li><a href="/b">W</a></li><li><a href="/c">W</a></li></ul>',
    '<p>W <a href="/a">W W</a> <span class="sr-only">W</span> <ruby>W <rt>W</rt></ruby></p>',
    "<table><tr><th rowspan=2>W<th colspan=2>W<tr><th>W<th>W<tr><td>W<td>W<td>W</table>",
    "<table><tr><td>_<p>S</p><td>W</table>",
    "<pre><del>W</del>\n<ins>W</ins>\n<button>W</button></pre>",
    "<dl><dt>W</dt><dd>S</dd></dl>",
    "<div hidden>W W</div>",
    "<h3>W W?</h3>_<div hidden>S</div>",
    "<button>W</button>",
    "<form><p>W £4</p><button disabled>W W</button><select><option>W</select></form>",
    '<div><b role="tab">W</b><b role="tab">W</b>_<p role="tabpanel">S</p><p role="tabpanel">S</p></div>',
    '<div class="note">_<h4>W</h4><p>S</p></div>',
    '<div class="cookie-banner">cookies S<button>Accept W</button></div>',
    '<h3>W</h3>_<form id="commentform"><label>W</label><textarea name="comment">W</textarea></form>',
    "<noscript>JavaScript W</noscript><script>W</script><svg><text>W</text></svg>",
)
BOXES = (
    *("div", "section", "article", "aside", "nav", "header", "footer"),
    *(f'div class="{name}"' for name in "entry-content sidebar related comments card row mobile-only share".split()),
)
WORD = re.compile(r"word\d+x")


def random_page(seed):
    """Markup in which no word stands twice, and the same with empty boxes added."""
    chance, numbers = random.Random(seed), count()

    def parts(depth):
        return "_".join(["", *(part(depth) for _ in range(chance.randint(2, 5))), ""])

    def part(depth):
        if depth == 3 or chance.random() < 0.55:
            return chance.choice(PARTS)
        box = chance.choice(BOXES)
        return f"<{box}>{parts(depth + 1)}</{box.split()[0]}>"

    def words(found):
        if found[0] == "W":
            return f"word{next(numbers)}x"
        return " ".join(f"word{next(numbers)}x" for _ in range(chance.randint(2, 15))) + "."

    def empty_box(_):
        return chance.choice(["", "<div></div>", f'<div class="gap-{chance.randrange(99)}"> </div>'])

    content = chance.choice(["{}", "<main>{}</main>"]).format(f"<h1>W</h1><p>S S</p>{parts(0)}")
    markup = re.sub(r"\b[WS]\b", words, parts(2) + content + parts(2) + chance.choice(["", APP]))
    return markup.replace("_", ""), re.sub("_", empty_box, markup)


SEEDS = range(60)


@pytest.mark.parametrize("seed", SEEDS)
def test_each_word_is_either_in_the_text_or_in_what_was_left_out(seed):
    markup, _ = random_page(seed)
    page = read(markup, explain=True)
    kept = set(WORD.findall(page.document.text))
    dropped = {word for part in page.dropped for word in WORD.findall(part.text)}
    assert kept | dropped == set(WORD.findall(markup))
    assert not kept & dropped


@pytest.mark.parametrize("seed", SEEDS)
def test_neither_explaining_nor_empty_boxes_change_the_text(seed):
    markup, with_empty_boxes = random_page(seed)
    text = read(markup).document.text
    assert read(markup, explain=True).document.text == text
    assert read(with_empty_boxes).document.text == text


def test_only_the_trace_takes_nodes_out_of_a_page():
    root = Path(html.__file__).parent
    calls = {
        (path.relative_to(root).as_posix(), ast.unparse(node))
        for path in root.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Attribute) and node.attr in ("extract", "remove", "clear", "decompose")
    }
    not_on_nodes = {("normalise/code_blocks.py", "others.remove"), ("pipeline.py", "source.remove")}
    assert {name for name, _ in calls - not_on_nodes} == {"trace.py"}
