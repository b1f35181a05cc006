"""Text on a layer that is switched off. PDFium reads it, but does not draw it: that is the test."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from ctypes import POINTER, c_float, c_ulong, c_ushort, cast, create_string_buffer, string_at
from itertools import chain
from typing import Any

import pypdfium2.raw as pdfium

_LAYERS = b"/OCProperties"
_PACKED_OBJECTS = re.compile(rb"/ObjStm.{0,300}?stream\r?\n", re.DOTALL)
_MOST_PACKED_BYTES = 2_000_000
_DOTS = 600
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


def split_by_layers(document: Any, page: Any) -> tuple[list[Any], list[Any]]:
    """The page's objects that are hidden text, and the others."""
    layers = defaultdict(list)
    count = pdfium.FPDFPage_CountObjects(page)
    for layer, drawn in _leaves((pdfium.FPDFPage_GetObject(page, at) for at in range(count)), ()):
        layers[layer].append(drawn)
    others = layers.pop((), [])
    if not layers:
        return [], others
    hidden: list[Any] = []
    _set_active(everything := list(chain(others, *layers.values())), is_active=False)
    for rank, objects in enumerate(sorted(layers.values(), key=len, reverse=True)):
        is_off = rank < _MOST_TESTS and _is_blank(page, objects)
        for drawn in objects:
            (hidden if is_off and _leaves_ink(document, page, drawn) else others).append(drawn)
    _set_active(everything, is_active=True)
    return hidden, others


def leave_out(objects: list[Any]) -> None:
    """Until the page is loaded again."""
    _set_active(objects, is_active=False)
    for drawn in objects:  # Else PDFium skips the same text in the same place, as a copy of it.
        pdfium.FPDFPageObj_Transform(drawn, 1, 0, 0, 1, _FAR, _FAR)


def _set_active(objects: list[Any], *, is_active: bool) -> None:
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
        elif kind == pdfium.FPDF_PAGEOBJ_TEXT:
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


def _leaves_ink(document: Any, page: Any, text: Any) -> bool:
    """Whether it would show with its layer on: not if it is from OCR, or its font is missing."""
    left, bottom, right, top = (c_float() for _ in range(4))
    pdfium.FPDFPageObj_GetBounds(text, left, bottom, right, top)
    sides = pdfium.FPDF_GetPageWidthF(page), pdfium.FPDF_GetPageHeightF(page)
    scale = _DOTS / max(*sides, right.value - left.value, top.value - bottom.value, 1)
    bitmap = pdfium.FPDFTextObj_GetRenderedBitmap(document, page, text, scale)
    return bool(bitmap) and _has_ink(bitmap)


def _is_blank(page: Any, objects: list[Any]) -> bool:
    """Whether `objects` draw nothing on a page where nothing else is active."""
    bitmap = pdfium.FPDFBitmap_Create(_DOTS, _DOTS, True)
    pdfium.FPDFBitmap_FillRect(bitmap, 0, 0, _DOTS, _DOTS, 0)
    _set_active(objects, is_active=True)
    pdfium.FPDF_RenderPageBitmap(bitmap, page, 0, 0, _DOTS, _DOTS, 0, 0)
    _set_active(objects, is_active=False)
    return not _has_ink(bitmap)


def _has_ink(bitmap: Any) -> bool:
    """It frees `bitmap` too."""
    length = pdfium.FPDFBitmap_GetStride(bitmap) * pdfium.FPDFBitmap_GetHeight(bitmap)
    dots = string_at(pdfium.FPDFBitmap_GetBuffer(bitmap), length)
    pdfium.FPDFBitmap_Destroy(bitmap)
    return dots != bytes(length)
