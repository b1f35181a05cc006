"""The data of charts in Word and PowerPoint files.

anydoc writes a chart as a table, but closes up its gaps, so that numbers move to other labels. It
also skips number formats and scatter charts. So it is given a chart with every cell written out.
"""

from collections import Counter
from html import escape

from web_tools.extraction.office.contents import Contents
from web_tools.extraction.office.package import Package, Xml, parse, remove, serialise
from web_tools.extraction.office.sheets.numbers import formatted, number_writer

_CHART = "http://schemas.openxmlformats.org/drawingml/2006/chart"
# Series that share few labels would make a table of gaps. Each of their points gets a row instead.
_MOST_CELLS_A_POINT = 4

_Label = tuple[str, int]  # with a count, since one may occur twice


def mended_charts(package: Package, part: str, contents: Contents) -> dict[str, bytes]:
    """The charts that `part` shows, by name."""
    if package.related(part, "chartEx"):  # waterfalls, tree maps and the like
        contents.note("objects")
    return {chart: _mended(package.xml(chart)) for chart in package.related(part, "chart")}


def _mended(root: Xml) -> bytes:
    columns = _take_series(root)
    rows = list(dict.fromkeys(label for _, cells in columns for label in cells))
    if len(rows) * len(columns) > _MOST_CELLS_A_POINT * sum(len(cells) for _, cells in columns):
        points = [
            (name, label, text) for name, cells in columns for (label, _), text in cells.items()
        ]
        stacked = {(f"{name}, {label}", at): text for at, (name, label, text) in enumerate(points)}
        rows, columns = list(stacked), [("", stacked)]
    categories = f"<cat>{_values([text for text, _ in rows])}</cat>"
    for name, cells in columns:
        values = f"<tx>{_values([name])}</tx><val>{_values([cells.get(r, '') for r in rows])}</val>"
        root.append(parse(f'<ser xmlns="{_CHART}">{categories}{values}</ser>'.encode()))
        categories = ""  # anydoc reads only the first
    return serialise(root)


def _take_series(root: Xml) -> list[tuple[str, dict[_Label, str]]]:
    """Remove each series, and return its name and its values."""
    from_1904 = any(each.get("val", "1") in ("1", "true") for each in root.iter("{*}date1904"))
    columns: list[tuple[str, dict[_Label, str]]] = []
    labels: dict[int, _Label] = {}
    for series in list(root.iter("{*}ser")):
        name = " ".join(each.text or "" for each in series.iterfind("{*}tx//{*}v"))
        labels = _labels(series, from_1904) or labels
        for source in series.iterchildren("{*}val", "{*}yVal", "{*}bubbleSize"):
            points = _points(source, from_1904)
            cells = {
                labels.get(at, ("" if labels else str(at + 1), -at)): points.get(at, "")
                for at in sorted({*labels, *points})
            }
            columns.append((f"{name} (size)" if source.tag.endswith("Size") else name, cells))
        remove(series)
    return columns


def _labels(series: Xml, from_1904: bool) -> dict[int, _Label]:
    """A label in a group starts with the group's name, which only its first label stores."""
    levels = [
        _points(level, from_1904)
        for source in series.iterchildren("{*}cat", "{*}xVal")
        for level in source.findall(".//{*}lvl") or [source]
    ]
    labels: dict[int, _Label] = {}
    names, counts = [""] * len(levels), Counter[str]()
    for at in sorted(set().union(*levels)):
        names = [level.get(at, name) for level, name in zip(levels, names, strict=True)]
        text = " ".join(reversed(names))
        counts[text] += 1
        labels[at] = (text, counts[text])
    return labels


def _points(source: Xml, from_1904: bool) -> dict[int, str]:
    """The stored values as they are shown, by their place."""
    code, points = source.findtext(".//{*}formatCode"), {}
    for point in source.iter("{*}pt"):
        text, own = point.findtext("{*}v", ""), point.get("formatCode", code)
        shown = formatted(number_writer(own, from_1904), text) if own else text
        points[int(point.get("idx"))] = shown
    return points


def _values(texts: list[str]) -> str:
    return "".join(f"<v>{escape(text)}</v>" for text in texts)
