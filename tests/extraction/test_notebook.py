import json

import pytest

from web_tools import extract

TABLE = "<table><tr><th>Port</th><th>Fee</th></tr><tr><td>North</td><td>5</td></tr></table>"


def notebook(*cells, **metadata):
    return json.dumps({"metadata": metadata, "nbformat": 4, "cells": cells})


def code(source, *outputs):
    return {"cell_type": "code", "source": source, "outputs": outputs}


def test_a_notebook_is_its_text_its_code_and_what_that_printed():
    content = notebook(
        {"cell_type": "markdown", "source": ["# Dues\n", "See [the list](list.html)."]},
        code(["x = '```'\n", "run()"], {"text": ["10%\r100%\n", "\x1b[1mdone\x1b[0m\n"]}),
        code("dues", {"data": {"text/html": TABLE, "text/plain": "Port ... Fee"}}),
        code("plot()", {"data": {"image/png": "AAAA", "text/plain": "<Figure size 6x4>"}}),
        code("1 / 0", {"ename": "ZeroDivisionError", "evalue": "by zero", "traceback": ["..."]}),
        code(""),
        padding="x" * 5000,
        kernelspec={"language": "python"},
    )
    page = extract(content.encode(), url="https://harbour.example/a", content_type="text/plain")
    assert page.markdown.split("\n\n") == [
        "# Dues\nSee [the list](https://harbour.example/list.html).",
        "````python\nx = '```'\nrun()\n````",
        "```output\n100%\ndone\n```",
        "```python\ndues\n```",
        "| Port | Fee |\n| --- | --- |\n| North | 5 |",
        "```python\nplot()\n```",
        "```python\n1 / 0\n```",
        "```output\nZeroDivisionError: by zero\n```",
    ]
    assert (page.title, page.content_type) == ("Dues", "application/x-ipynb+json")
    assert page.notes.keys() == {"pictures"}


@pytest.mark.parametrize("text", ['{"cell_type": "neuron"}', '{"cells": [{"cell_type": "T"}]}'])
def test_other_json_comes_as_it_is(text):
    page = extract(text)
    assert (page.markdown, page.content_type) == (text, "application/json")
