"""Keeping Python's own overheads out of a short run."""

from __future__ import annotations

import importlib.util
import sys
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def with_room(call: Callable[[], T]) -> T:
    """For deep recursion, such as a page's layout.

    CPython maps memory for its frames 16 KB at a time, and unmaps it on the way back, whenever a
    call crosses the edge. A frame that asks for more leaves half a megabyte to those under it.
    """
    return call()


with_room.__code__ = with_room.__code__.replace(co_stacksize=1 << 16)


def put_off(*names: str) -> None:
    """Load these submodules only if they are used: a library imports them for other features.

    Only for a process that is all ours.
    """
    for name in names:
        parent, _, child = name.rpartition(".")
        package = importlib.import_module(parent)
        spec = None if name in sys.modules else importlib.util.find_spec(name)
        if spec and spec.loader:
            spec.loader = importlib.util.LazyLoader(spec.loader)
            module = sys.modules[name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            setattr(package, child, module)
