# Recorded from loopback stand-ins, not the live services.
version: 1
interactions:
- request:
    method: POST
    uri: https://api.firecrawl.dev/v2/search
    body: '{"query":"python asyncio timeout","limit":8,"sources":[{"type":"web"}],"timeout":60000}'
    headers:
      host:
      - api.firecrawl.dev
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      content-length:
      - '87'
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
         "success": false,
         "error": "Unauthorized: Invalid token"
        }
