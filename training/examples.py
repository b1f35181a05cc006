"""Pages as the network learns from them: features, labels and altered copies."""

import random
import zlib
from dataclasses import dataclass
from urllib.parse import urlsplit

import numpy as np
from turbohtml import parse

from benchmarks.extraction_measures import words
from training.labels import align, find_snippets
from web_tools.extraction.html.features import Features, describe
from web_tools.extraction.html.metadata import Hints, Metadata
from web_tools.extraction.html.outline import Outline, block_text, outline
from web_tools.extraction.html.reader import visible_body

AGREEMENT_TRUST = 0.5
SNIPPET_WORDS = 40
ALTERED_COPIES = 4


@dataclass
class Example:
    """One page.

    Attributes:
        target: The share of each block that is content.
        lengths: The words in each block.
        trust: How far each block's target can be trusted; 0 where it is not known.
    """

    features: Features
    target: np.ndarray
    lengths: np.ndarray
    trust: np.ndarray


def host(page: dict) -> str:
    """The page's site, which is what folds and the vocabulary count by."""
    name = urlsplit(page["url"] or "").hostname or page["id"]
    labels = name.split(".")
    return ".".join(labels[-3:] if len(labels) > 2 and len(labels[-2]) <= 3 else labels[-2:])


def fold(page: dict, folds: int) -> int:
    """The fold that holds every page of this page's site."""
    return zlib.crc32(host(page).encode()) % folds


def cut(html: str) -> tuple[Outline, Hints]:
    """The outline and hints, as extraction sees them."""
    document = parse(html)
    about = Metadata(document)
    return outline(visible_body(document)), about.hints()


def examples(page: dict) -> list[Example]:
    """The page as it is, then any altered copies. None, where its labels miss its text."""
    whole, hints = cut(page["html"])
    texts = [block_text(block) for block in whole.blocks]
    if not texts:
        return []
    lengths = np.array([len(words(text)) for text in texts], dtype=np.float32)
    if "with" in page:
        target, trust = _from_snippets(page, texts, lengths)
    else:
        target, trust = align(texts, page["text"] or ""), np.ones(len(texts))
        if target @ lengths <= len(words(page["text"] or "")) / 2:
            return []
    result = [Example(describe(whole, hints), target, lengths, trust)]
    rng = random.Random(page["id"])
    is_article = page["kind"] in ("article", "page")
    for copy in range(ALTERED_COPIES):
        kept = _shorten(target, lengths, rng) if is_article or copy % 2 else lengths >= 0
        kept &= _thin_out(whole, target, rng)
        if target[kept].any():
            features = describe(whole.only(kept), hints)
            result.append(Example(features, target[kept], lengths[kept], trust[kept]))
    return result


def _from_snippets(
    page: dict, texts: list[str], lengths: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A few snippets label a few blocks; the rest count where two other extractors agree."""
    votes = np.array([align(texts, text) > 0.5 for text in _second_opinions(page["html"])])
    wanted, unwanted = (find_snippets(texts, page[key]) for key in ("with", "without"))
    target = votes.mean(0)
    trust = (target != 0.5) * AGREEMENT_TRUST
    if any(found and not target[found].any() for found in wanted):
        trust /= 4
    for value, snippets in ((0, unwanted), (1, wanted)):
        for found in snippets:
            if found and (value == 0 or len(found) == 1):
                target[found] = value
                trust[found] = np.maximum(SNIPPET_WORDS / len(found) / (lengths[found] + 5), 1)
    return target, trust


def _second_opinions(html: str) -> list[str]:
    import trafilatura
    from readability import Document

    article = parse(Document(html).summary()).root
    return [
        trafilatura.extract(html, include_comments=False) or "",
        "\n".join(map(block_text, outline(article).blocks)),
    ]


def _shorten(target: np.ndarray, lengths: np.ndarray, rng: random.Random) -> np.ndarray:
    """Which blocks remain when the article's middle is cut out. News is shorter than our pages."""
    content = np.cumsum(target * lengths)
    budget = 60 * 8 ** rng.random()
    head = np.searchsorted(content, budget * 0.7) + 1
    tail = np.searchsorted(content, content[-1] - budget * 0.3)
    kept = np.ones(len(target), dtype=bool)
    kept[head:tail] = False
    return kept


def _thin_out(whole: Outline, target: np.ndarray, rng: random.Random) -> np.ndarray:
    """Which blocks remain when parts of the furniture are removed, as on a plainer site."""
    rate = rng.choice((0.03, 0.1, 0.2, 0.5))
    content = np.concatenate([[0], np.cumsum(target > 0.5)])
    kept = np.ones(len(target), dtype=bool)
    for start, end in dict.fromkeys((start, end) for start, end, _ in whole.ranges):
        is_headline = end - start < 5 and any(b.place.heading == 1 for b in whole.blocks[start:end])
        if content[start] == content[end] and not is_headline and rng.random() < rate:
            kept[start:end] = False
    return kept
