"""Just enough of ComfyUI's main.py to be started and stopped. Files beside it say how to behave."""

import json
import os
import runpy
import socket
import socketserver
import subprocess
import sys
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

started_in = os.getcwd()
os.chdir(os.path.dirname(os.path.abspath(__file__)))

if os.path.exists("crash"):
    raise RuntimeError("Torch not compiled with CUDA enabled")

# A worker that leaves the process group, as some packs' do.
worker = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"], start_new_session=True)
with open("starts", "a") as starts:
    print(json.dumps({"pids": [os.getpid(), worker.pid], "argv": sys.argv[1:], "env": dict(os.environ)}), file=starts)

print("Cannot import /x/custom_nodes/broken module for custom nodes: No module named 'cv2'")
while os.path.exists("slow"):
    time.sleep(0.02)


class Routes(BaseHTTPRequestHandler):
    def do_GET(self):
        answer = {
            "/api/system_stats": {"system": {"python_version": sys.version}},
            "/api/queue": {"queue_running": [[0, "job-1"]] if os.path.exists("busy") else [], "queue_pending": []},
            "/internal/folder_paths": {"custom_nodes": [os.path.abspath("custom_nodes")]},
        }.get(self.path)
        self.send_response(200 if answer else 404)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass


class Relay(socketserver.BaseRequestHandler):
    """Passes each connection on to a mock ComfyUI, which can run workflows."""

    def handle(self):
        with open("relay") as port, socket.create_connection(("127.0.0.1", int(port.read()))) as mock:
            threading.Thread(target=self.copy, args=(mock, self.request), daemon=True).start()
            self.copy(self.request, mock)

    def copy(self, source, target):
        with suppress(OSError):
            while data := source.recv(65536):
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)


def restart_when_told():
    while not os.path.exists("restart"):
        time.sleep(0.02)
    os.remove("restart")
    restart = runpy.run_path("restart.py")["restart"]
    os.chdir(started_in)
    restart()


threading.Thread(target=restart_when_told, daemon=True).start()
address = ("127.0.0.1", int(sys.argv[sys.argv.index("--port") + 1]))
ThreadingHTTPServer(address, Relay if os.path.exists("relay") else Routes).serve_forever()
