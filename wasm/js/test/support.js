import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after } from "node:test";
import { Worker } from "node:worker_threads";

export const root = resolve(import.meta.dirname, "../../..");
export const wasm = readFileSync(join(root, "dist/argus.wasm"));

export const vectors = join(root, "../shared/vectors/ledger");
export const needsVectors = { skip: !process.env.CI && !existsSync(vectors) && "SKIPPED: ../shared is missing" };

/** Runs the native command, which the package must agree with byte for byte. */
export function cli(...args) {
  const { stdout, status, error } = spawnSync(join(root, "dist/argus"), args, { encoding: "utf8" });
  if (error) throw error;
  return { stdout, status };
}

export const text = (bytes) => new TextDecoder().decode(bytes);

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "argus-"));
  after(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** Runs the package's Worker script on a real thread, behind the browser's interface. */
export function startWorker() {
  const thread = new Worker(new URL("./thread.js", import.meta.url));
  const worker = { postMessage: (message) => thread.postMessage(message), terminate: () => thread.terminate() };
  thread.on("message", (data) => worker.onmessage({ data }));
  thread.on("error", (error) => worker.onerror(error));
  return worker;
}

const samplePath = join(root, "testdata/ledger/audit.jsonl");

/** A sound ledger of twelve events, and the same with one event edited. */
export const sample = { path: samplePath, bytes: readFileSync(samplePath), edited: join(root, "testdata/ledger/edited.jsonl") };

export const ledgerReport = (...args) => cli("ledger", "verify", "--json", ...args);

/** Returns a sound ledger of about 400 bytes an event. */
export async function generate(argus, count) {
  return Buffer.from(await argus.call({ op: "demo_generate", count }));
}
