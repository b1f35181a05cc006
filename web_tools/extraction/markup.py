"""HTML's parser, held to a time in proportion to its input.

Each tag may search all the elements left open, so hostile nesting costs quadratic time. In one
call, that would hold the GIL and stop every thread for minutes.
"""

import time

from turbohtml import Document, IncrementalParser

from web_tools.errors import TooLargeError

_PIECE_CHARS = 256
# Real pages take about a fiftieth of this for each character.
_SECONDS, _SECONDS_PER_CHAR = 1, 5e-7


def parse_markup(text: str) -> Document:
    """`text` as a browser would parse it. Other threads run between its pieces."""
    deadline = time.thread_time() + _SECONDS + _SECONDS_PER_CHAR * len(text)
    with IncrementalParser(positions=False) as parser:
        for start in range(0, len(text), _PIECE_CHARS):
            parser.feed(text[start : start + _PIECE_CHARS])
            if time.thread_time() > deadline:
                raise TooLargeError("The markup is nested too deeply to read. Use another source.")
        return parser.close()
