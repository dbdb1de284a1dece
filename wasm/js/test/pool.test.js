import assert from "node:assert/strict";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import { Argus } from "argus-verifier";
import { generate, sample, startWorker, text, wasm } from "./support.js";

const module = await WebAssembly.compile(wasm);
const single = await Argus.load(module);
const ledger = { kind: "ledger" };
const large = await generate(single, 30_000);

/** Loads a verifier whose Workers can be watched. */
async function loadPool(workers) {
  const live = new Set();
  const operations = [];
  const worker = () => {
    const started = startWorker();
    const { postMessage, terminate } = started;
    started.postMessage = (message) => (message.job && operations.push(JSON.parse(message.job.call).op), postMessage(message));
    started.terminate = () => (live.delete(started), terminate());
    live.add(started);
    return started;
  };
  const argus = await Argus.load(module, { worker, workers });
  after(() => argus.close());
  return { argus, live, operations };
}

const { argus, live, operations } = await loadPool(2);

function damaged(...offsets) {
  const copy = Buffer.from(large);
  for (const offset of offsets) copy[offset] ^= 1;
  return copy;
}

test("a report does not depend on where the cuts fell", async () => {
  const cut = 4 << 20;
  const [lineBefore, lineAfter] = [large.lastIndexOf(10, cut), large.indexOf(10, cut)];
  const cases = {
    "the line across a cut": [damaged(cut), ledger],
    "the line feed before a cut": [damaged(lineBefore), ledger],
    "the last line": [damaged(large.length - 50), ledger],
    "a line lost at a cut": [Buffer.concat([large.subarray(0, lineBefore), large.subarray(lineAfter)]), ledger],
    "a line that starts on a cut": [Buffer.concat([Buffer.alloc(cut - lineBefore - 1, " "), large]), ledger],
    "a line longer than a segment": [Buffer.concat([large.subarray(0, lineBefore), Buffer.alloc(2 * cut, " "), large.subarray(lineBefore)]), ledger],
    "every break": [damaged(100, cut, 2 * cut + 7), { ...ledger, all: true }],
  };
  for (const [name, [bytes, request]] of Object.entries(cases)) {
    const [cutUp, whole] = await Promise.all([argus.verify(new Blob([bytes]), request), single.verify(bytes, request)]);
    assert.equal(text(cutUp.bytes), text(whole.bytes), name);
  }
});

test("a large ledger uses every Worker, and its progress adds up to its size", async () => {
  const seen = [];
  operations.length = 0;
  const { report } = await argus.verify(large, ledger, { onProgress: (bytes) => seen.push(bytes) });
  assert.deepEqual([report.verified, report.ledger.total_events, live.size], [true, 30_000, 2]);
  assert.ok(operations.filter((op) => op === "segment").length >= 3);
  assert.deepEqual([seen.at(-1), seen], [large.length, seen.toSorted((a, b) => a - b)]);
});

test("the files of one ledger are joined, and a gap between them is caught", async () => {
  const seam = large.indexOf(10, 5 << 20) + 1;
  for (const [from, verified] of [[seam, true], [large.indexOf(10, seam) + 1, false]]) {
    const parts = [large.subarray(0, seam), new Uint8Array(), large.subarray(from)];
    const { report, bytes } = await argus.verify(parts.map((part) => new Blob([part])), ledger);
    assert.deepEqual([report.verified, text(bytes)], [verified, text((await single.verify(parts, ledger)).bytes)]);
  }
});

test("a large loose ledger is shared among the Workers too, and two are never taken for one", async () => {
  const seam = large.indexOf(10, 5 << 20) + 1;
  const cases = {
    alone: [[large], true],
    edited: [[damaged(seam + 100)], true],
    "in two files, the later first": [[large.subarray(seam), large.subarray(0, seam)], true],
    "beside another": [[large, sample.bytes], false],
    "with a gap": [[large.subarray(0, seam), large.subarray(large.indexOf(10, seam) + 1)], false],
  };
  const told = ({ results }) => results.map(({ name, inputs, bytes }) => [name, inputs, text(bytes)]);
  for (const [name, [contents, shared]] of Object.entries(cases)) {
    const files = contents.map((content, i) => ({ name: `${i}.jsonl`, content: new Blob([content]) }));
    operations.length = 0;
    assert.deepEqual(told(await argus.verifyEach(files)), told(await single.verifyEach(files)), name);
    assert.deepEqual([operations.at(-1), operations.includes("audit_each")], shared ? ["merge", false] : ["task", true], name);
  }
});

test("an audit is shared among the Workers, however many run at once", async () => {
  const seam = large.indexOf(10, 5 << 20) + 1;
  for (const bytes of [large, damaged(seam + (3 << 20))]) {
    const files = [new File([gzipSync(bytes.subarray(0, seam))], "1.jsonl.gz"), new File([bytes.subarray(seam)], "2.jsonl")];
    operations.length = 0;
    const audits = await Promise.all([argus.audit(files), argus.audit(files), argus.audit(files)]);
    const expected = await single.audit(files);
    assert.deepEqual(audits.map((audit) => text(audit.bytes)), Array(3).fill(text(expected.bytes)));
    assert.deepEqual([expected.report.verified, operations.filter((op) => op === "task").length >= 6, live.size], [bytes === large, true, 2]);
  }
});

test("warming up starts every Worker, and gives way to a call", async () => {
  const fresh = await loadPool(3);
  await fresh.argus.warmUp();
  const rounds = fresh.operations.splice(0).length;
  assert.equal(fresh.live.size, 3);
  await Promise.all([fresh.argus.warmUp(), fresh.argus.verify(large, ledger)]);
  assert.ok(fresh.operations.filter((op) => op === "verify").length < rounds / 2);
});

test("a large UTF-16 copy is never called tampered", async () => {
  const copy = new Blob([Buffer.from("\uFEFF" + large.toString("utf8", 0, large.indexOf(10, 5 << 20) + 1), "utf16le")]);
  const outcome = await argus.verify(copy, ledger).then(({ report }) => report.outcome, (error) => error.message);
  assert.match(outcome, /^verified$|UTF-16/);
});

test("ranges and files after a break are not read", async () => {
  const lone = await loadPool(1);
  const files = [damaged(large.indexOf(10) + 100), large];
  const { report, bytes } = await lone.argus.verify(files, ledger);
  assert.equal(text(bytes), text((await single.verify(files, ledger)).bytes));
  assert.deepEqual([report.ledger.first_broken_sequence, lone.operations], [2, ["version", "segment", "merge"]]);
});

test("once a file is verified, its lines are shown without reading it from the top", async () => {
  const file = new Blob([large]);
  await argus.verify(file, ledger);
  const onSecondCut = large.toString("latin1", 0, 8 << 20).split("\n").length;
  for (const line of [1, onSecondCut - 1, onSecondCut, onSecondCut + 1, onSecondCut + 2, onSecondCut + 3, 30_000]) {
    let read = 0;
    const shown = await argus.show(file, line, 2, { onProgress: (bytes) => (read = bytes) });
    assert.deepEqual(shown, await single.show(large, line, 2));
    assert.ok(shown.some((event) => event.line === line && event.sequence === line));
    assert.ok(read < large.length / 2, `${read} bytes for line ${line}`);
  }
});

test("cancelling ends the busy Workers, and later calls start new ones", async () => {
  const cancel = new AbortController();
  const before = [...live];
  await assert.rejects(argus.verify(large, ledger, { signal: cancel.signal, onProgress: () => cancel.abort() }), { name: "AbortError" });
  assert.ok(before.some((worker) => !live.has(worker)));
  const results = await Promise.all(Array.from({ length: 20 }, () => argus.verify(sample.bytes, ledger)));
  assert.deepEqual([results.every(({ report }) => report.verified), live.size], [true, 2]);
});

test("a Worker that dies is no verdict", async () => {
  const call = argus.verify(large, ledger);
  for (const worker of live) worker.onerror(new Error("killed"));
  await assert.rejects(call, { code: "trap" });
  assert.equal((await argus.verify(sample.bytes, ledger)).report.verified, true);
});

test("closing ends every call and every Worker", async () => {
  const calls = Array.from({ length: 3 }, () => assert.rejects(argus.verify(large, ledger), { code: "closed" }));
  argus.close();
  await Promise.all([...calls, assert.rejects(argus.version(), { code: "closed" })]);
  assert.equal(live.size, 0);
});
