"""EPUB books. anydoc reads the chapters, once their raised text is marked."""

import re

from web_tools.extraction.office.contents import END_RAISE, RAISE, Contents
from web_tools.extraction.office.convert import to_markdown
from web_tools.extraction.office.package import Package, damaged, encrypted, resolve, well_formed

_ENCRYPTION = "META-INF/encryption.xml"
_RAISING_RULE = re.compile(rb"\.([\w-]++)\s*+\{[^{}]*?vertical-align:\s*super")
_RAISE, _END_RAISE = (b"&#%d;" % ord(mark) for mark in (RAISE, END_RAISE))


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
    classes = [name for part in sheets for name in _RAISING_RULE.findall(package.read(part))]
    marked = {}
    for part in chapters:
        data = package.read(part)
        if (changed := _with_raised_text(well_formed(data), classes)) != data:
            marked[part] = changed
    contents.markdown = to_markdown(package.replacing(marked), "epub")
    for each in book.iterfind("{*}metadata//{http://purl.org/dc/elements/1.1/}*"):
        contents.properties.setdefault(each.tag.partition("}")[2], each.text or "")


def _with_raised_text(html: bytes, classes: list[bytes]) -> bytes:
    html = re.sub(rb"<sup(?:\s[^<>]*+)?(?<!/)>", rb"\g<0>" + _RAISE, html)
    html = html.replace(b"</sup>", _END_RAISE + b"</sup>")
    if not classes:
        return html
    span = rb'(<\w+\s[^<>]*?class="(?:[^"<>]* )?(?:%s)[ "][^<>]*+>)([^<]++)' % b"|".join(classes)
    return re.sub(span, rb"\1" + _RAISE + rb"\2" + _END_RAISE, html)
