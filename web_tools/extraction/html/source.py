"""A page, parsed and cleaned, with what had to be read from it before it was cleaned."""

from web_tools.extraction.html.clean.body import clean
from web_tools.extraction.html.links import Addresses
from web_tools.extraction.html.metadata import PageMetadata
from web_tools.extraction.html.selection import Selection
from web_tools.extraction.html.structured import kind_of, read_microdata
from web_tools.extraction.markup import parse_markup
from web_tools.models.options import ExtractOptions

_FRAMES = ("iframe", "frame", "object", "embed")


class Source:
    """What the later stages share."""

    def __init__(self, html: str, url: str, options: ExtractOptions) -> None:
        self.html, self.url = html, url
        self.document = document = parse_markup(html)
        self.metadata = PageMetadata(document)
        self.items = self.metadata.items + read_microdata(document, self.metadata.properties)
        if not any(map(kind_of, self.items)):
            self.items += self.metadata.product()
        self.base = document.base_url(url) if document.select("base") else url
        self.addresses = Addresses(self.base)
        self.outlinks = self.addresses.outlinks(document) if options.outlinks else ()
        self.selection = Selection(document, options)
        self.body, self.classes, self.links = clean(document, self.base)
        self.title = self.metadata.title(self.body)
        self.frames = [frame for tag in _FRAMES for frame in document.select(tag)]
