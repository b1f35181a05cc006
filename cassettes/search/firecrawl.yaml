# Recorded from loopback stand-ins, not the live services.
version: 1
interactions:
- request:
    method: POST
    uri: https://api.firecrawl.dev/v2/search
    body: '{"query":"python asyncio timeout","limit":3,"sources":[{"type":"web"}],"timeout":60000}'
    headers:
      host:
      - api.firecrawl.dev
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      content-length:
      - '87'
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
         "success": true,
         "creditsUsed": 2,
         "data": {
          "web": [
           {
            "url": "https://docs.example.org/asyncio/timeouts",
            "title": "Timeouts in Python asyncio",
            "description": "asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up."
           },
           {
            "url": "https://docs.example.org/asyncio/task-groups",
            "title": "Task groups in Python asyncio",
            "description": "asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others."
           },
           {
            "url": "https://forum.example.net/t/timeout-never-fires",
            "title": "Why does my asyncio timeout never fire?",
            "description": "A timeout can only fire at an await. Blocking calls such as time.sleep() hold the event loop, so the deadline passes unnoticed."
           }
          ]
         }
        }
- request:
    method: POST
    uri: https://api.firecrawl.dev/v2/search
    body: '{"query":"python asyncio timeout","excludeDomains":["example.net"],"limit":3,"sources":[{"type":"web"}],"tbs":"qdr:y","lang":"en","country":"US","safe":true,"timeout":60000}'
    headers:
      host:
      - api.firecrawl.dev
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      content-length:
      - '173'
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
         "success": true,
         "creditsUsed": 2,
         "data": {
          "web": [
           {
            "url": "https://docs.example.org/asyncio/timeouts",
            "title": "Timeouts in Python asyncio",
            "description": "asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up."
           },
           {
            "url": "https://docs.example.org/asyncio/task-groups",
            "title": "Task groups in Python asyncio",
            "description": "asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others."
           },
           {
            "url": "https://blog.example.com/retries-with-jitter",
            "title": "HTTP retries with backoff and jitter",
            "description": "Retry only the faults that may pass, wait longer each time, and add a random part so that clients do not all come back together."
           }
          ]
         }
        }
- request:
    method: POST
    uri: https://api.firecrawl.dev/v2/search
    body: '{"query":"python asyncio timeout","limit":2,"sources":[{"type":"news"}],"timeout":60000}'
    headers:
      host:
      - api.firecrawl.dev
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      content-length:
      - '88'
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
         "success": true,
         "creditsUsed": 2,
         "data": {
          "news": [
           {
            "url": "https://docs.example.org/asyncio/timeouts",
            "title": "Timeouts in Python asyncio",
            "snippet": "asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up.",
            "date": "3 months ago"
           },
           {
            "url": "https://docs.example.org/asyncio/task-groups",
            "title": "Task groups in Python asyncio",
            "snippet": "asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others.",
            "date": "3 months ago"
           }
          ]
         }
        }
