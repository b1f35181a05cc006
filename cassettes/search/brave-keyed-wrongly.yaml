# Recorded from loopback stand-ins, not the live services.
version: 1
interactions:
- request:
    method: GET
    uri: https://api.search.brave.com/res/v1/web/search?q=python+asyncio+timeout&count=8&text_decorations=false
    body: ''
    headers:
      host:
      - api.search.brave.com
      user-agent:
      - agent-web-tools
      accept:
      - application/json
      accept-encoding:
      - gzip
      x-subscription-token:
      - SCRUBBED
  response:
    status:
      code: 422
      message: '-'
    headers:
      content-type:
      - application/json
    body:
      string: |-
        {
         "type": "ErrorResponse",
         "error": {
          "status": 422,
          "code": "SUBSCRIPTION_TOKEN_INVALID"
         }
        }
