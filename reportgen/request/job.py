"""One report's worth of specifications, from a data file, an analysis file or SPSS syntax."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from reportgen.errors import RequestError
from reportgen.request.spec import OPTIONS, Spec, convert, make_spec
from reportgen.words import nearest


class Job(NamedTuple):
    """`origin` is the analysis or syntax file; `overridden` says that options changed it."""

    specs: list[Spec]
    origin: Path | None = None
    overridden: bool = False

    @property
    def folder(self) -> Path:
        """Where the files go: by default DATA-report, beside the data."""
        spec = self.specs[0]
        data = spec.data or Path("data")
        return spec.output or data.parent / f"{data.stem}-report"


def load_job(path: Path, options: Mapping[str, Any], columns_of: Callable[..., list[str]]) -> Job:
    """`options` override the file's, and those named in its "unset" go back to their defaults.

    `columns_of` lists a data file's columns, for `a TO d`. A run's folder stands for its file.
    """
    options = dict(options)
    dropped = _unset(options.pop("unset", ()))
    is_restepped = options.get("method") and options.get("x") is None
    given = convert(options)
    path = path / "analysis.toml" if (path / "analysis.toml").is_file() else path
    suffix = path.suffix.lower()
    if suffix == ".toml":
        from reportgen.request.analysis_file import read_analysis_file

        stored = read_analysis_file(path)
    elif suffix == ".sps":
        from reportgen.request.spss.syntax import read_syntax_file

        stored = read_syntax_file(path, given, lambda data: columns_of(data, given))
    elif "data" in given:
        raise RequestError(
            "data_twice", "--data goes with a .toml or .sps file. Name the data file only once."
        )
    else:
        return Job([make_spec(given | {"data": path})])
    if (
        "data" in given
        and "drop_rows" not in given
        and any(own.keys() & {"drop_rows"} - dropped for own in stored)
    ):
        raise RequestError(
            "stale_drop_rows",
            f"{path.name} drops rows by number, and those may be other rows in the new data. "
            "Give --drop-rows again, or add --unset drop-rows.",
        )
    # Other data make another report, which must not replace the one that the file belongs to.
    dropped |= {"output"} if "data" in given else set()
    if is_restepped:  # a method alone applies to the terms that the file names
        method = given.pop("blocks")[0].method
        for own in stored:
            own["blocks"] = [(method, terms) for _, terms in own.get("blocks", ())]
    by_p, by_f = {"p_enter", "p_remove"}, {"f_enter", "f_remove"}
    dropped |= by_f if given.keys() & by_p else by_p if given.keys() & by_f else set()
    specs = [
        make_spec({name: value for name, value in own.items() if name not in dropped} | given)
        for own in stored
    ]
    return Job(specs, path, bool(is_restepped or (given.keys() | dropped) - {"output"}))


def _unset(names: str | Iterable[str]) -> set[str]:
    keys = {name.replace("-", "_") for name in ([names] if isinstance(names, str) else names)}
    for key in keys - OPTIONS.keys():
        raise RequestError(
            "no_such_option", f'--unset: there is no option "{key}".{nearest(key, OPTIONS)}'
        )
    return keys
