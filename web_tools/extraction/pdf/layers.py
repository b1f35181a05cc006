"""Text on a layer that is switched off. PDFium reads it, but does not draw it: that is the test."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from ctypes import POINTER, c_float, c_int, c_ulong, c_ushort, cast, create_string_buffer, string_at
from itertools import chain
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium
from pypdfium2 import PdfMatrix

_LAYERS = b"/OCProperties"
_PACKED_OBJECTS = re.compile(rb"/ObjStm.{0,300}?stream\r?\n", re.DOTALL)
_MOST_PACKED_BYTES = 2_000_000
_DOTS = 200
_MOST_TESTS = 500  # For one page. A map may have thousands of forms.
_FAR = 1e6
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


class _Place(NamedTuple):
    """The layers and forms that a text is in, and the matrix of each form from the inside out."""

    names: tuple[bytes | int, ...] = ()
    matrices: tuple[tuple[float, ...], ...] = ()


def split_by_layers(document: Any, page: Any) -> tuple[list[Any], list[Any]]:
    """The page's objects that are hidden text, and the others."""
    layers = defaultdict(list)
    objects = [
        pdfium.FPDFPage_GetObject(page, n) for n in range(pdfium.FPDFPage_CountObjects(page))
    ]
    for place, drawn in _leaves(objects, _Place()):
        layers[place].append(drawn)
    others = layers.pop(_Place(), [])
    if not layers:
        return [], others
    hidden: list[Any] = []
    _set_active(everything := list(chain(others, *layers.values())), is_active=False)
    for place in sorted(layers, key=lambda place: -len(layers[place]))[:_MOST_TESTS]:
        if _is_blank(page, layers[place], (0, 0, _DOTS, _DOTS)):
            inked = [text for text in layers[place] if _leaves_ink(document, page, text)]
            # Small print on a large page shows only from near.
            if inked and _is_blank(page, inked[:1], _close_up(page, inked[0], place)):
                hidden += inked
    _set_active(everything, is_active=True)
    left_out = set(map(id, hidden))
    return hidden, [drawn for drawn in everything if id(drawn) not in left_out]


def leave_out(objects: list[Any]) -> None:
    """Until the page is loaded again."""
    _set_active(objects, is_active=False)
    for drawn in objects:  # Else PDFium skips the same text in the same place, as a copy of it.
        pdfium.FPDFPageObj_Transform(drawn, 1, 0, 0, 1, _FAR, _FAR)


def _set_active(objects: list[Any], *, is_active: bool) -> None:
    """PDFium neither draws nor reads an object that is not active."""
    for drawn in objects:
        pdfium.FPDFPageObj_SetIsActive(drawn, is_active)


def _leaves(objects: Iterable[Any], outer: _Place) -> Iterator[tuple[_Place, Any]]:
    """Each object, and the place of each text. A form can be on a layer."""
    for at, drawn in enumerate(objects):
        if (kind := pdfium.FPDFPageObj_GetType(drawn)) == pdfium.FPDF_PAGEOBJ_FORM:
            count = pdfium.FPDFFormObj_CountObjects(drawn)
            parts = (pdfium.FPDFFormObj_GetObject(drawn, part) for part in range(count))
            pdfium.FPDFPageObj_GetMatrix(drawn, matrix := pdfium.FS_MATRIX())
            matrices = (PdfMatrix.from_raw(matrix).get(), *outer.matrices)
            yield from _leaves(parts, _Place((*outer.names, *_layer_names(drawn), at), matrices))
        elif kind == pdfium.FPDF_PAGEOBJ_TEXT:
            yield _Place((*outer.names, *_layer_names(drawn)), outer.matrices), drawn
        else:
            yield _Place(), drawn


def _layer_names(drawn: Any) -> Iterator[bytes]:
    for at in range(pdfium.FPDFPageObj_CountMarks(drawn)):
        mark, name = pdfium.FPDFPageObj_GetMark(drawn, at), create_string_buffer(_LONGEST_NAME)
        into = cast(name, POINTER(c_ushort)), _LONGEST_NAME, c_ulong()
        if pdfium.FPDFPageObjMark_GetName(mark, *into) and name.raw.startswith(_OPTIONAL_CONTENT):
            pdfium.FPDFPageObjMark_GetParamStringValue(mark, b"Name", *into)
            yield name.raw


def _leaves_ink(document: Any, page: Any, text: Any) -> bool:
    """Whether it would show with its layer on: not if it is from OCR, or its font is missing."""
    scale = _zoom(*_bounds(text))
    bitmap = pdfium.FPDFTextObj_GetRenderedBitmap(document, page, text, scale)
    return bool(bitmap) and _has_ink(bitmap)


def _close_up(page: Any, text: Any, place: _Place) -> tuple[int, ...]:
    """Where to draw the page, and how large, so that `text` fills the bitmap."""
    box = _bounds(text)
    for matrix in place.matrices:
        box = PdfMatrix(*matrix).on_rect(*box)
    sides = pdfium.FPDF_GetPageWidthF(page), pdfium.FPDF_GetPageHeightF(page)
    width, height = (round(side * _zoom(*box)) for side in sides)
    centre, x, y = ((box[0] + box[2]) / 2, (box[1] + box[3]) / 2), c_int(), c_int()
    pdfium.FPDF_PageToDevice(page, 0, 0, width, height, 0, *centre, x, y)
    return _DOTS // 2 - x.value, _DOTS // 2 - y.value, width, height


def _bounds(drawn: Any) -> tuple[float, ...]:
    edges = [c_float() for _ in range(4)]
    pdfium.FPDFPageObj_GetBounds(drawn, *edges)
    return tuple(edge.value for edge in edges)


def _zoom(left: float, bottom: float, right: float, top: float) -> float:
    return _DOTS / max(1, right - left, top - bottom)


def _is_blank(page: Any, objects: list[Any], view: tuple[int, ...]) -> bool:
    """Whether `objects` draw nothing on a page where nothing else is active."""
    bitmap = pdfium.FPDFBitmap_Create(_DOTS, _DOTS, True)
    pdfium.FPDFBitmap_FillRect(bitmap, 0, 0, _DOTS, _DOTS, 0)
    _set_active(objects, is_active=True)
    pdfium.FPDF_RenderPageBitmap(bitmap, page, *view, 0, 0)
    _set_active(objects, is_active=False)
    return not _has_ink(bitmap)


def _has_ink(bitmap: Any) -> bool:
    """It frees `bitmap` too."""
    length = pdfium.FPDFBitmap_GetStride(bitmap) * pdfium.FPDFBitmap_GetHeight(bitmap)
    dots = string_at(pdfium.FPDFBitmap_GetBuffer(bitmap), length)
    pdfium.FPDFBitmap_Destroy(bitmap)
    return dots != bytes(length)
