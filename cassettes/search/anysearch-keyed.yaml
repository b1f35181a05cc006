# Recorded from loopback stand-ins, not the live services.
version: 1
interactions:
- request:
    method: POST
    uri: https://api.anysearch.com/v1/search
    body: '{"query":"python asyncio timeout","max_results":3}'
    headers:
      host:
      - api.anysearch.com
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      content-length:
      - '50'
      content-type:
      - application/json
      authorization:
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
         "code": 0,
         "message": "success",
         "data": {
          "results": [
           {
            "title": "Timeouts in Python asyncio",
            "url": "https://docs.example.org/asyncio/timeouts",
            "snippet": "asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up.",
            "content": null
           },
           {
            "title": "Task groups in Python asyncio",
            "url": "https://docs.example.org/asyncio/task-groups",
            "snippet": "asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others.",
            "content": null
           },
           {
            "title": "Why does my asyncio timeout never fire?",
            "url": "https://forum.example.net/t/timeout-never-fires",
            "snippet": "A timeout can only fire at an await. Blocking calls such as time.sleep() hold the event loop, so the deadline passes unnoticed.",
            "content": null
           }
          ]
         }
        }
- request:
    method: POST
    uri: https://api.anysearch.com/v1/search
    body: '{"query":"python asyncio timeout -site:example.net","max_results":3,"language":"en","zone":"intl"}'
    headers:
      host:
      - api.anysearch.com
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
      authorization:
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
         "code": 0,
         "message": "success",
         "data": {
          "results": [
           {
            "title": "Timeouts in Python asyncio",
            "url": "https://docs.example.org/asyncio/timeouts",
            "snippet": "asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up.",
            "content": null
           },
           {
            "title": "Task groups in Python asyncio",
            "url": "https://docs.example.org/asyncio/task-groups",
            "snippet": "asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others.",
            "content": null
           },
           {
            "title": "HTTP retries with backoff and jitter",
            "url": "https://blog.example.com/retries-with-jitter",
            "snippet": "Retry only the faults that may pass, wait longer each time, and add a random part so that clients do not all come back together.",
            "content": null
           }
          ]
         }
        }
- request:
    method: POST
    uri: https://api.anysearch.com/v1/search
    body: '{"query":"python asyncio timeout","max_results":2}'
    headers:
      host:
      - api.anysearch.com
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      content-length:
      - '50'
      content-type:
      - application/json
      authorization:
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
         "code": 0,
         "message": "success",
         "data": {
          "results": [
           {
            "title": "Timeouts in Python asyncio",
            "url": "https://docs.example.org/asyncio/timeouts",
            "snippet": "asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up.",
            "content": null
           },
           {
            "title": "Task groups in Python asyncio",
            "url": "https://docs.example.org/asyncio/task-groups",
            "snippet": "asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others.",
            "content": null
           }
          ]
         }
        }
