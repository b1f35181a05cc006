"""Finds where the rest of a page is: on a next page, in a frame, or behind a paywall."""

import re
from itertools import compress, islice

from turbohtml import Element

from web_tools.extraction.html.clean.classes import ClassIndex
from web_tools.extraction.html.elements import names_of, short_text
from web_tools.extraction.html.links import Addresses
from web_tools.extraction.html.outline import Outline, block_text
from web_tools.extraction.html.source import Source

_PAGE_NUMBER = re.compile(
    r"[?&](?:\w*page\w*|pg|start|offset|seite)=\d|[?&]p=\d{1,3}(?!\d)|/\d{1,3}/?$"
    r"|(?<!comment-)\b(?:page|seite|p)[/_-]?\d{1,4}\b",
    re.IGNORECASE,
)
_LATER_PAGE = re.compile(r"[?&/](?:page|seite)[=/-](?:[2-9]|[1-9]\d{1,3})(?![\w-])")
_MAY_BE_A_PART = re.compile(r"(?!.*/(?:19|20)\d\d/|.*\?p=\d{4}).*(?:[\d?]|page|part|teil|continu)")
_NEXT = re.compile(
    r"\W*(?:(?:go to )?next(?: page)?|continue|older(?: posts| entries)?|weiter|nächste(?: seite)?"
    r"|(?:page )?suivante?|(?:página )?siguiente|próxima|successiva|następna|далее|下一页|次へ)\W*"
    r"|continued? on (?:the next )?page.{0,5}|[›>→]",
    re.IGNORECASE,
)
_MORE = re.compile(r"\d+|\W*(?:(?:load|show|see|view) )?more(?: \w+)?\W*", re.IGNORECASE)
_ADDRESS_END = re.compile(r"(?:/|\.\w{3,5})$")
_SECOND_PAGE = re.compile(r"(?:\.\w{3,5})?/?[-_,/?&](?:[a-z]{1,8}[-=/]?)?2(?:/|\.\w{3,5})?(?:#.*)?")
_NEXT_PAGE = re.compile(
    r"(?:next page|nächste seite|(?:next|continue|read)\b.{0,20}\b(?:page|part) (?:\d+|two|three))"
    r"(?::.*|\W*)",
    re.IGNORECASE,
)
_OTHER_DOCUMENT = ".post-navigation, .nav-next, [class*=next-post], [class*=post-nav]"
_PAGER = re.compile("pag(?:ina|er|ing|e-links|e-numbers|e-?nav)")
_PAGERS_SEARCHED, _LINKS_SEARCHED = 4, 40
_LONGEST_LABEL = 40

_NOT_CONTENT = re.compile(
    r"doubleclick|googlesyndication|googletagmanager|adservice|adserver|[/._-]ads?[/._-]|banner"
    r"|advert|captcha|challenges\.|consent|cookie|facebook\.com/|platform\.twitter|disqus|comment"
    r"|newsletter|subscribe|signup|login|pixel|track(?:er|ing)|analytics|chat|\b(?:share|like)\b"
)
_FRAME_SOURCES = ("data-src", "data-lazy-src", "src", "data")
_PLAYER = re.compile(r"youtu|vimeo|video|player|dailymotion|spotify|soundcloud|podcast|maps", re.I)
_HEIGHT = re.compile(r"(?<![\w-])(?:min-)?height\s*:\s*(\d{1,5})(%|vh)?")
_SMALLEST_FRAME, _TALL_FRAME = 100, 400
_SHORT_PAGE, _BARE_PAGE = 1500, 400
_MOST_FRAMES = 5

_PAYWALL_WORDS = re.compile(
    r"""(?:subscribe|subscription|(?:sign|log)[ ](?:in|up)|register|member|upgrade|account|trial)
        [^.!?]{0,60}\bto[ ](?:(?:keep|continue|finish)[ ]reading|unlock[ ](?:this|the)[ ]
        |(?:read|access|view|see)[ ](?:the[ ](?:rest|full|whole|entire)
            |this[ ](?:article|story|post)|on\b))
    | to[ ](?:keep|continue)[ ]reading[^.!?]{0,40}(?:subscri|(?:sign|log)[ ]in|register|member)
    | (?:continue|keep)[ ]reading[^.!?]{0,30}(?:subscri|free[ ]trial|member)
    | (?:article|story|post|content|report)[^.!?]{0,30}
        \b(?:for|to)[ ](?:[a-z]+[ ]){0,2}(?:subscribers|members)\b
    | (?:subscriber|member)s?[ -]only[ ](?:article|story|post|content)
    | last[ ]free[ ](?:article|story) | (?:no|out[ ]of)[ ](?:more[ ])?free[ ](?:articles|stories)
    | reached[ ](?:your|the)[^.!?]{0,30}
        (?:(?:article|monthly|reading|free)[ ]limit|free[ ](?:article|stor))
    | réservée?[ ]aux[ ]abonnés | exclusivo[ ]para[ ](?:suscriptores|assinantes)
    | riservato[ ]agli[ ]abbonati
    | (?:suscríbete|regístrate)[ ]para[ ](?:seguir|continuar)[ ]leyendo | nur[ ]für[ ]abonnent
    | weiterlesen[ ]mit | (?:abo|abonnieren|anmelden)\b[^.!?]{0,40}weiter(?:zu)?lesen | 有料会員""",
    re.VERBOSE,
)
# Free pages say these too, so they count only under what is short enough to be an opening.
_OFFER_WORDS = re.compile(
    r"""already[ ](?:a[ ](?:paid[ ])?(?:subscriber|member)|subscribed)\?
    | unlock[ ](?:the|this)[ ](?:full[ ]|whole[ ])?(?:story|article|post)
    | want[ ]to[ ](?:read[ ]more|keep[ ]reading)\?
    | (?:subscri|member|(?:sign|log)[ ]in|register)[^.!?]{0,60}
        (?:to[ ]continue(?![ ]\w)|access[ ]to[ ](?:this|the[ ]full)[ ](?:article|story|post))
    | rest[ ]of[ ]th(?:is|e)[ ][^.!?]{0,60}(?:paying|subscri|member|premium)
    | of[ ](?:your[ ])?\w+[ ]free[ ](?:articles|stories) | jetzt[ ]weiterlesen
    | must[ ]be[ ](?:a[ ](?:member|subscriber)|(?:logged|signed)[ ]in)[ ]to[ ](?:view|read|see)
    | de[ ]cet[ ]article[ ]à[ ]lire | déjà[ ]abonné
    | bereits[ ]abonnent
    | ya[ ]eres[ ]suscriptor""",
    re.VERBOSE,
)
_PAYWALL_HINTS = re.compile(
    "su(?:bscri|scr)|member|re(?:ad|gister)|l(?:imit|esen|ire)|unlock|free|ab[ob]"
    "|p(?:ara |aying|remium)|in to |有料"
)
_PAYWALL_STEMS = ("wall", "subscriber", "gate")
_PAYWALL_NAME = re.compile("paywall|regwall|subscribers?-only|[ -]gate ")
_SELLS = re.compile(r"subscri|member|abo|suscr|assin|(?:sign|log) in|unlock|premium", re.IGNORECASE)
_BLOCKS_BEFORE, _BLOCKS_AFTER = 4, 10
_LONGEST_NOTICE = 300
_LONGEST_OPENING = 1800


def next_page(source: Source) -> str | None:
    """The link to the next part of this page, as written."""
    for link in source.metadata.next_links + source.links.declared_next:
        href = link.attr("href") or ""
        label = link.attr("title") or short_text(link, 10 * _LONGEST_LABEL)
        # Blogs and manuals also point so to the next post or chapter, and then give its title.
        is_titled = len(label) > _LONGEST_LABEL or not (
            _NEXT.match(label) or _MORE.fullmatch(label)
        )
        is_another = (label and is_titled) or link.closest(_OTHER_DOCUMENT)
        is_part = not is_another and _MAY_BE_A_PART.match(f"{href[-200:]} {label.lower()}")
        if href and (is_part or _PAGE_NUMBER.search(href)):
            return href
    for pager in source.classes.having(["pag"], _PAGER)[:_PAGERS_SEARCHED]:
        holder = pager.parent if pager.tag in ("a", "span", "li") else pager
        if isinstance(holder, Element) and (href := _next_in_pager(holder)):
            return href
    for href, text in source.links.onward:
        if href[0] != "#":
            is_named = _NEXT_PAGE.fullmatch(text) and _MAY_BE_A_PART.match(href[-200:])
            is_next = _NEXT.fullmatch(text)
            if is_named or (is_next and _LATER_PAGE.search(href)):
                return href
            if (is_next or text == "2") and _is_second_page(source, href):
                return href
    return None


def _is_second_page(source: Source, href: str) -> bool:
    """Whether `href` is this page's address with more added: `/a/2`, `a-2.html`, `a?start=20`."""
    url, own = source.addresses.resolve(href) or "", source.url.partition("#")[0]
    stem = _ADDRESS_END.sub("", own)
    if url.startswith(f"{own}?") and _PAGE_NUMBER.match(url, len(own)):
        return True
    return bool(stem) and url.startswith(stem) and bool(_SECOND_PAGE.fullmatch(url, len(stem)))


def _next_in_pager(pager: Element) -> str:
    current = pager.select_one(".current, .active, [aria-current]")
    number = short_text(current, 6) if current else ""
    following = str(int(number) + 1) if number.isdecimal() else None
    for link in islice(pager.iter_elements("a"), _LINKS_SEARCHED):
        label = short_text(link, _LONGEST_LABEL) or link.attr("aria-label") or ""
        is_next = label == following or _NEXT.fullmatch(label) or link.has_class("next")
        href = link.attr("href") or ""
        if is_next and re.search(r"\d", href) and href[0] != "#" and "comment" not in href:
            return href if label == following or _PAGE_NUMBER.search(href) else ""
    return ""


def content_frames(frames: list[Element], addresses: Addresses, length: int) -> dict[str, str]:
    """The address and title of each frame that may hold content, beside `length` of text."""
    found: dict[str, str] = {}
    for frame in frames:
        source = next(filter(None, map(frame.attr, _FRAME_SOURCES)), "")
        url = addresses.resolve(source)
        if url and (frame.tag == "frame" or _may_be_content(frame, url, length)):
            found.setdefault(url, frame.attr("title") or frame.attr("name") or "")
            if len(found) == _MOST_FRAMES:
                break
    return found


def _may_be_content(frame: Element, url: str, length: int) -> bool:
    names = f"{url.partition('?')[0]} {names_of(frame)} {frame.attr('title') or ''}"
    size = _HEIGHT.search(f"{frame.attr('style')};height:{frame.attr('height')}")
    height = None if size is None else _TALL_FRAME if size[2] else int(size[1])
    is_tall = (height or 0) >= _TALL_FRAME
    is_pdf = "pdf" in f"{frame.attr('type')}{url.partition('#')[0][-4:]}"
    if frame.tag != "iframe" and not is_pdf and not (is_tall and length <= _BARE_PAGE):
        return False
    if (height is not None and height < _SMALLEST_FRAME) or (length > _SHORT_PAGE and not is_tall):
        return False
    if _NOT_CONTENT.search(names.lower()) or frame.closest("nav, aside, footer, header"):
        return False
    if "widget" in names.lower() and not (is_tall and length <= _BARE_PAGE):
        return False
    is_in_text = frame.closest("main, article, [role=main]") is not None
    if is_in_text and length <= _SHORT_PAGE:
        return True
    if length <= _BARE_PAGE:
        return height is None or is_tall
    is_own = length <= _SHORT_PAGE and "//" not in (frame.attr("src") or "//")
    return (is_in_text or is_own) and is_tall and not _PLAYER.search(names)


def paywall_notice(outline: Outline, kept: list[bool], classes: ClassIndex) -> int | None:
    """The block, at the end of the content, that says that the rest must be paid for."""
    if True not in kept:
        return None
    last = len(kept) - 1 - kept[::-1].index(True)
    near = range(max(last - _BLOCKS_BEFORE, 0), min(last + _BLOCKS_AFTER, len(kept)))
    walls = set(classes.having(_PAYWALL_STEMS, _PAYWALL_NAME))
    if sum(kept) <= _BLOCKS_AFTER:
        after = (each for start, _, each in outline.ranges if start in near)
        walls.update(each for each in after if "paywall" in (each.attr("id") or ""))
    in_wall = {
        at
        for start, end, element in (outline.ranges if walls else ())
        if element in walls and start > last - _BLOCKS_BEFORE and end - start < _BLOCKS_AFTER
        for at in range(start, end)
    }
    for at in sorted({*near, *in_wall}):
        block = outline.blocks[at]
        text = "" if block.whole is not None else block_text(block)
        text = text.lower() if len(text) <= _LONGEST_NOTICE else ""
        if _PAYWALL_HINTS.search(text):
            if _PAYWALL_WORDS.search(text):
                return at
            if at >= last - 1 and _OFFER_WORDS.search(text):
                shown = " ".join(map(block_text, compress(outline.blocks, kept)))
                return at if is_only_an_opening(shown) else None
            if at in in_wall and at in near and at >= last and _SELLS.search(text):
                return at
    return None


def is_only_an_opening(markdown: str) -> bool:
    """Whether a page that calls itself paid for is so short that it cannot all be here."""
    return len(markdown) <= _LONGEST_OPENING
