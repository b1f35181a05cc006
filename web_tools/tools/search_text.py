"""Search results as a model reads them."""

from dataclasses import replace

from web_tools._common.text import clip
from web_tools.models.results import SearchResult, SearchResults
from web_tools.reading.document import NO_MATCH
from web_tools.tools.untrusted import MARK_CHARS, mark

_ANSWER_SHARE = 0.1
_LEFT_OUT = "\n[{} more did not fit.]"


def search_text(results: SearchResults, max_chars: int) -> str:
    """Numbered results with their URLs, in at most `max_chars`."""
    head = _headline(results)
    if not results and not results.answer:
        notes = _notes(results)
        room = max_chars - len(head) - MARK_CHARS - 1
        return f"{head}\n{mark(clip(notes, room))}" if notes and room > 0 else clip(head, max_chars)
    room = max_chars - len(head) - MARK_CHARS - len(_LEFT_OUT) - 2
    parts = (
        [f"Answer: {clip(results.answer, int(max_chars * _ANSWER_SHARE))}"]
        if results.answer
        else []
    )
    room -= sum(len(part) + 2 for part in parts)
    shown = 0
    for number, result in enumerate(results, 1):
        bare = replace(result, passages=None)
        forms = (_entry(number, form) for form in (result, bare, replace(bare, snippet=None)))
        if (entry := next((form for form in forms if len(form) <= room), None)) is None:
            break
        parts.append(entry)
        room -= len(entry) + 2
        shown = number
    tail = _LEFT_OUT.format(len(results) - shown) if shown < len(results) else ""
    return f"{head}\n" + mark("\n\n".join(parts)) + tail


def _headline(results: SearchResults) -> str:
    if results:
        line = f"{len(results)} result{'s' * (len(results) > 1)} from {results.provider}."
    else:
        asked = ", ".join(a.provider for a in results.attempts if a.outcome in ("empty", "cached"))
        line = f"No results from {asked}. Try other words, or fewer filters."
        if missed := [a.provider for a in results.attempts if a.failed or a.outcome == "skipped"]:
            line += f" Could not ask: {', '.join(missed)}."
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


def _entry(number: int, result: SearchResult) -> str:
    date = f" ({result.published:%Y-%m-%d})" if result.published else ""
    lines = (
        f"[{number}] {result.title or ''}".rstrip() + date,
        result.url,
        _excerpt(result).strip(),
        result.read_error and f"(Not read: {clip(result.read_error, 100)})",
    )
    return "\n".join(filter(None, lines))


def _excerpt(result: SearchResult) -> str:
    # The snippet is why the result is here; the start of a page with no match is only longer.
    if result.passages and not (result.snippet and result.passages.startswith(NO_MATCH)):
        return result.passages
    return result.snippet or ""
