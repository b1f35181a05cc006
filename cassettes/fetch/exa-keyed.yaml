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
      code: 200
      message: '-'
    headers:
      content-type:
      - application/json
    body:
      string: |-
        {
         "results": [
          {
           "id": "https://example.com/",
           "url": "https://example.com/",
           "title": "Example Domain",
           "publishedDate": "2026-01-15T00:00:00.000Z",
           "text": "# Example Domain\n\nThis domain is reserved, so that documentation can name a site that belongs to nobody.\n\n## Others\n\nThe names example.org and example.net are set aside for the same purpose."
          }
         ],
         "statuses": [
          {
           "id": "https://example.com/",
           "status": "success"
          }
         ]
        }
