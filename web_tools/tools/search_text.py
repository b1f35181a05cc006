"""Search results as a model reads them."""

from collections.abc import Sequence
from dataclasses import replace

from web_tools._common.text import clip
from web_tools.models.citation import Citation
from web_tools.models.results import SearchResult, SearchResults
from web_tools.tools.untrusted import MARK_CHARS, mark

_ANSWER_SHARE = 0.1
_LEFT_OUT = "\n[{} more did not fit.]"


def search_text(results: SearchResults, max_chars: int) -> tuple[str, list[Citation]]:
    """Results with their URLs, in at most `max_chars`, and what was shown of each.

    They have no numbers, which would clash with those of another search.
    """
    head = _headline(results)
    if not results and not results.answer:
        notes = _notes(results)
        room = max_chars - len(head) - MARK_CHARS - 1
        text = f"{head}\n{mark(clip(notes, room))}" if notes and room > 0 else head
        return clip(text, max_chars), []
    room = max_chars - len(head) - MARK_CHARS - len(_LEFT_OUT) - 2
    parts = (
        [f"Answer: {clip(results.answer, int(max_chars * _ANSWER_SHARE))}"]
        if results.answer
        else []
    )
    room -= sum(len(part) + 2 for part in parts)
    shown: list[SearchResult] = []
    for result in map(_with_one_text, results):
        bare = replace(result, passages=None)
        forms = (result, bare, replace(bare, snippet=None))
        if (form := next((form for form in forms if len(_entry(form)) <= room), None)) is None:
            continue
        shown.append(form)
        parts.append(_entry(form))
        room -= len(parts[-1]) + 2
    tail = _LEFT_OUT.format(len(results) - len(shown)) if len(shown) < len(results) else ""
    citations = [citation for result in shown for citation in _citations(result)]
    return f"{head}\n" + mark("\n\n".join(parts)) + tail, citations


def _headline(results: SearchResults) -> str:
    if results:
        line = f"{len(results)} result{'s' * (len(results) > 1)} from {results.provider}."
    else:
        asked = ", ".join(a.provider for a in results.attempts if a.outcome in ("empty", "cached"))
        line = f"No results from {asked}. Try other words, or fewer filters."
        if missed := [a.provider for a in results.attempts if a.failed or a.outcome == "skipped"]:
            line += f" Could not ask: {', '.join(missed)}."
    if results.incomplete:
        line += " There may be more on further pages, which were not read."
    if results.ignored_filters:
        line += f" Not applied: {', '.join(results.ignored_filters)}."
    return line


def _notes(results: SearchResults) -> str:
    """What may explain an empty result. The words come from outside, so they are marked."""
    notes = {
        "Suggested queries": results.suggestions,
        "Engines that failed": results.failed_engines,
    }
    return "\n".join(f"{label}: {'; '.join(texts)}" for label, texts in notes.items() if texts)


def _entry(result: SearchResult) -> str:
    date = f" ({result.published:%Y-%m-%d})" if result.published else ""
    lines = (
        f"Title: {result.title}{date}" if result.title else date.strip(),
        f"URL: {result.url}",
        (result.passages or result.snippet or "").strip(),
        result.read_error and f"(Not read: {clip(result.read_error, 100)})",
    )
    return "\n".join(filter(None, lines))


def _with_one_text(result: SearchResult) -> SearchResult:
    # The snippet is why the result is here; the outline of a page with no match is only longer.
    return replace(result, passages=None) if result.snippet and not result.citations else result


def _citations(result: SearchResult) -> Sequence[Citation]:
    if result.passages:
        return result.citations
    return [Citation(result.url, result.snippet)] if result.snippet else []
