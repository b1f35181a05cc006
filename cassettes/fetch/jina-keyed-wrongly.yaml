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
      code: 401
      message: '-'
    headers:
      content-type:
      - application/json
    body:
      string: |-
        {
         "data": null,
         "code": 401,
         "message": "Invalid API key"
        }
