# Recorded from loopback stand-ins, not the live services.
version: 1
interactions:
- request:
    method: POST
    uri: https://api.exa.ai/contents
    body: '{"urls":["https://example.com/"],"text":true}'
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
      - '45'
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
