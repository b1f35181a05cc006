"""Recognises what comes in place of a page: a challenge, a consent wall or an empty shell."""

import re
from functools import cached_property
from itertools import dropwhile, islice

from turbohtml import Document, Element, parse

from web_tools.errors import USE_A_BROWSER, BlockedError, NeedsJavaScriptError
from web_tools.extraction.html.clean.consent import AGREES
from web_tools.extraction.html.elements import names_of, short_text
from web_tools.extraction.html.substance import Substance
from web_tools.extraction.markup import parse_markup

LONGEST_OBSTACLE = 1500
"""A page with more visible text than this is a real page, whatever it says."""
LONGEST_NOTICE = 400
_LONGEST_SHELL = 200
_MOST_LINKS_IN_CHALLENGE = 8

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
# Only interstitials carry these. The vendors' other scripts run on ordinary pages too.
_CHALLENGE_MARKUP = (
    "#challenge-form, #challenge-running, #challenge-stage, #challenge-error-text, #px-captcha,"
    " #cf-challenge-running, .cf-browser-verification, #anubis_challenge, #sec-if-cpt-container,"
    " iframe[src*=_Incapsula_Resource], [src*='captcha-delivery.com'], script[src*='/chl_page/'],"
    " form[action*=validateCaptcha], script[src*='awswaf.com'][src*=challenge],"
    " script[src*=challenge-platform][src*=orchestrate]"
)
_CAPTCHA_WIDGET = ".g-recaptcha, .h-captcha, .cf-turnstile, #captcha-form, #captcha-container"
_MOUNT_POINTS = (
    "#root, #app, #__next, #__nuxt, #___gatsby, #react-root, #svelte, #q-app, #application,"
    " main, app-root, [ng-app], [ng-view], [data-reactroot]"
)
_ASKS_FOR_SCRIPTS = re.compile(
    r"(?:enabl|activ|aktiv|turn|switch|requir|need|without|habilit|включ|启用).{0,60}javascript"
    r"|javascript.{0,60}(?:enabl|disabl|activ|aktiv|requir|turned|switched|not avail|有効)",
    re.IGNORECASE | re.DOTALL,
)
_LOADING = re.compile(
    r"\b(?:loading|please wait|fetching|wird geladen|lädt|chargement|cargando|carregando"
    r"|caricamento|laden|ładowanie|загрузка|加载中|読み込み中)\b[\w ]{0,20}(?:\.\.\.|…|$)",
    re.IGNORECASE,
)
_SAYS_REDIRECT = re.compile(
    r"redirect|redirig|weitergeleitet|weiterleitung|\bmoved\b|跳转|リダイレクト", re.IGNORECASE
)
_SETS_LOCATION = re.compile(r"\blocation(?:\.(?:replace|assign)\(|(?:\.href)? ?=(?!=))")
_SENTENCE = re.compile(r"(?:\w+,? ){6}\w+[.!?]|\w{10}。")
_PLACEHOLDERS = (
    "[aria-busy=true], [role=progressbar], [class*=spinner i], [class*=skeleton i], .loader,"
    " .loading, [class*=shimmer], .animate-pulse, .animate-spin, .placeholder-glow,"
    " [class*=preloader], [role=status]:has(> svg), [hx-trigger*=load], [data-endpoint]:empty"
)
_MEDIA = ("img", "video", "audio", "canvas", "object", "embed")
_CONTAINERS = frozenset({"div", "section", "article", "ul", "ol", "tbody"})
_DECORATION = re.compile(r"clear|spacer|divider|separator|icon|overlay|backdrop|\bads?\b|footer")
_DATA_ATTRIBUTES = ("data-page", "data-props", "data-react-props")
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
_FEW_WORDS = 40
_FEW_LINKS = 3
_MOST_SPINNER_PARTS = 12
_DEEPEST_CONTROL = 3
_ERROR_PAGE = re.compile(r"\b[45]\d\d\b|not found|server error", re.IGNORECASE)


class Markers:
    """What the markup gives away, in scripts and hidden parts too. Most pages need few of these."""

    def __init__(self, html: str, url: str) -> None:
        self._document, self._url = parse_markup(html), url

    @cached_property
    def challenge_markup(self) -> bool:
        return self._has(_CHALLENGE_MARKUP)

    @cached_property
    def captcha(self) -> bool:
        return self._has(_CAPTCHA_WIDGET)

    @cached_property
    def scripts(self) -> bool:
        return self._has("script:not([type*=json])")

    @cached_property
    def empty_mount_point(self) -> bool:
        return any(map(_is_empty, self._document.select(_MOUNT_POINTS)))

    @cached_property
    def asks_for_scripts(self) -> bool:
        return any(_asks_for_scripts(each.text) for each in self._document.select("noscript"))

    @cached_property
    def has_site_layout(self) -> bool:
        links = self._document.select("a[href]")
        return len(links) > _MOST_LINKS_IN_CHALLENGE or self._has("article, nav")

    @property
    def refresh(self) -> str | None:
        return _refresh_target(self._document, self._url)

    @property
    def asks_consent(self) -> bool:
        return bool(self._agreeing) or self._has("form[action*=consent]")

    @property
    def asks_consent_in_main(self) -> bool:
        return any(map(_is_under_the_headline, self._agreeing[:_FEW_WORDS]))

    @cached_property
    def placeholder(self) -> bool:
        return any(map(_in_content, self._main.select(_PLACEHOLDERS)))

    @cached_property
    def empty_container(self) -> bool:
        return _has_empty_container(self._main)

    @cached_property
    def media(self) -> bool:
        return self._main.select_one("[type=password], textarea") is not None or any(
            _in_content(each) and not _is_spinner(each) for each in self._main.iter_elements(_MEDIA)
        )

    @cached_property
    def script_texts(self) -> list[str]:
        select = self._document.select
        data = (each.attr(name) for name in _DATA_ATTRIBUTES for each in select(f"[{name}]"))
        scripts = (script.text.strip() for script in select("script:not([type*=ld])"))
        return [*scripts, *filter(None, data)]

    @cached_property
    def _agreeing(self) -> list[Element]:
        controls = self._document.select("button, input[type=submit], [role=button], a")
        return list(filter(_agrees, controls))

    @cached_property
    def _main(self) -> Element:
        document = self._document
        return document.select_one("main, [role=main]") or document.find("body") or Element("body")

    def _has(self, selector: str) -> bool:
        return self._document.select_one(selector) is not None


def _asks_for_scripts(text: str) -> bool:
    """A `noscript` may hold a whole page, so only the words around the first mention are read."""
    at = text.lower().find("javascript")
    start, end = max(at - LONGEST_NOTICE, 0), at + LONGEST_NOTICE
    return at >= 0 and bool(_ASKS_FOR_SCRIPTS.search(text, start, end))


def _in_content(element: Element) -> bool:
    return not element.closest(
        "header, nav, footer, aside, form, button, dialog, [hidden], noscript"
    )


def _is_under_the_headline(control: Element) -> bool:
    """Whether it is in the main element, or in a box that has the page's headline."""
    boxes = (each for each in islice(control.ancestors, _DEEPEST_CONTROL) if type(each) is Element)
    return control.closest("main, [role=main]") is not None or any(
        box.tag not in ("body", "html") and box.select_one(":scope > h1") for box in boxes
    )


def _agrees(control: Element) -> bool:
    label = (short_text(control, _FEW_WORDS) or control.attr("value") or "").lower()
    return bool((AGREES.match if control.tag == "a" else AGREES.search)(label))


def _has_empty_container(main: Element) -> bool:
    """Whether an element that scripts could find and fill comes after the heading, if any."""
    heading = main.find("h1")
    elements = main.iter_elements()
    for each in dropwhile(lambda each: heading is not None and each != heading, elements):
        if (each.tag in _CONTAINERS and each.attrs) or "-" in each.tag:
            is_empty = _holds_nothing(each) and not _DECORATION.search(names_of(each))
            if is_empty and _in_content(each):
                return True
    return False


def _holds_nothing(container: Element) -> bool:
    """Whether it has no text, and at most a few bare boxes, which a style may draw as a spinner."""
    inner = list(islice(container.iter_elements(), _MOST_SPINNER_PARTS + 1))
    is_bare = len(inner) <= _MOST_SPINNER_PARTS and all(e.tag in ("div", "span") for e in inner)
    return is_bare and not any(container.stripped_strings)


def _is_spinner(image: Element) -> bool:
    return bool(re.search("load|spinner|logo", f"{image.attr('src')} {image.attr('alt')}", re.I))


def refuse_consent_wall(markers: Markers, title: str, page: Substance) -> None:
    """Raise if a page asks for consent to cookies, and says next to nothing else."""
    asked = sum(map(len, page.consent))
    if asked < 2 * _FEW_WORDS or any(map(_ABOUT_COOKIES.search, [title, *page.headings[:1]])):
        return
    if not _ABOUT_PRIVACY.search(" ".join(page.consent)) or not markers.asks_consent:
        return
    # A notice may also lie over a really short page, which has its own heading or menus.
    is_titled = _WALL_TITLE.search(" ".join([title, *page.headings[:1]]))
    is_bare = (is_titled or not page.headings) and not markers.has_site_layout
    is_wall = markers.asks_consent_in_main or (is_bare and (is_titled or len(page.text) < asked))
    is_empty = len(page.text) < _FEW_WORDS and page.links <= 2 * _FEW_LINKS and not markers.media
    if (is_wall and len(page.text) < 2 * asked) or (is_empty and not _SENTENCE.search(page.text)):
        raise BlockedError(
            f"The site sent a cookie consent form in place of the page. {USE_A_BROWSER}"
        )


def refuse_unfilled(markers: Markers, page: Substance) -> None:
    """Raise if a page has menus, and perhaps a heading, around a space that scripts would fill."""
    text = page.text
    if len(text) > _LONGEST_SHELL or page.has_table or not markers.scripts:
        return
    if _ERROR_PAGE.search(" ".join([*page.headings, text])):
        return
    is_loading = markers.placeholder or any(
        _LOADING.match(line) or _UNFILLED_TEMPLATE.fullmatch(line) for line in page.lines
    )
    waits = markers.empty_container or markers.asks_for_scripts
    is_unmounted = markers.empty_mount_point and markers.asks_for_scripts
    if (is_loading or is_unmounted) and page.links < _FEW_LINKS:
        is_unfilled = not is_loading or len(page.lines) + len(page.headings) <= 3
    elif markers.empty_container and not (text or page.links or markers.media):
        is_unfilled = True
    elif markers.media or len(text) > _FEW_WORDS or len(page.headings) > 2:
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
        blocked = worded or markers.captcha or (markers.scripts and len(text) < _LONGEST_SHELL)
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
    asks = _asks_for_scripts(text)
    if not text:
        waits = markers.placeholder or markers.empty_mount_point or markers.asks_for_scripts
        is_shell = markers.scripts or waits
    elif markers.empty_mount_point:
        is_shell = asks or (markers.scripts and not _SENTENCE.search(text))
    else:
        waits = asks or bool(_LOADING.search(text)) or (markers.asks_for_scripts and text in title)
        is_shell = markers.scripts and waits and len(text) <= _LONGEST_SHELL
    is_notice = len(text) <= _LONGEST_SHELL and _SAYS_REDIRECT.search(text)
    if is_shell or (is_notice and any(map(_SETS_LOCATION.search, markers.script_texts))):
        raise needs_scripts()


def _is_empty(mount_point: Element) -> bool:
    text = mount_point.text.strip()
    return len(text) < _LONGEST_SHELL and (not text or bool(_LOADING.search(text)))


def _refresh_target(document: Document, url: str) -> str | None:
    """Where a meta refresh leads. We run no scripts, so one inside `noscript` is meant for us."""
    tags = "".join(tag.html for tag in document.select("meta[http-equiv]"))
    base = document.base_url(url)
    _delay, target = parse(tags).meta_refresh(base) or (0, base)
    reloads = target.partition("#")[0] in (base.partition("#")[0], url)
    return None if reloads or target.lower().startswith("javascript:") else target
