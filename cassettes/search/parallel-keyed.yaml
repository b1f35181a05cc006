# Recorded from loopback stand-ins, not the live services.
version: 1
interactions:
- request:
    method: POST
    uri: https://api.parallel.ai/v1/search
    body: '{"objective":"python asyncio timeout","search_queries":["python asyncio timeout"],"advanced_settings":{"max_results":3,"excerpt_settings":{"max_chars_per_result":300}}}'
    headers:
      host:
      - api.parallel.ai
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      content-length:
      - '168'
      content-type:
      - application/json
      x-api-key:
      - SCRUBBED
  response:
    status:
      code: 200
      message: ''
    headers:
      content-type:
      - application/json
    body:
      string: |-
        {
         "search_id": "search_0",
         "session_id": "session_0",
         "results": [
          {
           "url": "https://docs.example.org/asyncio/timeouts",
           "title": "Timeouts in Python asyncio",
           "publish_date": "2026-11-02",
           "excerpts": [
            "asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up.",
            "When the deadline passes, the context manager cancels the current task, and turns the CancelledError into a TimeoutError as the block is left. Catch TimeoutError out"
           ]
          },
          {
           "url": "https://docs.example.org/asyncio/task-groups",
           "title": "Task groups in Python asyncio",
           "publish_date": "2026-10-12",
           "excerpts": [
            "asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others.",
            "Failures leave the block together, as an ExceptionGroup. Handle them by type with an except* clause.",
            "asyncio.gather() passes on the first exception and leaves the other tasks running. A task g"
           ]
          },
          {
           "url": "https://forum.example.net/t/timeout-never-fires",
           "title": "Why does my asyncio timeout never fire?",
           "publish_date": "2026-12-05",
           "excerpts": [
            "A timeout can only fire at an await. Blocking calls such as time.sleep() hold the event loop, so the deadline passes unnoticed.",
            "Move blocking work to a thread with asyncio.to_thread(), and do not swallow CancelledError in a broad except clause."
           ]
          }
         ]
        }
- request:
    method: POST
    uri: https://api.parallel.ai/v1/search
    body: '{"objective":"python asyncio timeout","search_queries":["python asyncio timeout"],"advanced_settings":{"max_results":3,"location":"us","excerpt_settings":{"max_chars_per_result":300},"source_policy":{"exclude_domains":["example.net"],"after_date":"2026-01-02"}}}'
    headers:
      host:
      - api.parallel.ai
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      content-length:
      - '262'
      content-type:
      - application/json
      x-api-key:
      - SCRUBBED
  response:
    status:
      code: 200
      message: ''
    headers:
      content-type:
      - application/json
    body:
      string: |-
        {
         "search_id": "search_0",
         "session_id": "session_0",
         "results": [
          {
           "url": "https://docs.example.org/asyncio/timeouts",
           "title": "Timeouts in Python asyncio",
           "publish_date": "2026-11-02",
           "excerpts": [
            "asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up.",
            "When the deadline passes, the context manager cancels the current task, and turns the CancelledError into a TimeoutError as the block is left. Catch TimeoutError out"
           ]
          },
          {
           "url": "https://docs.example.org/asyncio/task-groups",
           "title": "Task groups in Python asyncio",
           "publish_date": "2026-10-12",
           "excerpts": [
            "asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others.",
            "Failures leave the block together, as an ExceptionGroup. Handle them by type with an except* clause.",
            "asyncio.gather() passes on the first exception and leaves the other tasks running. A task g"
           ]
          },
          {
           "url": "https://blog.example.com/retries-with-jitter",
           "title": "HTTP retries with backoff and jitter",
           "publish_date": "2026-09-21",
           "excerpts": [
            "Retry only the faults that may pass, wait longer each time, and add a random part so that clients do not all come back together.",
            "A dropped connection, a 429 and most 5xx statuses are worth another try. A rejected key or a malformed request will fail in the same way again.",
            "A server may say how long"
           ]
          }
         ]
        }
- request:
    method: POST
    uri: https://api.parallel.ai/v1/search
    body: '{"objective":"python asyncio timeout","search_queries":["python asyncio timeout"],"advanced_settings":{"max_results":2,"excerpt_settings":{"max_chars_per_result":300}}}'
    headers:
      host:
      - api.parallel.ai
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      content-length:
      - '168'
      content-type:
      - application/json
      x-api-key:
      - SCRUBBED
  response:
    status:
      code: 200
      message: ''
    headers:
      content-type:
      - application/json
    body:
      string: |-
        {
         "search_id": "search_0",
         "session_id": "session_0",
         "results": [
          {
           "url": "https://docs.example.org/asyncio/timeouts",
           "title": "Timeouts in Python asyncio",
           "publish_date": "2026-11-02",
           "excerpts": [
            "asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up.",
            "When the deadline passes, the context manager cancels the current task, and turns the CancelledError into a TimeoutError as the block is left. Catch TimeoutError out"
           ]
          },
          {
           "url": "https://docs.example.org/asyncio/task-groups",
           "title": "Task groups in Python asyncio",
           "publish_date": "2026-10-12",
           "excerpts": [
            "asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others.",
            "Failures leave the block together, as an ExceptionGroup. Handle them by type with an except* clause.",
            "asyncio.gather() passes on the first exception and leaves the other tasks running. A task g"
           ]
          }
         ]
        }
