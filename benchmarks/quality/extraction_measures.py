"""How extracted text is scored against each page set's labels."""

import re
import zlib
from collections import Counter
from statistics import mean
from urllib.parse import urlsplit

FOLDS = 5
_WORD = re.compile(r"[\u4e00-\u9fff]|[^\W\u4e00-\u9fff]+")


def host(page: dict) -> str:
    """The page's site, which is what folds and the vocabulary count by."""
    name = urlsplit(page["url"] or "").hostname or page["id"]
    labels = name.split(".")
    return ".".join(labels[-3:] if len(labels) > 2 and len(labels[-2]) <= 3 else labels[-2:])


def fold(page: dict) -> int:
    """The fold that holds every page of this page's site."""
    return zlib.crc32(host(page).encode()) % FOLDS


def words(text: str) -> list[str]:
    """Lower-cased words; each Chinese character is one."""
    return _WORD.findall(text.lower())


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
    for kind in sorted({page["kind"] for page in pages}):
        chosen = [index for index, page in enumerate(pages) if page["kind"] == kind]
        result[kind] = word_f1([pages[i] for i in chosen], [texts[i] for i in chosen])
    return result
