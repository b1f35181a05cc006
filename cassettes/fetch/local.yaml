# Recorded from loopback stand-ins, not the live services.
version: 1
interactions:
- request:
    method: GET
    uri: https://example.com/
    body: ''
    headers:
      host:
      - example.com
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
        <html lang="en"><head><title>Example Domain</title>
        <meta property="article:published_time" content="2026-01-15"></head>
        <body><nav><a href="/">Home</a> <a href="/about">About</a></nav>
        <article><h1>Example Domain</h1>
        <p>This domain is reserved, so that documentation can name a site that belongs to nobody.</p>
        <h2>Others</h2>
        <p>The names example.org and example.net are set aside for the same purpose.</p>
        </article>
        <footer><a href="/privacy">Privacy</a> <a href="/terms">Terms</a></footer></body></html>
