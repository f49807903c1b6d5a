"""Reports what the interpreter that runs it has installed, without importing any of it.

Run as `python -c <this text> describe`, or `conflicts` with `[moves, core]` as JSON on standard input.
The answer is one line of JSON.
"""

import sys

# With -c the working folder comes first in the path, and its files could stand in for the modules below.
sys.path[:] = [folder for folder in sys.path if folder]

import importlib
import json
import os
import re
import sysconfig
from collections.abc import Iterator
from types import ModuleType
from typing import NamedTuple, Optional, Union


class Distribution(NamedTuple):
    name: str
    version: str
    path: str
    requires: list[str]


def read_headers(path: str) -> dict[str, list[str]]:
    """Stops at the headers' end: importlib.metadata also parses each README, which is ten times slower."""
    found: dict[str, list[str]] = {}
    with open(path, encoding="utf-8", errors="replace") as file:
        for line in file:
            if line == "\n":
                break
            key, _, value = line.partition(":")
            found.setdefault(key, []).append(value.strip())
    return found


def read_text(folder: str, name: str) -> str:
    try:
        with open(os.path.join(folder, name), encoding="utf-8") as file:
            return file.read().strip()
    except (OSError, ValueError):
        return ""


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def real(path: str) -> str:
    return os.path.normcase(os.path.realpath(path))


def distributions() -> Iterator[Distribution]:
    """Of two with one name, only the first in the path, which is the one that an import finds."""
    seen = set()
    for folder in filter(os.path.isdir, sys.path):
        for entry in sorted(os.listdir(folder)):
            if entry.startswith("~") or not entry.endswith((".dist-info", ".egg-info")):
                continue
            path = os.path.join(folder, entry)
            file = "METADATA" if entry.endswith(".dist-info") else "PKG-INFO"
            try:
                about = read_headers(os.path.join(path, file) if os.path.isdir(path) else path)
                name, version = canonical(about["Name"][0]), about["Version"][0]
            except (OSError, KeyError):
                continue
            if name not in seen:
                seen.add(name)
                yield Distribution(name, version, path, about.get("Requires-Dist", []))


def source_of(path: str) -> Optional[str]:
    """None for a package from an index. An address loses its password."""
    if read_text(path, "INSTALLER") == "conda":
        return "conda"
    try:
        return re.sub(r"//[^/]*@", "//", json.loads(read_text(path, "direct_url.json"))["url"])
    except (ValueError, KeyError):
        return None


def describe() -> dict[str, object]:
    paths = sysconfig.get_paths()
    in_venv = sys.prefix != sys.base_prefix
    in_conda = os.path.isdir(os.path.join(sys.prefix, "conda-meta"))
    own = {real(paths["purelib"]), real(paths["platlib"])}
    packages = []
    for name, version, path, _ in distributions():
        inherited = in_venv and real(os.path.dirname(path)) not in own
        package = {"name": name, "version": version, "source": source_of(path), "inherited": inherited}
        packages.append({key: value for key, value in package.items() if value})
    return {
        "version": sys.version.split()[0],
        "kind": "venv" if in_venv else "conda" if in_conda else "system",
        "site": paths["purelib"],
        "scripts": paths["scripts"],
        "packages": packages,
    }


def requirements_module() -> Optional[ModuleType]:
    for name in ("packaging.requirements", "pip._vendor.packaging.requirements"):
        try:
            return importlib.import_module(name)
        except ImportError:
            continue
    return None


def conflicts(moves: dict[str, list[str]], core: list[str]) -> Union[list[dict[str, str]], dict[str, str]]:
    """The requirements that hold now and would not after `moves`, which gives [old, new] versions by package.

    If there is nothing to read a requirement on one of those packages with, it names that requirement instead.
    """
    module = requirements_module()
    found = []
    for name, _, _, requires in [Distribution("ComfyUI", "", "", core), *distributions()]:
        for line in [] if name in moves else requires:
            if module is None:
                limited = re.match(r"([\w.-]+)[^;]*[<>=~]", line)
                if limited and canonical(limited[1]) in moves:
                    return {"name": name, "needs": line}
                continue
            try:
                need = module.Requirement(line)
                old, new = moves[canonical(need.name)]
                if need.marker and not need.marker.evaluate({"extra": ""}):
                    continue
                if need.specifier.contains(old, True) and not need.specifier.contains(new, True):
                    found.append({"name": name, "needs": need.name + str(need.specifier)})
            except (KeyError, ValueError):
                continue
    return found


if __name__ == "__main__":
    print(json.dumps(describe() if sys.argv[1] == "describe" else conflicts(*json.load(sys.stdin))))
