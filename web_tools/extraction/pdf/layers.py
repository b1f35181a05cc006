"""Text on a layer that is switched off. PDFium reads it, but does not draw it: that is the test."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from ctypes import POINTER, c_uint, c_ulong, c_ushort, cast, create_string_buffer
from itertools import chain
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

_LAYERS = b"/OCProperties"
_PACKED_OBJECTS = re.compile(rb"/ObjStm.{0,300}?stream\r?\n", re.DOTALL)
_MOST_PACKED_BYTES = 2_000_000
_STANDARD_FONT = re.compile(rb"Helvetica|Arial(?!Uni)|Times|Courier")
_DOTS = 600
_MOST_TESTS = 50  # For one page. A map may have thousands of forms.
_LONGEST_NAME = 512
_OPTIONAL_CONTENT = "OC\0".encode("utf-16-le")


def may_have_layers(content: bytes) -> bool:
    """Looking at every object of a page is slow, and few files need it."""
    if _LAYERS in content:
        return True
    for match in _PACKED_OBJECTS.finditer(content):
        packed = content[match.end() : match.end() + _MOST_PACKED_BYTES // 20]
        try:
            if _LAYERS in zlib.decompressobj().decompress(packed, _MOST_PACKED_BYTES):
                return True
        except zlib.error:  # as where it is encrypted
            return True
    return False


def split_by_layers(page: Any) -> tuple[list[Any], list[Any]]:
    """The page's objects that are hidden text, and the others."""
    layers = defaultdict(list)
    count = pdfium.FPDFPage_CountObjects(page)
    for layer, drawn in _leaves((pdfium.FPDFPage_GetObject(page, at) for at in range(count)), ()):
        layers[layer].append(drawn)
    others, hidden = layers.pop((), []), []
    if not layers:
        return [], others
    set_active(everything := list(chain(others, *layers.values())), is_active=False)
    for rank, objects in enumerate(sorted(layers.values(), key=len, reverse=True)):
        if rank < _MOST_TESTS and _is_blank(page, objects):
            hidden += objects
        else:
            others += objects
    set_active(everything, is_active=True)
    return hidden, others


def set_active(objects: list[Any], *, is_active: bool) -> None:
    """PDFium neither draws nor reads an object that is not active."""
    for drawn in objects:
        pdfium.FPDFPageObj_SetIsActive(drawn, is_active)


def _leaves(objects: Iterable[Any], outer: tuple[Any, ...]) -> Iterator[tuple[Any, Any]]:
    """Each object; and for text, the layers and forms that it is in. A form can be on a layer."""
    for at, drawn in enumerate(objects):
        if (kind := pdfium.FPDFPageObj_GetType(drawn)) == pdfium.FPDF_PAGEOBJ_FORM:
            count = pdfium.FPDFFormObj_CountObjects(drawn)
            parts = (pdfium.FPDFFormObj_GetObject(drawn, part) for part in range(count))
            yield from _leaves(parts, (*outer, *_layer_names(drawn), at))
        elif kind == pdfium.FPDF_PAGEOBJ_TEXT and _leaves_ink(drawn):
            yield (*outer, *_layer_names(drawn)), drawn
        else:
            yield (), drawn


def _layer_names(drawn: Any) -> Iterator[bytes]:
    for at in range(pdfium.FPDFPageObj_CountMarks(drawn)):
        mark, name = pdfium.FPDFPageObj_GetMark(drawn, at), create_string_buffer(_LONGEST_NAME)
        into = cast(name, POINTER(c_ushort)), _LONGEST_NAME, c_ulong()
        if pdfium.FPDFPageObjMark_GetName(mark, *into) and name.raw.startswith(_OPTIONAL_CONTENT):
            pdfium.FPDFPageObjMark_GetParamStringValue(mark, b"Name", *into)
            yield name.raw


def _leaves_ink(drawn: Any) -> bool:
    """Whether a text is sure to show where its layer is on, unlike that of OCR."""
    mode = pdfium.FPDFTextObj_GetTextRenderMode(drawn)
    if not pdfium.FPDF_TEXTRENDERMODE_FILL <= mode < pdfium.FPDF_TEXTRENDERMODE_INVISIBLE:
        return False
    red, green, blue, opacity = (c_uint() for _ in range(4))
    pdfium.FPDFPageObj_GetFillColor(drawn, red, green, blue, opacity)
    # This machine may lack the letters of a font that is not in the file, and draw nothing.
    font, name = pdfium.FPDFTextObj_GetFont(drawn), create_string_buffer(_LONGEST_NAME)
    pdfium.FPDFFont_GetBaseFontName(font, name, _LONGEST_NAME)
    has_letters = pdfium.FPDFFont_GetIsEmbedded(font) == 1 or _STANDARD_FONT.match(name.value)
    return bool(opacity.value and has_letters)


def _is_blank(page: Any, objects: list[Any]) -> bool:
    """Whether `objects` draw nothing on a page where nothing else is active."""
    with closing(pypdfium2.PdfBitmap.new_native(_DOTS, _DOTS, pdfium.FPDFBitmap_BGRA)) as to:
        set_active(objects, is_active=True)
        pdfium.FPDF_RenderPageBitmap(to, page, 0, 0, _DOTS, _DOTS, 0, 0)
        set_active(objects, is_active=False)
        return bytes(to.buffer) == bytes(len(to.buffer))
