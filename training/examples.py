"""Pages as the network learns from them: features, labels and altered copies."""

import random
from dataclasses import dataclass, field

import numpy as np
from turbohtml import parse

from benchmarks.quality.extraction_measures import host
from training import alterations
from training.labels import Labelled, label
from training.other_stories import Story, other_stories, story_of
from web_tools.extraction.html.choose.classifier import KINDS
from web_tools.extraction.html.choose.features import Features, describe
from web_tools.extraction.html.clean.body import visible_body
from web_tools.extraction.html.metadata import Hints, PageMetadata
from web_tools.extraction.html.outline import outline

ALTERED_COPIES = 6
# Longer pages teach no more, and take most of the time.
MOST_WORDS = 5000
FEWEST_STORIES = 20
MOST_BLOCKS_IN_A_FRAME = 250


@dataclass
class Example:
    """One page, with the labels of `Labelled`."""

    site: str
    kind: str
    features: Features
    target: np.ndarray
    worth: np.ndarray
    trust: np.ndarray


@dataclass
class Spares:
    """What altered copies borrow from other pages: distractions, stories, and frames."""

    distractions: list[Labelled] = field(default_factory=list)
    stories: list[Story] = field(default_factory=list)
    frames: list[tuple[Labelled, Hints]] = field(default_factory=list)


def examples(page: dict, spares: Spares) -> list[Example]:
    """The page as it is, then altered copies; nothing, where its labels miss its text.

    Copies borrow from `spares`, to which the page then adds its own.
    """
    page = page | {"kind": page["kind"] if page["kind"] in KINDS else "article"}
    document = parse(page["html"])
    hints = PageMetadata(document).hints()
    body = visible_body(document)
    whole = outline(body)
    if not whole.blocks or not (original := label(page, body, whole, describe(whole, hints))):
        return []
    is_article, is_manual = page["kind"] == "article", "manual" in page
    if is_article or page["kind"] == "documentation":
        original = alterations.shortened(original, MOST_WORDS)
    copies = [(original, hints)]
    rng = random.Random(page["id"])
    for number in range(ALTERED_COPIES):
        copy, shown = original, hints
        if is_article or number % 3 == 0:  # News is shorter than most of our pages.
            copy = alterations.shortened(copy, 60 * 8 ** rng.random())
        if is_manual and number > 1 and spares.frames:
            frame, borrowed = rng.choice(spares.frames)
            copy, shown = alterations.transplanted(copy, frame), hints._replace(kind=borrowed.kind)
        copy = alterations.thinned(copy, rng)
        if not copy.target.any():
            continue
        for _ in range(rng.randrange(3) if is_article and spares.distractions else 0):
            copy = alterations.with_distraction(copy, rng.choice(spares.distractions), rng)
        if is_article and number < 2 and story_of(copy) and len(spares.stories) > FEWEST_STORIES:
            copy = alterations.followed_by(copy, other_stories(spares.stories, rng), rng)
        bare = shown._replace(description="", kind="")
        copies.append((copy, shown if number % 2 else bare))
    if is_article:
        spares.distractions += alterations.distractions(original)
        spares.stories += filter(None, [story_of(original)])
    is_plain = (original.target < 0.5).sum() <= MOST_BLOCKS_IN_A_FRAME
    if page["kind"] == "documentation" and is_plain and not is_manual:
        spares.frames.append((original, hints))
    return [
        Example(host(page), page["kind"], describe(copy.outline, shown), *copy.rows)
        for copy, shown in copies
    ]
