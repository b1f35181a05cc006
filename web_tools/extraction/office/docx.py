"""Word's documents. Before anydoc reads one, what it would misread is put right."""

import re
from itertools import takewhile

from web_tools.extraction.office.charts import mended_charts
from web_tools.extraction.office.contents import Contents, comment, quote
from web_tools.extraction.office.convert import to_markdown
from web_tools.extraction.office.package import Package, Xml, parse, remove, serialise, whole
from web_tools.extraction.office.scripts import mark_for, marked
from web_tools.extraction.office.symbols import in_symbol_font

_NEEDS_MENDING = re.compile(
    rb":(?:vertAlign |vanish|sym |commentReference|ruby>|noBreakH|ascii=.Symbol)"
    rb"|:(?:sdtContent>|customXml )(?:(?!<\w+:p[ >/]).){0,500}?<\w+:tr[ >]",
    re.DOTALL,
)
_TRACKED = re.compile(rb":(?:ins|del|moveFrom|moveTo) ")
_EMBEDDED = re.compile(rb":altChunk |:OLEObject ")
_RUN_STYLE = re.compile(rb':rStyle [\w:]+="(?!Hyperlink"|(?:Foot|End)noteReference")')
_OFF = ("0", "false", "off")


def read_docx(package: Package, contents: Contents) -> None:
    main = package.main_part
    mended = mended_charts(package, main, contents)
    quotes: dict[str, str] = {}
    for part in [main, *package.related(main, "footnotes"), *package.related(main, "endnotes")]:
        data = whole(package.read(part))
        if _TRACKED.search(data):
            contents.note("tracked_changes")
        if _EMBEDDED.search(data):
            contents.note("objects")
        styles = _marking_styles(package) if _RUN_STYLE.search(data) else {}
        if _NEEDS_MENDING.search(data) or any(f'"{name}"'.encode() in data for name in styles):
            root = parse(data)
            quotes |= _commented_text(root)
            _mend(root, styles, contents)
            mended[part] = serialise(root)
    contents.markdown = to_markdown(package.replacing(mended), "docx")
    for part in package.related(main, "comments"):
        for each in package.xml(part).iter("{*}comment"):
            about = quotes.get(_get(each, "id"), "")
            contents.comments.append(comment(_get(each, "author"), _text(each), about))
    for part in [*package.related(main, "header"), *package.related(main, "footer")]:
        contents.margins.append(_text(package.xml(part)))


def _marking_styles(package: Package) -> dict[str, Xml]:
    """The properties of the styles that raise, lower or hide text."""
    return {
        _get(style, "styleId"): style.find("{*}rPr")
        for part in package.related(package.main_part, "styles")
        if re.search(b":vertAlign|:vanish", data := package.read(part))
        for style in parse(data).iter("{*}style")
        if style.find("{*}rPr/{*}vertAlign") is not None
        or style.find("{*}rPr/{*}vanish") is not None
    }


def _mend(root: Xml, styles: dict[str, Xml], contents: Contents) -> None:
    for row in list(root.iter("{*}tr")):  # anydoc skips one that is in a content control
        wrappers = list(takewhile(lambda each: not each.tag.endswith("}tbl"), row.iterancestors()))
        if wrappers:
            wrappers[-1].addprevious(row)
    for symbol in list(root.iter("{*}sym")):
        text = chr(int(_get(symbol, "char") or "20", 16))
        _make_text(symbol, in_symbol_font(text) if _get(symbol, "font") == "Symbol" else text)
    for each in list(root.iter("{*}noBreakHyphen")):
        _make_text(each, "-")
    for ruby in list(root.iter("{*}ruby")):  # the word itself, without its pronunciation
        _make_text(ruby, "".join(map(_text_of_runs, ruby.iter("{*}rubyBase"))))
    for fonts in root.iter("{*}rFonts"):
        if _get(fonts, "ascii") == "Symbol":
            for each in fonts.getparent().itersiblings("{*}t"):
                each.text = in_symbol_font(each.text or "")
    marks = root.iter("{*}vertAlign", "{*}vanish", "{*}rStyle")
    for own in dict.fromkeys(mark.getparent() for mark in marks):
        sources = [own, styles.get(_get(own.find("{*}rStyle"), "val"))]
        for text in own.getparent().findall("{*}t"):
            if _setting(sources, "vanish") not in (None, *_OFF):
                contents.note("hidden_text")
                remove(text)
            else:
                text.text = marked(mark_for(_setting(sources, "vertAlign") or ""), text.text or "")


def _make_text(element: Xml, text: str) -> None:
    element.clear(keep_tail=True)
    element.tag, element.text = element.tag.partition("}")[0] + "}t", text


def _setting(sources: list[Xml], name: str) -> str | None:
    for properties in sources:
        if properties is not None and (found := properties.find(f"{{*}}{name}")) is not None:
            return _get(found, "val")
    return None


def _commented_text(root: Xml) -> dict[str, str]:
    """The start of the paragraph of each comment, by its id."""
    return {
        _get(reference, "id"): quote(_text_of_runs(paragraph))
        for reference in root.iter("{*}commentReference")
        if (paragraph := next(reference.iterancestors("{*}p"), None)) is not None
    }


def _text(element: Xml) -> str:
    for copy in list(element.iter("{*}Fallback")):  # of a text box, for old programs
        remove(copy)
    return _text_of_runs(element)


def _text_of_runs(element: Xml) -> str:
    return "".join(each.text or " " for each in element.iter("{*}t", "{*}p", "{*}tab", "{*}br"))


def _get(element: Xml, name: str) -> str:
    """An attribute, in whichever of Word's two namespaces the file uses."""
    items = () if element is None else element.items()
    return next((value for key, value in items if key.endswith(f"}}{name}")), "")
