"""Finds the URLs and quotations in an answer that no tool returned."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from html import unescape

from web_tools.errors import InvalidRequestError
from web_tools.reading import link_targets, without_links
from web_tools.tools.known_urls import by_key
from web_tools.tools.result import ToolResult, field_of, tool_results
from web_tools.tools.untrusted import marked_parts

_CODE = re.compile(r"^ *```.*?^ *```|`[^`\n]+`", re.DOTALL | re.MULTILINE)
_CODE_BLOCK = re.compile(r"^ *```.*?^ *```", re.DOTALL | re.MULTILINE)
_BLOCK_QUOTE = re.compile(r"(?:^ {0,3}>.*\n?)+", re.MULTILINE)
_QUOTE_MARKER = re.compile(r"^[ >]+", re.MULTILINE)
_ATTRIBUTION = re.compile(r"^(?:[—–―]|--|Source:).*", re.MULTILINE)
_QUOTED = re.compile(
    r'(?<![A-Za-z\d])"([^"]+)"|„([^„“”]+)[“”]|“([^“”]+)”|«([^«»]+)»|「([^「」]+)」'
    r"|(?<!\w)‘((?:[^‘’]|’(?=\w))+)’"
)
_OMISSION = re.compile(r"\.{3,}|\. \. \.|\[[^\[\]]*\]")
_REFERENCE_MARK = re.compile(r"\\?\[\^?\d{1,3}\\?\]")
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # each character counts as a word
# A number keeps its sign and its separators, since 1.5, 15 and -1.5 are different claims.
_WORD = re.compile(rf"(?:(?<![\w-])-)?\d+(?:[.,]\d+)*|[%$€£¥]|[{_UNSPACED}]|[^\W\d_{_UNSPACED}]+")
# Without `www.`, only the commonest endings tell a site from a file such as `setup.py/build`.
_NO_SCHEME = re.compile(
    r"(?<![^\s(<*])(?=www\.\w|(?:[a-z\d-]{1,63}\.){1,4}(?:com|org|net|gov|edu|io|dev)/\w)", re.I
)
_ADDED_SCHEME = "HTTPS://"  # in capitals, to tell it from one that was written
# A gap, or a note that repeats the query. No quotation runs through one.
_OUR_WORDS = re.compile(r"\[…\]|^\[(?:Words not on|Nothing on) this page.*\]$", re.MULTILINE)
_FEWEST_WORDS = 3  # fewer are a term or a name, and claim no source
_OUR_FAILURE = re.compile(r"Error: web_\w+ failed|HTTP \d+: this is an error page")


@dataclass(frozen=True)
class Unsupported:
    """What an answer cites that no tool returned. It is false where there is nothing.

    Attributes:
        urls: As the answer wrote them.
        quotations: Without their quotation marks.
    """

    urls: list[str]
    quotations: list[str]

    def __bool__(self) -> bool:
        return bool(self.urls or self.quotations)


def find_unsupported(results: Iterable[object], answer: object) -> Unsupported:
    """The URLs and quotations in `answer` that are in none of a conversation's tool `results`.

    Args:
        results: `ToolResult`s, or a framework's messages or tool outputs. What a user or a model
            wrote is passed over, and so are failures and error pages.
        answer: The text, or the message that holds it.
    """
    if isinstance(results, str | dict) or not isinstance(results, Iterable):
        raise InvalidRequestError("results must be a list of messages or of tool results.")
    text = str(field_of(answer, "text") or field_of(answer, "content") or answer)
    returned = [result for result in tool_results(results) if not _has_failed(result)]
    # Outside the marks are our own notes, which may repeat what the model asked.
    shown = [part for result in returned for part in marked_parts(result) or [result]]
    pages = by_key(url for part in shown for url in _urls(part))
    pages |= by_key(result.data.get("url", "") for result in returned)
    sources = [_source(_REFERENCE_MARK.sub(" ", part)) for part in shown]
    sources += [_source(part) for part in shown if _REFERENCE_MARK.search(part)]
    return Unsupported(
        urls=[
            url if url in text else url.removeprefix(_ADDED_SCHEME)
            for url in _urls(_CODE_BLOCK.sub("", text))
            if not pages.keys() & by_key([url])
        ],
        quotations=[
            quotation
            for quotation in dict.fromkeys(_quotations(text))
            if not _is_quoted_from(sources, quotation)
        ],
    )


def _has_failed(result: ToolResult) -> bool:
    return result.is_error or bool(_OUR_FAILURE.match(result))


def _urls(markdown: str) -> list[str]:
    targets = link_targets(_NO_SCHEME.sub(_ADDED_SCHEME, markdown))
    return [url for url in targets if url.lower().startswith(("http://", "https://"))]


def _source(shown: str) -> str:
    return "|".join(map(_words, _OUR_WORDS.split(shown)))


def _quotations(answer: str) -> Iterator[str]:
    # Code has quotation marks of its own.
    prose = without_links(_CODE.sub(_without_quotation_marks, _CODE_BLOCK.sub("", answer)))
    for block in _BLOCK_QUOTE.findall(prose):
        quoted = _ATTRIBUTION.sub("", _QUOTE_MARKER.sub("", block))
        for paragraph in map(str.strip, quoted.split("\n\n")):
            yield from _in_marks(paragraph) if _QUOTED.match(paragraph) else [paragraph]
    for paragraph in _BLOCK_QUOTE.sub("\n\n", prose).split("\n\n"):
        yield from _in_marks(paragraph)


def _without_quotation_marks(code: re.Match[str]) -> str:
    return code[0].replace('"', "'")


def _in_marks(paragraph: str) -> list[str]:
    return [match[match.lastindex or 0].strip() for match in _QUOTED.finditer(paragraph)]


def _is_quoted_from(sources: list[str], quotation: str) -> bool:
    """Whether one source has its words in order. An ellipsis or brackets stand for any text."""
    text = re.sub(r"\[(\w)\](?=\w)", r"\1", unicodedata.normalize("NFKC", quotation))  # [T]he
    parts = [words for part in _OMISSION.split(text) if (words := _words(part)).strip()]
    if sum(len(part.split()) for part in parts) < _FEWEST_WORDS:
        return True
    return any(_holds_in_order(source, parts) for source in sources)


def _holds_in_order(source: str, parts: list[str]) -> bool:
    at = 0
    for part in parts:
        if (at := source.find(part, at)) < 0:
            return False
        at += len(part) - 1
    return True


def _words(markdown: str) -> str:
    """Its words between spaces, without case, punctuation or formatting."""
    text = unicodedata.normalize("NFKC", unescape(without_links(markdown))).replace("−", "-")
    return f" {' '.join(_WORD.findall(text.casefold()))} "
