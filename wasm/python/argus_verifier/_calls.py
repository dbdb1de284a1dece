"""The functions of the package: each words one call of the module."""

import base64
import contextlib
import datetime
import json
import os
from collections.abc import Mapping
from typing import Any, Unpack

from . import _inputs, _instance, _segments
from ._errors import ArgusError, from_failure
from ._inputs import Input, SharedInput, Source
from ._results import Answer, Verification
from .types import FILE_KEYWORDS, LIST_KEYWORDS, Query, QuerySettings, Settings

MAX_SETTING_SIZE = 256 << 20
"""As for a file that a flag names. The module has a limit of its own for each setting."""


def verify(source: Source, /, *more: Source, **settings: Unpack[Settings]) -> Verification:
    """Verify one ledger, event proof, certificate, reveal or timestamp, as `argus verify` does.

    Give it with the files that belong to it, in any order: the other files of a ledger, its checkpoints, a
    certificate's evidence, the file that a timestamp is of. A folder or a zip gets an `audit`.
    """
    results = verify_each(source, *more, **settings)
    if len(results) != 1:
        raise ArgusError(
            "usage", f"these files hold {len(results)} subjects: use audit for one verdict, or verify_each"
        )
    return results[0]


def verify_each(source: Source, /, *more: Source, **settings: Unpack[Settings]) -> list[Verification]:
    """Verify loose files, and return a result for each subject among them. If one has no verdict, none is returned."""
    sources = (source, *more)
    if not any(map(_inputs.is_folder, sources)):
        results = _inputs.steadily(sources, _Call(settings).each, relative=False)
        if results:
            return results
    return [audit(*sources, **settings)]


def audit(source: Source, /, *more: Source, **settings: Unpack[Settings]) -> Verification:
    """Verify folders, zips and files with one verdict, as `argus audit` does. Every file is accounted for."""
    return Verification(_Call(settings).on_sources({"op": "audit"}, (source, *more)))


def query(source: Source, /, *more: Source, **keywords: Unpack[QuerySettings]) -> Answer:
    """Audit the files and filter their events in the same pass, as `argus ledger query` does.

    The keywords are those of a `Query`, whose format is `jsonl` by default, and the settings of an audit.
    """
    given: dict[str, object] = {"format": "jsonl", **keywords}
    asked = _encode({name: given.pop(name) for name in Query.__annotations__ if name in given})
    result = json.loads(_Call(given).on_sources({"op": "query", "query": asked}, (source, *more)))
    rows = None if any(asked.get(name) for name in ("count", "group_by", "sum")) else asked["format"]
    return Answer(result["report"], result["notes"], base64.b64decode(result["output"]), result.get("totals"), rows)


def version() -> str:
    """Return the release of the verifier in the module."""
    return str(json.loads(_instance.run({"op": "version"}, []))["version"])


class _Call:
    """The settings and the time, with which operations are run on named files."""

    def __init__(self, settings: Mapping[str, object]) -> None:
        for unknown in settings.keys() - Settings.__annotations__.keys():
            raise ArgusError("usage", f"{unknown} is no keyword of this function", unknown)
        self._request = _encode(settings)
        self._now = datetime.datetime.now(datetime.UTC).isoformat()
        named = (value for name in FILE_KEYWORDS & settings.keys() for value in _as_list(settings[name]))
        self._own = set(map(_inputs.identity, named)) - {None}

    def on_sources(self, call: Mapping[str, object], sources: tuple[Source, ...]) -> bytes:
        return _inputs.steadily(sources, lambda files: self._run(call, files), relative=True)

    def each(self, files: list[Input]) -> list[Verification]:
        """Return the result of each subject, or none if the module finds a zip among the files."""
        # This reads only the starts of ledgers, which would use up a stream.
        found = json.loads(self._run({"op": "lone_ledger"}, [file for file in files if file.size != _inputs.STREAM]))
        if any(file["kind"] == "archive" for file in found["files"]):
            return []
        if "request" in found and _segments.worth_cutting(files):
            ledger = [files[i] for i in found["inputs"]]
            with contextlib.suppress(ArgusError):  # reading it in one piece, below, names the cause
                result = Verification(_segments.verify(ledger, found["request"], self._now), ledger[-1].name)
                # Two unrelated ledgers look like one with a gap, until they are read below.
                if result.verified or len(files) == 1:
                    return [result]
        results = json.loads(self._run({"op": "audit_each"}, files))["results"]
        for failed in (result for result in results if "error" in result):
            raise from_failure(failed["error"], failed["name"])
        return [Verification(base64.b64decode(result["report"]), result["name"]) for result in results]

    def _run(self, call: Mapping[str, object], files: list[Input]) -> bytes:
        """Run an operation. A file that a setting names too is marked as the caller's own."""
        listing = [{"name": file.name, "size": file.size, "trusted": file.identity in self._own} for file in files]
        shared = all(isinstance(file, SharedInput) or file.size == 0 for file in files)
        members = {"request": self._request, "now": self._now, "threads": _segments.threads() if shared else 1}
        return _instance.run({**call, **members, "files": listing}, files)


def _encode(keywords: Mapping[str, object]) -> dict[str, Any]:
    """Return keyword arguments as members of a call. The module refuses one that is empty or None."""
    members: dict[str, Any] = {}
    for name, value in keywords.items():
        values = _as_list(value) if name in LIST_KEYWORDS else [value]
        if name in FILE_KEYWORDS:
            values = [_encode_file(name, each) for each in values]
        members[name.removesuffix("_")] = values if name in LIST_KEYWORDS else values[0]
    return members


def _as_list(value: object) -> list[object]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _encode_file(name: str, value: object) -> str:
    """Return the bytes, or the content of the path, in base64."""
    if name == "hmac_key" and isinstance(value, str):
        raise ArgusError("usage", "hmac_key takes the secret as bytes, or its file as a pathlib.Path", name)
    if isinstance(value, str | os.PathLike):
        try:
            with open(value, "rb") as file:
                value = file.read(MAX_SETTING_SIZE + 1)
        except (OSError, ValueError) as error:
            raise ArgusError("usage", f"{name} takes bytes or the path of a file: {error}", name) from error
    if not isinstance(value, bytes | bytearray | memoryview):
        raise ArgusError("usage", f"{name} takes bytes or the path of a file, not {type(value).__name__}", name)
    if len(value) > MAX_SETTING_SIZE:
        raise ArgusError("usage", f"{name} is longer than the limit of {MAX_SETTING_SIZE >> 20} MiB", name)
    return base64.b64encode(value).decode()
