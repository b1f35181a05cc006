# Recorded from loopback stand-ins, not the live services.
version: 1
interactions:
- request:
    method: POST
    uri: https://mcp.exa.ai/mcp?tools=web_fetch_exa
    body: '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"web_fetch_exa","arguments":{"urls":["https://example.com/"],"maxCharacters":1000000}}}'
    headers:
      host:
      - mcp.exa.ai
      user-agent:
      - agent-web-tools
      accept-encoding:
      - gzip
      accept:
      - application/json, text/event-stream
      content-length:
      - '150'
      content-type:
      - application/json
  response:
    status:
      code: 200
      message: '-'
    headers:
      content-type:
      - text/event-stream
    body:
      string: |+
        event: message
        data: {"result": {"content": [{"type": "text", "text": "# Example Domain\nURL: https://example.com/\nPublished: 2026-01-15\n\n# Example Domain\n\nThis domain is reserved, so that documentation can name a site that belongs to nobody.\n\n## Others\n\nThe names example.org and example.net are set aside for the same purpose."}]}, "jsonrpc": "2.0", "id": 1}

...
