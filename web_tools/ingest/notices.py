"""Recognises a sign-in, maintenance or "not found" page by its words and its address."""

import re
from dataclasses import dataclass

from web_tools.models.page import Page
from web_tools.net.urls import URL, as_url

NOT_FOUND = '"not found"'
LONGEST_NOTICE = 5000
"""With its small print. A longer page is not judged by its words."""
SHORT_CHARS = 1000
# With no more text than this, one sign is enough.
_BARE_CHARS = 200
_OPENING_CHARS = 400
_HEADLINE_PARTS = re.compile(r"\s[|·•–—-]\s|[:.!…]+(?:\s|$)")
_FIRST_HEADING = re.compile(r"\A\s*(?:#+ )?(.{1,120})$", re.MULTILINE)


@dataclass(frozen=True)
class Notice:
    """What a page reads like. It is certain on two signs, or on one with next to no other text."""

    kind: str
    is_certain: bool


@dataclass(frozen=True)
class _Wording:
    """One kind of notice.

    Attributes:
        address: Matches the name, in its URL, of a page that is meant to be this.
        headline: Matches a whole part of its title or first line.
        phrase: Matches anywhere in its opening.
    """

    kind: str
    address: re.Pattern[str]
    headline: re.Pattern[str]
    phrase: re.Pattern[str]


def _wording(kind: str, *, address: str, headline: str, phrase: str) -> _Wording:
    patterns = rf"(?<![a-z0-9])(?:{address})(?![a-z0-9])", headline, phrase
    # Line breaks and their indentation only lay the patterns out.
    return _Wording(kind, *(re.compile(re.sub(r"\n\s*", "", p), re.IGNORECASE) for p in patterns))


_WORDINGS = (
    _wording(
        "sign-in",
        address=r"log[-_]?[io]n|sign[-_]?[io]n|sso|saml2?|authorize",
        headline=r"""(?:please )?(?:log|sign)[ -]?[io]n(?: to .{1,40}| required| page)?
            |single sign-on|authentication required|unauthori[sz]ed|session (?:expired|timed out)
            |anmeld(?:en|ung)|connexion|se connecter|iniciar sesión|accedi|entrar|inloggen
            |zaloguj się|вход|войти|登录|登入|ログイン|로그인""",
        phrase=r"""(?:log|sign) ?in (?:again )?to (?:continue|view|see|access|read|your account)
            |(?:must|need to) (?:be (?:logged|signed)|log|sign) in(?:[.!]| first)
            |enter your (?:\w+ ){1,2}and password|forgot(?:ten)? (?:your )?password
            |please (?:log|sign) ?in(?: again)?[.!]|your session (?:has )?(?:expired|timed out)
            |bitte melden sie sich an|veuillez vous connecter|请先?登录|ログインしてください""",
    ),
    _wording(
        "maintenance",
        address=r"maintenance|wartung|unavailable|offline|503",
        headline=r"""(?:(?:site|website|scheduled|planned|system) )?(?:is )?
            (?:(?:under|down for|closed for|undergoing) )?maintenance(?: mode| in progress)?
            |(?:we.ll |we will )?be (?:right back|back (?:soon|shortly))|(?:site )?offline
            |(?:50[0-4] )?(?:(?:service |site )?(?:temporarily )?unavailable|bad gateway
            |internal server error)|something went wrong|database error
            |wartung(?:sarbeiten|smodus)?|(?:site )?en maintenance|(?:en )?mantenimiento
            |(?:in )?manutenzione|(?:em )?manutenção|технические работы|(?:系统|网站)?维护中?
            |メンテナンス中?|점검 중""",
        phrase=r"""(?:down|closed|offline|unavailable) for (?:\w+ )?maintenance
            |(?:undergoing|performing|under) (?:\w+ ){0,2}maintenance
            |(?:we.ll|will|should) be back (?:online )?(?:soon|shortly)
            |(?:site|service|server) is (?:temporarily|currently) (?:unavailable|down|offline)
            |error establishing a database connection|fatal error\W.{0,200} on line
            |(?:check|come) back in a few|wartungsarbeiten|en maintenance
            |en mantenimiento|технические работы|正在维护|メンテナンス中""",
    ),
    _wording(
        NOT_FOUND,
        address=r"404|not[-_]?found",
        headline=r"""(?:error )?404(?: error)?|(?:(?:error )?404 )?(?:page |file )?not found
            |no such page|(?:seite )?nicht gefunden|page (?:introuvable|non trouvée)
            |página (?:no|não) encontrada|pagina (?:non trovata|niet gevonden)
            |nie znaleziono strony|страница не найдена|页面(?:不存在|未找到)
            |ページが見つかりません""",
        phrase=r"""(?:this|that|the|requested) page (?:you.{1,30}? )?(?:does ?n.t exist
            |no longer exists|(?:was not|(?:can|could) ?n?.?o?t be) found)
            |(?:can|could) ?n?.?o?t find (?:this|that|the) page|seite wurde nicht gefunden
            |page est introuvable|страница не найдена|页面不存在|ページが見つかりません""",
    ),
)


def notice_in(page: Page, text: str, asked: URL) -> Notice | None:
    """The notice that `page`, with this `text`, reads like; unless `asked` was for just that."""
    if len(text) > LONGEST_NOTICE and not page.redirected:
        return None
    lines = [page.title or "", *_FIRST_HEADING.findall(text)]
    headlines = [part.strip("*_ ") for line in lines for part in _HEADLINE_PARTS.split(line)]
    body = (
        text[:_OPENING_CHARS].partition("\n")[2] if text.startswith("#") else text[:_OPENING_CHARS]
    )
    led_to = notice_at(as_url(page.url), asked) if page.redirected else None
    for wording in _WORDINGS:
        titled = any(map(wording.headline.fullmatch, headlines))
        addressed = led_to == wording.kind
        # A passing phrase, in a page that has more to say, is no sign alone.
        counts = titled or addressed or len(text) <= _BARE_CHARS
        worded = counts and bool(wording.phrase.search(body))
        if (titled or addressed or worded) and not wording.address.search(_name(asked)):
            signs = titled + worded + addressed + (page.redirected == "temporary")
            return Notice(wording.kind, is_certain=signs > 1 or len(text) <= _BARE_CHARS)
    return None


def notice_at(target: URL, asked: URL | None = None) -> str | None:
    """The kind of notice that `target` is named for, as `/login` is, if `asked` is not."""
    for wording in _WORDINGS:
        names = (_name(target), target.host.partition(".")[0])
        if any(map(wording.address.search, names)) and not (
            asked and wording.address.search(f"{asked.host} {_name(asked)}")
        ):
            return wording.kind
    return None


def _name(url: URL) -> str:
    return url.path.rstrip("/").rpartition("/")[2]
