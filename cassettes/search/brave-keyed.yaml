# Recorded from loopback stand-ins, not the live services.
version: 1
interactions:
- request:
    method: GET
    uri: https://api.search.brave.com/res/v1/web/search?q=python+asyncio+timeout&count=3&text_decorations=false
    body: ''
    headers:
      host:
      - api.search.brave.com
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      x-subscription-token:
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
         "type": "search",
         "query": {
          "original": "python asyncio timeout"
         },
         "web": {
          "results": [
           {
            "title": "Timeouts in Python asyncio",
            "url": "https://docs.example.org/asyncio/timeouts",
            "page_age": "2026-11-02T00:00:00",
            "description": "asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up."
           },
           {
            "title": "Task groups in Python asyncio",
            "url": "https://docs.example.org/asyncio/task-groups",
            "page_age": "2026-10-12T00:00:00",
            "description": "asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others."
           },
           {
            "title": "Why does my asyncio timeout never fire?",
            "url": "https://forum.example.net/t/timeout-never-fires",
            "page_age": "2026-12-05T00:00:00",
            "description": "A timeout can only fire at an await. Blocking calls such as time.sleep() hold the event loop, so the deadline passes unnoticed."
           }
          ]
         }
        }
- request:
    method: GET
    uri: https://api.search.brave.com/res/v1/web/search?q=python+asyncio+timeout+-site%3Aexample.net&count=3&freshness=py&country=US&search_lang=en&safesearch=moderate&text_decorations=false
    body: ''
    headers:
      host:
      - api.search.brave.com
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      x-subscription-token:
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
         "type": "search",
         "query": {
          "original": "python asyncio timeout -site:example.net"
         },
         "web": {
          "results": [
           {
            "title": "Timeouts in Python asyncio",
            "url": "https://docs.example.org/asyncio/timeouts",
            "page_age": "2026-11-02T00:00:00",
            "description": "asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up."
           },
           {
            "title": "Task groups in Python asyncio",
            "url": "https://docs.example.org/asyncio/task-groups",
            "page_age": "2026-10-12T00:00:00",
            "description": "asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others."
           },
           {
            "title": "HTTP retries with backoff and jitter",
            "url": "https://blog.example.com/retries-with-jitter",
            "page_age": "2026-09-21T00:00:00",
            "description": "Retry only the faults that may pass, wait longer each time, and add a random part so that clients do not all come back together."
           }
          ]
         }
        }
- request:
    method: GET
    uri: https://api.search.brave.com/res/v1/news/search?q=python+asyncio+timeout&count=2
    body: ''
    headers:
      host:
      - api.search.brave.com
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      x-subscription-token:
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
         "type": "news",
         "results": [
          {
           "title": "Timeouts in Python asyncio",
           "url": "https://docs.example.org/asyncio/timeouts",
           "page_age": "2026-11-02T00:00:00",
           "description": "<strong>asyncio</strong>.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up."
          },
          {
           "title": "Task groups in Python asyncio",
           "url": "https://docs.example.org/asyncio/task-groups",
           "page_age": "2026-10-12T00:00:00",
           "description": "<strong>asyncio</strong>.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others."
          }
         ]
        }
