import { abortable, sleep } from "./abort.ts";
import { BlobReader, type Relay } from "./blob.ts";
import { ArgusError } from "./errors.ts";
import type { Exchange } from "./exchange.ts";
import { Reader, type Source } from "./input.ts";
import { Instance, type Host, type Share } from "./instance.ts";
import { Seeker } from "./seeker.ts";

/** One call into the module. */
export interface Job<S extends Source = Source> {
  /** The call as JSON. */
  call: string;
  inputs: S[];
  /** Set for a call on named files, which the module reads at offsets of its choosing. None is then a stream. */
  names?: string[];
  /** Set if each file is read in one go, rather than looked into. */
  inBulk?: boolean;
  /** Where the module will likely stop reading its one input. */
  likelyEnd?: number;
}

/** What the caller provides while a job runs. */
export interface Context {
  signal: AbortSignal;
  exchange: Exchange;
  /** Told how many more bytes were read. */
  advance: (bytes: number) => void;
  share?: Share;
  /** In a Worker, reads an input through the page. */
  relayFor?: (input: number) => Relay | undefined;
}

/** WebAssembly memory never shrinks, so an instance that grew past this is not kept. */
const MAX_IDLE_MEMORY = 96 << 20;

/** Input that is already in memory never waits, and would keep timers and Cancel from running. */
const BYTES_BETWEEN_PAUSES = 16 << 20;

/** Runs jobs on the current thread, giving each an instance of its own while it lasts. */
export class Runner {
  private idle: Instance[] = [];

  constructor(private readonly module: WebAssembly.Module) {}

  /** Starts the instance that the first job will use. */
  async start(): Promise<void> {
    this.idle = [await Instance.create(this.module)];
  }

  async run(job: Job, { signal, exchange, advance, share, relayFor = () => undefined }: Context): Promise<Uint8Array<ArrayBuffer>> {
    const instance = this.idle.pop() ?? (await Instance.create(this.module));
    const blobs = job.inputs.map((source, i) => (source instanceof Blob ? new BlobReader(source, relayFor(i), job.names?.[i]) : undefined));
    const readers: Reader[] = [];
    const seeker = new Seeker((input) => blobs[input], job.inBulk ?? false);
    const readNamed = async (input: number, size: number, offset: number): Promise<Uint8Array> => {
      const blob = blobs[input];
      return blob ? seeker.read(input, blob, offset, size) : (job.inputs[input] as Uint8Array).subarray(offset, offset + size);
    };
    let unpaused = 0;
    const read: Host["read"] = async (input, size, offset) => {
      const source = job.inputs[input];
      if (!source) throw new ArgusError("abi", "the module asked for an input that it was not given");
      const piece = await abortable(readers[input]?.read(size) ?? readNamed(input, size, offset()), signal);
      advance(piece.length);
      if (source instanceof Uint8Array && (unpaused += piece.length) >= BYTES_BETWEEN_PAUSES) {
        unpaused = 0;
        await sleep(0, signal);
      }
      return piece;
    };
    try {
      for (const [i, source] of job.names ? [] : job.inputs.entries()) {
        readers.push(new Reader(blobs[i]?.chunks(0, job.likelyEnd) ?? (source as Exclude<Source, Blob>)));
      }
      signal.throwIfAborted();
      return await instance.run(job.call, { read, share, exchange: (requests) => abortable(exchange(requests), signal) });
    } finally {
      for (const reader of [...readers, seeker]) reader.close();
      if (instance.settled && instance.memorySize <= MAX_IDLE_MEMORY) this.idle = [instance];
    }
  }
}
