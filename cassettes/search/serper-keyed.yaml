# Recorded from loopback stand-ins, not the live services.
version: 1
interactions:
- request:
    method: POST
    uri: https://google.serper.dev/search
    body: '{"q":"python asyncio timeout","num":3}'
    headers:
      host:
      - google.serper.dev
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      content-length:
      - '38'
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
         "searchParameters": {
          "q": "python asyncio timeout"
         },
         "credits": 1,
         "organic": [
          {
           "title": "Timeouts in Python asyncio",
           "link": "https://docs.example.org/asyncio/timeouts",
           "snippet": "asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up.",
           "date": "Nov 02, 2026"
          },
          {
           "title": "Task groups in Python asyncio",
           "link": "https://docs.example.org/asyncio/task-groups",
           "snippet": "asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others.",
           "date": "Oct 12, 2026"
          },
          {
           "title": "Why does my asyncio timeout never fire?",
           "link": "https://forum.example.net/t/timeout-never-fires",
           "snippet": "A timeout can only fire at an await. Blocking calls such as time.sleep() hold the event loop, so the deadline passes unnoticed.",
           "date": "Dec 05, 2026"
          }
         ]
        }
- request:
    method: POST
    uri: https://google.serper.dev/search
    body: '{"q":"python asyncio timeout -site:example.net","num":3,"gl":"us","hl":"en","tbs":"qdr:y"}'
    headers:
      host:
      - google.serper.dev
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      content-length:
      - '90'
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
         "searchParameters": {
          "q": "python asyncio timeout -site:example.net"
         },
         "credits": 1,
         "organic": [
          {
           "title": "Timeouts in Python asyncio",
           "link": "https://docs.example.org/asyncio/timeouts",
           "snippet": "asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up.",
           "date": "Nov 02, 2026"
          },
          {
           "title": "Task groups in Python asyncio",
           "link": "https://docs.example.org/asyncio/task-groups",
           "snippet": "asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others.",
           "date": "Oct 12, 2026"
          },
          {
           "title": "HTTP retries with backoff and jitter",
           "link": "https://blog.example.com/retries-with-jitter",
           "snippet": "Retry only the faults that may pass, wait longer each time, and add a random part so that clients do not all come back together.",
           "date": "Sep 21, 2026"
          }
         ]
        }
- request:
    method: POST
    uri: https://google.serper.dev/news
    body: '{"q":"python asyncio timeout","num":2}'
    headers:
      host:
      - google.serper.dev
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      content-length:
      - '38'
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
         "searchParameters": {
          "q": "python asyncio timeout"
         },
         "credits": 1,
         "news": [
          {
           "title": "Timeouts in Python asyncio",
           "link": "https://docs.example.org/asyncio/timeouts",
           "snippet": "asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up.",
           "date": "Nov 02, 2026"
          },
          {
           "title": "Task groups in Python asyncio",
           "link": "https://docs.example.org/asyncio/task-groups",
           "snippet": "asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others.",
           "date": "Oct 12, 2026"
          }
         ]
        }
