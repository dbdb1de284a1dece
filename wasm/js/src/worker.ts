// The script of each Worker in the pool.

import { asArgusError } from "./errors.ts";
import type { ChainAnswer } from "./exchange.ts";
import type { FromWorker, ToWorker } from "./messages.ts";
import { Runner, type Job } from "./runner.ts";

/** Each report of progress wakes the page's thread. */
const PROGRESS_STEP = 4 << 20;

let runner: Runner;
/** The last is that of the job which runs. Any before it waits for its tasks. */
const awaitedAnswers: ((answers: ChainAnswer[]) => void)[] = [];
let slicesAsked = 0;
const awaitedSlices = new Map<number, (bytes: Uint8Array | undefined) => void>();

function post(message: FromWorker, transfer: Transferable[] = []): void {
  self.postMessage(message, { transfer });
}

function ask(question: FromWorker): Promise<ChainAnswer[]> {
  post(question);
  return new Promise((resolve) => awaitedAnswers.push(resolve));
}

async function run(id: number, job: Job): Promise<void> {
  let unreported = 0;
  const report = (): void => {
    if (unreported > 0) post({ type: "progress", bytes: unreported });
    unreported = 0;
  };
  try {
    const result = await runner.run(job, {
      signal: new AbortController().signal, // the pool cancels by ending the Worker
      advance: (bytes) => {
        if ((unreported += bytes) >= PROGRESS_STEP) report();
      },
      exchange: (requests) => ask({ type: "fetch", requests }),
      share: (tasks) => {
        report();
        return ask({ type: "share", tasks });
      },
      relayFor: (input) => (start, end) =>
        new Promise((resolve) => {
          awaitedSlices.set(++slicesAsked, resolve);
          post({ type: "read", id: slicesAsked, job: id, input, start, end });
        }),
    });
    report();
    post({ type: "done", result }, [result.buffer]);
  } catch (thrown) {
    const { code, message, setting } = asArgusError(thrown, "trap", "the Worker failed");
    post({ type: "failed", code, message, setting });
  }
}

self.onmessage = ({ data }: MessageEvent<ToWorker>) => {
  if (data.type === "module") runner = new Runner(data.module);
  else if (data.type === "job") void run(data.id, data.job);
  else if (data.type === "answers") awaitedAnswers.pop()?.(data.answers);
  else {
    awaitedSlices.get(data.id)?.(data.bytes);
    awaitedSlices.delete(data.id);
  }
};
