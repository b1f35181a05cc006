"""What a caller asks of extraction, and the one answer that is not a page."""

from dataclasses import dataclass
from typing import Literal, get_args

from web_tools.errors import ConfigError
from web_tools.models.page import Page

Extractor = Literal["auto", "readability", "full"]


@dataclass(frozen=True, kw_only=True)
class ExtractOptions:
    """How a body becomes Markdown.

    Attributes:
        extractor: How the main content of HTML is found; `full` keeps the whole body.
        links: Keep link targets in the Markdown. Link text is always kept.
        images: Keep images in the Markdown.
        outlinks: Fill in `Page.outlinks`.
    """

    extractor: Extractor = "auto"
    links: bool = True
    images: bool = False
    outlinks: bool = False

    def __post_init__(self) -> None:
        if self.extractor not in get_args(Extractor):
            choices = ", ".join(map(repr, get_args(Extractor)))
            raise ConfigError(f"extractor must be one of {choices}, not {self.extractor!r}.")
        for name in ("links", "images", "outlinks"):
            if not isinstance(value := getattr(self, name), bool):
                raise ConfigError(f"{name} must be True or False, not {value!r}.")


@dataclass(frozen=True)
class Refresh:
    """A near-empty `page` whose meta refresh points to `url`."""

    url: str
    page: Page
