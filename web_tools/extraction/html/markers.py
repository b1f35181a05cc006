"""What a thin page's markup gives away about a challenge, a consent wall or an empty shell."""

import re
from functools import cached_property
from itertools import dropwhile, islice

from turbohtml import Document, Element, parse

from web_tools.extraction.html.clean.consent import AGREES
from web_tools.extraction.html.elements import names_of, short_text
from web_tools.extraction.markup import parse_markup

LONGEST_NOTICE = 400
LONGEST_SHELL = 200
_MOST_LINKS_IN_CHALLENGE = 8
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
LOADING = re.compile(
    r"\b(?:loading|please wait|fetching|wird geladen|lädt|chargement|cargando|carregando"
    r"|caricamento|laden|ładowanie|загрузка|加载中|読み込み中)\b[\w ]{0,20}(?:\.\.\.|…|$)",
    re.IGNORECASE,
)
_PLACEHOLDERS = (
    "[aria-busy=true], [role=progressbar], [class*=spinner i], [class*=skeleton i], .loader,"
    " .loading, [class*=shimmer], .animate-pulse, .animate-spin, .placeholder-glow,"
    " [class*=preloader], [role=status]:has(> svg), [hx-trigger*=load], [data-endpoint]:empty"
)
_MEDIA = ("img", "video", "audio", "canvas", "object", "embed")
_CONTAINERS = frozenset({"div", "section", "article", "ul", "ol", "tbody"})
_DECORATION = re.compile(r"clear|spacer|divider|separator|icon|overlay|backdrop|\bads?\b|footer")
_DATA_ATTRIBUTES = ("data-page", "data-props", "data-react-props")
FEW_WORDS = 40
_MOST_SPINNER_PARTS = 12
_DEEPEST_CONTROL = 3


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
        return any(wants_scripts(each.text) for each in self._document.select("noscript"))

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
        return any(map(_is_under_the_headline, self._agreeing[:FEW_WORDS]))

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


def wants_scripts(text: str) -> bool:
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
    label = (short_text(control, FEW_WORDS) or control.attr("value") or "").lower()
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


def _is_empty(mount_point: Element) -> bool:
    text = mount_point.text.strip()
    return len(text) < LONGEST_SHELL and (not text or bool(LOADING.search(text)))


def _refresh_target(document: Document, url: str) -> str | None:
    """Where a meta refresh leads. We run no scripts, so one inside `noscript` is meant for us."""
    tags = "".join(tag.html for tag in document.select("meta[http-equiv]"))
    base = document.base_url(url)
    _delay, target = parse(tags).meta_refresh(base) or (0, base)
    reloads = target.partition("#")[0] in (base.partition("#")[0], url)
    return None if reloads or target.lower().startswith("javascript:") else target
