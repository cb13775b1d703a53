"""Prints the time in microseconds, so many lines a second and so many in all."""

import sys
import time

rate, lines = map(int, sys.argv[1:])
start = time.monotonic()
for line in range(lines):
    time.sleep(max(0, start + line / rate - time.monotonic()))
    print(time.time_ns() // 1000, flush=True)
