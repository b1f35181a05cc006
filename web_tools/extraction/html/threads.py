"""Finds the posts of a thread among the chosen blocks: who wrote each, and which is the answer."""

import re
from functools import lru_cache
from itertools import accumulate, islice
from typing import NamedTuple

from turbohtml import Element, Node

from web_tools._common.text import one_line
from web_tools.extraction.html.elements import short_text
from web_tools.extraction.html.outline import Outline, TextBlock, block_text

_POST_WORD = re.compile("post|com[mt]|reply|answer|question|message|ipsentry|topic-body")
_POST_NAME = re.compile(
    r"""(?:post|comment|reply|answer|question|message)
    (?:bit|[_-]{0,2}(?:container|wrap(?:per)?|item|card|article|view|list-item))?\Z
    | \A(?:ipsentry|topic-body|comtr|comments__list-item)\Z""",
    re.VERBOSE,
)
_NOT_A_POST = (
    "type-",
    "has-",
    "no-",
    "js-post",
    "format-",
    "single-",
    "author-",
    "category-",
    "tag-",
)
_TEASER_NAME = re.compile(r"type-post|teaser|related|blog|excerpt|quote")
_UNNAMED_POST = ":is(article + *, :has(+ article)):has(time):not(:has(h1, h2, h3))"
_POST_TYPES = ("Comment", "Answer", "Question", "Posting")
# In the order of trust: a post also names those who edited it, liked it or are quoted in it.
_AUTHORS = (
    "[itemprop~=author]",
    "[class*=username i], [class*=user-name], .author, .hnuser, .fn, [rel~=author],"
    " [class*=author-name], [class*=author__name], [class$=-author], [class*=display-name],"
    " [data-testid*=author]",
    "a[href*='/u/'], a[href*='/user'], a[href*='/member'], a[href*='/profile'],"
    " a[href^='/~'], a[href*='/people/'], a[href^='/@'], .poster a, .postleft dt",
)
_ACCEPTED = re.compile(
    r"(?<!not-)(?<!un)accepted(?![-_]answer[-_](?:indicator|button))|best[-_]?answer"
    r"|(?:\b|_)(?:is)?solution(?!s)|chosen|correct-answer",
    re.IGNORECASE,
)
_ACCEPTED_BADGE = re.compile(
    r"\W*(?:(?:accepted|best|chosen|verified) (?:answer|solution)|(?:marked as )?solution"
    r"|marked as (?:the )?answer|accepted|answer selected by .+)\W*",
    re.IGNORECASE,
)
_BY = re.compile(
    r"^(?:(?:posted |answered |asked )?by:? |u/|@)|(?: (?:says|said|wrote))?:$"
    r"| (?:commented|replied)$",
    re.IGNORECASE,
)
_NOT_A_NAME = re.compile(r"^\d+$|\d[/:]\d")
_LONGEST_NAME = 40
_LONGEST_CLASS = 300
_AUTHORS_SEARCHED = 8
_DEEPEST_AUTHOR = 14
_DEEPEST_REPLY = 30
_BADGE_REACH = 8


class Post(NamedTuple):
    """A post whose first kept block is `start`. Its `signatures` are blocks of just the name."""

    element: Element
    start: int
    end: int
    author: str
    is_accepted: bool
    signatures: list[int]


def find_posts(outline: Outline, kept: list[bool]) -> list[Post]:
    """The posts that have an author and some kept text; none unless there are several."""
    totals = [0, *accumulate(kept)]
    spans: dict[Node, range] = {
        element: range(start, end)
        for start, end, element in outline.ranges
        if end - start > 1 and 0 < totals[end] - totals[start] < totals[-1] and _is_post(element)
    }
    if len(spans) < 2:
        return []
    # Posts come innermost first, so a reply claims its author and blocks before its parent.
    claimed: set[Node] = set()
    free = kept.copy()
    posts = []
    for element, span in spans.items():
        if not isinstance(element, Element) or _is_too_deep(element, spans):
            continue
        author = _author(element, claimed)
        own = [at for at in span if free[at] and outline.blocks[at].place.heading != 1]
        ends = dict.fromkeys([*own[:_BADGE_REACH], *own[-_BADGE_REACH:]] if author else ())
        signatures = [at for at in ends if _name(block_text(outline.blocks[at])) == author]
        if author and len(own) > len(signatures) and not _is_teaser(outline, span):
            claimed.add(element)
            free[span.start : span.stop] = [False] * len(span)
            is_accepted = _is_accepted(element, outline, span)
            posts.append(Post(element, own[0], span.stop, author, is_accepted, signatures))
    return posts if len(posts) > 1 else []


@lru_cache(maxsize=4096)
def _names_a_post(names: str) -> bool:
    names = names.lower()
    if not _POST_WORD.search(names) or _TEASER_NAME.search(names):
        return False
    return any(
        _POST_NAME.search(name) for name in names.split() if not name.startswith(_NOT_A_POST)
    )


def _is_post(element: Element) -> bool:
    names, tag = element.attr("class"), element.tag
    if names and _names_a_post(names[:_LONGEST_CLASS]):
        return True
    if "-" in tag and _names_a_post(tag[:_LONGEST_CLASS]):
        return True
    if tag == "article" and element.matches(_UNNAMED_POST):
        return True
    if len(element.attrs) == (names is not None):
        return False
    attr = element.attr
    if attr("data-author") or attr("author") or (attr("itemtype") or "").endswith(_POST_TYPES):
        return True
    return _names_a_post((attr("data-testid") or "")[:_LONGEST_CLASS])


def _is_teaser(outline: Outline, span: range) -> bool:
    """Whether it is headed by a link to another page, as a card in a list of stories is."""
    for block in outline.blocks[span.start : min(span.stop, span.start + _BADGE_REACH)]:
        href = block.runs[0][1].href if block.runs and block.place.heading > 1 else None
        if href and "#" not in href and block_text(block).count(" ") > 3:
            return True
    return False


def _is_too_deep(element: Element, posts: dict[Node, range]) -> bool:
    """Each post is searched whole, which would take quadratic time in a hostile nest of them."""
    return sum(each in posts for each in element.ancestors) > _DEEPEST_REPLY


def _author(post: Element, claimed: set[Node]) -> str:
    if name := _name(post.attr("data-author") or post.attr("author") or ""):
        return name
    for selector in _AUTHORS:
        for element in post.select(selector)[:_AUTHORS_SEARCHED]:
            if _belongs_to(post, element, claimed):
                inner = element.select_one("[itemprop=name], [class*=username i], .fn") or element
                links = (short_text(a, _LONGEST_NAME) for a in islice(inner.iter_elements("a"), 3))
                texts = (inner.attr("content") or "", *links, short_text(inner, _LONGEST_NAME))
                if name := next(filter(None, map(_name, texts)), ""):
                    return name
    return ""


def _belongs_to(post: Element, author: Element, claimed: set[Node]) -> bool:
    for each in islice(author.ancestors, _DEEPEST_AUTHOR):
        if each == post:
            return True
        if each in claimed or (isinstance(each, Element) and each.tag == "blockquote"):
            break
    return False


def _name(text: str) -> str:
    name = _BY.sub("", one_line(text[: 2 * _LONGEST_NAME]) or "")
    return name if 1 < len(name) <= _LONGEST_NAME and not _NOT_A_NAME.search(name) else ""


def _is_accepted(post: Element, outline: Outline, span: range) -> bool:
    if post.attr("data-accepted") == "true" or post.attr("accepted") in ("", "true"):
        return True
    if _ACCEPTED.search(f"{post.attr('class')} {post.attr('itemprop')}"):
        return "question" not in (post.attr("class") or "")
    # The post that opens a thread may quote the answer, badge and all.
    quoted = post.select_one("blockquote, aside.quote")
    badges = (outline.blocks[at] for at in span[:_BADGE_REACH] if not quoted)
    return any(not block.place.heading and _has_badge(block) for block in badges)


def _has_badge(block: TextBlock) -> bool:
    """Whether it is the badge, or is a byline that ends in one of several words."""
    last = str(block.runs[-1][0]).strip() if block.runs else ""
    is_phrase = last.count(" ") and not last.islower()
    return bool(
        _ACCEPTED_BADGE.fullmatch(block_text(block))
        or (is_phrase and _ACCEPTED_BADGE.fullmatch(last))
    )
