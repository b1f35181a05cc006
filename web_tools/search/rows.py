"""Turns what providers sent into results that can be trusted: clean, permitted, each once."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime

from web_tools._common.dates import parse_date_or_age
from web_tools._common.text import one_line, visible
from web_tools.errors import InvalidURLError
from web_tools.models.results import SearchResult, SearchResults
from web_tools.net.domains import DomainPolicy
from web_tools.net.urls import URL, host_of, page_key, parse_url
from web_tools.providers import Query
from web_tools.reading import without_images, without_links

_TITLE_CHARS = 300
_ANSWER_CHARS = 2000
_NOTE_CHARS = 100
_SHORTEST_EXCERPTS, _LONGEST_EXCERPTS = 400, 100_000
_MOST_SUGGESTIONS = 5
_MOST_ENGINES = 50
_MARKUP = re.compile(r'[<>"]|\]\(')
_RANK_DAMPING = 60  # the usual constant of reciprocal rank fusion


def normalise(
    sent: SearchResults, query: Query, provider: str, policy: DomainPolicy
) -> SearchResults:
    """One provider's rows, without those that are broken, repeated or outside the domain lists."""
    wanted = DomainPolicy(allow=query.include_domains or None, block=query.exclude_domains)
    kept: dict[str, SearchResult] = {}
    for row, url in _with_urls(sent):
        host = host_of(url)
        if policy.admits(host) and wanted.admits(host) and (key := page_key(url)) not in kept:
            kept[key] = SearchResult(
                str(url),
                title=one_line(row.title, _TITLE_CHARS),
                snippet=one_line(row.snippet, query.max_snippet_chars),
                published=_date(row.published),
                found_by=(provider,),
                passages=_excerpts(row.snippet) if query.excerpt_chars else None,
            )
            if len(kept) == query.max_results:
                break
    answer = one_line(sent.answer, _ANSWER_CHARS)
    if answer and _may_quote_a_forbidden_page(sent, policy):
        answer = None
    return SearchResults(
        tuple(kept.values()),
        query=query.text,
        answer=answer,
        provider=provider,
        ignored_filters=sent.ignored_filters,
        failed_engines=_notes(sent.failed_engines, _MOST_ENGINES),
        suggestions=_notes(sent.suggestions, _MOST_SUGGESTIONS),
    )


def fuse(answers: Sequence[SearchResults], max_results: int) -> SearchResults:
    """Several providers' results, merged by reciprocal rank."""
    scores: dict[str, float] = defaultdict(float)
    merged: dict[str, SearchResult] = {}
    for results in answers:
        for rank, result in enumerate(results, 1):
            key = page_key(URL(result.url))
            scores[key] += 1 / (_RANK_DAMPING + rank)
            merged[key] = _merge(merged[key], result) if key in merged else result
    best = sorted(merged, key=scores.__getitem__, reverse=True)[:max_results]
    fused = SearchResults(
        tuple(merged[key] for key in best),
        query=answers[0].query,
        answer=next((results.answer for results in answers if results.answer), None),
        provider="+".join(str(results.provider) for results in answers),
        ignored_filters=tuple(dict.fromkeys(n for r in answers for n in r.ignored_filters)),
    )
    return with_notes_of(answers, fused)


def with_notes_of(answers: Sequence[SearchResults], results: SearchResults) -> SearchResults:
    """`results`, with what all `answers` say of failures, and their suggestions."""
    return replace(
        results,
        incomplete=" ".join(dict.fromkeys(r.incomplete for r in answers if r.incomplete)) or None,
        failed_engines=_notes((e for r in answers for e in r.failed_engines), _MOST_ENGINES),
        suggestions=_notes((s for r in answers for s in r.suggestions), _MOST_SUGGESTIONS),
    )


def _notes(texts: Iterable[object], most: int) -> tuple[str, ...]:
    lines = (one_line(text, _NOTE_CHARS) for text in texts)
    return tuple(dict.fromkeys(filter(None, lines)))[:most]


def _excerpts(snippet: object) -> str | None:
    """A snippet with its lines, if it is long enough to stand in for reading the page."""
    if not isinstance(snippet, str) or len(snippet) < _SHORTEST_EXCERPTS:
        return None
    return without_links(without_images(visible(snippet[:_LONGEST_EXCERPTS]))).strip()


def _merge(first: SearchResult, second: SearchResult) -> SearchResult:
    return replace(
        first,
        title=first.title or second.title,
        snippet=first.snippet or second.snippet,
        published=first.published or second.published,
        found_by=first.found_by + second.found_by,
        passages=first.passages or second.passages,
    )


def _with_urls(sent: SearchResults) -> Iterator[tuple[SearchResult, URL]]:
    """The rows whose URL is usable."""
    for row in sent:
        try:
            url = parse_url(row.url)
        except InvalidURLError:
            continue
        if not _MARKUP.search(row.url):
            yield row, url


def _may_quote_a_forbidden_page(sent: SearchResults, policy: DomainPolicy) -> bool:
    """An answer line names no source, so it could slip past the client's domain lists."""
    if policy.allow is not None:
        return True
    return bool(policy.block) and not all(policy.admits(host_of(u)) for _, u in _with_urls(sent))


def _date(value: object) -> datetime | None:
    return parse_date_or_age(value.isoformat() if isinstance(value, date) else value)
