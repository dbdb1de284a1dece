import { abortable, sleep } from "./abort.ts";
import { ArgusError } from "./errors.ts";
import type { Exchange } from "./exchange.ts";
import { Reader, type Source } from "./input.ts";
import { Instance } from "./instance.ts";

/** One call into the module. */
export interface Job<S extends Source = Source> {
  /** The call as JSON. */
  call: string;
  inputs: S[];
}

/** What the caller provides while a job runs. */
export interface Context {
  signal: AbortSignal;
  exchange: Exchange;
  /** Told how many more bytes were read. */
  advance: (bytes: number) => void;
}

/** WebAssembly memory never shrinks, so an instance that grew past this is not kept. */
const MAX_IDLE_MEMORY = 96 << 20;

/** Input that is already in memory never waits, and would keep timers and Cancel from running. */
const BYTES_BETWEEN_PAUSES = 16 << 20;

/** Runs jobs on the current thread, giving each an instance of its own while it lasts. */
export class Runner {
  private idle: Instance[] = [];

  constructor(private readonly module: WebAssembly.Module) {}

  async run(job: Job, { signal, exchange, advance }: Context): Promise<Uint8Array<ArrayBuffer>> {
    const instance = this.idle.pop() ?? (await Instance.create(this.module));
    const readers: Reader[] = [];
    let unpaused = 0;
    const read = async (input: number, size: number): Promise<Uint8Array> => {
      const reader = readers[input];
      if (!reader) throw new ArgusError("abi", "the module asked for an input that it was not given");
      const piece = await abortable(reader.read(size), signal);
      advance(piece.length);
      if (job.inputs[input] instanceof Uint8Array && (unpaused += piece.length) >= BYTES_BETWEEN_PAUSES) {
        unpaused = 0;
        await sleep(0, signal);
      }
      return piece;
    };
    try {
      for (const source of job.inputs) readers.push(new Reader(source));
      signal.throwIfAborted();
      return await instance.run(job.call, { read, exchange: (requests) => abortable(exchange(requests), signal) });
    } finally {
      for (const reader of readers) reader.close();
      if (instance.settled && instance.memorySize <= MAX_IDLE_MEMORY) this.idle = [instance];
    }
  }
}
