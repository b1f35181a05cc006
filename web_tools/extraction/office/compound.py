"""The compound file in which Office 95 to 2003 kept its streams."""

import io
from contextlib import suppress

import olefile

from web_tools.extraction.office.package import damaged

_SUMMARY = "\x05SummaryInformation"
_CODE_PAGE = 1
_PROPERTIES = {"title": 2, "subject": 3, "creator": 4}


class Compound:
    def __init__(self, content: bytes) -> None:
        self._buffer = io.BytesIO(content)
        self._size = len(content)
        try:
            self._file = olefile.OleFileIO(self._buffer)
        except OSError:
            raise damaged("it is cut short, or its index is broken") from None

    def has(self, name: str) -> bool:
        return bool(self._file.exists(name))

    def has_objects(self) -> bool:
        """Whether other programs' files are embedded in it, as Word and Excel do that."""
        return any(path[0].startswith(("ObjectPool", "MBD")) for path in self._file.listdir())

    def read(self, name: str) -> bytes:
        size = self._file.get_size(name) if self.has(name) else None
        # A loop in the index could make a stream far longer than the file.
        data: bytes = self._file.openstream(name).read() if size and size < self._size else b""
        if len(data) != size:
            raise damaged("it is cut short, or a part of it is missing")
        return data

    def replacing(self, name: str, data: bytes) -> bytes:
        """The file with `data` in place of a stream of the same length."""
        self._file.write_stream(name, data)
        return self._buffer.getvalue()

    def properties(self) -> dict[str, str]:
        with suppress(OSError, LookupError, TypeError):  # the text is worth having without them
            found = self._file.getproperties(_SUMMARY)
            encoding = f"cp{found.get(_CODE_PAGE, 1252) & 0xFFFF}"
            values = {name: found.get(number) or "" for name, number in _PROPERTIES.items()}
            return {
                name: value.decode(encoding, "replace") if isinstance(value, bytes) else str(value)
                for name, value in values.items()
            }
        return {}
