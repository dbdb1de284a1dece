import { parentPort } from "node:worker_threads";

globalThis.self = { postMessage: (message, { transfer }) => parentPort.postMessage(message, transfer) };
await import("argus-verifier/worker");
parentPort.on("message", (data) => self.onmessage({ data }));
