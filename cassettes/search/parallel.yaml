# Recorded from loopback stand-ins, not the live services.
version: 1
interactions:
- request:
    method: POST
    uri: https://search.parallel.ai/mcp
    body: '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"web_search","arguments":{"objective":"python asyncio timeout","search_queries":["python asyncio timeout"]}}}'
    headers:
      host:
      - search.parallel.ai
      user-agent:
      - agent-web-tools
      accept-encoding:
      - gzip
      accept:
      - application/json, text/event-stream
      content-length:
      - '172'
      content-type:
      - application/json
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
         "jsonrpc": "2.0",
         "id": 1,
         "result": {
          "content": [
           {
            "type": "text",
            "text": "{\"search_id\": \"search_0\", \"session_id\": \"session_0\", \"results\": [{\"url\": \"https://docs.example.org/asyncio/timeouts\", \"title\": \"Timeouts in Python asyncio\", \"publish_date\": \"2026-11-02\", \"excerpts\": [\"asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up.\", \"When the deadline passes, the context manager cancels the current task, and turns the CancelledError into a TimeoutError as the block is left. Catch TimeoutError outside the block, not inside it.\", \"The object that the block yields has a reschedule() method, which takes a time on the event loop's clock. Pass None to start with no deadline.\", \"Before Python 3.11, use asyncio.wait_for(), which limits one awaitable and not a whole block.\"]}, {\"url\": \"https://docs.example.org/asyncio/task-groups\", \"title\": \"Task groups in Python asyncio\", \"publish_date\": \"2026-10-12\", \"excerpts\": [\"asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others.\", \"Failures leave the block together, as an ExceptionGroup. Handle them by type with an except* clause.\", \"asyncio.gather() passes on the first exception and leaves the other tasks running. A task group never lets a task outlive its block.\"]}, {\"url\": \"https://forum.example.net/t/timeout-never-fires\", \"title\": \"Why does my asyncio timeout never fire?\", \"publish_date\": \"2026-12-05\", \"excerpts\": [\"A timeout can only fire at an await. Blocking calls such as time.sleep() hold the event loop, so the deadline passes unnoticed.\", \"Move blocking work to a thread with asyncio.to_thread(), and do not swallow CancelledError in a broad except clause.\"]}, {\"url\": \"https://blog.example.com/retries-with-jitter\", \"title\": \"HTTP retries with backoff and jitter\", \"publish_date\": \"2026-09-21\", \"excerpts\": [\"Retry only the faults that may pass, wait longer each time, and add a random part so that clients do not all come back together.\", \"A dropped connection, a 429 and most 5xx statuses are worth another try. A rejected key or a malformed request will fail in the same way again.\", \"A server may say how long to wait in the Retry-After header, as seconds or as an HTTP date. Never come back sooner.\", \"Bound the total time as well as the number of tries. A timeout for each read does not stop a server that trickles bytes.\"]}, {\"url\": \"https://blog.example.com/rank-fusion\", \"title\": \"Merging search results by reciprocal rank fusion\", \"publish_date\": \"2026-08-30\", \"excerpts\": [\"Reciprocal rank fusion merges ranked lists without their scores: each list gives a result 1 / (60 + rank), and the sums decide the order.\", \"Scores from two search engines cannot be compared, but ranks can. A page that several engines put near the top beats one that only one puts first.\"]}, {\"url\": \"https://example.com/\", \"title\": \"Example Domain\", \"publish_date\": \"2026-01-15\", \"excerpts\": [\"This domain is reserved, so that documentation can name a site that belongs to nobody.\", \"The names example.org and example.net are set aside for the same purpose.\"]}]}"
           }
          ],
          "isError": false
         }
        }
- request:
    method: POST
    uri: https://search.parallel.ai/mcp
    body: '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"web_search","arguments":{"objective":"python asyncio timeout","search_queries":["python asyncio timeout -site:example.net"]}}}'
    headers:
      host:
      - search.parallel.ai
      user-agent:
      - agent-web-tools
      accept-encoding:
      - gzip
      accept:
      - application/json, text/event-stream
      content-length:
      - '190'
      content-type:
      - application/json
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
         "jsonrpc": "2.0",
         "id": 1,
         "result": {
          "content": [
           {
            "type": "text",
            "text": "{\"search_id\": \"search_0\", \"session_id\": \"session_0\", \"results\": [{\"url\": \"https://docs.example.org/asyncio/timeouts\", \"title\": \"Timeouts in Python asyncio\", \"publish_date\": \"2026-11-02\", \"excerpts\": [\"asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up.\", \"When the deadline passes, the context manager cancels the current task, and turns the CancelledError into a TimeoutError as the block is left. Catch TimeoutError outside the block, not inside it.\", \"The object that the block yields has a reschedule() method, which takes a time on the event loop's clock. Pass None to start with no deadline.\", \"Before Python 3.11, use asyncio.wait_for(), which limits one awaitable and not a whole block.\"]}, {\"url\": \"https://docs.example.org/asyncio/task-groups\", \"title\": \"Task groups in Python asyncio\", \"publish_date\": \"2026-10-12\", \"excerpts\": [\"asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others.\", \"Failures leave the block together, as an ExceptionGroup. Handle them by type with an except* clause.\", \"asyncio.gather() passes on the first exception and leaves the other tasks running. A task group never lets a task outlive its block.\"]}, {\"url\": \"https://blog.example.com/retries-with-jitter\", \"title\": \"HTTP retries with backoff and jitter\", \"publish_date\": \"2026-09-21\", \"excerpts\": [\"Retry only the faults that may pass, wait longer each time, and add a random part so that clients do not all come back together.\", \"A dropped connection, a 429 and most 5xx statuses are worth another try. A rejected key or a malformed request will fail in the same way again.\", \"A server may say how long to wait in the Retry-After header, as seconds or as an HTTP date. Never come back sooner.\", \"Bound the total time as well as the number of tries. A timeout for each read does not stop a server that trickles bytes.\"]}, {\"url\": \"https://blog.example.com/rank-fusion\", \"title\": \"Merging search results by reciprocal rank fusion\", \"publish_date\": \"2026-08-30\", \"excerpts\": [\"Reciprocal rank fusion merges ranked lists without their scores: each list gives a result 1 / (60 + rank), and the sums decide the order.\", \"Scores from two search engines cannot be compared, but ranks can. A page that several engines put near the top beats one that only one puts first.\"]}, {\"url\": \"https://example.com/\", \"title\": \"Example Domain\", \"publish_date\": \"2026-01-15\", \"excerpts\": [\"This domain is reserved, so that documentation can name a site that belongs to nobody.\", \"The names example.org and example.net are set aside for the same purpose.\"]}]}"
           }
          ],
          "isError": false
         }
        }
- request:
    method: POST
    uri: https://search.parallel.ai/mcp
    body: '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"web_search","arguments":{"objective":"python asyncio timeout","search_queries":["python asyncio timeout"]}}}'
    headers:
      host:
      - search.parallel.ai
      user-agent:
      - agent-web-tools
      accept-encoding:
      - gzip
      accept:
      - application/json, text/event-stream
      content-length:
      - '172'
      content-type:
      - application/json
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
         "jsonrpc": "2.0",
         "id": 1,
         "result": {
          "content": [
           {
            "type": "text",
            "text": "{\"search_id\": \"search_0\", \"session_id\": \"session_0\", \"results\": [{\"url\": \"https://docs.example.org/asyncio/timeouts\", \"title\": \"Timeouts in Python asyncio\", \"publish_date\": \"2026-11-02\", \"excerpts\": [\"asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up.\", \"When the deadline passes, the context manager cancels the current task, and turns the CancelledError into a TimeoutError as the block is left. Catch TimeoutError outside the block, not inside it.\", \"The object that the block yields has a reschedule() method, which takes a time on the event loop's clock. Pass None to start with no deadline.\", \"Before Python 3.11, use asyncio.wait_for(), which limits one awaitable and not a whole block.\"]}, {\"url\": \"https://docs.example.org/asyncio/task-groups\", \"title\": \"Task groups in Python asyncio\", \"publish_date\": \"2026-10-12\", \"excerpts\": [\"asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others.\", \"Failures leave the block together, as an ExceptionGroup. Handle them by type with an except* clause.\", \"asyncio.gather() passes on the first exception and leaves the other tasks running. A task group never lets a task outlive its block.\"]}, {\"url\": \"https://forum.example.net/t/timeout-never-fires\", \"title\": \"Why does my asyncio timeout never fire?\", \"publish_date\": \"2026-12-05\", \"excerpts\": [\"A timeout can only fire at an await. Blocking calls such as time.sleep() hold the event loop, so the deadline passes unnoticed.\", \"Move blocking work to a thread with asyncio.to_thread(), and do not swallow CancelledError in a broad except clause.\"]}, {\"url\": \"https://blog.example.com/retries-with-jitter\", \"title\": \"HTTP retries with backoff and jitter\", \"publish_date\": \"2026-09-21\", \"excerpts\": [\"Retry only the faults that may pass, wait longer each time, and add a random part so that clients do not all come back together.\", \"A dropped connection, a 429 and most 5xx statuses are worth another try. A rejected key or a malformed request will fail in the same way again.\", \"A server may say how long to wait in the Retry-After header, as seconds or as an HTTP date. Never come back sooner.\", \"Bound the total time as well as the number of tries. A timeout for each read does not stop a server that trickles bytes.\"]}, {\"url\": \"https://blog.example.com/rank-fusion\", \"title\": \"Merging search results by reciprocal rank fusion\", \"publish_date\": \"2026-08-30\", \"excerpts\": [\"Reciprocal rank fusion merges ranked lists without their scores: each list gives a result 1 / (60 + rank), and the sums decide the order.\", \"Scores from two search engines cannot be compared, but ranks can. A page that several engines put near the top beats one that only one puts first.\"]}, {\"url\": \"https://example.com/\", \"title\": \"Example Domain\", \"publish_date\": \"2026-01-15\", \"excerpts\": [\"This domain is reserved, so that documentation can name a site that belongs to nobody.\", \"The names example.org and example.net are set aside for the same purpose.\"]}]}"
           }
          ],
          "isError": false
         }
        }
