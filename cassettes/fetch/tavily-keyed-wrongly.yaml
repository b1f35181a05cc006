# Recorded from loopback stand-ins, not the live services.
version: 1
interactions:
- request:
    method: POST
    uri: https://api.tavily.com/extract
    body: '{"urls":["https://example.com/"],"format":"markdown"}'
    headers:
      host:
      - api.tavily.com
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      content-length:
      - '53'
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
         "detail": {
          "error": "Invalid API key."
         }
        }
