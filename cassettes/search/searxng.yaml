# Recorded from loopback stand-ins, not the live services.
version: 1
interactions:
- request:
    method: POST
    uri: http://127.0.0.1:8080/search?format=json
    body: q=python+asyncio+timeout
    headers:
      host:
      - 127.0.0.1:8080
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      content-length:
      - '24'
      content-type:
      - application/x-www-form-urlencoded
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
         "results": [
          {
           "url": "https://docs.example.org/asyncio/timeouts",
           "title": "Timeouts in Python asyncio",
           "content": "asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up.",
           "engine": "alpha",
           "publishedDate": "2026-11-02T00:00:00"
          },
          {
           "url": "https://docs.example.org/asyncio/task-groups",
           "title": "Task groups in Python asyncio",
           "content": "asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others.",
           "engine": "alpha",
           "publishedDate": "2026-10-12T00:00:00"
          },
          {
           "url": "https://forum.example.net/t/timeout-never-fires",
           "title": "Why does my asyncio timeout never fire?",
           "content": "A timeout can only fire at an await. Blocking calls such as time.sleep() hold the event loop, so the deadline passes unnoticed.",
           "engine": "alpha",
           "publishedDate": "2026-12-05T00:00:00"
          },
          {
           "url": "https://blog.example.com/retries-with-jitter",
           "title": "HTTP retries with backoff and jitter",
           "content": "Retry only the faults that may pass, wait longer each time, and add a random part so that clients do not all come back together.",
           "engine": "alpha",
           "publishedDate": "2026-09-21T00:00:00"
          },
          {
           "url": "https://blog.example.com/rank-fusion",
           "title": "Merging search results by reciprocal rank fusion",
           "content": "Reciprocal rank fusion merges ranked lists without their scores: each list gives a result 1 / (60 + rank), and the sums decide the order.",
           "engine": "alpha",
           "publishedDate": "2026-08-30T00:00:00"
          },
          {
           "url": "https://example.com/",
           "title": "Example Domain",
           "content": "This domain is reserved, so that documentation can name a site that belongs to nobody.",
           "engine": "alpha",
           "publishedDate": "2026-01-15T00:00:00"
          }
         ],
         "answers": [],
         "infoboxes": [],
         "corrections": [],
         "suggestions": [],
         "unresponsive_engines": [
          [
           "beta",
           "Suspended: CAPTCHA"
          ]
         ]
        }
- request:
    method: POST
    uri: http://127.0.0.1:8080/search?format=json
    body: q=python+asyncio+timeout+-site%3Aexample.net&language=en-US&safesearch=1&time_range=year
    headers:
      host:
      - 127.0.0.1:8080
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      content-length:
      - '88'
      content-type:
      - application/x-www-form-urlencoded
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
         "results": [
          {
           "url": "https://docs.example.org/asyncio/timeouts",
           "title": "Timeouts in Python asyncio",
           "content": "asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up.",
           "engine": "alpha",
           "publishedDate": "2026-11-02T00:00:00"
          },
          {
           "url": "https://docs.example.org/asyncio/task-groups",
           "title": "Task groups in Python asyncio",
           "content": "asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others.",
           "engine": "alpha",
           "publishedDate": "2026-10-12T00:00:00"
          },
          {
           "url": "https://blog.example.com/retries-with-jitter",
           "title": "HTTP retries with backoff and jitter",
           "content": "Retry only the faults that may pass, wait longer each time, and add a random part so that clients do not all come back together.",
           "engine": "alpha",
           "publishedDate": "2026-09-21T00:00:00"
          },
          {
           "url": "https://blog.example.com/rank-fusion",
           "title": "Merging search results by reciprocal rank fusion",
           "content": "Reciprocal rank fusion merges ranked lists without their scores: each list gives a result 1 / (60 + rank), and the sums decide the order.",
           "engine": "alpha",
           "publishedDate": "2026-08-30T00:00:00"
          },
          {
           "url": "https://example.com/",
           "title": "Example Domain",
           "content": "This domain is reserved, so that documentation can name a site that belongs to nobody.",
           "engine": "alpha",
           "publishedDate": "2026-01-15T00:00:00"
          }
         ],
         "answers": [],
         "infoboxes": [],
         "corrections": [],
         "suggestions": [],
         "unresponsive_engines": [
          [
           "beta",
           "Suspended: CAPTCHA"
          ]
         ]
        }
- request:
    method: GET
    uri: http://127.0.0.1:8080/config
    body: ''
    headers:
      host:
      - 127.0.0.1:8080
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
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
         "engines": [
          {
           "name": "alpha",
           "categories": [
            "general"
           ],
           "enabled": true,
           "safesearch": true,
           "time_range_support": true
          },
          {
           "name": "beta",
           "categories": [
            "general"
           ],
           "enabled": true,
           "safesearch": true,
           "time_range_support": true
          },
          {
           "name": "gamma",
           "categories": [
            "news"
           ],
           "enabled": true,
           "safesearch": true,
           "time_range_support": true
          }
         ]
        }
- request:
    method: POST
    uri: http://127.0.0.1:8080/search?format=json
    body: q=python+asyncio+timeout&categories=news
    headers:
      host:
      - 127.0.0.1:8080
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      content-length:
      - '40'
      content-type:
      - application/x-www-form-urlencoded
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
         "results": [
          {
           "url": "https://docs.example.org/asyncio/timeouts",
           "title": "Timeouts in Python asyncio",
           "content": "asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up.",
           "engine": "gamma",
           "publishedDate": "2026-11-02T00:00:00"
          },
          {
           "url": "https://docs.example.org/asyncio/task-groups",
           "title": "Task groups in Python asyncio",
           "content": "asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others.",
           "engine": "gamma",
           "publishedDate": "2026-10-12T00:00:00"
          },
          {
           "url": "https://forum.example.net/t/timeout-never-fires",
           "title": "Why does my asyncio timeout never fire?",
           "content": "A timeout can only fire at an await. Blocking calls such as time.sleep() hold the event loop, so the deadline passes unnoticed.",
           "engine": "gamma",
           "publishedDate": "2026-12-05T00:00:00"
          },
          {
           "url": "https://blog.example.com/retries-with-jitter",
           "title": "HTTP retries with backoff and jitter",
           "content": "Retry only the faults that may pass, wait longer each time, and add a random part so that clients do not all come back together.",
           "engine": "gamma",
           "publishedDate": "2026-09-21T00:00:00"
          },
          {
           "url": "https://blog.example.com/rank-fusion",
           "title": "Merging search results by reciprocal rank fusion",
           "content": "Reciprocal rank fusion merges ranked lists without their scores: each list gives a result 1 / (60 + rank), and the sums decide the order.",
           "engine": "gamma",
           "publishedDate": "2026-08-30T00:00:00"
          },
          {
           "url": "https://example.com/",
           "title": "Example Domain",
           "content": "This domain is reserved, so that documentation can name a site that belongs to nobody.",
           "engine": "gamma",
           "publishedDate": "2026-01-15T00:00:00"
          }
         ],
         "answers": [],
         "infoboxes": [],
         "corrections": [],
         "suggestions": [],
         "unresponsive_engines": []
        }
- request:
    method: GET
    uri: http://127.0.0.1:8080/config
    body: ''
    headers:
      host:
      - 127.0.0.1:8080
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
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
         "engines": [
          {
           "name": "alpha",
           "categories": [
            "general"
           ],
           "enabled": true,
           "safesearch": true,
           "time_range_support": true
          },
          {
           "name": "beta",
           "categories": [
            "general"
           ],
           "enabled": true,
           "safesearch": true,
           "time_range_support": true
          },
          {
           "name": "gamma",
           "categories": [
            "news"
           ],
           "enabled": true,
           "safesearch": true,
           "time_range_support": true
          }
         ]
        }
