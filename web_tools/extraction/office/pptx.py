"""PowerPoint's presentations. Before anydoc reads one, what it would misread is put right."""

import re

from web_tools.extraction.office.charts import mended_charts
from web_tools.extraction.office.contents import Contents, comment
from web_tools.extraction.office.convert import to_markdown
from web_tools.extraction.office.package import (
    Package,
    damaged,
    parse,
    relation_id,
    serialise,
    whole,
)
from web_tools.extraction.office.scripts import mark_for, marked
from web_tools.extraction.office.slides import SLIDE, Slide, split_slides, write_slides

_SHAPES = re.compile(rb"spTree(?<=[<:]spTree)\b[^<>]*+(?<!/)>")
_HIDDEN = re.compile(rb"""<(?:\w+:)?sld\s[^<>]*?\bshow=["'](?:0|false)""")
_HEAD = 4096
_OFF_THE_LINE = re.compile(rb"""baseline=["'][-1-9]""")
_MARKER_SHAPE = (
    '<sp xmlns="http://schemas.openxmlformats.org/presentationml/2006/main"><txBody>'
    '<p xmlns="http://schemas.openxmlformats.org/drawingml/2006/main">'
    f"<r><t>{SLIDE}</t></r></p></txBody></sp>"
).encode()


def read_pptx(package: Package, contents: Contents) -> None:
    relations = package.relations(package.main_part)
    slides: list[Slide] = []
    mended: dict[str, bytes] = {}
    has_comments, has_charts = package.has_any("comment"), package.has_any("chart")
    for entry in package.xml(package.main_part).iterfind("{*}sldIdLst/{*}sldId"):
        if not (relation := relations.get(relation_id(entry))):
            raise damaged("a slide is missing")
        data = whole(package.read(part := relation.target))
        comments = _comments(package, part) if has_comments else []
        is_hidden = b"show=" in data and bool(_HIDDEN.search(data, 0, _HEAD))
        slides.append(Slide(is_hidden=is_hidden, comments=comments))
        if has_charts:
            mended |= mended_charts(package, part, contents)
        if b'"ftr"' in data:
            contents.margins += _footers(data)
        if b":oleObj " in data:
            contents.note("objects")
        mended[part] = _with_marker(_with_scripts_marked(data))
    if slides:
        markdown = to_markdown(package.replacing(mended), "pptx")
        contents.markdown = write_slides(split_slides(markdown, slides))


def _with_marker(data: bytes) -> bytes:
    return _SHAPES.sub(lambda shapes: shapes[0] + _MARKER_SHAPE, data, count=1)


def _with_scripts_marked(data: bytes) -> bytes:
    if not _OFF_THE_LINE.search(data):
        return data
    root = parse(data)
    for properties in root.iter("{*}rPr"):
        for text in properties.itersiblings("{*}t"):
            text.text = marked(mark_for(properties.get("baseline", "")), text.text or "")
    return serialise(root)


def _footers(data: bytes) -> list[str]:
    return [
        "".join(each.text or " " for each in shape.iter("{*}t", "{*}p", "{*}br"))
        for shape in parse(data).iter("{*}sp")
        if shape.find(".//{*}ph[@type='ftr']") is not None
    ]


def _comments(package: Package, slide: str) -> list[str]:
    return [
        comment(None, " ".join(each.itertext()))
        for part in package.related(slide, "comments")
        for each in package.xml(part).iter("{*}text", "{*}txBody")
    ]
