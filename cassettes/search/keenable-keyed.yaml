# Recorded from loopback stand-ins, not the live services.
version: 1
interactions:
- request:
    method: POST
    uri: https://api.keenable.ai/v1/search
    body: '{"query":"python asyncio timeout","max_results":3,"snippet_max_length":300,"disable_cards":true}'
    headers:
      host:
      - api.keenable.ai
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      x-keenable-title:
      - agent-web-tools
      content-length:
      - '96'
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
         "query": "python asyncio timeout",
         "mode": "pro",
         "results": [
          {
           "title": "Timeouts in Python asyncio",
           "url": "https://docs.example.org/asyncio/timeouts",
           "description": "",
           "snippet": "asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up.",
           "published_at": "2026-11-02T00:00:00Z",
           "acquired_at": "2026-12-31T00:00:00Z"
          },
          {
           "title": "Task groups in Python asyncio",
           "url": "https://docs.example.org/asyncio/task-groups",
           "description": "",
           "snippet": "asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others.",
           "published_at": "2026-10-12T00:00:00Z",
           "acquired_at": "2026-12-31T00:00:00Z"
          },
          {
           "title": "Why does my asyncio timeout never fire?",
           "url": "https://forum.example.net/t/timeout-never-fires",
           "description": "",
           "snippet": "A timeout can only fire at an await. Blocking calls such as time.sleep() hold the event loop, so the deadline passes unnoticed.",
           "published_at": "2026-12-05T00:00:00Z",
           "acquired_at": "2026-12-31T00:00:00Z"
          }
         ]
        }
- request:
    method: POST
    uri: https://api.keenable.ai/v1/search
    body: '{"query":"python asyncio timeout","max_results":3,"snippet_max_length":300,"published_after":"2026-01-02","exclude_domains":["example.net"],"disable_cards":true}'
    headers:
      host:
      - api.keenable.ai
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      x-keenable-title:
      - agent-web-tools
      content-length:
      - '161'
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
         "query": "python asyncio timeout",
         "mode": "pro",
         "results": [
          {
           "title": "Timeouts in Python asyncio",
           "url": "https://docs.example.org/asyncio/timeouts",
           "description": "",
           "snippet": "asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up.",
           "published_at": "2026-11-02T00:00:00Z",
           "acquired_at": "2026-12-31T00:00:00Z"
          },
          {
           "title": "Task groups in Python asyncio",
           "url": "https://docs.example.org/asyncio/task-groups",
           "description": "",
           "snippet": "asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others.",
           "published_at": "2026-10-12T00:00:00Z",
           "acquired_at": "2026-12-31T00:00:00Z"
          },
          {
           "title": "HTTP retries with backoff and jitter",
           "url": "https://blog.example.com/retries-with-jitter",
           "description": "",
           "snippet": "Retry only the faults that may pass, wait longer each time, and add a random part so that clients do not all come back together.",
           "published_at": "2026-09-21T00:00:00Z",
           "acquired_at": "2026-12-31T00:00:00Z"
          }
         ]
        }
- request:
    method: POST
    uri: https://api.keenable.ai/v1/search
    body: '{"query":"python asyncio timeout","max_results":2,"snippet_max_length":300,"disable_cards":true}'
    headers:
      host:
      - api.keenable.ai
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      x-keenable-title:
      - agent-web-tools
      content-length:
      - '96'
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
         "query": "python asyncio timeout",
         "mode": "pro",
         "results": [
          {
           "title": "Timeouts in Python asyncio",
           "url": "https://docs.example.org/asyncio/timeouts",
           "description": "",
           "snippet": "asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up.",
           "published_at": "2026-11-02T00:00:00Z",
           "acquired_at": "2026-12-31T00:00:00Z"
          },
          {
           "title": "Task groups in Python asyncio",
           "url": "https://docs.example.org/asyncio/task-groups",
           "description": "",
           "snippet": "asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others.",
           "published_at": "2026-10-12T00:00:00Z",
           "acquired_at": "2026-12-31T00:00:00Z"
          }
         ]
        }
