# Recorded from loopback stand-ins, not the live services.
version: 1
interactions:
- request:
    method: POST
    uri: https://api.deepseek.com/anthropic/v1/messages
    body: '{"model":"deepseek-flash","max_tokens":4096,"messages":[{"role":"user","content":"Search the web for this query, then answer in two sentences: python asyncio timeout"}],"tools":[{"type":"web_search_20250305","name":"web_search","max_uses":5}]}'
    headers:
      host:
      - api.deepseek.com
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      anthropic-version:
      - '2023-06-01'
      content-length:
      - '243'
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
         "type": "error",
         "error": {
          "type": "api_error",
          "message": "Authentication Fails"
         }
        }
