"""Code is exact, whatever highlights it."""

import pytest

from sitecrawler.extraction.html import extract_page


def markdown(body):
    return extract_page(body.encode(), "text/html", "").document.text


LINES = ("if a:", "    b = 1", "", "c()")
FENCED = "```\n" + "\n".join(LINES) + "\n```"
CODE = "\n".join(LINES)


def each(template, between="", space=" "):
    return between.join(template.format(n=n, line=line.replace(" ", space)) for n, line in enumerate(LINES, 1))


def pre(template, between="\n"):
    return f"<pre><code>{each(template, between)}</code></pre>"


NUMBERS = each("{n}", "\n")
BLOCKS = {
    "named numbers": pre('<span class="react-line-number">{n}</span>{line}'),
    "unselectable numbers": pre('<span><span style="user-select:none"> {n} </span><span>{line}</span></span>'),
    "short names": pre('<span class="line"><span class="ln">{n}</span><span class="cl">{line}\n</span></span>', ""),
    "padded numbers": pre('<span style="padding-right: 5px">{n}</span>{line}'),
    "anchored numbers": pre('<a name="l000{n}"></a>000{n} {line}'),
    "linked numbers": pre('<a name="l000{n}"></a><a href="a.html">000{n}</a> {line}'),
    "unnamed numbers": pre("<i>{n}</i>{line}"),
    "numbers after each line": pre('{line}<span class="lineno">{n}</span>'),
    "a list after the code": f"<pre><code>{CODE}</code><ul>{each('<li>{n}</li>')}</ul></pre>",
    "a gutter before the code": f'<pre><code class="gutter">{NUMBERS}</code><code>{CODE}</code></pre>',
    "a gutter after the block": f"<div><pre>{CODE}</pre><div>{each('<span>{n}</span><br>')}</div></div>",
    "a block of numbers": f'<div><pre class="line-numbers">{NUMBERS}</pre><pre>{CODE}</pre></div>',
    "empty counters": f'<pre><code>{CODE}<span aria-hidden="true" class="line-numbers-rows"><span></span></code></pre>',
    "two blocks in a table": f"<table><tr><td><pre>{NUMBERS}</pre><td><pre>{CODE}</pre></table>",
    "a table in the block": f"<pre><code><table><tr><td><pre>{NUMBERS}</pre><td><pre>{CODE}</pre></table></code></pre>",
    "rows in the block": "<pre><table>" + each("<tr><td>{n}<td>{line}") + "</table></pre>",
    "a row a line": "<table>" + each('<tr><td data-line-number="{n}"><td class="blob-code">{line}') + "</table>",
    "lines in two cells": f'<table><tr><td class="gutter">{each("<div>{n}</div>")}<td class="code"><div>'
    + each('<div class="line"><code>{line}</code></div>', space="&nbsp;")
    + "</div></table>",
    "breaks in a layout table": "<table><tr><td><code>" + each("{line}", "<br>\n", space="&nbsp;") + "</code></table>",
    "doxygen": '<div class="fragment">'
    + each('<div class="line"><a></a><span class="lineno">  {n}</span>&#160;{line}</div>', "\n")
    + '<div class="ttc">A tooltip</div></div>',
    "an editor": '<div class="cm-content">' + each('<div class="cm-line">{line}<br></div>') + "</div>",
    "a block a line": '<div class="CodeMirror-code">'
    + each('<div><div class="CodeMirror-linenumber">{n}</div><pre class="CodeMirror-line">{line}</pre></div>')
    + "</div>",
    "a span a line": pre('<span class="line">{line}</span>', ""),
    "a code a line": f"<pre>{each('<code>{line}</code>')}</pre>",
    "code by its style": f'<p><code style="white-space: pre-wrap">{CODE}</code></p>',
    "code alone in a box": f"<div><code>{CODE}</code></div>",
    "a box by its style": f'<div style="font-family: Menlo; white-space: pre">{each("<div>{line}</div>")}</div>',
}


@pytest.mark.parametrize("kind", BLOCKS)
def test_code_is_fenced_with_its_own_lines(kind):
    assert markdown(BLOCKS[kind]) == FENCED


@pytest.mark.parametrize(
    "block, code",
    [
        ("<pre>1 rye\n2 oats</pre>", "1 rye\n2 oats"),
        ('<pre><span class="mi">1</span> rye\n<span class="mi">2</span> oats</pre>', "1 rye\n2 oats"),
        ('<pre><span class="hljs-number">1</span>\n<span class="hljs-number">2</span></pre>', "1\n2"),
        ('<pre><span class="token number">1</span>,a\n<span class="token number">2</span>,b</pre>', "1,a\n2,b"),
        ('<pre><code class="line-numbers">1\n2</code></pre>', "1\n2"),
        ("<pre>for n in 1 2\ndo echo $n; done</pre><pre>1\n2</pre>", "1\n2"),
    ],
    ids=range(6),
)
def test_numbers_that_are_code_stay(block, code):
    assert markdown(block).endswith(f"```\n{code}\n```")


@pytest.mark.parametrize(
    "body",
    [
        '<div class="poem"><div class="line">The mill</div><div class="line">is still.</div></div>',
        "<div>Run <code>grind\n--fine</code> twice.</div>",
        "<div><code><div><p>Follow us</p>\n<p>on the air</p></div></code></div>",
        "<table><tr><td>1<td><code>EPERM</code><tr><td>2<td><code>ENOENT</code></table>",
    ],
    ids=range(4),
)
def test_other_lines_are_no_block_of_code(body):
    text = markdown(body)
    assert text and "```" not in text
