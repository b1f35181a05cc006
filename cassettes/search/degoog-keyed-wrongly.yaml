# Recorded from loopback stand-ins, not the live services.
version: 1
interactions:
- request:
    method: POST
    uri: http://127.0.0.1:4444/api/search
    body: '{"query":"python asyncio timeout","type":"web"}'
    headers:
      host:
      - 127.0.0.1:4444
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      content-length:
      - '47'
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
         "error": "You shall not pass!"
        }
