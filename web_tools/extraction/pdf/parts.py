"""What passes between the steps of reading a file, each of which may run in another process."""

from msgspec import Struct


class Paragraph(Struct, array_like=True, gc=False):
    """Markdown that starts at the height `y`. Only prose has a `size`, and can be a heading.

    A table has the left and right edge of each of its `columns`. `header_rows` counts those of
    its rows that are plainly names. It `fills_page` if it ends near the page's foot.
    """

    text: str
    y: float = 0
    size: float = 0
    lines: int = 0
    font: str = ""
    bold: bool = False
    is_named_heading: bool = False
    columns: tuple[tuple[float, float], ...] = ()
    header_rows: int = 0
    fills_page: bool = False


class Sheet(Struct):
    """One page. It is a picture if it draws something, and little or none of that is text."""

    number: int
    paragraphs: list[Paragraph]
    is_picture: bool = False
    is_recognised: bool = False
    has_hidden_text: bool = False


class Task(Struct):
    """Some pages to read, from 1; or one to recognise."""

    numbers: list[int]
    is_ocr: bool = False
    has_layers: bool = False


class Progress(Struct):
    """The pages that a step has read, and the tasks that can now run side by side."""

    sheets: list[Sheet] = []
    tasks: list[Task] = []
