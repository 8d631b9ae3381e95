"""The files that the user takes away, made as the command makes them."""

from __future__ import annotations

import shutil
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from reportgen.app.draft import PATHS
from reportgen.app.store import private_file
from reportgen.models.study import run_study
from reportgen.output.folder import REPORTS, Folder
from reportgen.output.produce import produce
from reportgen.progress import announce
from reportgen.reading.source import DataFile
from reportgen.request.analysis_file import ANALYSIS_FILE
from reportgen.request.job import Job
from reportgen.request.spec import Spec
from reportgen.topics.results import Results


def _made(results: Results, formats: Sequence[str]) -> dict[str, bytes]:
    files, failure = produce(results, formats)
    if failure:
        raise failure
    return files


def write_one(results: Results, path: Path) -> None:
    kind = path.suffix[1:]
    content = _made(results, [kind])[kind]
    with private_file(path) as file:
        file.write(content)


def write_folder(specs: Sequence[Spec], file: DataFile, path: Path) -> None:
    """A zip of a run's folder with its inputs, apart from any that are confidential."""
    with TemporaryDirectory(dir=path.parent) as scratch:
        folder = Path(scratch, path.stem)
        folder.mkdir()
        copies = _copy_inputs(specs, folder)
        specs = [
            replace(spec, **{name: copies.get(getattr(spec, name)) for name in PATHS})  # type: ignore[arg-type]
            for spec in specs
        ]
        results = Results(run_study(specs, file))
        Folder(Job(list(specs)), folder).write(results, _made(results, specs[0].formats))
        announce("Packing the folder")
        private = {own for spec in specs if spec.no_data for own in (spec.data, spec.predict)}
        with (
            private_file(path) as stream,
            zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            for own in sorted(folder.rglob("*")):
                if own.is_file() and own not in private:
                    archive.write(own, own.relative_to(scratch))


def _copy_inputs(specs: Sequence[Spec], folder: Path) -> dict[Path, Path]:
    """Each keeps its name, if no other file has it."""
    copies: dict[Path, Path] = {}
    taken = {*REPORTS, ANALYSIS_FILE}
    for source in (own for spec in specs for name in PATHS if (own := getattr(spec, name))):
        if source not in copies:
            name = "template" if source.is_dir() else source.name
            while name.casefold() in taken:
                name = f"other-{name}"
            taken.add(name.casefold())
            copies[source] = folder / name
            (shutil.copytree if source.is_dir() else shutil.copyfile)(source, copies[source])
    return copies
