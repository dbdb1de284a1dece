import { abortable } from "./abort.ts";
import { readSlice } from "./blob.ts";
import { ArgusError } from "./errors.ts";
import type { ChainAnswer } from "./exchange.ts";
import type { Stored } from "./input.ts";
import type { Task } from "./instance.ts";
import type { FromWorker, ToWorker } from "./messages.ts";
import type { Context, Job } from "./runner.ts";

type Ending = Extract<FromWorker, { type: "done" | "failed" }>;
type Reading = Extract<FromWorker, { type: "read" }>;

const TASK_DONE = 200;

/** Runs jobs in up to `size` Workers, which it starts as they are needed. */
export class Pool {
  private readonly idle: Worker[] = [];
  private readonly waiting = new Set<() => void>();
  private running = 0;
  /** The jobs that have not ended, by number. A Worker may read ahead for one while it runs another. */
  private readonly jobs = new Map<number, Job<Stored>>();
  private jobsStarted = 0;

  constructor(
    private readonly module: WebAssembly.Module,
    private readonly newWorker: () => Worker,
    readonly size: number,
  ) {}

  async run(job: Job<Stored>, context: Context): Promise<Uint8Array<ArrayBuffer>> {
    context.signal.throwIfAborted();
    while (this.running >= this.size) {
      await abortable(new Promise<void>((wake) => this.waiting.add(wake)), context.signal);
    }
    const ending = await this.withWorker((worker) => this.converse(worker, job, context));
    if (ending.type === "failed") throw new ArgusError(ending.code, ending.message, ending.setting);
    return ending.result;
  }

  /** Ends the idle Workers. A busy one ends when its job is cancelled. */
  close(): void {
    for (const worker of this.idle.splice(0)) worker.terminate();
  }

  private start(): Worker {
    const worker = this.newWorker();
    post(worker, { type: "module", module: this.module });
    return worker;
  }

  /** There must be room for another Worker to run. */
  private async withWorker<Result>(use: (worker: Worker) => Promise<Result>): Promise<Result> {
    const worker = this.idle.pop() ?? this.start();
    this.running++;
    try {
      const result = await use(worker);
      this.idle.push(worker);
      return result;
    } catch (thrown) {
      worker.terminate();
      throw thrown;
    } finally {
      this.running--;
      for (const wake of this.waiting) wake();
      this.waiting.clear();
    }
  }

  private converse(worker: Worker, job: Job<Stored>, context: Context): Promise<Ending> {
    const id = ++this.jobsStarted;
    this.jobs.set(id, job);
    const conversation = new Promise<Ending>((resolve, reject) => {
      const handle = async (message: FromWorker): Promise<void> => {
        if (message.type === "progress") context.advance(message.bytes);
        else if (message.type === "fetch") post(worker, { type: "answers", answers: await context.exchange(message.requests) });
        else if (message.type === "read") await relay(worker, this.jobs.get(message.job), message);
        else if (message.type === "share") {
          const answers = await this.share(worker, message.tasks, job, context);
          listen();
          post(worker, { type: "answers", answers });
        } else resolve(message);
      };
      const listen = (): void => {
        worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
          handle(data).catch(reject);
        };
        worker.onerror = () => {
          reject(new ArgusError("trap", "a Worker could not start, or stopped unexpectedly"));
        };
      };
      listen();
      post(worker, { type: "job", id, job });
    });
    return abortable(conversation, context.signal).finally(() => this.jobs.delete(id));
  }

  /** Runs a job's tasks in its own Worker and in those that are free. Waiting for more could be waiting for each other. */
  private async share(own: Worker, tasks: Task[], { inputs }: Job<Stored>, context: Context): Promise<ChainAnswer[]> {
    const answers: ChainAnswer[] = [];
    const queue = tasks.entries();
    const lane = async (worker: Worker): Promise<void> => {
      for (const [i, task] of queue) {
        const job = { call: task.call, inputs: task.inputs.map((k) => inputs[k] as Stored), names: [], inBulk: true };
        const ending = await this.converse(worker, job, context);
        // The module does a failed task itself, and names the cause.
        answers[i] = ending.type === "done" ? { status: TASK_DONE, body: [ending.result] } : { status: 0, body: [] };
      }
    };
    const free = Math.min(this.size - this.running, tasks.length - 1);
    await Promise.all([lane(own), ...Array.from({ length: free }, () => this.withWorker(lane))]);
    return answers;
  }
}

/** Reads a slice for a Worker that could not. */
async function relay(worker: Worker, job: Job<Stored> | undefined, { id, input, start, end }: Reading): Promise<void> {
  const bytes = job && (await readSlice(job.inputs[input] as Blob, start, end));
  post(worker, { type: "slice", id, bytes }, bytes ? [bytes.buffer] : []);
}

function post(worker: Worker, message: ToWorker, transfer: Transferable[] = []): void {
  worker.postMessage(message, transfer);
}
