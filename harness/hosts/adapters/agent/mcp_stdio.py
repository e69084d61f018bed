"""A script that serves the MCP server at the given address on standard streams, for agents that take no other."""

import sys
import urllib.error
import urllib.request

if __name__ == "__main__":
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for line in sys.stdin.buffer:
        try:
            answer = direct.open(urllib.request.Request(sys.argv[1], line, headers)).read()
        except urllib.error.HTTPError as refusal:
            answer = refusal.read()
        if answer:
            sys.stdout.buffer.write(answer + b"\n")
            sys.stdout.buffer.flush()
