"""Sends the headers of model files, and the sidecars beside them, to a comfy-easel on another machine."""

import asyncio
import base64
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from aiohttp import web

from .relay import fields

LARGEST_HEADER = 25_000_000
LARGEST_SIDECAR = 2_000_000
GGUF_OPENING = 1_000_000
SIDECAR_ENDINGS = (".json", ".info")
SAMPLES = 37
SAMPLE_LENGTH = 7

# From a folder's name and a file's to its path, as ComfyUI's own loaders find it.
Locate = Callable[[str, str], str | None]


def sampled(entries: dict[str, Any]) -> dict[str, Any]:
    """The metadata, and runs of tensors from evenly spaced places."""
    step = max(len(entries) // SAMPLES, SAMPLE_LENGTH)
    ordered = enumerate(sorted(entries))
    return {name: entries[name] for at, name in ordered if at % step < SAMPLE_LENGTH or name == "__metadata__"}


def header_of(path: Path, size: int, sample: bool) -> dict[str, Any]:
    with path.open("rb") as file:
        if path.suffix.lower() == ".gguf":
            opening = file.read(GGUF_OPENING)
            # A text encoder's vocabulary comes before its tensors.
            if b"tokenizer." in opening:
                opening += file.read(LARGEST_HEADER - GGUF_OPENING)
            return {"opening": base64.b64encode(opening).decode()}
        if path.suffix.lower() not in (".safetensors", ".sft"):
            return {}
        length = int.from_bytes(file.read(8), "little")
        try:
            entries = json.loads(file.read(length)) if length <= LARGEST_HEADER else None
        except (ValueError, RecursionError):
            entries = None
    if not isinstance(entries, dict):
        return {"fault": "damaged"}
    return {"entries": sampled(entries) if sample else entries, "data_bytes": size - 8 - length}


def sidecars_of(path: Path, wanted: dict[str, str]) -> dict[str, Path]:
    """Only text files that lie beside the model and share its name."""
    beside = {key: path.parent / os.path.basename(name.replace("\\", "/")) for key, name in wanted.items()}
    return {
        key: file
        for key, file in beside.items()
        if file.name.startswith(f"{path.stem}.")
        and file.name.endswith(SIDECAR_ENDINGS)
        and file.is_file()
        and file.stat().st_size <= LARGEST_SIDECAR
    }


def describe(path: Path, asked: dict[str, Any], sample: bool) -> dict[str, Any]:
    sidecars = sidecars_of(path, asked.get("sidecars", {}))
    stats = [file.stat() for file in (path, *sidecars.values())]
    stamp = " ".join(f"{stat.st_size} {stat.st_mtime_ns}" for stat in stats)
    if stamp == asked.get("stamp"):
        return {"stamp": stamp}
    texts = {key: file.read_text("utf-8-sig", errors="replace") for key, file in sidecars.items()}
    size = stats[0].st_size
    return {"stamp": stamp, "bytes": size, "sidecars": texts, **header_of(path, size, sample)}


class Models:
    def __init__(self, locate: Locate) -> None:
        self.locate = locate

    def describe(self, folder: str, asked: dict[str, Any], sample: bool) -> dict[str, Any] | None:
        try:
            path = self.locate(folder, asked["name"])
            return describe(Path(path), asked, sample) if path else None
        except (OSError, ValueError, TypeError, KeyError, AttributeError):
            return None

    async def read(self, request: web.Request) -> web.Response:
        body = await fields(request, folder=str, sample=bool, files=list)

        def answer() -> str:
            return json.dumps([self.describe(body["folder"], asked, body["sample"]) for asked in body["files"]])

        # On a thread, so that a slow disk does not stall the server.
        return web.json_response(text=await asyncio.to_thread(answer))
