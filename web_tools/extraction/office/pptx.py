"""PowerPoint's presentations. Each slide is marked, and its raised text, for anydoc to read."""

import re

from web_tools.extraction.office.contents import SLIDE, Contents, comment, raised
from web_tools.extraction.office.convert import to_markdown
from web_tools.extraction.office.package import (
    Package,
    damaged,
    parse,
    relation_id,
    serialise,
    whole,
)
from web_tools.extraction.office.slides import Slide, split_slides, write_slides

_SHAPES = re.compile(rb"<(?:\w+:)?spTree\b[^<>]*+(?<!/)>")
_HIDDEN = re.compile(rb"""<(?:\w+:)?sld\s[^<>]*?\bshow=["'](?:0|false)""")
_HEAD = 4096
_RAISED = re.compile(rb"""baseline=["'][1-9]""")
_MARKER_SHAPE = (
    '<sp xmlns="http://schemas.openxmlformats.org/presentationml/2006/main"><txBody>'
    '<p xmlns="http://schemas.openxmlformats.org/drawingml/2006/main">'
    f"<r><t>{SLIDE}</t></r></p></txBody></sp>"
).encode()


def read_pptx(package: Package, contents: Contents) -> None:
    relations = package.relations(package.main_part)
    slides: list[Slide] = []
    marked, has_comments = {}, package.has_any("comment")
    for entry in package.xml(package.main_part).iterfind("{*}sldIdLst/{*}sldId"):
        if not (relation := relations.get(relation_id(entry))):
            raise damaged("a slide is missing")
        data = whole(package.read(part := relation.target))
        comments = _comments(package, part) if has_comments else []
        slides.append(Slide(is_hidden=bool(_HIDDEN.search(data, 0, _HEAD)), comments=comments))
        if b":oleObj " in data:
            contents.note("objects")
        marked[part] = _SHAPES.sub(rb"\g<0>" + _MARKER_SHAPE, _with_raised_text(data), count=1)
    if slides:
        markdown = to_markdown(package.replacing(marked), "pptx")
        contents.markdown = write_slides(split_slides(markdown, slides))


def _with_raised_text(data: bytes) -> bytes:
    if not _RAISED.search(data):
        return data
    root = parse(data)
    for properties in root.iter("{*}rPr"):
        if properties.get("baseline", "0")[0] not in "0-":
            for text in properties.itersiblings("{*}t"):
                text.text = raised(text.text or "")
    return serialise(root)


def _comments(package: Package, slide: str) -> list[str]:
    return [
        comment(None, " ".join(each.itertext()))
        for part in package.related(slide, "comments")
        for each in package.xml(part).iter("{*}text", "{*}txBody")
    ]
