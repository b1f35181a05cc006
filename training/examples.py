"""Pages as the network learns from them: features, labels and altered copies."""

import random
from dataclasses import dataclass

import numpy as np
from turbohtml import parse

from benchmarks.quality.extraction_measures import host, words
from training.labels import align, find_snippets
from web_tools.extraction.html.choose.features import Features, describe
from web_tools.extraction.html.metadata import Hints, PageMetadata
from web_tools.extraction.html.outline import Outline, block_text, outline
from web_tools.extraction.html.reader import visible_body

ARTICLE_KINDS = ("article", "page")
AGREEMENT_TRUST = 0.5
SNIPPET_WORDS = 40
ALTERED_COPIES = 6
LONG_BLOCK = 18


@dataclass
class Example:
    """One page.

    Attributes:
        target: The share of each block that is content.
        lengths: The words in each block.
        trust: How far each block's target can be trusted; 0 where it is not known.
    """

    site: str
    kind: str
    features: Features
    target: np.ndarray
    lengths: np.ndarray
    trust: np.ndarray


def cut(html: str) -> tuple[Outline, Hints]:
    """The outline and hints, as extraction sees them."""
    document = parse(html)
    about = PageMetadata(document)
    return outline(visible_body(document)), about.hints()


def examples(page: dict, spares: list[Outline]) -> list[Example]:
    """The page as it is, then altered copies; nothing, where its labels miss its text.

    Copies borrow distractions from `spares`, to which the page then adds its own.
    """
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
    result = [Example(host(page), page["kind"], describe(whole, hints), target, lengths, trust)]
    rng = random.Random(page["id"])
    is_article = page["kind"] in ARTICLE_KINDS
    for copy in range(ALTERED_COPIES):
        kept = _shorten(target, lengths, rng) if is_article or copy % 3 == 0 else lengths >= 0
        kept &= _thin_out(whole, target, rng)
        if not target[kept].any():
            continue
        altered, labels = whole.only(kept), np.array([target, lengths, trust])[:, kept]
        for _ in range(rng.randrange(3) if is_article and spares else 0):
            altered, labels = _graft(altered, labels, rng.choice(spares), rng)
        shown = hints if copy % 2 else hints._replace(description="", summary="", kind="")
        result.append(Example(host(page), page["kind"], describe(altered, shown), *labels))
    if is_article:
        spares += _distractions(whole, target, lengths, trust)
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


def _distractions(
    whole: Outline, target: np.ndarray, lengths: np.ndarray, trust: np.ndarray
) -> list[Outline]:
    """The parts of a page that read like prose but are not content: comments, teasers, blurbs."""
    found, taken = [], np.zeros(len(target), dtype=bool)
    for start, end, _ in reversed(whole.ranges):
        part = slice(start, end)
        is_furniture = not target[part].any() and trust[part].all()
        if is_furniture and not taken[start] and (lengths[part] > LONG_BLOCK).sum() > 1:
            taken[part] = True
            found.append(whole.only([start <= index < end for index in range(len(target))]))
    return found


def _graft(
    host: Outline, labels: np.ndarray, spare: Outline, rng: random.Random
) -> tuple[Outline, np.ndarray]:
    """Set another page's distraction right after an element that ends past the content."""
    last = np.flatnonzero(labels[0] >= 0.5).max(initial=0)
    seams = [index for index, (_, end, _) in enumerate(host.ranges[:-1]) if end > last]
    if not seams:
        return host, labels
    around = [index for index in seams if host.ranges[index][0] < last]
    seam = rng.choice(around if around and rng.random() < 0.6 else seams)
    at, count = host.ranges[seam][1], len(spare.blocks)
    # The spare's ranges end with its former ancestors, of which only the nearest comes along.
    own = spare.ranges[: [r[:2] for r in spare.ranges].index((0, count)) + 2]
    ranges = [
        *host.ranges[: seam + 1],
        *((start + at, end + at, element) for start, end, element in own),
        *((a + count * (a >= at), b + count, element) for a, b, element in host.ranges[seam + 1 :]),
    ]
    blocks = [*host.blocks[:at], *spare.blocks, *host.blocks[at:]]
    added = [(0, len(words(block_text(block))), labels[2].mean()) for block in spare.blocks]
    return Outline(blocks, ranges), np.hstack([labels[:, :at], np.array(added).T, labels[:, at:]])
