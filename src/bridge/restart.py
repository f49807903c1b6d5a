"""Starts ComfyUI again, as it was started."""

import os
import subprocess
import sys


def restart() -> None:
    arguments = [sys.executable, *sys.orig_argv[1:]]
    if os.name == "nt":
        # Windows joins the arguments with spaces and quotes nothing.
        arguments = [subprocess.list2cmdline([argument]) for argument in arguments]
    sys.stdout.flush()
    os.execv(sys.executable, arguments)
