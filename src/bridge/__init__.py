"""comfy-easel's canvas bridge. It adds no nodes, only a page script and the routes that reach it."""

from pathlib import Path

import folder_paths
from server import PromptServer

from .models import Models
from .relay import PREFIX, Relay

WEB_DIRECTORY = "web"
NODE_CLASS_MAPPINGS: dict[str, type] = {}

relay = Relay(PromptServer.instance, Path(__file__).with_name("bridge.json"))
relay.add_to(PromptServer.instance.routes)
PromptServer.instance.routes.post(f"{PREFIX}/models")(relay.guarded(Models(folder_paths.get_full_path).read))
