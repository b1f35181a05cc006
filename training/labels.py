"""Labels each block of a page: how far it is content, what it is worth, and how sure that is."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from turbohtml import Element, parse

from benchmarks.manuals import MANUALS
from benchmarks.quality.extraction_measures import words
from training.alignment import align, find_snippets
from web_tools.extraction.html.choose.features import Features
from web_tools.extraction.html.outline import Outline, block_text, outline

AGREEMENT_TRUST = 0.5
SNIPPET_WORDS = 40
# What a block is worth to a reader, at the least, in words of prose.
FACT_WORTH, STANDFIRST_WORTH, REFERENCE_WORTH = 30, 60, 8
STANDFIRST_REACH = 15


@dataclass(frozen=True)
class Labelled:
    """Some blocks and their labels.

    Attributes:
        target: The share of each block that is content.
        worth: What it costs to get each block wrong, in words.
        trust: How far each block's target can be trusted; 0 where it is not known.
    """

    outline: Outline
    target: np.ndarray
    worth: np.ndarray
    trust: np.ndarray

    @property
    def rows(self) -> np.ndarray:
        """The three labels as one array."""
        return np.array([self.target, self.worth, self.trust])

    def only(self, kept: np.ndarray) -> "Labelled":
        """The `kept` blocks alone."""
        return Labelled(self.outline.only(kept.tolist()), *self.rows[:, kept])


def label(page: dict, body: Element, whole: Outline, features: Features) -> Labelled | None:
    """The labels of `whole`, the outline of `body`; none, where the page's truth misses it."""
    texts = [block_text(block) for block in whole.blocks]
    lengths = np.array([len(words(text)) for text in texts], dtype=np.float32)
    trust = np.ones(len(texts))
    if "manual" in page:
        manual = MANUALS[page["manual"]]
        target = _inside(body, whole, manual.content) & ~_inside(body, whole, manual.not_content)
        lengths = np.maximum(lengths, REFERENCE_WORTH * target)
    elif "with" in page:
        target, trust = _from_snippets(page, texts, lengths)
    else:
        target = align(texts, page["text"] or "")
        if target @ lengths <= len(words(page["text"] or "")) / 2:
            return None
    labelled = Labelled(whole, target.astype(float), lengths, trust)
    return _for_readers(labelled, features, page) if target.any() else None


def _for_readers(labelled: Labelled, features: Features, page: dict) -> Labelled:
    """Raise the worth of facts, and forgive those that a truth made for word counts leaves out."""
    target, worth, trust = labelled.rows
    measures, headline = features.measures, features.headline
    places = np.arange(len(target))
    content = places[target > 0.5]
    if "manual" not in page and len(content):
        amid = (places > content[0]) & (places < content[-1])
        trust[amid & measures.is_set_out & (target < 0.5) & (measures.linked < 0.5)] = 0
    if "manual" not in page and headline is not None:
        target[headline] = 1
        near = (places > headline) & (places <= headline + STANDFIRST_REACH)
        if page["kind"] == "product":
            target[places[near & measures.is_price][:1]] = 1
        elif page["kind"] == "article":
            body = places[(places > headline) & (target > 0.5) & measures.is_prose][:1]
            summary = (measures.in_description > 0.7) & (measures.sizes > 50)
            summary &= (measures.linked < 0.5) & (places <= body.max(initial=0))
            first = places[near & summary][:1] if (near & summary).any() else body
            target[first], trust[first] = 1, 1
            worth[first] = np.maximum(worth[first], STANDFIRST_WORTH)
    terms = _covered(labelled.outline, lambda element: element.tag == "dt")
    is_fact = (measures.is_set_out | measures.is_price | terms) & (target > 0.5)
    worth = np.maximum(worth, FACT_WORTH * is_fact)
    return replace(labelled, target=target, worth=worth, trust=trust)


def _inside(body: Element, whole: Outline, selector: str) -> np.ndarray:
    matches = set(body.parent.select(selector)) if selector else set()
    return _covered(whole, matches.__contains__)


def _covered(whole: Outline, wanted: Callable[[Element], bool]) -> np.ndarray:
    """The blocks in any `wanted` element."""
    covered = np.zeros(len(whole.blocks), dtype=bool)
    for start, end, element in whole.ranges:
        if wanted(element):
            covered[start:end] = True
    return covered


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
