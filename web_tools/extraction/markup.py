"""HTML's parser, held to a time in proportion to its input.

Each tag may search all the elements left open, so hostile nesting costs quadratic time. In one
call, that would hold the GIL and stop every thread for minutes.
"""

import re
import time

from turbohtml import Document, Element, IncrementalParser, parse

from web_tools.errors import TooLargeError

# However so few are nested, they are soon parsed; and one call is the quicker way.
_FEW_TAGS = 10_000
_PIECE_CHARS = 256
# Real pages take about a hundredth of this for each character.
_SECONDS, _SECONDS_PER_CHAR = 1, 5e-7
_SHADOW_TEMPLATE = re.compile(r"<(?i:template(?=\s[^<>]*shadowrootmode))")


def parse_markup(text: str) -> Document:
    """`text` as a browser would parse it."""
    if text.count("<") > _FEW_TAGS:
        return _parse_in_pieces(text)
    return parse(text, positions=False, allow_declarative_shadow_roots=False)


def parse_body(html: str) -> Element:
    """An element that holds `html`."""
    return parse_markup(f"<body>{html}").find("body") or Element("body")


def _parse_in_pieces(text: str) -> Document:
    # This parser would put a shadow root out of reach. With no valid mode, it stays a template.
    text = _SHADOW_TEMPLATE.sub('<template shadowrootmode=""', text)
    seconds = _SECONDS + _SECONDS_PER_CHAR * len(text)
    earliest, deadline = time.monotonic() + seconds, time.thread_time() + seconds
    with IncrementalParser(positions=False) as parser:
        for start in range(0, len(text), _PIECE_CHARS):
            parser.feed(text[start : start + _PIECE_CHARS])
            # Reading the thread's own clock is a system call.
            if time.monotonic() > earliest and time.thread_time() > deadline:
                raise TooLargeError("The markup is nested too deeply to read. Use another source.")
        return parser.close()
