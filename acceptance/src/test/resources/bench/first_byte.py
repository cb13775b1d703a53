"""Makes streamed model calls of 50 KB, and times each to the first byte of its reply's body.

Prints two medians in milliseconds: of the first calls, and of the last.
"""

import http.client
import json
import os
import statistics
import time
import urllib.parse

CALLS, SAMPLE = 3000, 500
HEADERS = {"content-type": "application/json", "x-api-key": "sk-made-up-proxy-key"}

body = json.dumps(
    {
        "model": "claude-bench",
        "max_tokens": 100,
        "stream": True,
        "messages": [{"role": "user", "content": "word " * 10_000}],
    }
).encode()
connection = http.client.HTTPConnection(urllib.parse.urlsplit(os.environ["ANTHROPIC_BASE_URL"]).netloc)
timings = []
for _ in range(CALLS):
    start = time.perf_counter()
    connection.request("POST", "/v1/messages", body, HEADERS)
    reply = connection.getresponse()
    reply.read(1)
    timings.append((time.perf_counter() - start) * 1000)
    rest = reply.read()
    assert reply.status == 200 and b"message_stop" in rest, rest
print(statistics.median(timings[:SAMPLE]), statistics.median(timings[-SAMPLE:]))
