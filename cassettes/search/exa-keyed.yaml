# Recorded from loopback stand-ins, not the live services.
version: 1
interactions:
- request:
    method: POST
    uri: https://api.exa.ai/search
    body: '{"query":"python asyncio timeout","numResults":3,"contents":{"highlights":true}}'
    headers:
      host:
      - api.exa.ai
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      content-length:
      - '80'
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
         "requestId": "0",
         "results": [
          {
           "id": "https://docs.example.org/asyncio/timeouts",
           "url": "https://docs.example.org/asyncio/timeouts",
           "title": "Timeouts in Python asyncio",
           "publishedDate": "2026-11-02T00:00:00.000Z",
           "highlights": [
            "asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up."
           ]
          },
          {
           "id": "https://docs.example.org/asyncio/task-groups",
           "url": "https://docs.example.org/asyncio/task-groups",
           "title": "Task groups in Python asyncio",
           "publishedDate": "2026-10-12T00:00:00.000Z",
           "highlights": [
            "asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others."
           ]
          },
          {
           "id": "https://forum.example.net/t/timeout-never-fires",
           "url": "https://forum.example.net/t/timeout-never-fires",
           "title": "Why does my asyncio timeout never fire?",
           "publishedDate": "2026-12-05T00:00:00.000Z",
           "highlights": [
            "A timeout can only fire at an await. Blocking calls such as time.sleep() hold the event loop, so the deadline passes unnoticed."
           ]
          }
         ]
        }
- request:
    method: POST
    uri: https://api.exa.ai/search
    body: '{"query":"python asyncio timeout","numResults":3,"excludeDomains":["example.net"],"startPublishedDate":"2026-01-02","userLocation":"US","moderation":true,"contents":{"highlights":true}}'
    headers:
      host:
      - api.exa.ai
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      content-length:
      - '185'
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
         "requestId": "0",
         "results": [
          {
           "id": "https://docs.example.org/asyncio/timeouts",
           "url": "https://docs.example.org/asyncio/timeouts",
           "title": "Timeouts in Python asyncio",
           "publishedDate": "2026-11-02T00:00:00.000Z",
           "highlights": [
            "asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up."
           ]
          },
          {
           "id": "https://docs.example.org/asyncio/task-groups",
           "url": "https://docs.example.org/asyncio/task-groups",
           "title": "Task groups in Python asyncio",
           "publishedDate": "2026-10-12T00:00:00.000Z",
           "highlights": [
            "asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others."
           ]
          },
          {
           "id": "https://blog.example.com/retries-with-jitter",
           "url": "https://blog.example.com/retries-with-jitter",
           "title": "HTTP retries with backoff and jitter",
           "publishedDate": "2026-09-21T00:00:00.000Z",
           "highlights": [
            "Retry only the faults that may pass, wait longer each time, and add a random part so that clients do not all come back together."
           ]
          }
         ]
        }
- request:
    method: POST
    uri: https://api.exa.ai/search
    body: '{"query":"python asyncio timeout","numResults":2,"category":"news","contents":{"highlights":true}}'
    headers:
      host:
      - api.exa.ai
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      content-length:
      - '98'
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
         "requestId": "0",
         "results": [
          {
           "id": "https://docs.example.org/asyncio/timeouts",
           "url": "https://docs.example.org/asyncio/timeouts",
           "title": "Timeouts in Python asyncio",
           "publishedDate": "2026-11-02T00:00:00.000Z",
           "highlights": [
            "asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up."
           ]
          },
          {
           "id": "https://docs.example.org/asyncio/task-groups",
           "url": "https://docs.example.org/asyncio/task-groups",
           "title": "Task groups in Python asyncio",
           "publishedDate": "2026-10-12T00:00:00.000Z",
           "highlights": [
            "asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others."
           ]
          }
         ]
        }
