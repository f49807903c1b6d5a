"""comfy-easel's canvas bridge. It adds no nodes, only a page script and the routes that reach it."""

from pathlib import Path

from server import PromptServer

from .relay import Relay

WEB_DIRECTORY = "web"
NODE_CLASS_MAPPINGS: dict[str, type] = {}

Relay(PromptServer.instance, Path(__file__).with_name("bridge.json")).add_to(PromptServer.instance.routes)
