# Recorded from loopback stand-ins, not the live services.
version: 1
interactions:
- request:
    method: POST
    uri: https://r.jina.ai/
    body: url=https%3A%2F%2Fexample.com%2F
    headers:
      host:
      - r.jina.ai
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      content-length:
      - '32'
      content-type:
      - application/x-www-form-urlencoded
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
         "code": 200,
         "status": 20000,
         "data": {
          "url": "https://example.com/",
          "title": "Example Domain",
          "content": "# Example Domain\n\nThis domain is reserved, so that documentation can name a site that belongs to nobody.\n\n## Others\n\nThe names example.org and example.net are set aside for the same purpose.",
          "publishedTime": "Thu, 15 Jan 2026 00:00:00 GMT"
         }
        }
