"""Makes what sites put after a story, in many designs: a stream of teasers, or the next story.

The page sets hold few that outweigh the story, since scripts load most of them.
"""

import random
from html import escape
from typing import NamedTuple

import numpy as np
from turbohtml import parse

from training.labels import Labelled
from web_tools.extraction.html.outline import Outline, block_text, outline

FEWEST_PARAGRAPHS = 3
NEXT_STORY_SHARE = 0.3
CLASSES = ("", "", "x", "x", "item", "card", "story", "post", "news", "entry", "row", "list")
TEASERS = (
    "<{h}><a href=/{n}>{title}</a></{h}>{text}",
    "<time>{n}:30</time><{h}><a href=/{n}>{title}</a></{h}>{text}",
    "<a href=/{n}><img><{h}>{title}</{h}></a>{text}",
    "<a href=/{n}><{h}>{title}</{h}>{text}</a>",
    "<time>{n}:30</time> <a href=/{n}>{title}</a>{text}",
    "<div><a href=/{n}>{title}</a></div>{text}",
    "<{h}>{title}</{h}>{text}<a href=/{n}>Read more</a>",
)


class Story(NamedTuple):
    """A headline and some paragraphs, as HTML."""

    title: str
    paragraphs: list[str]


def story_of(page: Labelled) -> Story | None:
    """The story that an article tells, unless it has no headline or is very short."""
    blocks = [block for block, share in zip(page.outline.blocks, page.target, strict=True) if share]
    texts = [escape(block_text(block)) for block in blocks]
    paragraphs = [f"<p>{text}</p>" for text in texts[1:] if len(text) > 90]
    is_told = len(paragraphs) >= FEWEST_PARAGRAPHS and blocks[0].place.heading
    return Story(texts[0], paragraphs[:10]) if is_told else None


def other_stories(stories: list[Story], rng: random.Random) -> Labelled:
    """Some of `stories`, as blocks that are not content."""
    make = _next_story if rng.random() < NEXT_STORY_SHARE else _stream
    made = outline(parse(make(stories, rng)).find("body"))
    worth = np.array([len(block_text(block).split()) for block in made.blocks], dtype=float)
    return Labelled(Outline(made.blocks, made.ranges[:-1]), worth * 0, worth, np.ones_like(worth))


def _stream(stories: list[Story], rng: random.Random) -> str:
    outer, inner = rng.choice([("ul", "li"), ("div", "div"), ("div", "div"), ("div", "article")])
    template, names = rng.choice(TEASERS), rng.choice(CLASSES)
    heading, length = f"h{rng.randint(2, 4)}", rng.choice((1, 1, 1, 2))
    items = (
        template.format(n=n, h=heading, title=title, text="".join(paragraphs[:length]))
        for n, (title, paragraphs) in enumerate(rng.sample(stories, rng.randint(4, 20)))
    )
    html = "".join(_element(inner, names, item) for item in items)
    if outer == "ul" or rng.random() < 0.5:
        html = _element(outer, rng.choice(CLASSES), html)
    return _element(rng.choice(("div", "section")), rng.choice(CLASSES), f"<h2>Latest</h2>{html}")


def _next_story(stories: list[Story], rng: random.Random) -> str:
    title, paragraphs = rng.choice(stories)
    # A `div` under an `h2` could as well be a section of the page's own story.
    tag, heading = rng.choice([("article", "h1"), ("article", "h2"), ("div", "h1")])
    body = "".join(paragraphs)
    body = rng.choice([body, _element("div", rng.choice(CLASSES), body)])
    above = rng.choice(("", "<div>Up next</div>"))
    below = rng.choice(("", "<div><time>2 May 2024</time></div>"))
    html = f"{above}<{heading}>{title}</{heading}>{below}{body}"
    return _element(tag, rng.choice(CLASSES), html)


def _element(tag: str, names: str, html: str) -> str:
    return f"<{tag} class='{names}'>{html}</{tag}>"
