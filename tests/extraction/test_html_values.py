"""Numbers keep their meaning, and values that are not plain text are written out."""

import pytest

from sitecrawler.extraction.html import extract_page

HALF = "<mfrac><mn>1</mn><mn>2</mn></mfrac>"


def markdown(body):
    return extract_page(body.encode(), "text/html", "").document.text


@pytest.mark.parametrize(
    "formula, expected",
    [
        (f"<math>{HALF}</math>", "1/2"),
        (f"<math><mn>1</mn>{HALF}</math>", "1 1/2"),
        ("<math><msup><mn>10</mn><mn>3</mn></msup></math>", "10^3"),
        (
            "<math><mfrac><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow><msqrt><mn>2</mn></msqrt></mfrac></math>",
            "(a+1)/(√(2))",
        ),
        (
            f'<span><math><semantics>{HALF}<annotation encoding="application/x-tex">\\frac12</annotation></semantics>'
            '</math><span class="katex-html">21</span></span>',
            "$\\frac12$",
        ),
        ('<span class="MathJax_Preview">x2</span><script type="math/tex">x^2</script>', "$x^2$"),
        ('<img class="math" alt="r^2">', "$r^2$"),
        ('<img alt="\\sqrt{2}">', "$\\sqrt{2}$"),
        ("101<sub>2</sub> H<sub>2</sub>O", "101~2~ H2O"),
        ("1<sup>1</sup>/<sub>2</sub>", "1 1/2"),
    ],
    ids=range(10),
)
def test_formulas(formula, expected):
    assert markdown(f"<p>Take {formula} now.</p>") == f"Take {expected} now."


@pytest.mark.parametrize(
    "cell",
    [
        '<svg></svg><span class="sr-only">Yes</span>',
        '<img src="tick.png" alt="Yes">',
        "<svg><title>Yes</title></svg>",
        '<i class="tick" aria-label="Yes"></i>',
        "<button>Yes</button>",
        'Yes<span class="sr-only">, it is</span><img alt="tick">',
    ],
    ids=range(6),
)
def test_a_cell_keeps_its_answer(cell):
    assert markdown(f"<table><tr><th>Flour<th>Sold<tr><td>Rye<td>{cell}</table>").endswith("| Rye | Yes |")


@pytest.mark.parametrize(
    "body, expected",
    [
        ("<ul><li>Press <button>Save</button> twice.</ul>", "- Press Save twice."),
        ('<p>Account: <input readonly value="12-34"><input value="Search"></p>', "Account: 12-34"),
        ("<textarea>grind --fine</textarea>", "```\ngrind --fine\n```"),
        ('<form>Write.<textarea name="note">Your note</textarea></form>', "Write."),
        ("<select><option>1 kg, 3 EUR<option>5 kg, 12 EUR</select>", "1 kg, 3 EUR; 5 kg, 12 EUR"),
        ('<p><a data-cfemail="016041632f75647275">[protected]</a></p>', "a@b.test"),
        ('<p><a data-cfemail="zz">[protected]</a></p>', "[protected]"),
    ],
    ids=range(7),
)
def test_controls_and_scrambled_addresses(body, expected):
    assert markdown(body) == expected


@pytest.mark.parametrize(
    "body, expected",
    [
        ('<ol type="a"><li>Rye<li>Oats</ol>', "- (a) Rye\n- (b) Oats"),
        ('<ol type="I" start="4"><li><p>Rye</ol>', "- (IV) Rye"),
        ("<ol reversed><li>Rye<li>Oats</ol>", "- (2) Rye\n- (1) Oats"),
        ('<ol><li value="7">Rye<li>Oats</ol>', "7. Rye\n8. Oats"),
    ],
    ids=range(4),
)
def test_items_keep_their_marks(body, expected):
    assert markdown(body) == expected
