"""A passage with the address that opens its page there."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Citation:
    """`text` as it stands on a page. `url` ends in the id of its section, if the page has one."""

    url: str
    text: str
