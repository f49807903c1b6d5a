# What the bridge uses of ComfyUI's `server` module, for mypy.
from aiohttp import web

class PromptServer:
    instance: PromptServer
    routes: web.RouteTableDef
    sockets: dict[str, web.WebSocketResponse]
    async def send_json(self, event: str, data: object, sid: str | None = None) -> None: ...
