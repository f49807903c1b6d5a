"""Starts ComfyUI again, as it was started."""

import os
import subprocess
import sys
from pathlib import Path

# The tab from the first start is still open.
OPEN_A_BROWSER = {"--windows-standalone-build", "--auto-launch"}


def restart() -> None:
    sys.stdout.flush()
    # Comfy Desktop and comfy-cli set this. They start ComfyUI again if it leaves this file and exits.
    if session := os.environ.get("__COMFY_CLI_SESSION__"):
        Path(f"{session}.reboot").touch()
        os._exit(0)
    arguments = [sys.executable, *sys.orig_argv[1:]]
    if OPEN_A_BROWSER.intersection(arguments) and "--disable-auto-launch" not in arguments:
        arguments.append("--disable-auto-launch")
    if os.name == "nt":
        # Windows joins the arguments with spaces and quotes nothing.
        arguments = [subprocess.list2cmdline([argument]) for argument in arguments]
    os.execv(sys.executable, arguments)
