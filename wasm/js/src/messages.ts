import type { ArgusError, ArgusErrorCode } from "./errors.ts";
import type { ChainAnswer, ChainRequest } from "./exchange.ts";
import type { Stored } from "./input.ts";
import type { Task } from "./instance.ts";
import type { Job } from "./runner.ts";

/** What the pool posts to a Worker: the module first, then one job at a time, and its tasks while it waits for them. */
export type ToWorker =
  | { type: "module"; module: WebAssembly.Module }
  | { type: "job"; id: number; job: Job<Stored> }
  | { type: "answers"; answers: ChainAnswer[] }
  | { type: "slice"; id: number; bytes: Uint8Array | undefined };

/** What a Worker posts back. Chain reads go through the page, which holds the injected `fetch`. */
export type FromWorker =
  | { type: "progress"; bytes: number }
  | { type: "fetch"; requests: ChainRequest[] }
  | { type: "share"; tasks: Task[] }
  | { type: "read"; id: number; job: number; input: number; start: number; end: number }
  | { type: "done"; result: Uint8Array<ArrayBuffer> }
  | { type: "failed"; code: ArgusErrorCode; message: string; setting: ArgusError["setting"] };
