"""How values look in a notebook.

Text from the web is escaped, only http(s) links are live, and nothing remote loads. Colours are
inherited or translucent, so that light and dark themes both work.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cache
from html import escape
from typing import TYPE_CHECKING

from web_tools.reading import without_images
from web_tools.text import clip, visible

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

    from web_tools.page import Page
    from web_tools.results import SearchResult, SearchResults
    from web_tools.trail import Attempt

_PREVIEW_CHARS = 1500
_OUTLINE_HEADINGS = 12
_FAILURES_SHOWN = 20
_STYLE = """<style>
div.wt{max-width:56em;padding:.7em 1em;border:1px solid #8885;border-radius:8px;line-height:1.45;
 overflow-wrap:anywhere}
div.wt table{table-layout:auto;width:100%;margin:.5em 0 0;border-collapse:collapse;font-size:1em}
div.wt table tbody tr,div.wt table tbody tr:nth-child(n){background:none}
div.wt table td,div.wt table th{padding:.4em .6em .4em 0;border-top:1px solid #8883;max-width:none;
 text-align:left!important;vertical-align:top;white-space:normal}
div.wt table th,div.wt .wt-narrow{white-space:nowrap}
div.wt .wt-dim{opacity:.7;font-size:.9em}
div.wt .wt-tag{padding:.05em .55em;border-radius:1em;background:#8883;white-space:nowrap}
div.wt .wt-good{background:#2a56} div.wt .wt-bad{background:#e547}
div.wt .wt-part{margin-top:.6em;padding-top:.5em;border-top:1px solid #8883}
div.wt .wt-text :is(h1,h2,h3,h4,h5,h6){margin:.7em 0 .3em!important;font-size:1.05em;
 font-weight:600}
div.wt .wt-text p{margin:.4em 0} div.wt .wt-text pre{margin:.4em 0;padding:.5em;background:#8882}
div.wt .wt-text pre code{background:none} div.wt summary{cursor:pointer}
</style>"""


def results_html(results: SearchResults) -> str:
    found = f"{len(results)} result{'' if len(results) == 1 else 's'} from {results.provider}"
    if results.ignored_filters:
        found += f" · not applied: {', '.join(results.ignored_filters)}"
    return _card(
        f"<b>{_text(results.query)}</b> {_dim(found)}",
        results.answer and _text(clip(results.answer, _PREVIEW_CHARS)),
        _table(_result_row(number, result) for number, result in enumerate(results, 1)),
        _trail(results.attempts),
    )


def _result_row(number: int, result: SearchResult) -> list[str]:
    facts = [clip(result.url, 90), _day(result.published)]
    if len(result.found_by) > 1:
        facts.append(f"found by {', '.join(result.found_by)}")
    lines = [_link(result.url, result.title), _dim(*facts), _text(result.snippet or "")]
    if result.passages:
        lines.append(f"<details><summary>Passages</summary>{_markdown(result.passages)}</details>")
    if result.read_error:
        lines.append(_dim(f"Not read: {result.read_error}"))
    return [_dim(str(number)), "".join(f"<div>{line}</div>" for line in lines)]


def page_html(page: Page) -> str:
    status = _tag(str(page.status), "good" if page.ok else "bad") if page.status else ""
    facts = _dim(
        page.author,
        _day(page.published),
        page.language,
        f"{len(page.markdown):,} characters" + (", truncated" if page.truncated else ""),
    )
    preview = page.document.window(0, _PREVIEW_CHARS)
    left = len(page.markdown) - preview.end
    more = _dim(f"… {left:,} more characters in .markdown") if left else ""
    return _card(
        f"<b>{_link(page.url, page.title)}</b> {status}<br>{_dim(clip(page.url, 110))}<br>{facts}",
        _outline(page),
        f'<div class="wt-part">{_markdown(preview.text)}{more}</div>',
        _trail(page.attempts) if len(page.attempts) > 1 else None,
    )


def _outline(page: Page) -> str | None:
    headings = page.document.outline
    if len(headings) < 2:
        return None
    lines = [
        f'<div style="margin-left:{heading.level}em">{_text(clip(heading.text, 100))}</div>'
        for heading in headings[:_OUTLINE_HEADINGS]
    ]
    if len(headings) > _OUTLINE_HEADINGS:
        lines.append(_dim(f"… {len(headings) - _OUTLINE_HEADINGS} more"))
    return f'<details open class="wt-part"><summary>Outline</summary>{"".join(lines)}</details>'


def summary_html(lines: Sequence[str], failures: Sequence[tuple[str, str, str]]) -> str:
    """A run's headline and notes, then a row for each failure's URL, code and message."""
    headline, *notes = lines
    hidden = len(failures) - _FAILURES_SHOWN
    return _card(
        f"<b>{_text(headline)}</b>",
        *map(_dim, notes),
        _table(
            [_tag(code, "bad"), f"{_link(url, None)}<br>{_dim(message)}"]
            for url, code, message in failures[:_FAILURES_SHOWN]
        ),
        _dim(f"… {hidden:,} more in .failures") if hidden > 0 else None,
    )


def _trail(attempts: Sequence[Attempt]) -> str | None:
    return _table(
        [
            _tag(attempt.outcome, "bad" if attempt.failed else "good" * (attempt.outcome == "ok")),
            f"{_text(attempt.provider)} "
            + _dim(f"{attempt.seconds * 1000:,.0f} ms" if attempt.tries else None, attempt.detail),
        ]
        for attempt in attempts
    )


def _card(*parts: str | None) -> str:
    body = "".join(f"<div>{part}</div>" for part in parts if part)
    # The last two classes keep MathJax, which can make links, away from the page's text.
    return f'{_STYLE}<div class="wt tex2jax_ignore mathjax_ignore">{body}</div>'


def _table(rows: Iterable[Sequence[str]]) -> str | None:
    body = "".join(
        f'<tr><td class="wt-narrow" style="width:1%">{label}</td><td>{content}</td></tr>'
        for label, content in rows
    )
    return f"<table>{body}</table>" if body else None


def _text(text: str) -> str:
    return escape(visible(text))


def _day(moment: datetime | None) -> str | None:
    return f"{moment:%Y-%m-%d}" if moment else None


def _dim(*facts: str | None) -> str:
    return f'<span class="wt-dim">{_text(" · ".join(filter(None, facts)))}</span>'


def _tag(text: str, tone: str) -> str:
    return f'<span class="wt-tag wt-{tone}">{_text(text)}</span>'


def _link(url: str, label: str | None) -> str:
    text = _text(clip(label or url, 120))
    return f'<a href="{_text(url)}" rel="noopener noreferrer">{text}</a>' if _is_web(url) else text


def _is_web(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))


def _markdown(text: str) -> str:
    return f'<div class="wt-text">{_renderer().render(visible(without_images(text)))}</div>'


@cache
def _renderer() -> MarkdownIt:
    from markdown_it import MarkdownIt

    renderer = MarkdownIt("js-default").disable("image")  # this preset escapes raw HTML
    renderer.validateLink = _is_web  # type: ignore[method-assign]
    return renderer
