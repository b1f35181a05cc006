"""How extracted text is scored against each page set's labels."""

import re
import zlib
from collections import Counter
from statistics import mean
from urllib.parse import urlsplit

from markdown_it import MarkdownIt
from turbohtml import Element, parse_fragment

FOLDS = 5
_RENDERER = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
_NOT_A_LETTER = re.compile(r"[\W_]+")
_WORD = re.compile(r"[\u4e00-\u9fff]|[^\W\u4e00-\u9fff]+")


def host(page: dict) -> str:
    """The page's site, which is what folds and the vocabulary count by."""
    name = urlsplit(page["url"] or "").hostname or page["id"]
    labels = name.split(".")
    return ".".join(labels[-3:] if len(labels) > 2 and len(labels[-2]) <= 3 else labels[-2:])


def fold(page: dict) -> int:
    """The fold that holds every page of this page's site."""
    return page.get("fold", zlib.crc32(host(page).encode()) % FOLDS)


def words(text: str) -> list[str]:
    """Lower-cased words; each Chinese character is one."""
    return _WORD.findall(text.lower())


def letters(text: str) -> str:
    """The letters and digits alone, in lower case."""
    return _NOT_A_LETTER.sub("", text.lower())


def rendered(markdown: str) -> Element:
    """What a reader of the Markdown sees."""
    return parse_fragment(_RENDERER.render(markdown))


def scored_text(page: dict, markdown: str) -> str:
    """The rendered text, less an opening heading that the page's truth leaves out."""
    seen = rendered(markdown)
    heading = seen.select_one("h1, h2, h3, h4, h5, h6") if markdown.startswith("#") else None
    if heading and "text" in page and letters(heading.text) not in letters(page["text"] or ""):
        heading.extract()
    return seen.text


def bag_f1(found: Counter, wanted: Counter) -> float:
    """F1 over two bags; two empty bags agree."""
    total = found.total() + wanted.total()
    return 2 * (found & wanted).total() / total if total else 1.0


def word_f1(pages: list[dict], texts: list[str]) -> float:
    """F1 over bags of words, averaged over pages."""
    return mean(
        bag_f1(Counter(words(text)), Counter(words(page["text"] or "")))
        for page, text in zip(pages, texts, strict=True)
    )


def snippet_f1(pages: list[dict], texts: list[str]) -> float:
    """F1 over all the snippets that must, and must not, appear."""
    hits = false_hits = wanted = 0
    for page, text in zip(pages, texts, strict=True):
        flat = " ".join(text.split())
        hits += sum(" ".join(snippet.split()) in flat for snippet in page["with"])
        false_hits += sum(" ".join(snippet.split()) in flat for snippet in page["without"])
        wanted += len(page["with"])
    return 2 * hits / (hits + false_hits + wanted)


def scores(name: str, pages: list[dict], texts: list[str]) -> dict[str, float]:
    """A set's own measure, over all its pages and then for each kind."""
    if name == "multilingual":
        return {name: snippet_f1(pages, texts)}
    result = {name: word_f1(pages, texts)}
    # The kinds of `press` are countries, with a page or two from each.
    for kind in sorted({page["kind"] for page in pages if name != "press"}):
        chosen = [index for index, page in enumerate(pages) if page["kind"] == kind]
        result[kind] = word_f1([pages[i] for i in chosen], [texts[i] for i in chosen])
    return result
