"""Rewrites each formula, however it was typeset, as one `math` element that holds its TeX."""

import re
from urllib.parse import unquote

from turbohtml import Element, Text

from web_tools.extraction.html.elements import by_tag, names_of, short_text

_TYPESET = ".katex, .mwe-math-element, mjx-container"
_TEX = re.compile(r"\\[a-zA-Z]{2}|[_^]\{|^\$.+\$$|^\\[(\[]|^(?=.*[a-z\d)]\^[\w(-])[\w ()+*/=.^-]+$")
# Single letters and operators, with a subscript or an equals sign, and no word but a function.
_PLAIN_FORMULA = re.compile(
    r"(?=.*\b[A-Za-zα-ω](?:_\w.* [-+*/=] |(?:\(\w\))? = ))"
    r"(?:sin|cos|tan|log|exp|sqrt|[A-Za-z]{1,2}(?![A-Za-z])|[\dα-ω _()+*/=.,<>-])+"
)
_FILE_NAME = re.compile(r"[A-Za-z]:\\|\\\\\w+\\|\.(?:png|jpe?g|gif|svg|webp)\b", re.IGNORECASE)
_FORMULA_CLASSES = frozenset({"latex", "tex", "math", "equation", "formulaInl", "formulaDsp"})
_RENDERER = re.compile(
    r"(?:codecogs\.com/[\w.]+\?|latex\.php\?latex=|m(?:ime|ath)tex\.cgi\?)([^&]+)"
)
_DELIMITED = re.compile(r"(\$\$|\\\[)(.*)(?:\$\$|\\\])|(?:\$|\\\()(.*)(?:\$|\\\))")
_LONGEST_ALT = 1000
_LONGEST_TERM = 4
# MathJax 2 leaves its drawings beside the script that holds the source.
_DRAWINGS = (
    ".MathJax_Preview, .MathJax, .MathJax_Display, .MathJax_SVG, .MathJax_CHTML, .MJXc-display"
)
_TEMPLATES = {
    "mfrac": r"\frac{%s}{%s}",
    "mroot": r"{%s}^{1/%s}",
    "msup": "%s^{%s}",
    "mover": "%s^{%s}",
    "msub": "%s_{%s}",
    "munder": "%s_{%s}",
    "msubsup": "%s_{%s}^{%s}",
    "munderover": "%s_{%s}^{%s}",
}
_WRAPPED = {
    "msqrt": (r"\sqrt{", "", "}"),
    "mfenced": ("(", ",", ")"),
    "mtable": (r"\begin{matrix}", r" \\ ", r"\end{matrix}"),
    "mtr": ("", " & ", ""),
}
_SYMBOLS = str.maketrans({"−": "-", "{": r"\{", "}": r"\}", "\u2061": " ", "\u2062": None})
_DEEPEST_FORMULA = 50


def normalise_maths(body: Element) -> None:
    """Replace KaTeX, MathJax, MathML and formula images with TeX between dollars, in place."""
    scripts = by_tag(body, 'body script[type^="math/tex"]')
    sources = [
        *by_tag(body, "math:not(math *)"),
        *filter(_is_formula, by_tag(body, "img")),
        *scripts,
    ]
    if scripts:
        sources = [source for source in sources if not source.closest(_DRAWINGS)]
        body.remove(_DRAWINGS)
    for source in sources:
        tex = " ".join(_tex(source).split())
        is_display = source.attr("display") == "block" or "display" in (source.attr("type") or "")
        if source.tag == "img" and (delimited := _DELIMITED.fullmatch(tex)):
            tex, is_display = (delimited[2] or delimited[3] or "").strip(), bool(delimited[1])
        dollars = "$$" if is_display else "$"
        formula = Element("math", children=[Text(dollars + tex + dollars)] if tex else [])
        outer = source.closest(_TYPESET) or source
        if outer.parent is not None:
            outer.replace_with(formula)


def flatten_fractions(body: Element) -> None:
    """Write a raised number, a slash and a lowered number as `1/2`, and not as a power."""
    for below in by_tag(body, "sup + sub"):
        slash = below.previous_sibling
        above = slash.previous_sibling if isinstance(slash, Text) else None
        if isinstance(slash, Text) and isinstance(above, Element) and above.tag == "sup":
            parts = short_text(above, _LONGEST_TERM), short_text(below, _LONGEST_TERM)
            if slash.data in ("/", "\u2044") and all(map(str.isdecimal, parts)):
                slash.data = " {}/{}".format(*parts)
                above.extract()
                below.extract()


def _is_formula(image: Element) -> bool:
    alt = image.attr("alt") or image.attr("title") or ""
    if not alt:
        return "tex" in (source := image.attr("src") or "") and bool(_RENDERER.search(source))
    if len(alt) > _LONGEST_ALT:
        return False
    if ("\\" in alt or "^" in alt or "{" in alt or alt[0] == "$") and _TEX.search(alt):
        return not _FILE_NAME.search(alt)
    if ("_" in alt or "=" in alt) and _PLAIN_FORMULA.fullmatch(alt):
        return True
    names = image.attr("class") or names_of(image.parent)
    return not _FORMULA_CLASSES.isdisjoint(names.split()) and not _FILE_NAME.search(alt)


def _tex(source: Element) -> str:
    if source.tag == "script":
        return source.text
    if annotation := source.select_one('annotation[encoding*="tex" i]'):
        return annotation.text
    given = source.attr("alttext") or source.attr("data-latex") or source.attr("alt")
    given = given or (source.attr("title") if source.tag == "img" else "")
    if not given and (rendered := _RENDERER.search(source.attr("src") or "")):
        return unquote(rendered[1])
    return given or _from_mathml(source, 0)


def _from_mathml(element: Element, depth: int) -> str:
    children = [child for child in element if isinstance(child, Element)]
    if not children or depth > _DEEPEST_FORMULA:
        text = element.text.strip().translate(_SYMBOLS)
        return rf"\text{{{text}}}" if element.tag == "mtext" and text else text
    parts = [
        _from_mathml(child, depth + 1)
        for child in children
        if not child.tag.startswith("annotation")
    ]
    template = _TEMPLATES.get(element.tag, "")
    if template and template.count("%s") == len(parts):
        if template.startswith("%s") and children[0].tag not in ("mi", "mn", "mo"):
            parts[0] = f"{{{parts[0]}}}"
        return template % tuple(parts)
    opener, separator, closer = _WRAPPED.get(element.tag, ("", "", ""))
    return opener + separator.join(parts) + closer
