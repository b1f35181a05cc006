"""What an element's tag, role, class and id say that it is, as bits."""

from collections import defaultdict

import numpy as np

from web_tools.extraction.html.choose.tokens import START_OF_BAG, Tokens, token
from web_tools.extraction.html.choose.tree import Indices

_BITS_OF_TOKEN = defaultdict(int, {START_OF_BAG: 0})
_unused_bits = (1 << place for place in range(62))


def _name(words: str) -> int:
    """A new bit for elements with any of `words`. `<<` opens a tag."""
    bit = next(_unused_bits)
    for word in words.split():
        _BITS_OF_TOKEN[token(word)] |= bit
    return bit


MAIN = _name("<<main")
ARTICLE = _name("<<article")
SECTION = _name("<<section")
DEFINITIONS = _name("<<dl")
TERM = _name("<<dt")
ITEM = _name("<<dd <<li <<td")
NOTE = _name("admonition note tip warning")
FOOTNOTES = _name("endnote endnotes footnote")
FACT = _name(
    "availability deadline facts inventory location pay price salary specs stock venue version"
)
STANDFIRST = _name(
    """abstract chapo deck dek description excerpt intro lead lede perex standfirst subhead
    subheadline subline subtitle summary teaser"""
)
CAPTION = _name("<<figcaption <<figure author byline caption credit")
GALLERY = _name("carousel flickity gallery slick slider slides slideshow splide swiper")
STORY = _name("<<article article entry news post story")
NEXT = _name("next")
CONTENTS = _name("toc toctree")
THREAD = _name("<<discussion <<forum <<thread discussion forum forums thread threads")
COMMENTS = _name("commentlist comments kommentare recentcomments")

NAV = _name("<<nav")
HEADER = _name("<<header masthead")
TAGLINE = _name("slogan tagline")
SITE = _name("site")
SUBTITLE = _name("description sub subtitle")
FOOTER = _name("<<footer")
ASIDE = _name("<<aside sidebar")
BREADCRUMBS = _name("breadcrumb crumbs pager pagination subpages")
MENU = _name("<<nav menu menubar nav navbar navfooter navheader navigation sidenav skip toolbar")
MORE_LINKS = _name("facets filter filters recommended related similar tags trending upsell")
CLUTTER = _name(
    """ads advert advertisement catlinks cookie feedback footer newsletter pagefooter printfooter
    promo signup sitefooter sponsor subscribe"""
)
SHARING = _name("share sharing social")
DIALOG = _name("<<dialog")
CONSENT = _name("consent cookie cookies gdpr privacy")
NOTICE = _name("banner bar box dialog layer manager modal notice overlay popup sdk wall")

_BARE = _name(
    """<<a <<b <<blockquote <<code <<dd <<details <<dl <<dt <<em <<h <<i <<li <<math <<ol <<p <<pre
    <<strong <<sub <<summary <<sup <<table <<ul"""
)
STYLED = next(_unused_bits)
"""Has any token but the tags of running text."""
TELLING = ~(ITEM | NOTICE | SITE | _BARE | STYLED)
"""The names that rules search for. The others are too common, and only qualify these."""

_KNOWN = np.array(sorted(_BITS_OF_TOKEN), dtype=np.uint64)
_BITS = np.array([_BITS_OF_TOKEN[each] for each in _KNOWN.tolist()])
_BITS[(_BITS & _BARE == 0) & (_KNOWN != START_OF_BAG)] |= STYLED


def names_of(labels: Tokens) -> Indices:
    """For each bag of `labels`, the bits of all its tokens."""
    rows = _KNOWN[:-1].searchsorted(labels)
    bits = np.where(_KNOWN.take(rows) == labels, _BITS.take(rows), STYLED)
    return np.asarray(np.bitwise_or.reduceat(bits, (labels == START_OF_BAG).nonzero()[0]))
