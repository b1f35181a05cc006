"""How values look in a notebook.

Text from the web is escaped, only http(s) links are live, and nothing remote loads. Colours are
inherited or translucent, so that light and dark themes both work.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from functools import cache
from html import escape
from itertools import islice
from typing import TYPE_CHECKING

from web_tools._common.text import clip, visible
from web_tools.models.displayed import as_html
from web_tools.models.outcome import Summary
from web_tools.models.page import Page
from web_tools.models.results import SearchResult, SearchResults
from web_tools.models.sync_report import SyncReport
from web_tools.models.trail import Attempt
from web_tools.reading import without_images

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_PREVIEW_CHARS = 1500
_OUTLINE_HEADINGS = 12
_FAILURES_SHOWN = 20
_PAGES_SHOWN = 5
_PDF_PAGE = re.compile(r"^<!-- page (\d+) -->$", re.MULTILINE)
# Inline, since Jupyter drops the style sheet from a notebook that is not yet trusted.
_CELL = "text-align:left;vertical-align:top"
_STYLE = """<style>
div.wt{box-sizing:border-box;max-width:58em;margin:.2em 0;padding:.7em 1em;border:1px solid #8885;
 border-radius:8px;line-height:1.45;overflow-wrap:anywhere}
div.wt table{table-layout:auto;margin:.5em 0 0;border-collapse:collapse;font:inherit}
div.wt table tbody tr:nth-child(n){background:none}
div.wt table :is(td,th){max-width:none;padding:.45em .7em .45em 0;border-top:1px solid #8883;
 line-height:1.45;white-space:normal}
div.wt .wt-rows{width:100%;margin-bottom:-.4em} div.wt table .wt-label{width:1%;white-space:nowrap}
div.wt .wt-trail{margin-top:.7em;padding-top:.5em;border-top:1px solid #8883}
div.wt .wt-trail div{margin-top:.2em}
div.wt .wt-dim{opacity:.7;font-size:.9em}
div.wt .wt-tag{padding:.05em .6em;border-radius:1em;background:#8883;font-size:.9em;
 white-space:nowrap}
div.wt .wt-good{background:#2a56} div.wt .wt-bad{background:#e547}
div.wt .wt-part{margin-top:.6em;padding-top:.5em;border-top:1px solid #8883}
div.wt :is(div,p,li,h1,h2,h3,h4,h5,h6){unicode-bidi:plaintext;text-align:start}
div.wt summary{cursor:pointer}
div.wt .wt-text :is(h1,h2,h3,h4,h5,h6){margin:.7em 0 .3em!important;font-size:1.05em;
 font-weight:600}
div.wt .wt-text :is(p,ul,ol,blockquote){margin:.4em 0}
div.wt .wt-text pre{margin:.4em 0;padding:.5em .7em;border-radius:4px;background:#8882}
div.wt .wt-text pre code{padding:0;background:none}
div.wt .wt-text table{display:block;overflow-x:auto;overflow-wrap:normal}
div.wt .wt-text :is(td,th){text-align:start}
div.wt progress{width:16em;max-width:100%;margin-right:.7em;vertical-align:middle}
</style>"""


@as_html.register
def _results_html(results: SearchResults) -> str:
    found = f"{len(results)} result{'' if len(results) == 1 else 's'}"
    if results and results.provider:
        found += f" from {results.provider}"
    if results.ignored_filters:
        found += f" · not applied: {', '.join(results.ignored_filters)}"
    return _card(
        f"<b>{_text(results.query)}</b>&ensp;{_dim(found)}",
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
        passages = _markdown(result.passages)
        lines.append(_folded("Passages", passages) if result.snippet else passages)
    if result.read_error:
        lines.append(_dim(f"Not read: {result.read_error}"))
    return [_dim(str(number)), _lines(lines)]


@as_html.register
def _page_html(page: Page) -> str:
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
        f"<b>{_link(page.url, page.title)}</b>",
        _dim(clip(page.url, 110)) if page.title else None,
        f"{status} {facts}",
        *map(_dim, page.notes.values()),
        _outline(page, is_open=left > 0),
        f'<div class="wt-part">{_markdown(preview.text)}{more}</div>',
        _trail(page.attempts) if len(page.attempts) > 1 else None,
    )


def _outline(page: Page, *, is_open: bool) -> str | None:
    headings = page.document.outline
    if len(headings) < 2:
        return None
    lines = [
        f'<div style="margin-left:{heading.level}em">{_text(clip(heading.text, 100))}</div>'
        for heading in headings[:_OUTLINE_HEADINGS]
    ]
    if len(headings) > _OUTLINE_HEADINGS:
        lines.append(_dim(f"… {len(headings) - _OUTLINE_HEADINGS} more"))
    return f'<div class="wt-part">{_folded("Outline", "".join(lines), is_open=is_open)}</div>'


@as_html.register
def _summary_html(summary: Summary) -> str:
    headline, *notes = summary.headlines()
    failures = [(bad.url, bad.error.code, str(bad.error)) for bad in summary.failures if bad.error]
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


@as_html.register
def _sync_html(report: SyncReport) -> str:
    headline, *notes = report.headlines()
    records = f"{report.records_written:,} chunks to embed" if report.dry_run else None
    groups: list[tuple[str, str, Collection[str]]] = [
        ("in doubt", "bad", report.doubts),
        ("removed", "plain", report.removed),
        ("changed", "plain", report.changed),
        ("added", "good", report.added),
        ("left out", "plain", report.left_out),
    ]
    return _card(
        f"<b>{_text(headline)}</b>",
        _dim(records or f"{report.records_written:,} chunks embedded"),
        *map(_dim, [*notes, *report.summary.headlines()]),
        _table(
            [_tag(label, tone), _pages_html(urls, report.doubts)]
            for label, tone, urls in groups
            if urls
        ),
    )


def _pages_html(urls: Collection[str], reasons: dict[str, str]) -> str:
    lines = [f"{_link(url, None)} {_dim(reasons.get(url))}" for url in islice(urls, _PAGES_SHOWN)]
    hidden = len(urls) - _PAGES_SHOWN
    return _lines([*lines, _dim(f"… {hidden:,} more") if hidden > 0 else None])


def progress_html(done: int, total: int | None, *notes: str) -> str:
    filled = f' value="{done}" max="{total}"' if total else ""
    return _card(f"<progress{filled}></progress>{_dim(*notes)}")


def _trail(attempts: Sequence[Attempt]) -> str | None:
    lines = _lines(map(_attempt, attempts))
    return f'<div class="wt-trail">{lines}</div>' if lines else None


def _attempt(attempt: Attempt) -> str:
    tone = "bad" if attempt.failed else "good" if attempt.outcome == "ok" else "plain"
    took = f"{attempt.seconds * 1000:,.0f} ms" if attempt.tries else None
    return f"{_tag(f'{attempt.provider}: {attempt.outcome}', tone)} {_dim(took, attempt.detail)}"


def _card(*parts: str | None) -> str:
    # The last two classes keep MathJax, which can make links, away from the page's text.
    return f'{_STYLE}<div class="wt tex2jax_ignore mathjax_ignore">{_lines(parts)}</div>'


def _lines(parts: Iterable[str | None]) -> str:
    return "".join(f"<div>{part}</div>" for part in parts if part)


def _table(rows: Iterable[Sequence[str]]) -> str | None:
    body = "".join(
        f'<tr><td class="wt-label" style="{_CELL}">{label}</td><td style="{_CELL}">{rest}</td></tr>'
        for label, rest in rows
    )
    return f'<table class="wt-rows">{body}</table>' if body else None


def _folded(label: str, body: str, *, is_open: bool = False) -> str:
    return f"<details{' open' * is_open}><summary>{_dim(label)}</summary>{body}</details>"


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
    html = _renderer().render(visible(without_images(_PDF_PAGE.sub(r"*Page \1*\n", text))))
    return f'<div class="wt-text">{html}</div>'


@cache
def _renderer() -> MarkdownIt:
    from markdown_it import MarkdownIt

    renderer = MarkdownIt("js-default").disable("image")  # this preset escapes raw HTML
    renderer.validateLink = _is_web  # type: ignore[method-assign]
    return renderer
