"""The structure of a page survives in its Markdown."""

import pytest

from sitecrawler.extraction.html import extract_page


def markdown(body, **options):
    return extract_page(body.encode(), "text/html", "https://example.com/docs/page", **options).document.text


@pytest.mark.parametrize(
    "body, expected",
    [
        ("<p>Use snake_case,\n  2 * 3 [sic] &lt;b&gt; and #1.</p>", "Use snake_case, 2 * 3 [sic] <b> and #1."),
        (f"<p>{'word ' * 99}end</p>", f"{'word ' * 99}end"),
        ("<p><b>Note:</b>it is <i>un</i>safe&nbsp;in win&shy;ter.</p>", "Note:it is unsafe in winter."),
        ("<p>10<sup>6</sup> on the 1<sup>st</sup>, <del>9</del> 7</p>", "10^6^ on the 1st, ~~9~~ 7"),
        ('<h2>Setup<a href="#setup">¶</a></h2><h3></h3><p>Go.</p>', "## Setup\n\nGo."),
        ("<ol><li>One<ul><li>Inner</ul><li><li>Two</ol>", "1. One\n   - Inner\n2. Two"),
        ("<dl><dt>Bran<dd>The husk.<dt>Germ<dd><p>The seed.</dl>", "Bran\n\n: The husk.\n\nGerm\n\n: The seed."),
        ('<p>One<br><br>Two</p><p>&nbsp;</p><p><img src="a.png"></p><p>Three</p>', "One\n\nTwo\n\nThree"),
        ("<div><span>Weight</span><span>25 kg</span></div>", "Weight 25 kg"),
        ("<center>One</center><center>Two</center>", "One\n\nTwo"),
        ("<p><code>a</code><code>.b</code></p>", "`a.b`"),
    ],
    ids=range(11),
)
def test_prose(body, expected):
    assert markdown(body) == expected


@pytest.mark.parametrize(
    "wrapper, language",
    [
        ('<div class="highlight-python notranslate"><div class="highlight"><pre>{}</pre></div></div>', "python"),
        ('<pre><code class="hljs language-c++">{}</code></pre>', "c++"),
        ('<pre class="brush: js">{}</pre>', "js"),
        ('<pre data-language="Go">{}</pre>', "go"),
        ('<div class="highlight-default"><pre>{}<button>Copy</button></pre></div>', ""),
        ("<blockquote><pre>{}</pre></blockquote>", ""),
        ("<code><pre>{}</pre></code>", ""),
        ('<table><tr><td class="linenos"><pre>1\n2</pre><td><pre>{}</pre></table>', ""),
    ],
)
def test_code_is_exact_and_names_its_language(wrapper, language):
    code = "<span>def</span><span> </span>f():  \n\tx\xa0= 1\n\n\n\n    return x &lt; 2"
    assert markdown(wrapper.format(code)) == f"```{language}\ndef f():  \n\tx\xa0= 1\n\n\n\n    return x < 2\n```"


@pytest.mark.parametrize("lines", ["a<br>  b", "<div>a</div><div>  b</div>", "<div>a</div>\n<div>  b</div>"])
def test_lines_of_code_made_with_tags(lines):
    assert markdown(f"<pre>{lines}</pre>") == "```\na\n  b\n```"


def test_a_fence_in_code_does_not_end_it():
    assert markdown("<pre>```\n\n\nx</pre>") == "````\n```\n\n\nx\n````"


def test_code_in_a_table_keeps_its_lines():
    assert "```\na\n  b\n```" in markdown("<table><tr><th>Name<th>Use<tr><td>f<td><pre>a\n  b</pre></table>")


@pytest.mark.parametrize(
    "rows, expected",
    [
        ("<tr><td>1<td rowspan=2>2<td>3<tr><td>4<td>5", ["1 | 2 | 3", "4 | 2 | 5"]),
        ("<tr><td colspan=2 rowspan=2>1<td>2<tr><td>3", ["1 | 1 | 2", "1 | 1 | 3"]),
        ("<tr><td colspan=100>1", ["1 | 1 | 1"]),
        (
            "<tr><td rowspan=0>1<td>2<td>3<tr><td>4<td>5<tbody><tr><td>6<td>7<td>8",
            ["1 | 2 | 3", "1 | 4 | 5", "6 | 7 | 8"],
        ),
        ("<tr><td colspan=x>1<td>2", ["1 | 2 | "]),
        ("<tr><td>a|b<td><p>c<p>d<td>e<br>f", ["a\\|b | c d | e f"]),
    ],
)
def test_tables_are_full_pipe_tables(rows, expected):
    lines = markdown(f"<table><tr><th>A<th>B<th>C{rows}</table>").splitlines()
    assert lines == [f"| {row} |" for row in ("A | B | C", "--- | --- | ---", *expected)]


def test_huge_spans_do_not_blow_up_the_text():
    text = markdown("<table><tr><th>A<th>B" + "<tr><td rowspan=9999 colspan=9999>cell" * 500)
    assert text.count("cell") == 500 and "<" not in text


def test_targets_are_left_out_or_absolute():
    body = '<p><a href="../a">Guide</a> <img src="m.png" alt="Map"> <a href="http://[x">Odd</a></p>'
    assert markdown(body) == "Guide Odd"
    expected = "[Guide](https://example.com/a) ![Map](https://example.com/docs/m.png) Odd"
    assert markdown(body, keep_links=True) == expected


def test_targets_follow_the_base_and_are_never_code_or_data():
    body = '<base href="/v2/"><p><a href="a">A</a> <a href="javascript:go()">B</a><img src="data:image/png,x"></p>'
    assert markdown(body, keep_links=True) == "[A](https://example.com/v2/a) B"
