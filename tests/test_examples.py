import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from examples.scripted import Call, next_move
from tests.rig.site import FACT
from web_tools.tools import WebTools

ROOT = Path(__file__).parents[1]
NO_NETWORK = """
import os, sys
events = ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname")
sys.addaudithook(lambda event, _: event in events and os._exit(99))
"""


@pytest.mark.parametrize("name", ["langchain_agent.py", "llama_index_agent.py"])
def test_an_example_answers_offline_from_any_folder_whatever_is_set(name, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(NO_NETWORK)
    settings = {"PYTHONPATH": str(tmp_path), "EXA_API_KEY": "unused", "LANGSMITH_TRACING": "true"}
    done = subprocess.run(
        [sys.executable, ROOT / "examples" / name],
        cwd=tmp_path,
        env=os.environ | settings,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("Offline: a scripted model")
    assert re.findall(r"web_\w+", done.stdout) == ["web_search", "web_fetch"]
    assert "Answer: Before Python 3.11, use asyncio.wait_for()" in done.stdout
    assert done.stdout.endswith("Source: https://docs.example.org/asyncio/timeouts\n")


def scripted_answer(site):
    tools, replies = WebTools(site.client()), []
    while isinstance(move := next_move("What is the keeper's boat named?", replies), Call):
        replies.append(tools[move.tool].call(**move.arguments).text)
    return move


def test_the_scripted_model_quotes_the_first_page_that_opens(site):
    site.finds({"url": site.missing}, {"url": site.handbook})
    answer = scripted_answer(site)
    assert FACT in answer
    assert answer.endswith(f"Source: {site.handbook}")


def test_the_scripted_model_invents_no_answer(site):
    site.finds({"url": site.missing, "content": FACT})
    assert scripted_answer(site).startswith("I found no answer. The last reply began: HTTP 404")


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.name)
def test_a_saved_notebook_is_a_whole_offline_run_and_names_no_local_path(path):
    text = path.read_text("utf-8")
    cells = [cell for cell in json.loads(text)["cells"] if cell["cell_type"] == "code"]
    outputs = [output for cell in cells for output in cell["outputs"]]
    assert [cell["execution_count"] for cell in cells] == list(range(1, len(cells) + 1))
    assert outputs[0]["text"][0].startswith("Offline: ")
    assert not any(output["output_type"] == "error" for output in outputs)
    assert f"{ROOT}/notebooks" not in text
    assert not re.search(r"site-packages|\.cache/|ipykernel_\d", text)
