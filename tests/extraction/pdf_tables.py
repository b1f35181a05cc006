"""Random tables in the usual styles, each set between paragraphs of a PDF, with its true cells."""

import io
import random
import re

from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.platypus import Paragraph, SimpleDocTemplate, Spacer, Table

STYLES = {
    "grid": [("GRID", (0, 0), (-1, -1), 0.5, "black")],
    "rows": [("LINEBELOW", (0, 0), (-1, -1), 0.5, "grey")],
    "columns": [
        ("BOX", (0, 0), (-1, -1), 0.5, "black"),
        ("LINEAFTER", (0, 0), (-1, -1), 0.5, "black"),
    ],
    "book": [
        ("LINEABOVE", (0, 0), (-1, 0), 1, "black"),
        ("LINEBELOW", (0, -1), (-1, -1), 1, "black"),
    ],
    "stripes": [("ROWBACKGROUNDS", (0, 0), (-1, -1), ["#dddddd", None])],
    "bare": [],
}
WORDS = (  # noqa: SIM905
    "harbour tide gauge pier cargo vessel berth dredging pilot channel freight quay ferry buoy "
    "of and for income costs other total net deferred"
).split()
NUMBERS = (
    lambda rng: str(rng.randrange(100)),
    lambda rng: f"{rng.randrange(10 ** rng.randint(2, 7)):,}",
    lambda rng: f"{rng.randrange(10 ** rng.randint(3, 6)):,}".replace(",", " "),
    lambda rng: f"{rng.uniform(-50, 99):.2f}",
    lambda rng: f"{rng.uniform(0, 99):.1f}%",
    lambda rng: rng.choice(["${:,}", "({:,})", "{:,}"]).format(rng.randrange(90_000)),
)


def random_table(seed, style):
    """The file, the rows of the header, and the rows of the body."""
    rng = random.Random(seed)

    def phrase(fewest, most):
        return " ".join(rng.choices(WORDS, k=rng.randint(fewest, most))).capitalize()

    count, size = rng.randint(2, 6), rng.choice([8, 9, 10])
    makers = [rng.choice(NUMBERS) for _ in range(count)]
    if rng.random() < 0.25:
        makers[rng.choice([0, -1])] = lambda _: phrase(1, 2)
    gaps, longest = rng.choice([0, 0, 0.15, 0.3]), rng.choice([2, 3, 7])
    body = []
    for at in range(rng.randint(3, 14)):
        cells = [rng.choice(["", "", "-"]) if rng.random() < gaps else make(rng) for make in makers]
        body.append([phrase(1, longest), *(cells if at else [make(rng) for make in makers])])
    years = rng.random() < 0.3
    names = [str(2010 + at) if years else phrase(1, 2) for at in range(count)]
    header = [[rng.choice(["", "Item"]), *names]]
    commands = [
        *STYLES[style],
        ("VALIGN", (0, 0), (-1, -1), rng.choice(["TOP", "MIDDLE", "BOTTOM"])),
    ]
    if count in (4, 6) and rng.random() < 0.5:
        half = count // 2
        header.insert(0, ["", *["Arrivals"] * half, *["Departures"] * half])
        commands += [("SPAN", (1, 0), (half, 0)), ("SPAN", (half + 1, 0), (count, 0))]
    if style in ("book", "columns"):
        commands.append(("LINEBELOW", (0, len(header) - 1), (-1, len(header) - 1), 0.5, "black"))
    padding = rng.choice([0.5, 1.5, 3])
    commands += [(side, (0, 0), (-1, -1), padding) for side in ("TOPPADDING", "BOTTOMPADDING")]
    font, bold = rng.choice([("Helvetica", "Helvetica-Bold"), ("Times-Roman", "Times-Bold")])
    alignment = rng.choice([1, 2, 2])

    def cell(text, row, column):
        name = bold if row < len(header) else font
        side = 1 if row < len(header) - 1 else alignment if column else 0
        settings = {"fontName": name, "fontSize": size, "leading": 1.2 * size, "alignment": side}
        return Paragraph(text, ParagraphStyle("cell", **settings))

    widths = [rng.choice([110, 150])]
    for at in range(1, count + 1):
        texts = [*header[-1][at].split(), *(row[at] for row in body)]
        widths.append(max(stringWidth(text, bold, size) for text in texts) + rng.choice([13, 22]))
    rows = [[cell(text, y, x) for x, text in enumerate(row)] for y, row in enumerate(header + body)]
    prose = ParagraphStyle("prose", fontName=font, alignment=rng.choice([0, 4]))
    story = [
        Paragraph(phrase(30, 70) + ".", prose),
        Spacer(1, 8),
        Paragraph(f"Table 3: {phrase(2, 6)}", prose),
        Spacer(1, 4),
        Table(rows, widths, style=commands),
        Spacer(1, 10),
        Paragraph(phrase(10, 70) + ".", prose),
    ]
    SimpleDocTemplate(file := io.BytesIO(), pagesize=(720, 842), invariant=True).build(story)
    return file.getvalue(), header, body


def rows_of(markdown):
    """The cells of every pipe table in `markdown`."""
    lines = [line for line in markdown.splitlines() if re.match(r"\|(?! ?-{3})", line)]
    return [[cell.strip() for cell in line[1:-1].split("|")] for line in lines]
