"""Just enough of ComfyUI's main.py to be started and stopped. Files beside it say how to behave."""

import json
import os
import subprocess
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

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


ThreadingHTTPServer(("127.0.0.1", int(sys.argv[sys.argv.index("--port") + 1])), Routes).serve_forever()
