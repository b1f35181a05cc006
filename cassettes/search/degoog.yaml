# Recorded from loopback stand-ins, not the live services.
version: 1
interactions:
- request:
    method: POST
    uri: http://127.0.0.1:4444/api/search
    body: '{"query":"python asyncio timeout","type":"web"}'
    headers:
      host:
      - 127.0.0.1:4444
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      content-length:
      - '47'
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
         "type": "web",
         "results": [
          {
           "title": "Timeouts in Python asyncio",
           "url": "https://docs.example.org/asyncio/timeouts",
           "snippet": "asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up.",
           "sources": [
            "alpha"
           ]
          },
          {
           "title": "Task groups in Python asyncio",
           "url": "https://docs.example.org/asyncio/task-groups",
           "snippet": "asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others.",
           "sources": [
            "alpha"
           ]
          },
          {
           "title": "Why does my asyncio timeout never fire?",
           "url": "https://forum.example.net/t/timeout-never-fires",
           "snippet": "A timeout can only fire at an await. Blocking calls such as time.sleep() hold the event loop, so the deadline passes unnoticed.",
           "sources": [
            "alpha"
           ]
          },
          {
           "title": "HTTP retries with backoff and jitter",
           "url": "https://blog.example.com/retries-with-jitter",
           "snippet": "Retry only the faults that may pass, wait longer each time, and add a random part so that clients do not all come back together.",
           "sources": [
            "alpha"
           ]
          },
          {
           "title": "Merging search results by reciprocal rank fusion",
           "url": "https://blog.example.com/rank-fusion",
           "snippet": "Reciprocal rank fusion merges ranked lists without their scores: each list gives a result 1 / (60 + rank), and the sums decide the order.",
           "sources": [
            "alpha"
           ]
          },
          {
           "title": "Example Domain",
           "url": "https://example.com/",
           "snippet": "This domain is reserved, so that documentation can name a site that belongs to nobody.",
           "sources": [
            "alpha"
           ]
          }
         ],
         "engineTimings": [
          {
           "name": "alpha",
           "status": "ok"
          },
          {
           "name": "beta",
           "status": "captcha"
          }
         ]
        }
- request:
    method: POST
    uri: http://127.0.0.1:4444/api/search
    body: '{"query":"python asyncio timeout -site:example.net","type":"web","time":"year","lang":"en"}'
    headers:
      host:
      - 127.0.0.1:4444
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      content-length:
      - '91'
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
         "query": "python asyncio timeout -site:example.net",
         "type": "web",
         "results": [
          {
           "title": "Timeouts in Python asyncio",
           "url": "https://docs.example.org/asyncio/timeouts",
           "snippet": "asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up.",
           "sources": [
            "alpha"
           ]
          },
          {
           "title": "Task groups in Python asyncio",
           "url": "https://docs.example.org/asyncio/task-groups",
           "snippet": "asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others.",
           "sources": [
            "alpha"
           ]
          },
          {
           "title": "HTTP retries with backoff and jitter",
           "url": "https://blog.example.com/retries-with-jitter",
           "snippet": "Retry only the faults that may pass, wait longer each time, and add a random part so that clients do not all come back together.",
           "sources": [
            "alpha"
           ]
          },
          {
           "title": "Merging search results by reciprocal rank fusion",
           "url": "https://blog.example.com/rank-fusion",
           "snippet": "Reciprocal rank fusion merges ranked lists without their scores: each list gives a result 1 / (60 + rank), and the sums decide the order.",
           "sources": [
            "alpha"
           ]
          },
          {
           "title": "Example Domain",
           "url": "https://example.com/",
           "snippet": "This domain is reserved, so that documentation can name a site that belongs to nobody.",
           "sources": [
            "alpha"
           ]
          }
         ],
         "engineTimings": [
          {
           "name": "alpha",
           "status": "ok"
          },
          {
           "name": "beta",
           "status": "captcha"
          }
         ]
        }
- request:
    method: POST
    uri: http://127.0.0.1:4444/api/search
    body: '{"query":"python asyncio timeout","type":"news"}'
    headers:
      host:
      - 127.0.0.1:4444
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      content-length:
      - '48'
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
         "type": "news",
         "results": [
          {
           "title": "Timeouts in Python asyncio",
           "url": "https://docs.example.org/asyncio/timeouts",
           "snippet": "asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up.",
           "sources": [
            "gamma"
           ]
          },
          {
           "title": "Task groups in Python asyncio",
           "url": "https://docs.example.org/asyncio/task-groups",
           "snippet": "asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others.",
           "sources": [
            "gamma"
           ]
          },
          {
           "title": "Why does my asyncio timeout never fire?",
           "url": "https://forum.example.net/t/timeout-never-fires",
           "snippet": "A timeout can only fire at an await. Blocking calls such as time.sleep() hold the event loop, so the deadline passes unnoticed.",
           "sources": [
            "gamma"
           ]
          },
          {
           "title": "HTTP retries with backoff and jitter",
           "url": "https://blog.example.com/retries-with-jitter",
           "snippet": "Retry only the faults that may pass, wait longer each time, and add a random part so that clients do not all come back together.",
           "sources": [
            "gamma"
           ]
          },
          {
           "title": "Merging search results by reciprocal rank fusion",
           "url": "https://blog.example.com/rank-fusion",
           "snippet": "Reciprocal rank fusion merges ranked lists without their scores: each list gives a result 1 / (60 + rank), and the sums decide the order.",
           "sources": [
            "gamma"
           ]
          },
          {
           "title": "Example Domain",
           "url": "https://example.com/",
           "snippet": "This domain is reserved, so that documentation can name a site that belongs to nobody.",
           "sources": [
            "gamma"
           ]
          }
         ],
         "engineTimings": [
          {
           "name": "gamma",
           "status": "ok"
          }
         ]
        }
