"""Recognises a sign-in, maintenance or "not found" page by its words and its address."""

import re
from dataclasses import dataclass

from web_tools.models.page import Page
from web_tools.net.urls import URL

SHORT_CHARS = 1000
"""A notice says little. A longer page is not judged by its words."""
# A phrase in passing counts only where there is next to nothing else.
_BARE_CHARS = 300
_HEADLINE_PARTS = re.compile(r"\s[|·•–—-]\s|[:.!…]+(?:\s|$)")
_FIRST_HEADING = re.compile(r"\A\s*(?:#+ )?(.{1,120})$", re.MULTILINE)


@dataclass(frozen=True)
class _Notice:
    """One kind of notice.

    Attributes:
        address: Matches the URL of a page that is meant to be this.
        headline: Matches a whole part of its title or first line.
        phrase: Matches anywhere in its text.
    """

    name: str
    address: re.Pattern[str]
    headline: re.Pattern[str]
    phrase: re.Pattern[str]


def _notice(name: str, *, address: str, headline: str, phrase: str) -> _Notice:
    patterns = rf"(?<![a-z0-9])(?:{address})(?![a-z0-9])", headline, phrase
    # Line breaks and their indentation only lay the patterns out.
    return _Notice(name, *(re.compile(re.sub(r"\n\s*", "", p), re.IGNORECASE) for p in patterns))


_NOTICES = (
    _notice(
        "sign-in",
        address=r"log[-_]?[io]n|sign[-_]?[io]n|sso|saml2?|authorize|sessions?/new",
        headline=r"""(?:please )?(?:log|sign)[ -]?[io]n(?: to .{1,40}| required| page)?
            |single sign-on|authentication required|unauthori[sz]ed|session (?:expired|timed out)
            |anmeld(?:en|ung)|connexion|se connecter|iniciar sesión|accedi|entrar|inloggen
            |zaloguj się|вход|войти|登录|登入|ログイン|로그인""",
        phrase=r"""(?:log|sign) ?in (?:again )?to (?:continue|view|see|access|read|your account)
            |(?:must|need to) (?:be (?:logged|signed)|log|sign) in(?! to (?:reply|post|comment))
            |please (?:log|sign) ?in(?: again)?[.!]|your session (?:has )?(?:expired|timed out)
            |bitte melden sie sich an|veuillez vous connecter|请先?登录|ログインしてください""",
    ),
    _notice(
        "maintenance",
        address=r"maintenance|wartung|unavailable|offline|50[0-4]",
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
            |error establishing a database connection|wartungsarbeiten|en maintenance
            |en mantenimiento|технические работы|正在维护|メンテナンス中""",
    ),
    _notice(
        '"not found"',
        address=r"40[34]|410|not[-_]?found",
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


def notice_in(page: Page, text: str, asked: URL) -> str | None:
    """The kind of notice that `page`, with this `text`, is; unless `asked` was for just that."""
    is_short = len(text) <= SHORT_CHARS
    if not (is_short or page.redirected == "temporary"):
        return None
    lines = [page.title or "", *_FIRST_HEADING.findall(text)]
    headlines = [part.strip("*_ ") for line in lines for part in _HEADLINE_PARTS.split(line)]
    for notice in _NOTICES:
        if notice.address.search(asked.host + asked.path):
            continue
        if (
            any(map(notice.headline.fullmatch, headlines))
            or (len(text) <= _BARE_CHARS and notice.phrase.search(text))
            or (page.redirected == "temporary" and notice.address.search(URL(page.url).path))
        ):
            return notice.name
    return None
