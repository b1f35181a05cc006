"""The schemas, through each vendor's real converter."""

import json

import pytest
from langchain_core.utils.function_calling import convert_to_openai_tool
from llama_index.core.utils import get_tokenizer

from langchain_web_tools import WebToolkit
from llama_index_web_tools import WebToolSpec

ARGUMENTS = [
    ["query", "count", "time_range", "domains", "read"],
    ["url", "query", "offset", "view"],
]
TOOLS = WebToolkit().get_tools()


@pytest.mark.parametrize(
    "pair",
    [
        [convert_to_openai_tool(tool) for tool in TOOLS],
        [convert_to_openai_tool(tool, strict=True) for tool in TOOLS],
        [tool.metadata.to_openai_tool() for tool in WebToolSpec().to_tool_list()],
    ],
    ids=["langchain", "langchain strict", "llama-index"],
)
def test_the_pair_takes_at_most_400_tokens(pair):
    assert [list(tool["function"]["parameters"]["properties"]) for tool in pair] == ARGUMENTS
    assert len(get_tokenizer()(json.dumps(pair))) <= 400


@pytest.mark.parametrize("tool", TOOLS, ids=lambda tool: tool.name)
def test_under_strict_mode_every_optional_argument_is_nullable_and_unbounded(tool):
    openai = convert_to_openai_tool(tool, strict=True)["function"]["parameters"]
    vendor = pytest.importorskip("langchain_anthropic", reason="needs the dev extra")
    anthropic = vendor.convert_to_anthropic_tool(tool, strict=True)["input_schema"]
    assert openai["required"] == list(openai["properties"])
    for schema in (openai, anthropic):
        assert schema["additionalProperties"] is False
        for optional in list(schema["properties"].values())[1:]:
            assert {"type": "null"} in optional["anyOf"]
        assert not any(
            f'"{key}"' in json.dumps(schema) for key in ("minimum", "maximum", "format", "$ref")
        )


def test_gemini_keeps_every_argument_and_the_enum():
    vendor = pytest.importorskip(
        "langchain_google_genai._function_utils", reason="needs the dev extra"
    )
    search, fetch = vendor.convert_to_genai_function_declarations(TOOLS)[0].function_declarations
    assert [list(tool.parameters.properties) for tool in (search, fetch)] == ARGUMENTS
    time_range = search.parameters.properties["time_range"]
    assert (time_range.enum, time_range.nullable) == (["day", "week", "month", "year"], True)
    assert search.parameters.properties["domains"].items.type.name == "STRING"
    assert (search.parameters.required, fetch.parameters.required) == (["query"], ["url"])
