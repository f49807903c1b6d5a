"""Carries a request to a browser tab over ComfyUI's socket, and the tab's reply back. It reads neither."""

import asyncio
import hashlib
import hmac
import json
import math
import os
import secrets
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from aiohttp import web

from .restart import restart

PREFIX = "/comfy_easel"
LONGEST_WAIT = 120
LISTENERS_KEPT = 500
ECHOED = ("executing", "progress")

Handler = Callable[[web.Request], Awaitable[web.Response]]


class Server(Protocol):
    @property
    def sockets(self) -> Mapping[str, object]: ...

    async def send_json(self, event: str, data: object, sid: str) -> None: ...


@dataclass
class Tab:
    name: str
    client_id: str
    socket: object
    version: str
    focused_at: float


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def problem(kind: str, status: int = 409, **details: object) -> web.Response:
    return web.json_response({"problem": kind, **details}, status=status)


async def fields(request: web.Request, /, **kinds: type | tuple[type, ...]) -> dict[str, Any]:
    """The request's JSON object, whose named fields must be of the given types."""
    try:
        body = json.loads(await request.read())
    except ValueError:
        body = None
    if isinstance(body, dict) and all(isinstance(body.get(name), kind) for name, kind in kinds.items()):
        return body
    raise web.HTTPBadRequest(text=f"Expected a JSON object with {', '.join(kinds)}.")


class Relay:
    def __init__(self, server: Server, manifest: Path) -> None:
        self.server = server
        self.manifest = manifest
        # Read once: an update on disk is not the code that is running.
        self.version = self.installed("version")
        self.tabs: dict[str, Tab] = {}
        self.replies: dict[str, asyncio.Future[bytes]] = {}
        self.listeners: dict[str, str] = {}

    def add_to(self, routes: web.RouteTableDef) -> None:
        routes.get(f"{PREFIX}/status")(self.guarded(self.status))
        routes.post(f"{PREFIX}/call")(self.guarded(self.call))
        routes.post(f"{PREFIX}/restart")(self.guarded(self.restart))
        routes.post(f"{PREFIX}/hello")(self.hello)
        routes.post(f"{PREFIX}/reply/{{nonce}}")(self.reply)
        routes.post(f"{PREFIX}/echo/{{nonce}}")(self.echo)

    def installed(self, key: str) -> str:
        try:
            return str(json.loads(self.manifest.read_bytes())[key])
        except (OSError, ValueError, KeyError):
            return ""

    def guarded(self, handler: Handler) -> Handler:
        async def check(request: web.Request) -> web.Response:
            chosen = os.environ.get("COMFYUI_MCP_BRIDGE_TOKEN")
            expected = digest(chosen) if chosen else self.installed("token_sha256")
            if hmac.compare_digest(digest(request.headers.get("X-Easel-Token", "")), expected):
                return await handler(request)
            return problem("token", 403)

        return check

    def is_open(self, tab: Tab) -> bool:
        # A tab that reloads keeps its id, but its new socket opens long before its script listens.
        return self.server.sockets.get(tab.client_id) is tab.socket

    def open_tabs(self) -> list[Tab]:
        """The last focused first."""
        self.tabs = {name: tab for name, tab in self.tabs.items() if self.is_open(tab)}
        return sorted(self.tabs.values(), key=lambda tab: -tab.focused_at)

    async def status(self, _request: web.Request) -> web.Response:
        tabs = [{"name": tab.name, "version": tab.version} for tab in self.open_tabs()]
        return web.json_response({"version": self.version, "tabs": tabs})

    async def hello(self, request: web.Request) -> web.Response:
        body = await fields(request, client_id=str, version=(str, type(None)), idle=(int, float, type(None)))
        socket = self.server.sockets.get(body["client_id"])
        if socket is None:
            return problem("no_socket")
        name = digest(body["client_id"])[:6]
        focused_at = -math.inf if body.get("idle") is None else time.monotonic() - body["idle"]
        self.tabs[name] = Tab(name, body["client_id"], socket, body.get("version") or self.version, focused_at)
        return web.json_response({"version": self.version})

    async def call(self, request: web.Request) -> web.Response:
        body = await fields(request, request=dict, wait=(int, float), listener=(str, type(None)))
        tabs = self.open_tabs()
        tab = next((tab for tab in tabs if body.get("tab") in (None, tab.name)), None)
        if tab is None:
            return problem("no_tab", tabs=[tab.name for tab in tabs])
        nonce = secrets.token_hex(16)
        if body.get("listener"):
            self.listeners[nonce] = body["listener"]
            self.listeners = dict(list(self.listeners.items())[-LISTENERS_KEPT:])
        reply = self.replies[nonce] = asyncio.get_running_loop().create_future()
        deadline = time.monotonic() + min(body["wait"], LONGEST_WAIT)
        try:
            await self.server.send_json("comfy_easel.request", {**body["request"], "nonce": nonce}, tab.client_id)
            while not reply.done() and self.is_open(tab) and time.monotonic() < deadline:
                await asyncio.wait([reply], timeout=min(0.25, deadline - time.monotonic()))
        finally:
            del self.replies[nonce]
        if not reply.done():
            return problem("timeout" if self.is_open(tab) else "gone", tab=tab.name)
        headers = {"X-Easel-Tab": tab.name, "X-Easel-Tabs": str(len(tabs))}
        return web.Response(body=reply.result(), content_type="application/json", headers=headers)

    async def reply(self, request: web.Request) -> web.Response:
        body = await request.read()
        reply = self.replies.get(request.match_info["nonce"])
        if reply is None or reply.done():
            return problem("not_awaited")
        reply.set_result(body)
        return web.json_response({})

    async def echo(self, request: web.Request) -> web.Response:
        """ComfyUI tells only the tab that queued a job how it is going. The tab passes that on."""
        body = await fields(request, type=str, data=dict)
        listener = self.listeners.get(request.match_info["nonce"])
        if listener is None or body["type"] not in ECHOED:
            return problem("not_awaited")
        await self.server.send_json(body["type"], body["data"], listener)
        return web.json_response({})

    async def restart(self, _request: web.Request) -> web.Response:
        # Late enough for this reply to leave.
        asyncio.get_running_loop().call_later(0.3, restart)
        return web.json_response({})
