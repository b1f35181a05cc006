# Recorded from loopback stand-ins, not the live services.
version: 1
interactions:
- request:
    method: POST
    uri: https://api.anysearch.com/v1/search
    body: '{"query":"python asyncio timeout","max_results":8}'
    headers:
      host:
      - api.anysearch.com
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      content-length:
      - '50'
      content-type:
      - application/json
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
         "code": -1,
         "message": "Invalid API key."
        }
