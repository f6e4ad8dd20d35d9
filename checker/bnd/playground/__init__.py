"""The side of the playground that runs in the browser's worker. The page is in checker/playground."""

import sys
import time

if sys.platform == "emscripten":  # it has only the clock on the wall; other modules import these by name
    time.thread_time = time.process_time = time.monotonic
