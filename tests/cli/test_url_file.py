import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from web_tools import InvalidRequestError
from web_tools.cli.url_file import read_url_file

A, B = "https://a.test/ä", "https://b.test/map/@1,2;z?to=3,4"


@pytest.mark.parametrize(
    "text",
    [
        f"{A}\n{B}",
        f"\ufeffMy links, 2027\r\n\r\n# a, b\r\n  {A}  # why\r\n#{A}/old\r\n<{B}>\r\n{A}\r\n",
        f"url\r{A}\r{B}\r",
        f'"URL"\n"{A}"\n"{B}"\n',
        f'name,url\n"Smith, J",{A}\n"two\nlines","{B}"\n,\n',
        f'sep=;\nReport;;\n;;\nAdresse;Titel;\n{A};eins;\n"{B}";zwei;\n',
        f"1\t{A}\tnote\n2\t{B}\t\n",
        f'#,Image URL,URL\n1,https://c.test/1.png,{A}\n2,https://c.test/2.png,"{B}"\n',
        f'{A},First page\n"{B}",Second\n',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_file_as_people_save_it(text, encoding):
    found = read_url_file(text.encode(encoding))
    assert (found.urls, found.bad_lines) == ([A, B], [])


def test_a_comma_within_a_url_is_no_column():
    assert read_url_file(f"url\n{B}\n{B}5\n".encode()).urls == [B, B + "5"]


def test_bad_lines_are_reported_by_number_and_the_rest_go_on(tmp_path):
    file = tmp_path / "urls.txt"
    lines = ["Links", "a.test/page", A, "", "oops", "https://me:hunter2@a.test/", f"{A} {A}", B]
    file.write_text("\n".join(lines), encoding="utf-8")
    found = read_url_file(file)
    assert found.urls == [A, B]
    assert [line.number for line in found.bad_lines] == [2, 5, 6, 7]
    assert str(found.bad_lines[0]).startswith("line 2: a.test/page: The URL must start with http")
    assert "hunter2" not in repr(found)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no URL"),
        (b"PK\x03\x04", "Save it as CSV"),
        (f"old,new\n{A},{A}\n".encode(), "Columns 1 and 2"),
        (f'url,note\n{A},"open\n{A}2,x\n{A}3,y\n'.encode(), "Line 2"),
        ("no-such-file.txt", "cannot be read"),
    ],
)
def test_a_file_that_cannot_be_used_says_why(content, message):
    with pytest.raises(InvalidRequestError, match=message):
        read_url_file(content)


@given(
    notes=st.lists(st.text('ab ,;|"\n', max_size=6), min_size=1, max_size=4),
    delimiter=st.sampled_from(",;\t"),
    url_first=st.booleans(),
)
def test_whatever_a_spreadsheet_writes_is_read_back(notes, delimiter, url_first):
    urls = [f"{B}{number}" for number in range(len(notes))]
    rows = [("url", "note"), *zip(urls, notes, strict=True)]
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows(row if url_first else row[::-1] for row in rows)
    assert read_url_file(file.getvalue().encode()).urls == urls
