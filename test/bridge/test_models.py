"""What the bridge sends of a model file, and what it keeps to itself."""

import base64
import json
import sys
import tempfile
import types
import unittest
from pathlib import Path

package = types.ModuleType("bridge")
package.__path__ = [str(Path(__file__).parents[2] / "src" / "bridge")]
sys.modules["bridge"] = package
from bridge import models  # noqa: E402


class ModelsTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.models = models.Models(lambda _folder, name: str(self.folder / name))

    def ask(self, name, **more):
        return self.models.describe("loras", {"name": name, **more}, True)

    def test_a_sample_keeps_the_metadata_and_is_sent_once(self):
        entries = {"__metadata__": {"a": "b"}, **{f"layer{n}": {"shape": [n]} for n in range(3000)}}
        header = json.dumps(entries).encode()
        (self.folder / "ink.safetensors").write_bytes(len(header).to_bytes(8, "little") + header + b"1234")
        sent = self.ask("ink.safetensors")
        self.assertEqual((sent["entries"]["__metadata__"], sent["data_bytes"]), ({"a": "b"}, 4))
        self.assertTrue(200 < len(sent["entries"]) < 300)
        self.assertEqual(self.ask("ink.safetensors", stamp=sent["stamp"]), {"stamp": sent["stamp"]})

    def test_only_the_models_own_sidecars_are_sent(self):
        for name in ("ink.gguf", "ink.json", "ink.txt", "other.json"):
            (self.folder / name).write_text(name)
        sent = self.ask("ink.gguf", sidecars={"a": "sub\\ink.json", "b": "ink.txt", "c": "other.json"})
        self.assertEqual((sent["sidecars"], base64.b64decode(sent["opening"])), ({"a": "ink.json"}, b"ink.gguf"))

    def test_a_damaged_or_absent_file_fails_alone(self):
        (self.folder / "page.safetensors").write_text("<!doctype html>")
        self.assertEqual(self.ask("page.safetensors")["fault"], "damaged")
        self.assertIsNone(self.ask("absent.safetensors"))


if __name__ == "__main__":
    unittest.main()
