"""The bridge's routes, on a real aiohttp server, with a stand-in for ComfyUI's socket."""

import asyncio
import hashlib
import json
import os
import sys
import tempfile
import types
import unittest
from pathlib import Path
from unittest import mock

from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

# The package's __init__ needs a running ComfyUI, so its modules are imported without it.
package = types.ModuleType("bridge")
package.__path__ = [str(Path(__file__).parents[2] / "src" / "bridge")]
sys.modules["bridge"] = package
from bridge import relay, restart  # noqa: E402

TOKEN = {"X-Easel-Token": "secret"}


class Comfy:
    def __init__(self):
        self.sockets = {}
        self.sent = asyncio.Queue()

    async def send_json(self, event, data, sid):
        self.sent.put_nowait((event, data, sid))


class RelayTest(unittest.IsolatedAsyncioTestCase):
    async def asyncSetUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.manifest = Path(folder.name) / "bridge.json"
        self.install("1.2.3", "secret")
        self.comfy = Comfy()
        routes = web.RouteTableDef()
        relay.Relay(self.comfy, self.manifest).add_to(routes)
        app = web.Application()
        app.add_routes(routes)
        self.client = TestClient(TestServer(app))
        await self.client.start_server()
        self.addAsyncCleanup(self.client.close)

    def install(self, version, token):
        digest = hashlib.sha256(token.encode()).hexdigest()
        self.manifest.write_text(json.dumps({"version": version, "token_sha256": digest}))

    def post(self, route, body, headers=None):
        return self.client.post(f"/comfy_easel/{route}", json=body, headers=headers)

    async def status(self, headers=TOKEN):
        return await (await self.client.get("/comfy_easel/status", headers=headers)).json()

    async def open_tab(self, client_id, idle=None):
        self.comfy.sockets.setdefault(client_id, object())
        self.assertEqual((await self.post("hello", {"client_id": client_id, "idle": idle})).status, 200)
        return relay.digest(client_id)[:6]

    async def start_call(self, **more):
        call = asyncio.ensure_future(self.post("call", {"request": {"method": "read"}, "wait": 30, **more}, TOKEN))
        event, data, sid = await self.comfy.sent.get()
        self.assertEqual((event, data["method"]), ("comfy_easel.request", "read"))
        return call, data["nonce"], sid

    async def test_our_routes_need_the_token(self):
        await self.open_tab("a")
        for headers in ({}, {"X-Easel-Token": ""}, {"X-Easel-Token": "sécret"}):
            self.assertEqual(await self.status(headers), {"problem": "token"})
            for route in ("call", "restart"):
                self.assertEqual((await self.post(route, {"request": {}, "wait": 0}, headers)).status, 403)
        self.assertTrue(self.comfy.sent.empty())

    async def test_without_a_manifest_no_token_will_do(self):
        self.manifest.unlink()
        for headers in ({}, TOKEN):
            self.assertEqual(await self.status(headers), {"problem": "token"})

    async def test_a_new_token_counts_at_once_and_a_new_version_after_a_restart(self):
        self.install("2.0.0", "other")
        self.assertEqual(await self.status(), {"problem": "token"})
        self.assertEqual((await self.status({"X-Easel-Token": "other"}))["version"], "1.2.3")

    async def test_the_environments_token_wins(self):
        with mock.patch.dict(os.environ, COMFYUI_MCP_BRIDGE_TOKEN="chosen"):
            self.assertEqual(await self.status(), {"problem": "token"})
            self.assertEqual((await self.status({"X-Easel-Token": "chosen"}))["tabs"], [])

    async def test_a_reply_counts_once_with_its_nonce_and_passes_unchanged(self):
        name = await self.open_tab("a")
        call, nonce, _ = await self.start_call()
        self.assertEqual((await self.post("reply/guess", {"result": "forged"})).status, 409)
        body = '{"result": [18446744073709551615, "\\ud83d", "é"]}'.encode()
        await self.client.post(f"/comfy_easel/reply/{nonce}", data=body)
        response = await call
        self.assertEqual((await response.read(), response.headers["X-Easel-Tab"]), (body, name))
        self.assertEqual((await self.post(f"reply/{nonce}", {})).status, 409)

    async def test_the_last_focused_tab_is_used_and_any_can_be_named(self):
        earlier, latest, never = await self.open_tab("a", 60), await self.open_tab("b", 1), await self.open_tab("c")
        self.assertEqual([tab["name"] for tab in (await self.status())["tabs"]], [latest, earlier, never])
        for more, expected in (({}, "b"), ({"tab": never}, "c")):
            call, nonce, sid = await self.start_call(**more)
            await self.post(f"reply/{nonce}", {})
            self.assertEqual((sid, (await call).headers["X-Easel-Tabs"]), (expected, "3"))
        response = await self.post("call", {"request": {}, "wait": 1, "tab": "nope"}, TOKEN)
        self.assertEqual(await response.json(), {"problem": "no_tab", "tabs": [latest, earlier, never]})

    async def test_silence_and_a_reload_are_told_apart(self):
        name = await self.open_tab("a")
        call, _, _ = await self.start_call(wait=0.01)
        self.assertEqual(await (await call).json(), {"problem": "timeout", "tab": name})
        call, _, _ = await self.start_call()
        self.comfy.sockets["a"] = object()
        self.assertEqual(await (await call).json(), {"problem": "gone", "tab": name})
        self.assertEqual((await self.status())["tabs"], [])

    async def test_only_progress_is_echoed_and_only_to_who_asked(self):
        await self.open_tab("a")
        call, nonce, _ = await self.start_call(listener="mcp")
        await self.post(f"reply/{nonce}", {})
        await call
        for route, kind in (("echo/guess", "progress"), (f"echo/{nonce}", "comfy_easel.request")):
            self.assertEqual((await self.post(route, {"type": kind, "data": {}})).status, 409)
        await self.post(f"echo/{nonce}", {"type": "progress", "data": {"value": 1}})
        self.assertEqual(self.comfy.sent.get_nowait(), ("progress", {"value": 1}, "mcp"))

    async def test_bad_input_is_refused(self):
        for data in (b"", b"\xff", b"[]", b'{"client_id": 5}', b'{"client_id": "a", "idle": "x"}'):
            self.assertEqual((await self.client.post("/comfy_easel/hello", data=data)).status, 400)
        self.assertEqual((await self.post("hello", {"client_id": "has no socket"})).status, 409)

    async def test_restart_answers_then_runs_the_same_command(self):
        ran = asyncio.get_running_loop().create_future()
        command = ["python", "-s", "main.py", "--port", "1"]
        with (
            mock.patch.object(restart.os, "execv", lambda *call: ran.set_result(call)),
            mock.patch.object(sys, "orig_argv", command),
        ):
            self.assertEqual((await self.post("restart", {}, TOKEN)).status, 200)
            self.assertEqual(await ran, (sys.executable, [sys.executable, *command[1:]]))

    async def test_restart_of_a_portable_build_opens_no_second_tab(self):
        with (
            mock.patch.object(restart.os, "execv") as execv,
            mock.patch.object(sys, "orig_argv", ["python", "main.py", "--windows-standalone-build"]),
        ):
            restart.restart()
            self.assertEqual(execv.call_args.args[1][-2:], ["--windows-standalone-build", "--disable-auto-launch"])

    async def test_restart_under_a_supervisor_leaves_its_marker_and_exits(self):
        with (
            tempfile.TemporaryDirectory() as folder,
            mock.patch.dict(restart.os.environ, __COMFY_CLI_SESSION__=f"{folder}/session"),
            mock.patch.object(restart.os, "_exit", side_effect=SystemExit),
            mock.patch.object(restart.os, "execv") as execv,
        ):
            self.assertRaises(SystemExit, restart.restart)
            self.assertTrue(Path(folder, "session.reboot").exists())
            execv.assert_not_called()


if __name__ == "__main__":
    unittest.main()
