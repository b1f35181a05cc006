# Recorded from loopback stand-ins, not the live services.
version: 1
interactions:
- request:
    method: POST
    uri: https://api.parallel.ai/v1/search
    body: '{"objective":"python asyncio timeout","search_queries":["python asyncio timeout"],"advanced_settings":{"max_results":8,"excerpt_settings":{"max_chars_per_result":300}}}'
    headers:
      host:
      - api.parallel.ai
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      content-length:
      - '168'
      content-type:
      - application/json
      x-api-key:
      - SCRUBBED
  response:
    status:
      code: 401
      message: ''
    headers:
      content-type:
      - application/json
    body:
      string: |-
        {
         "type": "error",
         "error": {
          "message": "Invalid API key",
          "ref_id": "0"
         }
        }
