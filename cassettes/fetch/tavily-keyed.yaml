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
           "url": "https://example.com/",
           "raw_content": "# Example Domain\n\nThis domain is reserved, so that documentation can name a site that belongs to nobody.\n\n## Others\n\nThe names example.org and example.net are set aside for the same purpose."
          }
         ],
         "failed_results": []
        }
