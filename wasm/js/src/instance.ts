import { ArgusError, asArgusError } from "./errors.ts";
import type { ChainAnswer, ChainRequest, Exchange } from "./exchange.ts";
import type { Failure } from "./types.ts";
import { Wasi } from "./wasi.ts";

/** The version of the module's interface that this package speaks. */
const ABI = 1;

const DONE = 0;
const FAILED = 1;
const READ = 2;
const FETCH = 3;
const SHARE = 4;

interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  argus_abi?(): number;
  argus_buffer(size: number): number;
  argus_start(size: number): number;
  argus_resume(size: number): number;
  argus_data(): number;
  argus_size(): number;
  argus_input(): number;
  argus_offset(): number;
}

/** A call to make in another instance, on some of the present call's inputs. */
export interface Task {
  inputs: number[];
  call: string;
}

/** Returns an answer for each task. */
export type Share = (tasks: Task[]) => Promise<ChainAnswer[]>;

/** What a running call may ask of its host. */
export interface Host {
  /** Only the operations that take a list of files read at an offset. */
  read(input: number, size: number, offset: () => number): Promise<Uint8Array>;
  exchange: Exchange;
  /** Asked only in a call that names its `threads`. */
  share?: Share | undefined;
}

/** One instance of the module, which runs one call at a time. */
export class Instance {
  /** False from the start of a call until the module itself ends it. */
  settled = true;

  private constructor(
    private readonly exports: Exports,
    private readonly wasi: Wasi,
  ) {}

  static async create(module: WebAssembly.Module): Promise<Instance> {
    try {
      const wasi: Wasi = new Wasi(() => exports.memory.buffer);
      const exports = (await WebAssembly.instantiate(module, wasi.imports(module))).exports as unknown as Exports;
      if (!exports.argus_abi) throw new ArgusError("abi", "the module is not argus.wasm");
      exports._initialize();
      const abi = exports.argus_abi();
      if (abi !== ABI) {
        throw new ArgusError("abi", `the module has ABI version ${abi}, and this package needs ${ABI}`);
      }
      return new Instance(exports, wasi);
    } catch (thrown) {
      throw asArgusError(thrown, "abi", "the module could not be started");
    }
  }

  get memorySize(): number {
    return this.exports.memory.buffer.byteLength;
  }

  async run(call: string, host: Host): Promise<Uint8Array<ArrayBuffer>> {
    this.settled = false;
    let state = this.enter(() => this.exports.argus_start(this.load([new TextEncoder().encode(call)])));
    while (state === READ || state === FETCH || state === SHARE) {
      state = await (state === READ ? this.read(host) : this.ask(state, host));
    }
    if (state !== DONE && state !== FAILED) throw new ArgusError("abi", `the module is in unknown state ${state}`);
    this.settled = true;
    if (state === DONE) return this.data().slice();
    const failure = parseResult(this.data()) as Failure;
    throw new ArgusError(failure.code, failure.error, failure.setting);
  }

  private async read(host: Host): Promise<number> {
    const piece = await host.read(this.exports.argus_input(), this.exports.argus_size(), () => this.exports.argus_offset());
    this.data().set(piece);
    return this.enter(() => this.exports.argus_resume(piece.length));
  }

  private async ask(state: number, { exchange, share }: Host): Promise<number> {
    const questions = parseResult(this.data());
    const answers = (await (state === FETCH ? exchange(questions as ChainRequest[]) : share?.(questions as Task[]))) ?? [];
    return this.enter(() => this.exports.argus_resume(this.load(answers.flatMap(frame))));
  }

  private enter(step: () => number): number {
    try {
      return step();
    } catch (thrown) {
      throw asArgusError(this.wasi.lastWords ?? thrown, "trap", "the verifier stopped unexpectedly");
    }
  }

  /** Copies the parts into the module's scratch buffer and returns their size. */
  private load(parts: Uint8Array[]): number {
    const size = totalSize(parts);
    const buffer = this.view(this.exports.argus_buffer(size), size);
    let offset = 0;
    for (const part of parts) {
      buffer.set(part, offset);
      offset += part.length;
    }
    return size;
  }

  private data(): Uint8Array<ArrayBuffer> {
    return this.view(this.exports.argus_data(), this.exports.argus_size());
  }

  /** Valid until the next export is called, since that may grow the memory. */
  private view(address: number, size: number): Uint8Array<ArrayBuffer> {
    return new Uint8Array(this.exports.memory.buffer, address >>> 0, size);
  }
}

/** Reads JSON that the module wrote. Evidence never comes here. */
export function parseResult(bytes: Uint8Array): unknown {
  return JSON.parse(new TextDecoder().decode(bytes));
}

function frame({ status, body }: ChainAnswer): Uint8Array[] {
  const header = new DataView(new ArrayBuffer(8));
  header.setUint32(0, status, true);
  header.setUint32(4, totalSize(body), true);
  return [new Uint8Array(header.buffer), ...body];
}

function totalSize(parts: Uint8Array[]): number {
  return parts.reduce((size, part) => size + part.length, 0);
}
