# Recorded from loopback stand-ins, not the live services.
version: 1
interactions:
- request:
    method: POST
    uri: https://google.serper.dev/search
    body: '{"q":"python asyncio timeout","num":8}'
    headers:
      host:
      - google.serper.dev
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      content-length:
      - '38'
      content-type:
      - application/json
      x-api-key:
      - SCRUBBED
  response:
    status:
      code: 403
      message: '-'
    headers:
      content-type:
      - application/json
    body:
      string: |-
        {
         "message": "Unauthorized.",
         "statusCode": 403
        }
