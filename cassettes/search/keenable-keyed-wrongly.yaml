# Recorded from loopback stand-ins, not the live services.
version: 1
interactions:
- request:
    method: POST
    uri: https://api.keenable.ai/v1/search
    body: '{"query":"python asyncio timeout","max_results":8,"snippet_max_length":300,"disable_cards":true}'
    headers:
      host:
      - api.keenable.ai
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      x-keenable-title:
      - agent-web-tools
      content-length:
      - '96'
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
         "error": "Invalid API key",
         "message": "Agents: buy credits."
        }
