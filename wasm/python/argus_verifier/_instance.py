"""One call of the module, in an instance of its own. docs/abi.md specifies the exchange."""

import json
import struct
from collections.abc import Mapping, Sequence
from typing import Any, cast

import wasmtime

from . import _module
from ._errors import ArgusError, from_failure
from ._inputs import Input, SharedInput

ABI = 1
DONE, FAILED, READ, FETCH, SHARE = range(5)
TASK_DONE = 200


def run(call: Mapping[str, object], files: Sequence[Input]) -> bytes:
    """Return the result of an operation, or raise an ArgusError."""
    try:
        text = json.dumps({**call, "inputs": len(files)}, allow_nan=False).encode()
    except (TypeError, ValueError) as error:
        raise ArgusError("usage", f"a setting has no JSON form: {error}") from error
    return _run_text(text, files)


def _run_text(text: bytes, files: Sequence[Input]) -> bytes:
    engine, module = _module.load()
    try:
        return _Instance(engine, module).run(text, files)
    except (wasmtime.Trap, wasmtime.WasmtimeError) as error:
        raise ArgusError("trap", "the verifier stopped unexpectedly, perhaps for lack of memory") from error


def _share(tasks: Sequence[Mapping[str, Any]], files: Sequence[Input], threads: int) -> bytes:
    """Run the module's tasks in other instances, and return the answers."""
    from concurrent.futures import ThreadPoolExecutor  # a small audit need not wait for this import

    def answer(task: Mapping[str, Any]) -> bytes:
        own = [cast("SharedInput", files[i]).for_thread() for i in task["inputs"]]
        try:
            result = _run_text(task["call"].encode(), own)
        except ArgusError:
            return struct.pack("<II", 0, 0)  # the module does it itself, and names the cause
        finally:
            for file in own:
                file.rest()
        return struct.pack("<II", TASK_DONE, len(result)) + result

    pool = ThreadPoolExecutor(threads)
    try:
        return b"".join(pool.map(answer, tasks))
    finally:
        pool.shutdown(cancel_futures=True)


class _Instance:
    def __init__(self, engine: wasmtime.Engine, module: wasmtime.Module) -> None:
        # The store goes with this object and no sooner, since a traceback may still hold a view of its memory.
        store = wasmtime.Store(engine)
        linker = wasmtime.Linker(engine)
        linker.define_wasi()
        store.set_wasi(wasmtime.WasiConfig())  # no folders, sockets, arguments or environment
        self._store = store
        self._exports = linker.instantiate(store, module).exports(store)
        self._invoke("_initialize")
        if self._invoke("argus_abi") != ABI:
            raise ArgusError("abi", f"the module does not have ABI version {ABI}, which this package needs")

    def run(self, call: bytes, files: Sequence[Input]) -> bytes:
        chains = None
        reading = None
        state = self._invoke("argus_start", self._load(call))
        while state in (READ, FETCH, SHARE):
            if state == READ:
                # Each export costs about as much as reading 10 kB.
                file = files[self._invoke("argus_input") if len(files) > 1 else 0]
                if reading and reading is not file:
                    reading.rest()
                reading = file
                size = file.read_at(int(self._invoke("argus_offset")), self._data())
            elif state == SHARE:
                size = self._load(_share(json.loads(bytes(self._data())), files, json.loads(call)["threads"]))
            else:
                from ._chains import Chains  # most calls read no chain, and need not wait for its imports

                chains = chains or Chains()
                size = self._load(chains.exchange(json.loads(bytes(self._data()))))
            state = self._invoke("argus_resume", size)
        if state == FAILED:
            raise from_failure(json.loads(bytes(self._data())))
        if state != DONE:
            raise ArgusError("abi", f"the module is in unknown state {state}")
        return bytes(self._data())

    def _invoke(self, export: str, *arguments: int) -> Any:  # noqa: ANN401
        return cast("wasmtime.Func", self._exports[export])(self._store, *arguments)

    def _load(self, content: bytes) -> int:
        """Copy bytes into the module's scratch buffer, and return their count."""
        self._view(self._invoke("argus_buffer", len(content)), len(content))[:] = content
        return len(content)

    def _data(self) -> memoryview:
        return self._view(self._invoke("argus_data"), self._invoke("argus_size"))

    def _view(self, address: int, size: int) -> memoryview:
        """Return a part of the module's memory, which is valid until the next export is called."""
        whole = cast("wasmtime.Memory", self._exports["memory"]).get_buffer_ptr(self._store)
        return memoryview(whole).cast("B")[address & 0xFFFFFFFF :][:size]
