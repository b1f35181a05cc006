# Recorded from loopback stand-ins, not the live services.
version: 1
interactions:
- request:
    method: POST
    uri: https://api.firecrawl.dev/v2/scrape
    body: '{"url":"https://example.com/","formats":["markdown"],"onlyMainContent":true,"waitFor":0,"mobile":false,"blockAds":true,"proxy":"auto","skipTlsVerification":false,"storeInCache":false,"timeout":60000}'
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
      - '199'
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
         "success": true,
         "data": {
          "markdown": "# Example Domain\n\nThis domain is reserved, so that documentation can name a site that belongs to nobody.\n\n## Others\n\nThe names example.org and example.net are set aside for the same purpose.",
          "metadata": {
           "sourceURL": "https://example.com/",
           "url": "https://example.com/",
           "contentType": "text/html; charset=utf-8",
           "statusCode": 200,
           "title": "Example Domain",
           "language": [
            "en",
            "en"
           ]
          }
         }
        }
