# Recorded from loopback stand-ins, not the live services.
version: 1
interactions:
- request:
    method: POST
    uri: https://mcp.exa.ai/mcp?tools=web_search_advanced_exa
    body: '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"web_search_advanced_exa","arguments":{"query":"python asyncio timeout","numResults":8,"enableHighlights":true,"highlightsMaxCharacters":300,"textMaxCharacters":300}}}'
    headers:
      host:
      - mcp.exa.ai
      user-agent:
      - agent-web-tools
      accept-encoding:
      - gzip
      accept:
      - application/json, text/event-stream
      content-length:
      - '230'
      content-type:
      - application/json
  response:
    status:
      code: 200
      message: '-'
    headers:
      content-type:
      - text/event-stream
    body:
      string: |+
        event: message
        data: {"result": {"content": [{"type": "text", "text": "{\"results\": [{\"id\": \"https://docs.example.org/asyncio/timeouts\", \"url\": \"https://docs.example.org/asyncio/timeouts\", \"title\": \"Timeouts in Python asyncio\", \"publishedDate\": \"2026-11-02T00:00:00.000Z\", \"highlights\": [\"asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up.\"], \"text\": \"# Timeouts in Python asyncio\\n\\nasyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up.\\n\\n## How it works\\n\\nWhen the deadline passes, the context manager cancels the current task, and turns the CancelledError into a TimeoutErr\"}, {\"id\": \"https://docs.example.org/asyncio/task-groups\", \"url\": \"https://docs.example.org/asyncio/task-groups\", \"title\": \"Task groups in Python asyncio\", \"publishedDate\": \"2026-10-12T00:00:00.000Z\", \"highlights\": [\"asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others.\"], \"text\": \"# Task groups in Python asyncio\\n\\nasyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others.\\n\\n## Errors\\n\\nFailures leave the block together, as an ExceptionGroup. Handle them by type with an except* clause.\\n\\n## Beside gather\\n\\nasyncio.gather() passes on th\"}, {\"id\": \"https://forum.example.net/t/timeout-never-fires\", \"url\": \"https://forum.example.net/t/timeout-never-fires\", \"title\": \"Why does my asyncio timeout never fire?\", \"publishedDate\": \"2026-12-05T00:00:00.000Z\", \"highlights\": [\"A timeout can only fire at an await. Blocking calls such as time.sleep() hold the event loop, so the deadline passes unnoticed.\"], \"text\": \"# Why does my asyncio timeout never fire?\\n\\nA timeout can only fire at an await. Blocking calls such as time.sleep() hold the event loop, so the deadline passes unnoticed.\\n\\n## Accepted answer\\n\\nMove blocking work to a thread with asyncio.to_thread(), and do not swallow CancelledError in a broad except\"}, {\"id\": \"https://blog.example.com/retries-with-jitter\", \"url\": \"https://blog.example.com/retries-with-jitter\", \"title\": \"HTTP retries with backoff and jitter\", \"publishedDate\": \"2026-09-21T00:00:00.000Z\", \"highlights\": [\"Retry only the faults that may pass, wait longer each time, and add a random part so that clients do not all come back together.\"], \"text\": \"# HTTP retries with backoff and jitter\\n\\nRetry only the faults that may pass, wait longer each time, and add a random part so that clients do not all come back together.\\n\\n## What to retry\\n\\nA dropped connection, a 429 and most 5xx statuses are worth another try. A rejected key or a malformed request w\"}, {\"id\": \"https://blog.example.com/rank-fusion\", \"url\": \"https://blog.example.com/rank-fusion\", \"title\": \"Merging search results by reciprocal rank fusion\", \"publishedDate\": \"2026-08-30T00:00:00.000Z\", \"highlights\": [\"Reciprocal rank fusion merges ranked lists without their scores: each list gives a result 1 / (60 + rank), and the sums decide the order.\"], \"text\": \"# Merging search results by reciprocal rank fusion\\n\\nReciprocal rank fusion merges ranked lists without their scores: each list gives a result 1 / (60 + rank), and the sums decide the order.\\n\\n## Why it works\\n\\nScores from two search engines cannot be compared, but ranks can. A page that several engine\"}, {\"id\": \"https://example.com/\", \"url\": \"https://example.com/\", \"title\": \"Example Domain\", \"publishedDate\": \"2026-01-15T00:00:00.000Z\", \"highlights\": [\"This domain is reserved, so that documentation can name a site that belongs to nobody.\"], \"text\": \"# Example Domain\\n\\nThis domain is reserved, so that documentation can name a site that belongs to nobody.\\n\\n## Others\\n\\nThe names example.org and example.net are set aside for the same purpose.\"}]}"}]}, "jsonrpc": "2.0", "id": 1}

- request:
    method: GET
    uri: https://docs.example.org/asyncio/timeouts
    body: ''
    headers:
      host:
      - docs.example.org
      user-agent:
      - Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36
      accept:
      - text/markdown, text/html;q=0.9, application/xhtml+xml;q=0.9, */*;q=0.8
      accept-language:
      - en-US,en;q=0.9,*;q=0.5
      accept-encoding:
      - gzip
  response:
    status:
      code: 200
      message: '-'
    headers:
      content-type:
      - text/html; charset=utf-8
    body:
      string: |
        <!doctype html>
        <html lang="en"><head><title>Timeouts in Python asyncio</title>
        <meta property="article:published_time" content="2026-11-02"></head>
        <body><nav><a href="/">Home</a> <a href="/about">About</a></nav>
        <article><h1>Timeouts in Python asyncio</h1>
        <p>asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up.</p>
        <h2>How it works</h2>
        <p>When the deadline passes, the context manager cancels the current task, and turns the CancelledError into a TimeoutError as the block is left. Catch TimeoutError outside the block, not inside it.</p>
        <h2>Moving the deadline</h2>
        <p>The object that the block yields has a reschedule() method, which takes a time on the event loop's clock. Pass None to start with no deadline.</p>
        <h2>Older versions</h2>
        <p>Before Python 3.11, use asyncio.wait_for(), which limits one awaitable and not a whole block.</p>
        </article>
        <footer><a href="/privacy">Privacy</a> <a href="/terms">Terms</a></footer></body></html>
- request:
    method: GET
    uri: https://docs.example.org/asyncio/task-groups
    body: ''
    headers:
      host:
      - docs.example.org
      user-agent:
      - Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36
      accept:
      - text/markdown, text/html;q=0.9, application/xhtml+xml;q=0.9, */*;q=0.8
      accept-language:
      - en-US,en;q=0.9,*;q=0.5
      accept-encoding:
      - gzip
  response:
    status:
      code: 200
      message: '-'
    headers:
      content-type:
      - text/html; charset=utf-8
    body:
      string: |
        <!doctype html>
        <html lang="en"><head><title>Task groups in Python asyncio</title>
        <meta property="article:published_time" content="2026-10-12"></head>
        <body><nav><a href="/">Home</a> <a href="/about">About</a></nav>
        <article><h1>Task groups in Python asyncio</h1>
        <p>asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others.</p>
        <h2>Errors</h2>
        <p>Failures leave the block together, as an ExceptionGroup. Handle them by type with an except* clause.</p>
        <h2>Beside gather</h2>
        <p>asyncio.gather() passes on the first exception and leaves the other tasks running. A task group never lets a task outlive its block.</p>
        </article>
        <footer><a href="/privacy">Privacy</a> <a href="/terms">Terms</a></footer></body></html>
- request:
    method: GET
    uri: https://forum.example.net/t/timeout-never-fires
    body: ''
    headers:
      host:
      - forum.example.net
      user-agent:
      - Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36
      accept:
      - text/markdown, text/html;q=0.9, application/xhtml+xml;q=0.9, */*;q=0.8
      accept-language:
      - en-US,en;q=0.9,*;q=0.5
      accept-encoding:
      - gzip
  response:
    status:
      code: 200
      message: '-'
    headers:
      content-type:
      - text/html; charset=utf-8
    body:
      string: |
        <!doctype html>
        <html lang="en"><head><title>Why does my asyncio timeout never fire?</title>
        <meta property="article:published_time" content="2026-12-05"></head>
        <body><nav><a href="/">Home</a> <a href="/about">About</a></nav>
        <article><h1>Why does my asyncio timeout never fire?</h1>
        <p>A timeout can only fire at an await. Blocking calls such as time.sleep() hold the event loop, so the deadline passes unnoticed.</p>
        <h2>Accepted answer</h2>
        <p>Move blocking work to a thread with asyncio.to_thread(), and do not swallow CancelledError in a broad except clause.</p>
        </article>
        <footer><a href="/privacy">Privacy</a> <a href="/terms">Terms</a></footer></body></html>
