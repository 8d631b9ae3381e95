import ast
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# Each layer, and the layers that it may import.
MAY_IMPORT = {
    "request": set(),
    "stats": set(),
    "document": set(),
    "data": set(),
    "reading": {"request", "data"},
    "design": {"request", "data", "reading", "stats"},
    "analysis": {"request", "data", "reading", "stats", "design"},
    "content": {"request", "data", "reading", "stats", "design", "analysis", "document"},
    "render": {"document"},
    "output": {"request", "data", "reading", "analysis", "content", "render"},
}


def imports_of(layer):
    for path in (ROOT / "reportgen" / layer).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)
            elif isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_imports_run_one_way(layer):
    used = {name.split(".")[1] for name in imports_of(layer) if name.startswith("reportgen.")}
    assert used & {*MAY_IMPORT, "cli", "api", "arguments"} <= MAY_IMPORT[layer] | {layer}


def test_the_wheel_lists_every_package():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    folders = (path.parent.relative_to(ROOT) for path in (ROOT / "reportgen").rglob("__init__.py"))
    found = {".".join(folder.parts) for folder in folders}
    found |= {"reportgen.templates", "reportgen.templates.word"}
    assert set(settings["tool"]["setuptools"]["packages"]) == found
