import assert from "node:assert/strict";
import { test } from "node:test";
import { setFlagsFromString } from "node:v8";
import { Argus } from "argus-verifier";
import { sample, startWorker, wasm } from "./support.js";

// 48 MiB, so that a long line really exhausts the module's memory.
setFlagsFromString("--wasm-max-mem-pages=768");

/** The smallest reactor whose argus_abi returns `version`. */
function reactor(version) {
  const section = (id, ...bytes) => [id, bytes.length, ...bytes];
  const exported = (name, index) => [name.length, ...Buffer.from(name), 0, index];
  return Uint8Array.of(
    ...Buffer.from("\0asm\x01\0\0\0"),
    ...section(1, 1, 0x60, 0, 1, 0x7f),
    ...section(3, 1, 0),
    ...section(7, 2, ...exported("_initialize", 0), ...exported("argus_abi", 0)),
    ...section(10, 1, 4, 0, 0x41, version, 0x0b),
  );
}

for (const [where, options] of [["on the calling thread", {}], ["in a Worker", { worker: startWorker, workers: 1 }]]) {
  test(`a module of another ABI version, or another program, is refused ${where}`, async () => {
    await assert.rejects(Argus.load(reactor(2), options), { code: "abi", message: /ABI version 2, and this package needs 1/ });
    await assert.rejects(Argus.load(Buffer.from("\0asm\x01\0\0\0"), options), { code: "abi", message: /not argus.wasm/ });
    await assert.rejects(Argus.load(Buffer.from("<html>"), options), { code: "abi", message: /could not be loaded/ });
  });

  test(`a trap is no verdict, and the next call gets a fresh instance ${where}`, async (t) => {
    const argus = await Argus.load(wasm, options);
    t.after(() => argus.close());
    const longLine = `{"sequence":1,"event_id":"${"a".repeat(60 << 20)}`;
    await assert.rejects(argus.verify(longLine, { kind: "ledger" }), { name: "ArgusError", code: "trap", message: /out of memory/ });
    assert.equal((await argus.verify(sample.bytes, { kind: "ledger" })).report.verified, true);
  });
}

test("the module may come as the answer to a fetch", async () => {
  const argus = await Argus.load(Promise.resolve(new Response(wasm, { headers: { "Content-Type": "application/wasm" } })));
  assert.match(await argus.version(), /^\d+\.\d+\.\d+/);
  await assert.rejects(Argus.load(new Response("gone", { status: 404 })), { code: "abi" });
});
