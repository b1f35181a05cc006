"""Recognises what comes in place of a page: a challenge, a consent wall or an empty shell."""

import re

from web_tools.errors import USE_A_BROWSER, BlockedError, NeedsJavaScriptError
from web_tools.extraction.html.markers import (
    FEW_WORDS,
    LOADING,
    LONGEST_NOTICE,
    LONGEST_SHELL,
    Markers,
    wants_scripts,
)
from web_tools.extraction.html.substance import Substance

LONGEST_OBSTACLE = 1500
"""A page with more visible text than this is a real page, whatever it says."""

_CHALLENGE_TITLE = re.compile(
    r"""(?:just\ a\ moment | one\ (?:more\ step|moment,\ please) | attention\ required
    | checking\ your\ browser | (?:vercel\ )?security\ (?:check(?:point)?|verification)
    | access\ (?:to\ this\ page\ has\ been\ )?denied | pardon\ our\ interruption | ddos-guard
    | are\ you\ (?:a\ )?(?:robot|human) | (?:ro)?bot\ (?:check|verification|or\ human)
    | (?:human|browser)\ verification | verif(?:y|ying)\ (?:that\ )?you\ are\ (?:a\ )?human
    | client\ challenge | making\ sure\ you.re\ not\ a\ bot | request\ (?:blocked|rejected)
    | captcha | please\ wait | un\ (?:instant|momento) | (?:nur\ )?einen\ moment | один\ момент
    | 请稍候 | 安全验证)\s*(?:$|[.…!?|:–-])""",
    re.IGNORECASE | re.VERBOSE,
)
_CHALLENGE_WORDS = re.compile(
    r"""(?:verif(?:y|ying)|confirm|prove|make\ sure|making\ sure)\ (?:that\ )?you(?:\ are|.re)
        \ (?:a\ human|human|not\ a\ (?:ro)?bot)
    | checking\ (?:your\ browser|if\ the\ site\ connection) | verifying\ your\ browser
    | enable\ (?:javascript|js)\ and\ (?:cookies\ to\ continue|disable\ any\ ad\ blocker)
    | (?:complete|solve)\ the\ (?:security\ check|captcha|challenge) | press\ (?:&|and)\ hold
    | unusual\ (?:traffic|activity)\ from\ your | you\ have\ been\ blocked
    | made\ us\ think\ you\ were\ a\ bot | incapsula\ incident | errors\.edgesuite\.net
    | permission\ to\ access\ .{0,300}\ reference\ \# | requested\ url\ was\ rejected
    | performing\ security\ verification | your\ request\ is\ being\ verified
    | (?:looks|appears\ to\ be|detected)\ automated | checking\ that\ your\ connection""",
    re.IGNORECASE | re.VERBOSE,
)
_SAYS_REDIRECT = re.compile(
    r"redirect|redirig|weitergeleitet|weiterleitung|\bmoved\b|跳转|リダイレクト", re.IGNORECASE
)
_SETS_LOCATION = re.compile(r"\blocation(?:\.(?:replace|assign)\(|(?:\.href)? ?=(?!=))")
_SENTENCE = re.compile(r"(?:\w+,? ){6}\w+[.!?]|\w{10}。")
_UNFILLED_TEMPLATE = re.compile(r"(?:\W*\{\{[^{}]{1,80}\}\})+\W*")
_ABOUT_COOKIES = re.compile(
    r"polic|notice|statement|richtlinie|erklärung|politi[cq]|about|what|how|why|recipe",
    re.IGNORECASE,
)
_ABOUT_PRIVACY = re.compile(
    r"site|web|partn|consent|advert|werbung|publici|\bda[td]|donn|device|brows|priva", re.IGNORECASE
)
_WALL_TITLE = re.compile(
    r"before you continue|bevor sie|avant (?:de continuer|d.accéder)|antes de continuar"
    r"|cookie|consent|priva(?:cy|tsphäre|cidad)|datenschutz|zustimm|vie privée"
    r"|your (?:data|choice)",
    re.IGNORECASE,
)
_FEW_LINKS = 3
_ERROR_PAGE = re.compile(r"\b[45]\d\d\b|not found|server error", re.IGNORECASE)


def refuse_consent_wall(markers: Markers, title: str, page: Substance) -> None:
    """Raise if a page asks for consent to cookies, and says next to nothing else."""
    asked = sum(map(len, page.consent))
    if asked < 2 * FEW_WORDS or any(map(_ABOUT_COOKIES.search, [title, *page.headings[:1]])):
        return
    if not _ABOUT_PRIVACY.search(" ".join(page.consent)) or not markers.asks_consent:
        return
    # A notice may also lie over a really short page, which has its own heading or menus.
    is_titled = _WALL_TITLE.search(" ".join([title, *page.headings[:1]]))
    is_bare = (is_titled or not page.headings) and not markers.has_site_layout
    is_wall = markers.asks_consent_in_main or (is_bare and (is_titled or len(page.text) < asked))
    is_empty = len(page.text) < FEW_WORDS and page.links <= 2 * _FEW_LINKS and not markers.media
    if (is_wall and len(page.text) < 2 * asked) or (is_empty and not _SENTENCE.search(page.text)):
        raise BlockedError(
            f"The site sent a cookie consent form in place of the page. {USE_A_BROWSER}"
        )


def refuse_unfilled(markers: Markers, page: Substance) -> None:
    """Raise if a page has menus, and perhaps a heading, around a space that scripts would fill."""
    text = page.text
    if len(text) > LONGEST_SHELL or page.has_table or not markers.scripts:
        return
    if _ERROR_PAGE.search(" ".join([*page.headings, text])):
        return
    is_loading = markers.placeholder or any(
        LOADING.match(line) or _UNFILLED_TEMPLATE.fullmatch(line) for line in page.lines
    )
    waits = markers.empty_container or markers.asks_for_scripts
    is_unmounted = markers.empty_mount_point and markers.asks_for_scripts
    if (is_loading or is_unmounted) and page.links < _FEW_LINKS:
        is_unfilled = not is_loading or len(page.lines) + len(page.headings) <= 3
    elif markers.empty_container and not (text or page.links or markers.media):
        is_unfilled = True
    elif markers.media or len(text) > FEW_WORDS or len(page.headings) > 2:
        is_unfilled = False
    elif page.links:
        is_unfilled = not page.headings and (markers.empty_mount_point or (waits and not text))
    else:
        is_unfilled = not text and (waits or not page.headings)
    if is_unfilled:
        raise needs_scripts()


def needs_scripts() -> NeedsJavaScriptError:
    """The error for a page whose content only a browser would show."""
    return NeedsJavaScriptError(f"The page is empty until its JavaScript runs. {USE_A_BROWSER}")


def refuse_challenge(markers: Markers, title: str, text: str) -> None:
    """Raise if a page with this title and short visible text is a bot challenge."""
    titled = bool(_CHALLENGE_TITLE.match(title))
    is_bare = len(text) <= LONGEST_NOTICE and not markers.has_site_layout
    is_suspect = titled or is_bare or markers.challenge_markup or markers.captcha
    worded = is_suspect and bool(_CHALLENGE_WORDS.search(text))
    if markers.challenge_markup:
        blocked = titled or worded or is_bare
    elif titled:
        blocked = worded or markers.captcha or (markers.scripts and len(text) < LONGEST_SHELL)
        blocked = blocked and (len(text) <= LONGEST_NOTICE or not markers.has_site_layout)
    else:
        blocked = worded and (is_bare or (markers.captcha and not markers.has_site_layout))
    if blocked:
        raise BlockedError(f"The site sent a bot challenge in place of the page. {USE_A_BROWSER}")


def reads_as_challenge(title: str, text: str) -> bool:
    """Whether a page that has a CAPTCHA, and whose markup is not at hand, is only a challenge."""
    worded = len(text) <= LONGEST_NOTICE and _CHALLENGE_WORDS.search(text)
    return bool(worded or _CHALLENGE_TITLE.match(title))


def refuse_shell(markers: Markers, title: str, text: str) -> None:
    """Raise if a page with this title and short visible text waits for scripts to fill it."""
    if len(text) > LONGEST_NOTICE or _ERROR_PAGE.search(text):
        return
    asks = wants_scripts(text)
    if not text:
        waits = markers.placeholder or markers.empty_mount_point or markers.asks_for_scripts
        is_shell = markers.scripts or waits
    elif markers.empty_mount_point:
        is_shell = asks or (markers.scripts and not _SENTENCE.search(text))
    else:
        waits = asks or bool(LOADING.search(text)) or (markers.asks_for_scripts and text in title)
        is_shell = markers.scripts and waits and len(text) <= LONGEST_SHELL
    is_notice = len(text) <= LONGEST_SHELL and _SAYS_REDIRECT.search(text)
    if is_shell or (is_notice and any(map(_SETS_LOCATION.search, markers.script_texts))):
        raise needs_scripts()
