# Recorded from loopback stand-ins, not the live services.
version: 1
interactions:
- request:
    method: POST
    uri: https://api.tavily.com/search
    body: '{"query":"python asyncio timeout","max_results":3}'
    headers:
      host:
      - api.tavily.com
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      x-tavily-access-mode:
      - keyless
      content-length:
      - '50'
      content-type:
      - application/json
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
         "answer": null,
         "results": [
          {
           "url": "https://docs.example.org/asyncio/timeouts",
           "title": "Timeouts in Python asyncio",
           "content": "asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up.",
           "raw_content": null
          },
          {
           "url": "https://docs.example.org/asyncio/task-groups",
           "title": "Task groups in Python asyncio",
           "content": "asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others.",
           "raw_content": null
          },
          {
           "url": "https://forum.example.net/t/timeout-never-fires",
           "title": "Why does my asyncio timeout never fire?",
           "content": "A timeout can only fire at an await. Blocking calls such as time.sleep() hold the event loop, so the deadline passes unnoticed.",
           "raw_content": null
          }
         ]
        }
- request:
    method: POST
    uri: https://api.tavily.com/search
    body: '{"query":"python asyncio timeout","max_results":3,"time_range":"year","language":"en","country":"united states","exclude_domains":["example.net"]}'
    headers:
      host:
      - api.tavily.com
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      x-tavily-access-mode:
      - keyless
      content-length:
      - '146'
      content-type:
      - application/json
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
         "answer": null,
         "results": [
          {
           "url": "https://docs.example.org/asyncio/timeouts",
           "title": "Timeouts in Python asyncio",
           "content": "asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up.",
           "raw_content": null
          },
          {
           "url": "https://docs.example.org/asyncio/task-groups",
           "title": "Task groups in Python asyncio",
           "content": "asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others.",
           "raw_content": null
          },
          {
           "url": "https://blog.example.com/retries-with-jitter",
           "title": "HTTP retries with backoff and jitter",
           "content": "Retry only the faults that may pass, wait longer each time, and add a random part so that clients do not all come back together.",
           "raw_content": null
          }
         ]
        }
- request:
    method: POST
    uri: https://api.tavily.com/search
    body: '{"query":"python asyncio timeout","max_results":2,"topic":"news"}'
    headers:
      host:
      - api.tavily.com
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      x-tavily-access-mode:
      - keyless
      content-length:
      - '65'
      content-type:
      - application/json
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
         "answer": null,
         "results": [
          {
           "url": "https://docs.example.org/asyncio/timeouts",
           "title": "Timeouts in Python asyncio",
           "content": "asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up.",
           "raw_content": null,
           "published_date": "Mon, 02 Nov 2026 00:00:00 GMT"
          },
          {
           "url": "https://docs.example.org/asyncio/task-groups",
           "title": "Task groups in Python asyncio",
           "content": "asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others.",
           "raw_content": null,
           "published_date": "Mon, 12 Oct 2026 00:00:00 GMT"
          }
         ]
        }
