"""One provider's answer to a search, over as many of its pages as that takes."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from web_tools.errors import WebError
from web_tools.models.results import SearchResults
from web_tools.net.domains import DomainPolicy
from web_tools.net.http import Http
from web_tools.providers import Query, SearchProvider
from web_tools.routing.turn import Turn
from web_tools.search.rows import normalise, with_notes_of

# To make up for rows that the domain lists took out. Only where pages cost nothing.
_SPARE_PAGES = 3
_MOST_PAGES = 10
_FULL_SHARE = 0.7  # engines leave a few rows out of a page that is not their last
_AT_THE_LIMIT = "The limit on pages of results was reached."


async def ask_for_pages(
    turn: Turn[SearchProvider], query: Query, policy: DomainPolicy, on_page: Callable[[], None]
) -> SearchResults:
    """Up to `max_results` permitted results. `incomplete` says why, if it stops short of more."""
    provider = turn.member.provider
    query = provider.with_defaults(query)
    query = replace(
        query,
        max_snippet_chars=provider.max_snippet_chars or query.max_snippet_chars,
        excerpt_chars=query.excerpt_chars * provider.sends_excerpts,
    )
    clean = partial(normalise, query=query, provider=provider.name, policy=policy)
    last = sent = await turn.ask(partial(_ask, provider, query))
    results = clean(sent)
    most_pages = _most_pages(provider, query, len(last))
    for page in range(2, most_pages + 2):
        was_filtered = len(results) < len({str(row.url) for row in sent})
        if len(results) == query.max_results or _is_last(len(last), provider, query, was_filtered):
            break
        if page > most_pages:
            return replace(results, incomplete=_AT_THE_LIMIT) if provider.page_size else results
        on_page()
        try:
            last = await turn.ask_again(partial(_ask, provider, replace(query, page=page)))
        except Exception as failure:
            error: WebError = turn.safe_to_show(failure)
            if not results:  # "nothing found" would be a guess
                raise error from None
            return replace(results, incomplete=f"Page {page} of the results failed: {error}")
        if {str(row.url) for row in last} <= {str(row.url) for row in sent}:
            break  # it takes no notice of the page's number
        sent = with_notes_of([sent, last], replace(sent, items=(*sent, *last)))
        results = clean(sent)
    return results


def may_be_cached(results: SearchResults) -> bool:
    """Asking again may mend an empty answer or a failed page, but would meet the same limit."""
    return bool(results) and results.incomplete in (None, _AT_THE_LIMIT)


def _most_pages(provider: SearchProvider, query: Query, first_size: int) -> int:
    if not provider.page_size or not first_size:
        return 1
    if provider.charges:
        return min(math.ceil(query.max_results / provider.page_size), _MOST_PAGES)
    needed = math.ceil(query.max_results / min(provider.page_size, first_size))
    return min(needed + _SPARE_PAGES, _MOST_PAGES)


def _is_last(size: int, provider: SearchProvider, query: Query, was_filtered: bool) -> bool:
    """A short page usually is. Where asking is free and more are truly wanted, that is checked."""
    usual = provider.page_size or 0
    checks = not provider.charges and (was_filtered or query.max_results > usual)
    return size < (1 if checks else _FULL_SHARE * usual)


async def _ask(provider: SearchProvider, query: Query, http: Http) -> SearchResults:
    longest = max(query.max_snippet_chars, query.excerpt_chars)
    sent = await provider.search(replace(query, max_snippet_chars=longest), http)
    return replace(
        sent,
        ignored_filters=(*provider.ignored_filters(query), *sent.ignored_filters),
        failed_engines=tuple(map(http.redact, sent.failed_engines)),
    )
