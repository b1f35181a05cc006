"""EPUB books. anydoc reads the chapters, once their raised and lowered text is marked."""

import re
from collections.abc import Iterator

from web_tools.extraction.office.contents import Contents
from web_tools.extraction.office.convert import to_markdown
from web_tools.extraction.office.package import Package, damaged, encrypted, resolve, well_formed
from web_tools.extraction.office.scripts import END, mark_for
from web_tools.extraction.properties import is_placeholder

_ENCRYPTION = "META-INF/encryption.xml"
_CLASS = re.compile(rb"\.([\w-]++)\s*+(?:,|\Z)")
_ALIGNED = re.compile(rb"vertical-align:\s*(super|sub)")
_NOT_LARGE = re.compile(rb"font-size:(?!\s*(?:[1-9][\d.]*r?em|\d{3}))")  # unlike a drop cap
_MOVED = re.compile(rb"(?<![\w-])(top|bottom):\s*(-?)0?\.[1-9]\d*em")


def read_epub(package: Package, contents: Contents) -> None:
    if (entry := package.xml("META-INF/container.xml").find(".//{*}rootfile")) is None:
        raise damaged("it does not list its chapters")
    book = package.xml(index := resolve(entry.get("full-path", ""), ""))
    parts = {item.get("id"): resolve(item.get("href", ""), index) for item in book.iter("{*}item")}
    listed = dict.fromkeys(parts.get(each.get("idref"), "") for each in book.iter("{*}itemref"))
    chapters = list(filter(package.has, listed))
    if len(chapters) < len(listed):
        contents.note("missing_parts")
    if package.has(_ENCRYPTION):  # as it is where only the fonts are scrambled
        locked = package.xml(_ENCRYPTION).iter("{*}CipherReference")
        if any(resolve(each.get("URI", ""), "") in listed for each in locked):
            raise encrypted()
    sheets = [part for part in set(parts.values()) if part.endswith(".css") and package.has(part)]
    rules = [rule for part in sheets for rule in _shifting_rules(package.read(part))]
    marked = {}
    for part in chapters:
        data = package.read(part)
        if (changed := _with_scripts_marked(well_formed(data), rules)) != data:
            marked[part] = changed
    contents.markdown = to_markdown(package.replacing(marked), "epub")
    for each in book.iterfind("{*}metadata//{http://purl.org/dc/elements/1.1/}*"):
        contents.properties.setdefault(each.tag.partition("}")[2], each.text or "")
    if (title := contents.properties.get("title")) and is_placeholder(title):
        contents.markdown = contents.markdown.removeprefix(f"# {title}\n")


def _shifting_rules(css: bytes) -> Iterator[tuple[bytes, bytes]]:
    """The classes that raise or lower text, each with `super` or `sub`."""
    for block in css.split(b"}"):
        before, _, rule = block.rpartition(b"{")
        if aligned := _ALIGNED.search(rule):
            position = aligned[1]
        elif b"relative" in rule and _NOT_LARGE.search(rule) and (moved := _MOVED.search(rule)):
            position = b"super" if (moved[1] == b"top") == bool(moved[2]) else b"sub"
        else:
            continue
        yield from ((name, position) for name in _CLASS.findall(before.rpartition(b"{")[2]))


def _with_scripts_marked(html: bytes, rules: list[tuple[bytes, bytes]]) -> bytes:
    end = b"&#%d;" % ord(END)
    for position in (b"super", b"sub"):
        tag, mark = position[:3], b"&#%d;" % ord(mark_for(position.decode()))
        if b"</%s>" % tag in html:
            html = re.sub(rb"<%s(?:\s[^<>]*+)?(?<!/)>" % tag, rb"\g<0>" + mark, html)
            html = html.replace(b"</%s>" % tag, b"%s</%s>" % (end, tag))
        if names := b"|".join(name for name, own in rules if own == position):
            span = rb'(<\w+\s[^<>]*?class="(?:[^"<>]* )?(?:%s)[ "][^<>]*+>)([^<]++)' % names
            html = re.sub(span, rb"\1" + mark + rb"\2" + end, html)
    return html
