# Recorded from loopback stand-ins, not the live services.
version: 1
interactions:
- request:
    method: POST
    uri: https://api.deepseek.com/anthropic/v1/messages
    body: '{"model":"deepseek-flash","max_tokens":4096,"messages":[{"role":"user","content":"Search the web for this query, then answer in two sentences: python asyncio timeout"}],"tools":[{"type":"web_search_20250305","name":"web_search","max_uses":5}]}'
    headers:
      host:
      - api.deepseek.com
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      anthropic-version:
      - '2023-06-01'
      content-length:
      - '243'
      content-type:
      - application/json
      x-api-key:
      - SCRUBBED
  response:
    status:
      code: 200
      message: '-'
    headers:
      content-type:
      - application/json
    body:
      string: |-
        {
         "type": "message",
         "role": "assistant",
         "content": [
          {
           "type": "text",
           "text": "I will search for that."
          },
          {
           "type": "server_tool_use",
           "id": "call_1",
           "name": "web_search",
           "input": {}
          },
          {
           "type": "web_search_tool_result",
           "tool_use_id": "call_1",
           "content": [
            {
             "type": "web_search_result",
             "url": "https://docs.example.org/asyncio/timeouts",
             "title": "Timeouts in Python asyncio",
             "page_age": null
            },
            {
             "type": "web_search_result",
             "url": "https://docs.example.org/asyncio/task-groups",
             "title": "Task groups in Python asyncio",
             "page_age": null
            },
            {
             "type": "web_search_result",
             "url": "https://forum.example.net/t/timeout-never-fires",
             "title": "Why does my asyncio timeout never fire?",
             "page_age": null
            },
            {
             "type": "web_search_result",
             "url": "https://blog.example.com/retries-with-jitter",
             "title": "HTTP retries with backoff and jitter",
             "page_age": null
            },
            {
             "type": "web_search_result",
             "url": "https://blog.example.com/rank-fusion",
             "title": "Merging search results by reciprocal rank fusion",
             "page_age": null
            },
            {
             "type": "web_search_result",
             "url": "https://example.com/",
             "title": "Example Domain",
             "page_age": null
            }
           ]
          },
          {
           "type": "text",
           "text": "The search found "
          },
          {
           "type": "text",
           "text": "6 pages.",
           "citations": [
            {
             "type": "web_search_result_location",
             "url": "https://docs.example.org/asyncio/timeouts",
             "cited_text": "asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up."
            },
            {
             "type": "web_search_result_location",
             "url": "https://docs.example.org/asyncio/task-groups",
             "cited_text": "asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others."
            }
           ]
          }
         ],
         "stop_reason": "end_turn"
        }
- request:
    method: POST
    uri: https://api.deepseek.com/anthropic/v1/messages
    body: '{"model":"deepseek-flash","max_tokens":4096,"messages":[{"role":"user","content":"Search the web for this query, then answer in two sentences: python asyncio timeout -site:example.net"}],"tools":[{"type":"web_search_20250305","name":"web_search","max_uses":5}]}'
    headers:
      host:
      - api.deepseek.com
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      anthropic-version:
      - '2023-06-01'
      content-length:
      - '261'
      content-type:
      - application/json
      x-api-key:
      - SCRUBBED
  response:
    status:
      code: 200
      message: '-'
    headers:
      content-type:
      - application/json
    body:
      string: |-
        {
         "type": "message",
         "role": "assistant",
         "content": [
          {
           "type": "text",
           "text": "I will search for that."
          },
          {
           "type": "server_tool_use",
           "id": "call_1",
           "name": "web_search",
           "input": {}
          },
          {
           "type": "web_search_tool_result",
           "tool_use_id": "call_1",
           "content": [
            {
             "type": "web_search_result",
             "url": "https://docs.example.org/asyncio/timeouts",
             "title": "Timeouts in Python asyncio",
             "page_age": null
            },
            {
             "type": "web_search_result",
             "url": "https://docs.example.org/asyncio/task-groups",
             "title": "Task groups in Python asyncio",
             "page_age": null
            },
            {
             "type": "web_search_result",
             "url": "https://blog.example.com/retries-with-jitter",
             "title": "HTTP retries with backoff and jitter",
             "page_age": null
            },
            {
             "type": "web_search_result",
             "url": "https://blog.example.com/rank-fusion",
             "title": "Merging search results by reciprocal rank fusion",
             "page_age": null
            },
            {
             "type": "web_search_result",
             "url": "https://example.com/",
             "title": "Example Domain",
             "page_age": null
            }
           ]
          },
          {
           "type": "text",
           "text": "The search found "
          },
          {
           "type": "text",
           "text": "5 pages.",
           "citations": [
            {
             "type": "web_search_result_location",
             "url": "https://docs.example.org/asyncio/timeouts",
             "cited_text": "asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up."
            },
            {
             "type": "web_search_result_location",
             "url": "https://docs.example.org/asyncio/task-groups",
             "cited_text": "asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others."
            }
           ]
          }
         ],
         "stop_reason": "end_turn"
        }
- request:
    method: POST
    uri: https://api.deepseek.com/anthropic/v1/messages
    body: '{"model":"deepseek-flash","max_tokens":4096,"messages":[{"role":"user","content":"Search the web for this query, then answer in two sentences: python asyncio timeout"}],"tools":[{"type":"web_search_20250305","name":"web_search","max_uses":5}]}'
    headers:
      host:
      - api.deepseek.com
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      anthropic-version:
      - '2023-06-01'
      content-length:
      - '243'
      content-type:
      - application/json
      x-api-key:
      - SCRUBBED
  response:
    status:
      code: 200
      message: '-'
    headers:
      content-type:
      - application/json
    body:
      string: |-
        {
         "type": "message",
         "role": "assistant",
         "content": [
          {
           "type": "text",
           "text": "I will search for that."
          },
          {
           "type": "server_tool_use",
           "id": "call_1",
           "name": "web_search",
           "input": {}
          },
          {
           "type": "web_search_tool_result",
           "tool_use_id": "call_1",
           "content": [
            {
             "type": "web_search_result",
             "url": "https://docs.example.org/asyncio/timeouts",
             "title": "Timeouts in Python asyncio",
             "page_age": null
            },
            {
             "type": "web_search_result",
             "url": "https://docs.example.org/asyncio/task-groups",
             "title": "Task groups in Python asyncio",
             "page_age": null
            },
            {
             "type": "web_search_result",
             "url": "https://forum.example.net/t/timeout-never-fires",
             "title": "Why does my asyncio timeout never fire?",
             "page_age": null
            },
            {
             "type": "web_search_result",
             "url": "https://blog.example.com/retries-with-jitter",
             "title": "HTTP retries with backoff and jitter",
             "page_age": null
            },
            {
             "type": "web_search_result",
             "url": "https://blog.example.com/rank-fusion",
             "title": "Merging search results by reciprocal rank fusion",
             "page_age": null
            },
            {
             "type": "web_search_result",
             "url": "https://example.com/",
             "title": "Example Domain",
             "page_age": null
            }
           ]
          },
          {
           "type": "text",
           "text": "The search found "
          },
          {
           "type": "text",
           "text": "6 pages.",
           "citations": [
            {
             "type": "web_search_result_location",
             "url": "https://docs.example.org/asyncio/timeouts",
             "cited_text": "asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up."
            },
            {
             "type": "web_search_result_location",
             "url": "https://docs.example.org/asyncio/task-groups",
             "cited_text": "asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others."
            }
           ]
          }
         ],
         "stop_reason": "end_turn"
        }
