// Chain reads, through the module, against a node that answers from the samples' recording.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { Argus } from "argus-verifier";
import { root, startWorker, wasm } from "./support.js";

const read = (name) => readFileSync(join(root, "testdata/certificate", name));
const recording = JSON.parse(read("chain.json"));
const certificate = read("certificate.json");
const live = { kind: "certificate", rpc: ["https://user:secret@node.test/key"] };

async function recordedNode(url, { body, headers }) {
  assert.deepEqual([url, headers.Authorization], ["https://node.test/key", `Basic ${btoa("user:secret")}`]);
  const { id, method, params } = JSON.parse(Buffer.from(body));
  const results = {
    eth_chainId: recording.chain_id,
    eth_blockNumber: recording.block_number,
    eth_getBlockByNumber: recording.blocks[params[0]],
    eth_getTransactionReceipt: recording.receipts[params[0]],
  };
  return Response.json({ jsonrpc: "2.0", id, result: results[method] ?? null });
}

const module = await WebAssembly.compile(wasm);

for (const [where, options] of [["on the calling thread", {}], ["in a Worker", { worker: startWorker, workers: 1 }]]) {
  const argus = await Argus.load(module, options);
  after(() => argus.close());

  test(`what is captured through an injected fetch verifies with none ${where}`, async () => {
    const { report, evidence, trusted_blocks } = await argus.capture(certificate, live, { fetch: recordedNode });
    assert.equal(report.outcome, "verified");
    let asked = 0;
    const offline = { kind: "certificate", evidence: Buffer.from(evidence), trusted_blocks: [trusted_blocks] };
    assert.deepEqual([(await argus.verify(certificate, offline, { fetch: () => asked++ })).report.outcome, asked], ["verified", 0]);
  });

  test(`a silent node is inconclusive at the deadline, and can be cancelled before it ${where}`, async () => {
    const { report } = await argus.verify(certificate, live, { fetch: () => new Promise(() => {}), deadlineMs: 50 });
    assert.equal(report.outcome, "inconclusive");
    const cancel = new AbortController();
    const fetch = () => new Promise(() => cancel.abort());
    await assert.rejects(argus.verify(certificate, live, { fetch, signal: cancel.signal }), { name: "AbortError" });
  });
}
