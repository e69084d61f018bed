"""A script that serves the MCP server at the given address on standard streams, for agents that take no other.

It may run in a sandbox, so it uses only the standard library.
"""

import base64
import json
import re
import sys
import urllib.error
import urllib.request


def headers_for(line: bytes) -> dict[str, str]:
    """Return the headers for a message. Since protocol 2026-07-28 they must repeat its version, method and name."""
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    try:
        message = json.loads(line)
        params = message["params"]
        repeated = {
            "MCP-Protocol-Version": params["_meta"]["io.modelcontextprotocol/protocolVersion"],
            "Mcp-Method": message["method"],
            "Mcp-Name": params.get("name", params.get("uri")),
        }
    except (ValueError, LookupError, TypeError):
        # It is in an older protocol, or else the server will say what is wrong with it.
        return headers
    return headers | {name: _header_value(value) for name, value in repeated.items() if isinstance(value, str)}


def _header_value(text: str) -> str:
    if re.fullmatch(r"[\w./-]+", text, re.ASCII):
        return text
    return f"=?base64?{base64.b64encode(text.encode(errors='replace')).decode()}?="


if __name__ == "__main__":
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for line in sys.stdin.buffer:
        try:
            answer = direct.open(urllib.request.Request(sys.argv[1], line, headers_for(line))).read()
        except urllib.error.HTTPError as refusal:
            answer = refusal.read()
        if answer:
            sys.stdout.buffer.write(answer + b"\n")
            sys.stdout.buffer.flush()
