# Recorded from loopback stand-ins, not the live services.
version: 1
interactions:
- request:
    method: POST
    uri: https://html.duckduckgo.com/html/
    body: q=python+asyncio+timeout&b=
    headers:
      host:
      - html.duckduckgo.com
      accept-encoding:
      - gzip
      user-agent:
      - Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36
      accept:
      - text/html
      referer:
      - https://html.duckduckgo.com/
      sec-fetch-dest:
      - document
      sec-fetch-mode:
      - navigate
      sec-fetch-site:
      - same-origin
      sec-fetch-user:
      - ?1
      accept-language:
      - en-US,en;q=0.9
      content-length:
      - '27'
      content-type:
      - application/x-www-form-urlencoded
  response:
    status:
      code: 200
      message: '-'
    headers:
      content-type:
      - text/html; charset=utf-8
    body:
      string: |
        <title>python asyncio timeout</title>
        <div id="links">
        <div class="result result--ad">
          <h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fduckduckgo.com%2Fy.js%3Fad_domain%3Dad.example&amp;rut=0">Ad</a></h2>
          <div class="result__extras__url"><span class="result__icon"></span></div>
          <a class="result__snippet" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fduckduckgo.com%2Fy.js%3Fad_domain%3Dad.example&amp;rut=0"></a>
        </div>
        <div class="result web-result">
          <h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fdocs.example.org%2Fasyncio%2Ftimeouts&amp;rut=0">Timeouts in Python asyncio</a></h2>
          <div class="result__extras__url"><span class="result__icon"></span><span>&nbsp; 2026-11-02T00:00:00.0000000</span></div>
          <a class="result__snippet" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fdocs.example.org%2Fasyncio%2Ftimeouts&amp;rut=0">asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up.</a>
        </div>
        <div class="result web-result">
          <h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fdocs.example.org%2Fasyncio%2Ftask-groups&amp;rut=0">Task groups in Python asyncio</a></h2>
          <div class="result__extras__url"><span class="result__icon"></span><span>&nbsp; 2026-10-12T00:00:00.0000000</span></div>
          <a class="result__snippet" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fdocs.example.org%2Fasyncio%2Ftask-groups&amp;rut=0">asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others.</a>
        </div>
        <div class="result web-result">
          <h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fforum.example.net%2Ft%2Ftimeout-never-fires&amp;rut=0">Why does my asyncio timeout never fire?</a></h2>
          <div class="result__extras__url"><span class="result__icon"></span><span>&nbsp; 2026-12-05T00:00:00.0000000</span></div>
          <a class="result__snippet" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fforum.example.net%2Ft%2Ftimeout-never-fires&amp;rut=0">A timeout can only fire at an await. Blocking calls such as time.sleep() hold the event loop, so the deadline passes unnoticed.</a>
        </div>
        <div class="result web-result">
          <h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fblog.example.com%2Fretries-with-jitter&amp;rut=0">HTTP retries with backoff and jitter</a></h2>
          <div class="result__extras__url"><span class="result__icon"></span><span>&nbsp; 2026-09-21T00:00:00.0000000</span></div>
          <a class="result__snippet" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fblog.example.com%2Fretries-with-jitter&amp;rut=0">Retry only the faults that may pass, wait longer each time, and add a random part so that clients do not all come back together.</a>
        </div>
        <div class="result web-result">
          <h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fblog.example.com%2Frank-fusion&amp;rut=0">Merging search results by reciprocal rank fusion</a></h2>
          <div class="result__extras__url"><span class="result__icon"></span><span>&nbsp; 2026-08-30T00:00:00.0000000</span></div>
          <a class="result__snippet" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fblog.example.com%2Frank-fusion&amp;rut=0">Reciprocal rank fusion merges ranked lists without their scores: each list gives a result 1 / (60 + rank), and the sums decide the order.</a>
        </div>
        <div class="result web-result">
          <h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fexample.com%2F&amp;rut=0">Example Domain</a></h2>
          <div class="result__extras__url"><span class="result__icon"></span><span>&nbsp; 2026-01-15T00:00:00.0000000</span></div>
          <a class="result__snippet" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fexample.com%2F&amp;rut=0">This domain is reserved, so that documentation can name a site that belongs to nobody.</a>
        </div>
        </div>
- request:
    method: POST
    uri: https://html.duckduckgo.com/html/
    body: q=python+asyncio+timeout+-site%3Aexample.net&b=&kl=us-en&df=y
    headers:
      host:
      - html.duckduckgo.com
      accept-encoding:
      - gzip
      user-agent:
      - Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36
      accept:
      - text/html
      referer:
      - https://html.duckduckgo.com/
      sec-fetch-dest:
      - document
      sec-fetch-mode:
      - navigate
      sec-fetch-site:
      - same-origin
      sec-fetch-user:
      - ?1
      accept-language:
      - en
      content-length:
      - '61'
      content-type:
      - application/x-www-form-urlencoded
  response:
    status:
      code: 200
      message: '-'
    headers:
      content-type:
      - text/html; charset=utf-8
    body:
      string: |
        <title>python asyncio timeout -site:example.net</title>
        <div id="links">
        <div class="result result--ad">
          <h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fduckduckgo.com%2Fy.js%3Fad_domain%3Dad.example&amp;rut=0">Ad</a></h2>
          <div class="result__extras__url"><span class="result__icon"></span></div>
          <a class="result__snippet" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fduckduckgo.com%2Fy.js%3Fad_domain%3Dad.example&amp;rut=0"></a>
        </div>
        <div class="result web-result">
          <h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fdocs.example.org%2Fasyncio%2Ftimeouts&amp;rut=0">Timeouts in Python asyncio</a></h2>
          <div class="result__extras__url"><span class="result__icon"></span><span>&nbsp; 2026-11-02T00:00:00.0000000</span></div>
          <a class="result__snippet" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fdocs.example.org%2Fasyncio%2Ftimeouts&amp;rut=0">asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up.</a>
        </div>
        <div class="result web-result">
          <h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fdocs.example.org%2Fasyncio%2Ftask-groups&amp;rut=0">Task groups in Python asyncio</a></h2>
          <div class="result__extras__url"><span class="result__icon"></span><span>&nbsp; 2026-10-12T00:00:00.0000000</span></div>
          <a class="result__snippet" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fdocs.example.org%2Fasyncio%2Ftask-groups&amp;rut=0">asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others.</a>
        </div>
        <div class="result web-result">
          <h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fblog.example.com%2Fretries-with-jitter&amp;rut=0">HTTP retries with backoff and jitter</a></h2>
          <div class="result__extras__url"><span class="result__icon"></span><span>&nbsp; 2026-09-21T00:00:00.0000000</span></div>
          <a class="result__snippet" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fblog.example.com%2Fretries-with-jitter&amp;rut=0">Retry only the faults that may pass, wait longer each time, and add a random part so that clients do not all come back together.</a>
        </div>
        <div class="result web-result">
          <h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fblog.example.com%2Frank-fusion&amp;rut=0">Merging search results by reciprocal rank fusion</a></h2>
          <div class="result__extras__url"><span class="result__icon"></span><span>&nbsp; 2026-08-30T00:00:00.0000000</span></div>
          <a class="result__snippet" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fblog.example.com%2Frank-fusion&amp;rut=0">Reciprocal rank fusion merges ranked lists without their scores: each list gives a result 1 / (60 + rank), and the sums decide the order.</a>
        </div>
        <div class="result web-result">
          <h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fexample.com%2F&amp;rut=0">Example Domain</a></h2>
          <div class="result__extras__url"><span class="result__icon"></span><span>&nbsp; 2026-01-15T00:00:00.0000000</span></div>
          <a class="result__snippet" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fexample.com%2F&amp;rut=0">This domain is reserved, so that documentation can name a site that belongs to nobody.</a>
        </div>
        </div>
- request:
    method: POST
    uri: https://html.duckduckgo.com/html/
    body: q=python+asyncio+timeout&b=
    headers:
      host:
      - html.duckduckgo.com
      accept-encoding:
      - gzip
      user-agent:
      - Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36
      accept:
      - text/html
      referer:
      - https://html.duckduckgo.com/
      sec-fetch-dest:
      - document
      sec-fetch-mode:
      - navigate
      sec-fetch-site:
      - same-origin
      sec-fetch-user:
      - ?1
      accept-language:
      - en-US,en;q=0.9
      content-length:
      - '27'
      content-type:
      - application/x-www-form-urlencoded
  response:
    status:
      code: 200
      message: '-'
    headers:
      content-type:
      - text/html; charset=utf-8
    body:
      string: |
        <title>python asyncio timeout</title>
        <div id="links">
        <div class="result result--ad">
          <h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fduckduckgo.com%2Fy.js%3Fad_domain%3Dad.example&amp;rut=0">Ad</a></h2>
          <div class="result__extras__url"><span class="result__icon"></span></div>
          <a class="result__snippet" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fduckduckgo.com%2Fy.js%3Fad_domain%3Dad.example&amp;rut=0"></a>
        </div>
        <div class="result web-result">
          <h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fdocs.example.org%2Fasyncio%2Ftimeouts&amp;rut=0">Timeouts in Python asyncio</a></h2>
          <div class="result__extras__url"><span class="result__icon"></span><span>&nbsp; 2026-11-02T00:00:00.0000000</span></div>
          <a class="result__snippet" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fdocs.example.org%2Fasyncio%2Ftimeouts&amp;rut=0">asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, and raises TimeoutError when the time is up.</a>
        </div>
        <div class="result web-result">
          <h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fdocs.example.org%2Fasyncio%2Ftask-groups&amp;rut=0">Task groups in Python asyncio</a></h2>
          <div class="result__extras__url"><span class="result__icon"></span><span>&nbsp; 2026-10-12T00:00:00.0000000</span></div>
          <a class="result__snippet" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fdocs.example.org%2Fasyncio%2Ftask-groups&amp;rut=0">asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it cancels the others.</a>
        </div>
        <div class="result web-result">
          <h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fforum.example.net%2Ft%2Ftimeout-never-fires&amp;rut=0">Why does my asyncio timeout never fire?</a></h2>
          <div class="result__extras__url"><span class="result__icon"></span><span>&nbsp; 2026-12-05T00:00:00.0000000</span></div>
          <a class="result__snippet" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fforum.example.net%2Ft%2Ftimeout-never-fires&amp;rut=0">A timeout can only fire at an await. Blocking calls such as time.sleep() hold the event loop, so the deadline passes unnoticed.</a>
        </div>
        <div class="result web-result">
          <h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fblog.example.com%2Fretries-with-jitter&amp;rut=0">HTTP retries with backoff and jitter</a></h2>
          <div class="result__extras__url"><span class="result__icon"></span><span>&nbsp; 2026-09-21T00:00:00.0000000</span></div>
          <a class="result__snippet" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fblog.example.com%2Fretries-with-jitter&amp;rut=0">Retry only the faults that may pass, wait longer each time, and add a random part so that clients do not all come back together.</a>
        </div>
        <div class="result web-result">
          <h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fblog.example.com%2Frank-fusion&amp;rut=0">Merging search results by reciprocal rank fusion</a></h2>
          <div class="result__extras__url"><span class="result__icon"></span><span>&nbsp; 2026-08-30T00:00:00.0000000</span></div>
          <a class="result__snippet" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fblog.example.com%2Frank-fusion&amp;rut=0">Reciprocal rank fusion merges ranked lists without their scores: each list gives a result 1 / (60 + rank), and the sums decide the order.</a>
        </div>
        <div class="result web-result">
          <h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fexample.com%2F&amp;rut=0">Example Domain</a></h2>
          <div class="result__extras__url"><span class="result__icon"></span><span>&nbsp; 2026-01-15T00:00:00.0000000</span></div>
          <a class="result__snippet" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fexample.com%2F&amp;rut=0">This domain is reserved, so that documentation can name a site that belongs to nobody.</a>
        </div>
        </div>
