"""Finding a workflow's data on this disk, and pointing its widgets there."""

import os
import re
from dataclasses import replace
from itertools import islice, takewhile
from operator import eq
from pathlib import Path
from typing import Any

from Orange.data import Table
from Orange.data.io import FileFormat, PickleReader, UrlReader
from Orange.data.table import get_sample_datasets_dir
from orangewidget.utils.filedialogs import RecentPath

from ...checks.canvas.graph import Gap
from ...widgets.workflow_copy import Part

FROM_A_URL = 1
# A workflow in a home folder has a whole disk below it.
MOST_FOLDERS_SEARCHED = 5_000
SAVE_THE_DATA = "Save the data with Save Data, load it with File, and hand it in too."


class _NotFound(Exception):
    """Holds a `Gap`."""


def with_its_data(part: Part, kind: str, folder: Path) -> Part:
    """A widget that loads data, set to the file that is here. Other widgets stay as they are."""
    if kind not in _LOADERS or part.settings is None:
        return part
    facts: dict[str, Any] = {}
    try:
        return replace(_LOADERS[kind](part, part.settings, folder, facts), facts=part.facts | facts)
    except _NotFound as missing:
        return replace(part, settings=None, facts=facts, obstacle=missing.args[0])


def _file(part: Part, settings: dict[str, Any], folder: Path, facts: dict[str, Any]) -> Part:
    if settings.get("source") == FROM_A_URL:
        facts["file"] = settings.get("url") or next(iter(settings.get("recent_urls", ())), "")
        raise _NotFound(
            Gap(f"'{part.title}' reads from the web, and nothing is fetched.", SAVE_THE_DATA)
        )
    saved = settings.get("active_path") or next(iter(settings.get("recent_paths", ())), None)
    if not isinstance(saved, RecentPath):
        raise _NotFound(Gap(f"'{part.title}' names no file.", "Choose one, and save again."))
    base = Path(get_sample_datasets_dir()) if saved.prefix == "sample-datasets" else folder
    try:
        path = _find(saved.abspath, saved.relpath, base, folder, facts)
    finally:
        facts["file"] = facts["file"], saved.sheet or ""
    # The widget would import and call whatever is named as the reader.
    readers = {kind.qualified_name() for kind in FileFormat.formats if kind not in _REFUSED_READERS}
    reader = saved.file_format if saved.file_format in readers else None
    found = RecentPath(str(path), None, None, sheet=saved.sheet, file_format=reader)
    here = {"active_path": found, "recent_paths": [found], "source": 0}
    return replace(part, settings=settings | here)


def _csv(part: Part, settings: dict[str, Any], folder: Path, facts: dict[str, Any]) -> Part:
    items = settings.get("_session_items_v2") or settings.get("_session_items")
    if not items:
        raise _NotFound(Gap(f"'{part.title}' names no file.", "Choose one, and save again."))
    saved, options = items[0]
    saved = {"path": saved} if isinstance(saved, str) else saved
    try:
        path = _find(saved.get("path", ""), saved.get("relpath"), folder, folder, facts)
    finally:
        facts["file"] = facts["file"], ""
    here = {
        "_session_items": [(str(path), options)],
        "_session_items_v2": [({"type": "AbsPath", "path": str(path)}, options)],
    }
    return replace(part, settings=settings | here)


def _dataset(part: Part, settings: dict[str, Any], folder: Path, facts: dict[str, Any]) -> Part:
    """Datasets fetches its files, but Orange has a few, and the student may have handed one in."""
    stored = settings.get("selected_id") or ""
    name = _parts(stored if isinstance(stored, str) else "/".join(stored))[-1]
    path = _find(name, name, Path(get_sample_datasets_dir()), folder, facts)
    return replace(part, settings=None, sent={"data": Table(str(path))})


def _database(part: Part, *_: Any) -> Part:
    raise _NotFound(Gap(f"'{part.title}' reads a database, and nothing is fetched.", SAVE_THE_DATA))


_LOADERS = {"OWFile": _file, "OWCSVFileImport": _csv, "OWDataSets": _dataset, "OWSql": _database}
_REFUSED_READERS = (PickleReader, UrlReader)


def _parts(path: str) -> list[str]:
    return re.split(r"[/\\]+", path)


def _find(
    absolute: str, relative: str | None, base: Path, folder: Path, facts: dict[str, Any]
) -> Path:
    """Where it was saved, or else by its name. `facts` gets what tells it from other files."""
    stored = _parts(absolute or relative or "")
    facts["file"] = "/".join(stored).lower()
    if re.search(r"\.(pkl|pickle)(\.\w+)?$", stored[-1], re.IGNORECASE):
        reason = f"'{stored[-1]}' is a pickled file, which could run any code."
        raise _NotFound(Gap(reason, "Hand the data in as .tab, .csv or .xlsx."))
    exact = [base.joinpath(*_parts(relative))] if relative else []
    if Path(absolute).is_absolute() and not re.match(r"[/\\]{2}", absolute):  # no other machine's
        exact.append(Path(absolute))
    found = next((path for path in exact if path.is_file()), None) or _by_name(stored, folder)
    facts["file"] = str(found.resolve())
    return found.resolve()


def _by_name(stored: list[str], folder: Path) -> Path:
    """Of several, the one whose folders agree best with the saved path, then the nearest."""
    name, wanted = stored[-1], [part.casefold() for part in reversed(stored)]

    def fit(path: Path) -> tuple[int, int]:
        own = [part.casefold() for part in reversed(path.relative_to(folder).parts)]
        return len(list(takewhile(bool, map(eq, own, wanted)))), -len(own)

    found = sorted(
        (
            path
            for parent, _, files in islice(os.walk(folder), MOST_FOLDERS_SEARCHED)
            for file in files
            if file.casefold() == wanted[0] and (path := Path(parent, file)).is_file()
        ),
        key=fit,
    )
    if not found:
        raise _NotFound(Gap(f"The file '{name}' is missing.", "Put it beside the workflow."))
    if len(found) > 1 and fit(found[-1]) == fit(found[-2]):
        reason = f"Several folders below the workflow have a file '{name}'."
        raise _NotFound(Gap(reason, "Put the right one beside the workflow."))
    return found[-1]
