"""Makes new pages from labelled ones: shorter, plainer, or with parts of other pages."""

import random

import numpy as np

from training.labels import Labelled
from web_tools.extraction.html.outline import Outline

LONG_BLOCK = 18


def shortened(page: Labelled, budget: float) -> Labelled:
    """The page with the middle of its content cut out, so that some `budget` words remain."""
    content = np.cumsum(page.target * page.worth)
    head = np.searchsorted(content, budget * 0.7) + 1
    tail = np.searchsorted(content, content[-1] - budget * 0.3)
    kept = np.ones(len(content), dtype=bool)
    kept[head:tail] = False
    return page.only(kept)


def thinned(page: Labelled, rng: random.Random) -> Labelled:
    """The page without some of its boilerplate, as on a plainer site."""
    rate = rng.choice((0.03, 0.1, 0.2, 0.5))
    content = np.concatenate([[0], np.cumsum(page.target > 0.5)])
    kept = np.ones(len(page.target), dtype=bool)
    for start, end in dict.fromkeys((start, end) for start, end, _ in page.outline.ranges):
        if content[start] == content[end] and rng.random() < rate:
            kept[start:end] = False
    return page.only(kept)


def distractions(page: Labelled) -> list[Labelled]:
    """The parts of a page that read like prose but are not content: comments, teasers, blurbs."""
    found, taken = [], np.zeros(len(page.target), dtype=bool)
    for start, end, _ in reversed(page.outline.ranges):
        part = slice(start, end)
        is_boilerplate = not taken[start] and not page.target[part].any() and page.trust[part].all()
        if is_boilerplate and (page.worth[part] > LONG_BLOCK).sum() > 1:
            taken[part] = True
            found.append(_part(page, start, end))
    return found


def with_distraction(page: Labelled, distraction: Labelled, rng: random.Random) -> Labelled:
    """The page with a `distraction` right after an element that ends past the content."""
    _, last = _span(page)
    ranges = page.outline.ranges
    seams = [index for index, (_, end, _) in enumerate(ranges[:-1]) if end >= last]
    if not seams:
        return page
    around = [index for index in seams if ranges[index][0] < last - 1]
    seam = rng.choice(around if around and rng.random() < 0.6 else seams)
    trust = np.full_like(distraction.trust, page.trust.mean())
    guest = Labelled(distraction.outline, distraction.target, distraction.worth, trust)
    return _inserted(page, seam, guest)


def followed_by(page: Labelled, guest: Labelled, rng: random.Random) -> Labelled:
    """The page with `guest` right after one of the narrowest elements around all its content."""
    first, last = _span(page)
    ranges = page.outline.ranges[:-1]
    seams = [index for index, (start, end, _) in enumerate(ranges) if start <= first < last <= end]
    return _inserted(page, rng.choice(seams[:3]), guest) if seams else page


def transplanted(page: Labelled, site: Labelled) -> Labelled:
    """The page's content in place of the content of `site`. A manual has one design of its own."""
    start, end = _span(site)
    places = np.arange(len(site.target))
    # The first block stays for now, so that the elements around the content do.
    frame = site.only((places <= start) | (places >= end))
    around = [i for i, r in enumerate(site.outline.ranges) if r[0] <= start and end <= r[1]]
    holder = site.outline.ranges[around[0]][2]
    seam = next(i for i, r in enumerate(frame.outline.ranges) if r[2] == holder)
    seam = max((i for i in range(seam) if frame.outline.ranges[i][1] == start + 1), default=None)
    if seam is None:
        return page
    joined = _inserted(frame, seam, _part(page, *_span(page)))
    return joined.only(np.arange(len(joined.target)) != start)


def _span(page: Labelled) -> tuple[int, int]:
    """The index of the first block of content, and the index past the last."""
    content = np.flatnonzero(page.target >= min(0.5, page.target.max()))
    return int(content[0]), int(content[-1]) + 1


def _part(page: Labelled, start: int, end: int) -> Labelled:
    """Some blocks, in the nearest two of the elements that hold them all."""
    places = np.arange(len(page.target))
    part = page.only((start <= places) & (places < end))
    ranges = part.outline.ranges
    ranges = ranges[: [r[:2] for r in ranges].index((0, end - start)) + 2]
    inner = [r for r in ranges if r[2].tag != "body"]
    return Labelled(Outline(part.outline.blocks, inner), *part.rows)


def _inserted(page: Labelled, seam: int, guest: Labelled) -> Labelled:
    """The page with `guest` right after the element whose range is number `seam`."""
    blocks, ranges = page.outline.blocks, page.outline.ranges
    at, count = ranges[seam][1], len(guest.target)
    joined = Outline(
        [*blocks[:at], *guest.outline.blocks, *blocks[at:]],
        [
            *ranges[: seam + 1],
            *((start + at, end + at, element) for start, end, element in guest.outline.ranges),
            *((a + count * (a >= at), b + count, element) for a, b, element in ranges[seam + 1 :]),
        ],
    )
    return Labelled(joined, *np.hstack([page.rows[:, :at], guest.rows, page.rows[:, at:]]))
