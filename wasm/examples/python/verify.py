"""Verify a ledger with argus.wasm under wasmtime, and print its report.

python verify.py argus.wasm LEDGER [SEQ:HASH]...
"""

import json
import sys
from typing import BinaryIO, cast

import wasmtime

ABI = 1
DONE, FAILED, READ = range(3)


class NoVerdictError(Exception):
    """The input is neither verified nor refuted."""


class Argus:
    """An instance of the module, for calls that read no chain."""

    def __init__(self, path: str) -> None:
        config = wasmtime.Config()
        config.cache = True  # compiling takes seconds
        engine = wasmtime.Engine(config)
        linker = wasmtime.Linker(engine)
        linker.define_wasi()
        self.store = wasmtime.Store(engine)
        self.store.set_wasi(wasmtime.WasiConfig())
        module = wasmtime.Module.from_file(engine, path)
        self.exports = linker.instantiate(self.store, module).exports(self.store)
        self.memory = cast("wasmtime.Memory", self.exports["memory"])
        cast("wasmtime.Func", self.exports["_initialize"])(self.store)
        if self.invoke("argus_abi") != ABI:
            raise NoVerdictError("the module has another ABI version")

    def invoke(self, export: str, *arguments: int) -> int:
        result = cast("wasmtime.Func", self.exports[export])(self.store, *arguments)
        return cast("int", result) & 0xFFFFFFFF

    def verify(self, request: dict[str, object], *inputs: BinaryIO) -> bytes:
        """Return the report, exactly as `argus verify --json` prints it."""
        call = {"op": "verify", "request": request, "inputs": len(inputs)}
        text = json.dumps(call).encode()
        self.memory.write(self.store, text, self.invoke("argus_buffer", len(text)))
        state = self.invoke("argus_start", len(text))
        while state == READ:
            chunk = inputs[self.invoke("argus_input")].read(self.invoke("argus_size"))
            self.memory.write(self.store, chunk, self.invoke("argus_data"))
            state = self.invoke("argus_resume", len(chunk))

        start, size = self.invoke("argus_data"), self.invoke("argus_size")
        data = bytes(self.memory.read(self.store, start, start + size))
        if state == FAILED:
            raise NoVerdictError(json.loads(data)["error"])
        if state != DONE:
            raise NoVerdictError("the request needs a chain read")
        return data


def main(module: str, path: str, *anchors: str) -> int:
    try:
        with open(path, "rb") as ledger:
            request: dict[str, object] = {"kind": "ledger", "anchors": anchors}
            report = Argus(module).verify(request, ledger)
    except (NoVerdictError, OSError, wasmtime.Trap, wasmtime.WasmtimeError) as error:
        print(f"no verdict: {error}", file=sys.stderr)
        return 2
    sys.stdout.buffer.write(report)
    return 0 if json.loads(report)["verified"] else 1


if __name__ == "__main__":
    if len(sys.argv) < 3:
        print(__doc__, file=sys.stderr)
        sys.exit(2)
    sys.exit(main(*sys.argv[1:]))
