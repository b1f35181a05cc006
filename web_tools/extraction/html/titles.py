"""Tells a page's own title from the name of its site."""

import re
from itertools import islice
from typing import NamedTuple

from turbohtml import Element

from web_tools._common.text import one_line
from web_tools.extraction.html.elements import by_tag, names_of
from web_tools.extraction.html.outline import block_text, walk

_BAR = r"[|｜_] ?(?=\W*[^\x00-\x7f])"
_SEPARATOR = re.compile(rf" [|–—·•»:-]{{1,2}} | {_BAR}|{_BAR}")
_SITE_NAME = re.compile(r"logo|(?:site|menu)[-_]?(?:title|name)")
_BRANDING = re.compile(rf"{_SITE_NAME.pattern}|brand|(?:blog|book|project)[-_]?(?:title|name)")
_HOME = re.compile(r"(?:(?:https?:)?//[^/]+)?[./]*(?:index\.\w+)?")
_WORD = re.compile(r"\w{3,}")
_COPYRIGHT = re.compile(r"(?:©|Copyright)[^.\n]{0,60}")
_MARGINS = "header, nav, aside, #header, #masthead, .masthead, .site-header, .sidebar, #sidebar"
_FOOTER, _LONGEST_SITE_NAME = 500, 40
_CANDIDATES = 8
_SUBHEADINGS_SEARCHED = 3
_LONGEST_TITLE = 1000
_LONGEST_HEADLINE = 200


class _Heading(NamedTuple):
    text: str
    is_branding: bool
    is_in_content: bool
    is_in_margin: bool
    is_declared: bool = False


def choose_title(body: Element, titles: list[str], site: str) -> str | None:
    """The visible headline if the head agrees, else the head's title less the site's name.

    `titles` are those in the head, the most trusted first and the window's last.
    """
    site, window_title = site.casefold(), titles[-1]
    headings = [each for each in map(_read, by_tag(body, "h1")[:_CANDIDATES]) if each.text]
    headings = _with_branding(body, headings, window_title) or _in_place_of_h1(body, window_title)
    headings += _subheadings_in_title(body, window_title, headings)
    site = site or _site_among(headings, window_title)
    headings = [each for each in headings if each.text.casefold() != site]
    headings.sort(key=lambda each: each.is_branding)
    headlines = [each.text for each in headings]
    named = [text for text in titles if text and text.casefold() != site]
    stated = _without_site(named[0], site, headlines) if named else ""
    for headline in headlines:
        agrees = any(_fold(headline) in _fold(text) for text in named)
        if agrees and len(headline) * 3 > len(stated):
            return headline
    own = list(dict.fromkeys(each.text for each in headings if not each.is_branding))
    if len(own) == 1 and len(own[0]) <= _LONGEST_HEADLINE:
        # Some sites give every page the same title, and others word it anew for search engines.
        is_same_everywhere = len(own[0]) > len(stated) and not titles[0]
        is_declared = headings[0].is_declared
        if is_same_everywhere or is_declared or _is_reworded(own[0], stated):
            return own[0]
    return stated or next(iter(headlines), window_title) or None


def is_site_name(h1: Element) -> bool:
    """Whether a heading's place or class says that it names the site."""
    return h1.closest(_MARGINS) is not None or bool(_SITE_NAME.search(names_of(h1).lower()))


def _with_branding(body: Element, h1s: list[_Heading], window_title: str) -> list[_Heading]:
    """`h1s`, with those that name the site marked; if all do, also the `h2` that heads the page."""
    # A title of several parts tells the site's name better, in `_site_among`.
    others = [each for each in h1s[1:] if not each.is_in_margin and not each.is_branding]
    has_own = len(others) == 1 and not _SEPARATOR.search(window_title)
    h1s = [
        each._replace(is_branding=True)
        if each.is_in_margin and (has_own or _is_named_in_footer(body, each.text))
        else each
        for each in h1s
    ]
    if not h1s or not all(each.is_branding or each.is_in_margin for each in h1s):
        return h1s
    h2s = [each for each in map(_read, by_tag(body, "h2")[:_CANDIDATES]) if not each.is_in_margin]
    if len(h2s) != 1 or not h2s[0].text or h2s[0].is_branding:
        return h1s
    site, own, title = h1s[0], h2s[0], _fold(window_title)
    is_untitled = site.is_branding and title in (_fold(site.text), "home", "")
    if is_untitled or title == _fold(f"{site.text}: {own.text}"):
        return [own._replace(is_declared=True)]
    return h1s


def _is_named_in_footer(body: Element, name: str) -> bool:
    """Whether a line of copyright gives `name` as its holder."""
    end = body.text.rstrip()[-_FOOTER:] if len(name) <= _LONGEST_SITE_NAME else ""
    return any(name in notice for notice in _COPYRIGHT.findall(end))


def _in_place_of_h1(body: Element, window_title: str) -> list[_Heading]:
    """Older generators head a page with an `h2`, which the window's title then repeats."""
    h2 = next(iter(by_tag(body, "h2")), None)
    if h2 is None or not (heading := _read(h2)).text:
        return []
    is_titled = h2.has_class("title") and window_title.startswith(
        heading.text.split()[-1].partition("<")[0]
    )
    if is_titled or _fold(window_title).startswith(_fold(heading.text) + " (") or not window_title:
        return [heading._replace(is_declared=True)]
    return [heading] if _fold(window_title) == _fold(heading.text) else []


def _subheadings_in_title(body: Element, window_title: str, h1s: list[_Heading]) -> list[_Heading]:
    """Where the `h1` is the site's, or there is none, an `h2` heads the page and ends its title."""
    parts = _SEPARATOR.split(_fold(window_title))
    ends = {parts[0], parts[-1]} - {_fold(each.text) for each in h1s}
    if len(parts) < 2 or len(ends) != (1 if h1s else 2) or any(h.is_in_content for h in h1s):
        return []
    h2s = map(_read, by_tag(body, "h2")[:_SUBHEADINGS_SEARCHED])
    return [each for each in h2s if _fold(each.text) in ends and not each.is_branding]


def _fold(text: str) -> str:
    return text.casefold().replace("‘", "'").replace("’", "'").replace("“", '"').replace("”", '"')


def _read(h1: Element) -> _Heading:
    texts = list(islice(h1.stripped_strings, 2))
    if len(texts) > 1:  # Only the walk knows which of them a space should part.
        texts = list(map(block_text, islice(walk(h1), _CANDIDATES)))
    is_in_content = h1.closest("main, article, [role=main]") is not None
    link = h1.find("a") or h1.closest("a")
    href = link and link.attr("href")
    leads_home = link and href and _HOME.fullmatch(href) and link.text.strip() == h1.text.strip()
    is_named = not is_in_content and _BRANDING.search((names_of(h1) + names_of(h1.parent)).lower())
    is_in_margin = not is_in_content and h1.closest(_MARGINS) is not None
    line = one_line(" ".join(texts)[:_LONGEST_TITLE]) or ""
    return _Heading(line, bool(leads_home or is_named), is_in_content, is_in_margin)


def _site_among(headings: list[_Heading], window_title: str) -> str:
    """The heading that names the site, and is all of the window's title or one end of it."""
    parts = [part.casefold() for part in _SEPARATOR.split(window_title)]
    texts = [each.text.casefold() for each in headings]
    ends = [each for each in headings if each.text.casefold() in (parts[0], parts[-1])]
    if not ends or len(parts) == len(set(texts)) == 1:
        return ""
    likeliest = min(ends, key=lambda each: (not each.is_branding, each.is_in_content))
    name = likeliest.text.casefold()
    has_rival = any(text != name and text in window_title.casefold() for text in texts)
    is_outside = not likeliest.is_in_content and any(each.is_in_content for each in headings)
    is_last = len(parts) > 1 and name == texts[0] == parts[-1]
    is_site = (
        likeliest.is_branding
        or (has_rival and is_last)
        or (is_outside and (has_rival or len(parts) == 1))
    )
    return name if is_site else ""


def _is_reworded(headline: str, title: str) -> bool:
    if _fold(title) in _fold(headline):  # The rest is a kicker.
        return False
    ours, theirs = (set(_WORD.findall(text.casefold())) for text in (headline, title))
    return len(ours) > 2 and 5 * len(ours & theirs) >= 2 * min(len(ours), len(theirs)) > 0


def _without_site(title: str, site: str, headlines: list[str]) -> str:
    separators = list(_SEPARATOR.finditer(title))
    if not separators:
        return title
    first, last = separators[0], separators[-1]
    lead = title[: first.start()]
    if lead.casefold() == site:
        return title[first.end() :]
    if lead in headlines:
        return lead
    head, tail = title[: last.start()], title[last.end() :]
    return head if tail.casefold() == site or len(tail) < 2 * len(head) else title
