import assert from "node:assert/strict";
import { createReadStream, openAsBlob, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Argus } from "argus-verifier";
import { cli, generate, ledgerReport, needsVectors, root, sample, text, vectors, wasm } from "./support.js";

const argus = await Argus.load(wasm);
const ledger = { kind: "ledger" };
const expected = ledgerReport(sample.path).stdout;

async function* byteByByte(bytes) {
  for (const byte of bytes) yield* [new Uint8Array(), Uint8Array.of(byte)];
}

test("every form of input gives the command line's bytes", async () => {
  const file = await openAsBlob(sample.path);
  const forms = [sample.bytes, await file.arrayBuffer(), await file.text(), file, file.stream(), createReadStream(sample.path), byteByByte(sample.bytes)];
  const results = await Promise.all(forms.map((input) => argus.verify(input, ledger)));
  assert.deepEqual(results.map(({ bytes }) => text(bytes)), forms.map(() => expected));
  assert.equal(results[0].report.ledger.total_events, 12);
});

test("the ledger vectors get their expected findings", needsVectors, async () => {
  const { cases } = JSON.parse(readFileSync(join(vectors, "expected.json")));
  assert.ok(cases.length > 100);
  for (const { name, file, options, ...want } of cases) {
    const request = {
      ...ledger,
      anchors: options.anchors?.map((anchor) => `${anchor.sequence}:${anchor.event_hash}`),
      hmac_key: options.hmac_key_hex && Buffer.from(options.hmac_key_hex, "hex"),
      public_key: options.ed25519_public_key_hex,
      legacy_timestamps_before: options.legacy_timestamps_before,
    };
    const { report } = await argus.verify(readFileSync(join(vectors, file)), request);
    for (const member of ["valid", "first_broken_sequence", "reason", "total_events", "head_hash"]) {
      assert.equal(report.ledger[member], want[member], `${member} of ${name}`);
    }
  }
});

test("files in the request arrive whole", async () => {
  const [file, proof, roots] = ["release-notes.txt", "release-notes.txt.ots", "roots.json"].map((name) => join(root, "testdata/timestamp", name));
  const { report, bytes } = await argus.verify(readFileSync(file), { kind: "ots", ots_proof: readFileSync(proof), btc_headers: readFileSync(roots) });
  assert.equal(report.verified, true);
  assert.equal(text(bytes), cli("ots", "verify", "--json", "-f", file, "--btc-headers", roots, proof).stdout);
});

test("a bad request is no verdict, and the instance serves on", async () => {
  await assert.rejects(argus.verify(sample.bytes, { ...ledger, anchors: ["12:abc"] }), { name: "ArgusError", code: "usage" });
  await assert.rejects(argus.verify(sample.bytes, { ...ledger, anchor: "misspelt" }), { code: "usage" });
  assert.equal(text((await argus.verify(sample.bytes, ledger)).bytes), expected);
});

test("an input that cannot be read is no verdict, even after whole events", async () => {
  async function* failing() {
    yield sample.bytes;
    throw new Error("disk removed");
  }
  await assert.rejects(argus.verify(failing(), ledger), { code: "unreadable", message: /disk removed/ });
  await assert.rejects(argus.verify(createReadStream(sample.path + ".missing"), ledger), { code: "unreadable", message: /ENOENT/ });
  await assert.rejects(argus.verify(createReadStream(sample.path, "utf8"), ledger), { code: "unreadable", message: /bytes, not text/ });
  await assert.rejects(argus.verify(undefined, ledger), { code: "usage", message: /must be a Blob/ });
});

test("a Blob is read whole with or without a reusable buffer, and one that ends early is no verdict", async () => {
  const large = await generate(argus, 12_000);
  const streaming = (type, bytes) => Object.assign(new Blob([large]), {
    slice: (start, end) => Object.assign(new Blob([large.subarray(start, end)]), {
      stream: () => new ReadableStream({ type, start: (stream) => (stream.enqueue(new Uint8Array(bytes)), stream.close()) }),
    }),
  });
  for (const type of ["bytes", undefined]) {
    assert.equal((await argus.verify(streaming(type, large), ledger)).report.ledger.total_events, 12_000);
  }
  const firstEvent = large.subarray(0, large.indexOf(10) + 1);
  await assert.rejects(argus.verify(streaming("bytes", firstEvent), ledger), { code: "unreadable", message: /file changed/ });
});

test("cancelling ends a call that waits for input, and releases the stream", async () => {
  const cancel = new AbortController();
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const stalled = new ReadableStream({ start: (stream) => stream.enqueue(sample.bytes), cancel: release });
  const onProgress = () => setTimeout(() => cancel.abort("enough"));
  await assert.rejects(argus.verify(stalled, ledger, { signal: cancel.signal, onProgress }), (reason) => reason === "enough");
  await released;
  await assert.rejects(argus.verify(sample.bytes, ledger, { signal: cancel.signal }), (reason) => reason === "enough");
  assert.equal(text((await argus.verify(sample.bytes, ledger)).bytes), expected);
});

test("a large input in memory reports progress and lets a timer cancel it", async () => {
  const large = await generate(argus, 50_000);
  let read = 0;
  const cancel = new AbortController();
  setTimeout(() => cancel.abort());
  await assert.rejects(argus.verify(large, ledger, { signal: cancel.signal, onProgress: (bytes) => (read = bytes) }), { name: "AbortError" });
  assert.ok(read < large.length);
  await argus.verify(large, ledger, { onProgress: (bytes) => (read = bytes) });
  assert.equal(read, large.length);
});

test("files are recognised and sorted into jobs", async () => {
  const files = [await argus.recognise(sample.bytes, "a"), await argus.recognise("hello", "b")];
  assert.deepEqual(files.map(({ kind }) => kind), ["ledger", "unknown"]);
  assert.deepEqual((await argus.plan(files)).map(({ inputs, problem }) => [inputs, Boolean(problem)]), [[[0], false], [[], true]]);
});
