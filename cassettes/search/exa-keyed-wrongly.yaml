# Recorded from loopback stand-ins, not the live services.
version: 1
interactions:
- request:
    method: POST
    uri: https://api.exa.ai/search
    body: '{"query":"python asyncio timeout","numResults":8,"contents":{"highlights":true}}'
    headers:
      host:
      - api.exa.ai
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      content-length:
      - '80'
      content-type:
      - application/json
      x-api-key:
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
         "requestId": "0",
         "error": "Invalid_api_key",
         "tag": "INVALID_API_KEY"
        }
