"""Keeps files open as a virus scanner or the indexer does, which stops Windows from replacing or deleting them.

With `once`, it holds the file until its input closes. With `scan`, it opens all files below the folders, again and again.
"""

import os
import sys
import time
from contextlib import ExitStack, suppress

mode, *paths = sys.argv[1:]
if mode == "once":
    with open(paths[0], "rb"):
        print("held", flush=True)
        sys.stdin.read()

while mode == "scan":
    with ExitStack() as held:
        for folder, _, names in (entry for path in paths for entry in os.walk(path)):
            for name in names:
                with suppress(OSError):
                    held.enter_context(open(os.path.join(folder, name), "rb"))
        print("held", flush=True)
        time.sleep(0.15)
    time.sleep(0.1)
