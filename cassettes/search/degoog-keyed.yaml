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
         "query": "python asyncio timeout",
         "type": "web",
         "results": [
          {
           "title": "Timeouts in Python asyncio",
           "url": "https://docs.example.org/asyncio/timeouts",
           "snippet": "asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up.",
           "sources": [
            "Alpha"
           ]
          },
          {
           "title": "Task groups in Python asyncio",
           "url": "https://docs.example.org/asyncio/task-groups",
           "snippet": "asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others.",
           "sources": [
            "Alpha"
           ]
          },
          {
           "title": "Why does my asyncio timeout never fire?",
           "url": "https://forum.example.net/t/timeout-never-fires",
           "snippet": "A timeout can only fire at an await. Blocking calls such as time.sleep() hold the event loop, so the deadline passes unnoticed.",
           "sources": [
            "Alpha"
           ]
          },
          {
           "title": "HTTP retries with backoff and jitter",
           "url": "https://blog.example.com/retries-with-jitter",
           "snippet": "Retry only the faults that may pass, wait longer each time, and add a random part so that clients do not all come back together.",
           "sources": [
            "Alpha"
           ]
          },
          {
           "title": "Merging search results by reciprocal rank fusion",
           "url": "https://blog.example.com/rank-fusion",
           "snippet": "Reciprocal rank fusion merges ranked lists without their scores: each list gives a result 1 / (60 + rank), and the sums decide the order.",
           "sources": [
            "Alpha"
           ]
          },
          {
           "title": "Example Domain",
           "url": "https://example.com/",
           "snippet": "This domain is reserved, so that documentation can name a site that belongs to nobody.",
           "sources": [
            "Alpha"
           ]
          }
         ],
         "engineTimings": [
          {
           "name": "Alpha",
           "time": 640,
           "resultCount": 6,
           "status": "ok"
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
         "query": "python asyncio timeout -site:example.net",
         "type": "web",
         "results": [
          {
           "title": "Timeouts in Python asyncio",
           "url": "https://docs.example.org/asyncio/timeouts",
           "snippet": "asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up.",
           "sources": [
            "Alpha"
           ]
          },
          {
           "title": "Task groups in Python asyncio",
           "url": "https://docs.example.org/asyncio/task-groups",
           "snippet": "asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others.",
           "sources": [
            "Alpha"
           ]
          },
          {
           "title": "HTTP retries with backoff and jitter",
           "url": "https://blog.example.com/retries-with-jitter",
           "snippet": "Retry only the faults that may pass, wait longer each time, and add a random part so that clients do not all come back together.",
           "sources": [
            "Alpha"
           ]
          },
          {
           "title": "Merging search results by reciprocal rank fusion",
           "url": "https://blog.example.com/rank-fusion",
           "snippet": "Reciprocal rank fusion merges ranked lists without their scores: each list gives a result 1 / (60 + rank), and the sums decide the order.",
           "sources": [
            "Alpha"
           ]
          },
          {
           "title": "Example Domain",
           "url": "https://example.com/",
           "snippet": "This domain is reserved, so that documentation can name a site that belongs to nobody.",
           "sources": [
            "Alpha"
           ]
          }
         ],
         "engineTimings": [
          {
           "name": "Alpha",
           "time": 640,
           "resultCount": 5,
           "status": "ok"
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
         "query": "python asyncio timeout",
         "type": "web",
         "results": [
          {
           "title": "Timeouts in Python asyncio",
           "url": "https://docs.example.org/asyncio/timeouts",
           "snippet": "asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up.",
           "sources": [
            "Alpha"
           ]
          },
          {
           "title": "Task groups in Python asyncio",
           "url": "https://docs.example.org/asyncio/task-groups",
           "snippet": "asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others.",
           "sources": [
            "Alpha"
           ]
          },
          {
           "title": "Why does my asyncio timeout never fire?",
           "url": "https://forum.example.net/t/timeout-never-fires",
           "snippet": "A timeout can only fire at an await. Blocking calls such as time.sleep() hold the event loop, so the deadline passes unnoticed.",
           "sources": [
            "Alpha"
           ]
          },
          {
           "title": "HTTP retries with backoff and jitter",
           "url": "https://blog.example.com/retries-with-jitter",
           "snippet": "Retry only the faults that may pass, wait longer each time, and add a random part so that clients do not all come back together.",
           "sources": [
            "Alpha"
           ]
          },
          {
           "title": "Merging search results by reciprocal rank fusion",
           "url": "https://blog.example.com/rank-fusion",
           "snippet": "Reciprocal rank fusion merges ranked lists without their scores: each list gives a result 1 / (60 + rank), and the sums decide the order.",
           "sources": [
            "Alpha"
           ]
          },
          {
           "title": "Example Domain",
           "url": "https://example.com/",
           "snippet": "This domain is reserved, so that documentation can name a site that belongs to nobody.",
           "sources": [
            "Alpha"
           ]
          }
         ],
         "engineTimings": [
          {
           "name": "Alpha",
           "time": 640,
           "resultCount": 6,
           "status": "ok"
          }
         ]
        }
