import { Scope } from "./abort.ts";
import { fromBase64 } from "./base64.ts";
import { encodeCall, type Call } from "./call.ts";
import { defaults, type Wasm } from "./defaults.ts";
import { ArgusError, asArgusError } from "./errors.ts";
import { newExchange, type Fetch } from "./exchange.ts";
import { listFiles, readEachAnswer } from "./files.ts";
import type { CheckedFiles, EachAnswer, Files, LoneAnswer, Settings, ShownSettings } from "./files.ts";
import { isStored, refusePath, sizeOf, toSource, type Input, type Source, type Stored } from "./input.ts";
import { parseResult } from "./instance.ts";
import { Pool } from "./pool.ts";
import { Runner, type Context } from "./runner.ts";
import { skipTo, verifyInSegments, worthCutting } from "./segments.ts";
import type { Answer, ArgusReport, Captured, Comparison, Disclosed, Disclosure, Head, Job, Query, RecognisedFile } from "./types.ts";
import type { Redacted, Redaction, ShownEvent, ShownLine, ShownTest, source, VerifyRequest } from "./types.ts";

export interface LoadOptions {
  /**
   * Starts a Worker that runs this package's `worker` script. With it, files
   * and bytes are checked off the calling thread, and a large ledger on several
   * cores. Streams are always read on the calling thread.
   */
  worker?: () => Worker;
  /** The most Workers to run at once. The default is the number of cores, up to 8. */
  workers?: number;
}

export interface CallOptions {
  /** Cancels the call, which then rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Told how many bytes of input have been read so far. */
  onProgress?: (bytesRead: number) => void;
  /** Makes the chain reads, to endpoints that the request names. The default is the global `fetch`. */
  fetch?: Fetch;
  /** How long to wait for a chain endpoint that gives no useful answer. The default is two minutes. */
  deadlineMs?: number;
  /** The time that `max_age` is measured from. The default is this computer's. */
  now?: Date;
}

/** What a proof's calendars answered. */
export interface Upgrade extends Omit<source.Upgraded, "proof"> {
  /** The longer proof, if it gained anything. */
  proof?: Uint8Array<ArrayBuffer>;
}

/** Bitcoin headers to keep beside the evidence. */
export interface CollectedHeaders extends Omit<source.Collected, "headers"> {
  headers: Uint8Array<ArrayBuffer>;
}

export interface Signer {
  signing_key: Uint8Array;
  /** The name of the ledger in its checkpoints. */
  origin: string;
}

export interface Signed {
  checkpoint: string;
  /** The public key that verifies it, in hex. */
  key: string;
}

/** The event to prove, and the checkpoint to prove it by. */
export interface Wanted {
  sequence: number;
  checkpoint: Uint8Array;
  allow_guessable?: boolean;
}

export interface EachOptions extends CallOptions {
  joined?: boolean;
}

export interface Verification {
  report: ArgusReport;
  /** The report exactly as `argus verify --json` prints it. */
  bytes: Uint8Array<ArrayBuffer>;
}

export type WithOutput<Result> = Result & { output: Uint8Array<ArrayBuffer> };

/** Each Worker holds an instance of the module; this many keep a tab's memory modest. */
const MAX_DEFAULT_WORKERS = 8;

const WARM_UP_EVENTS = 2000;
const WARM_UP_ROUNDS = 32;

const DEFAULT_DEADLINE_MS = 120_000;

/**
 * The verifier. Calls may overlap. Evidence that fails yields a report whose
 * `verified` is false; a rejection with an {@link ArgusError} means no verdict.
 */
export class Argus {
  private readonly calls = new Set<Scope>();
  private closed = false;

  private constructor(
    private readonly runner: Runner,
    private readonly pool: Pool | undefined,
  ) {}

  /**
   * Starts the module, and refuses one that speaks another ABI version. With no argument, it
   * takes the package's own module and, in a browser, its own Worker script.
   */
  static async load(wasm?: Wasm | PromiseLike<Wasm>, options: LoadOptions = {}): Promise<Argus> {
    const { worker = wasm ? undefined : defaults.worker, workers } = options;
    const module = await compile(wasm ?? defaults.wasm());
    const size = (): number => Math.max(1, workers ?? Math.min(navigator.hardwareConcurrency, MAX_DEFAULT_WORKERS));
    const argus = new Argus(new Runner(module), worker && new Pool(module, worker, size()));
    await (argus.pool ? argus.version() : argus.runner.start()).catch((thrown: unknown) => {
      argus.close();
      throw thrown;
    });
    return argus;
  }

  /**
   * Verifies a ledger, event proof, certificate or reveal; for an `.ots` proof
   * the input is the stamped file. Several inputs are the files of one ledger.
   */
  async verify(input: Input | Input[], request: VerifyRequest, options: CallOptions = {}): Promise<Verification> {
    // A stamped file may hold any word, and other evidence is never one.
    if (typeof input === "string" && request.kind !== "ots") refusePath(input, /^[\w.-]+$/.test(input));
    const sources = [input].flat().map(toSource);
    const call = { op: "verify", request, now: timeFor(request, options) };
    const bytes = await this.withContext(options, (context) => {
      if (request.kind !== "ledger" || !sources.every(isStored)) return this.dispatch(call, sources, context);
      if (this.pool && worthCutting(sources)) return verifyInSegments(this.pool, sources, call, context);
      // What can be read again needs no Merkle tree on the first reading.
      const files = sources.map((file) => ({ size: sizeOf(file) }));
      const job = { call: encodeCall({ ...call, files }, files.length), inputs: sources, names: [], inBulk: true };
      return (this.pool ?? this.runner).run(job, context);
    });
    return { report: parseResult(bytes) as ArgusReport, bytes };
  }

  /** Audits the files of a folder, or a zip, as `argus audit` does: they are related by their content, and get one report. */
  async audit(files: Files, settings: Settings = {}, options: CallOptions = {}): Promise<Verification> {
    const bytes = await this.callOnFiles({ op: "audit", request: settings, now: timeFor(settings, options) }, files, options);
    return { report: parseResult(bytes) as ArgusReport, bytes };
  }

  /**
   * Verifies loose files of any kinds, as `argus verify` does: each ledger, proof or document gets a report
   * of its own. With `joined`, the ledgers are one chain in the order given.
   */
  async verifyEach(files: Files, settings: Settings = {}, options: EachOptions = {}): Promise<CheckedFiles> {
    const call = { op: "audit_each", request: settings, joined: options.joined, now: timeFor(settings, options) };
    const large = await this.verifyLoneLedger(call, files, options);
    if (large) return large;
    return readEachAnswer(parseResult(await this.callOnFiles(call, files, options)) as EachAnswer);
  }

  /** Audits the files and filters their events in one pass, as `argus ledger query` does. `output` has the rows or totals. */
  query(files: Files, query: Query, settings: Settings = {}, options: CallOptions = {}): Promise<WithOutput<Answer>> {
    return this.callForOutput({ op: "query", query }, files, settings, options);
  }

  /** Copies a ledger with some payloads withheld, as `argus ledger redact` does. `output` is the copy. */
  redact(files: Files, redaction: Redaction, settings: Settings = {}, options: CallOptions = {}): Promise<WithOutput<Redacted>> {
    return this.callForOutput({ op: "redact", redaction }, files, settings, options);
  }

  /** Proves some events, as `argus ledger prove` does. The content of each file is in base64. */
  async disclose(files: Files, disclosure: Disclosure, settings: Settings = {}, options: CallOptions = {}): Promise<Disclosed> {
    return parseResult(await this.callOnFiles({ op: "disclose", disclosure, request: settings }, files, options)) as Disclosed;
  }

  /**
   * Starts every Worker, and has them check a made-up ledger, so that the engine has compiled
   * the module's hot code before the first real call. It takes a fraction of a second, and gives way to any other call.
   */
  async warmUp(): Promise<void> {
    const ledger = new Blob([await this.call({ op: "demo_generate", count: WARM_UP_EVENTS, varied: true })]);
    let rounds = 0;
    let warming = 0;
    const check = async (): Promise<void> => {
      while (rounds++ < WARM_UP_ROUNDS && this.calls.size <= warming) {
        warming++;
        await this.verify(ledger, { kind: "ledger", tree: true }).finally(() => warming--);
      }
    };
    await Promise.all(Array.from({ length: this.threads }, check));
  }

  /** How many calls run at once. */
  get threads(): number {
    return this.pool?.size ?? 1;
  }

  /** Returns what a trust file holds, to show it. To use one, give it as the request's `trust`. */
  async readTrust(file: Input, options: CallOptions = {}): Promise<ShownSettings> {
    const held = await this.callJSON<ShownSettings & { kind?: string }>({ op: "trust_read" }, [file], options);
    delete held.kind;
    return held;
  }

  /** Returns the trust file that holds these settings. */
  writeTrust(settings: Settings): Promise<Uint8Array<ArrayBuffer>> {
    return this.call({ op: "trust_write", request: settings });
  }

  /** Asks a pending `.ots` proof's calendars for the rest of it. Only the public ones are asked, or else those in `calendars`. */
  async upgrade(proof: Input, options: CallOptions & { calendars?: string[] | undefined } = {}): Promise<Upgrade> {
    const { proof: longer, ...answers } = await this.callJSON<source.Upgraded>(
      { op: "upgrade", calendars: options.calendars },
      [proof],
      options,
    );
    return longer ? { ...answers, proof: fromBase64(longer) } : answers;
  }

  /** Checks a certificate or reveal against the request's endpoints, and returns what an offline check will need. */
  capture(input: Input, request: VerifyRequest, options: CallOptions = {}): Promise<Captured> {
    return this.callJSON({ op: "capture", request }, [input], options);
  }

  /**
   * Reads out a ledger's record at a line, with up to 255 before and after it,
   * and verifies nothing. After a Blob was verified, this goes straight there.
   */
  async show(input: Input, line: number, neighbours = 0, options: CallOptions = {}): Promise<ShownLine[]> {
    const [bookmark, rest] = input instanceof Blob ? skipTo(input, line - neighbours) : [undefined, input];
    const call = { op: "show", line, before: neighbours, after: neighbours, ...bookmark };
    return (await this.callJSON<{ events: ShownLine[] }>(call, [rest], options)).events;
  }

  /** Verifies a ledger and names its last event, which is the anchor to keep, as `argus ledger head` does. */
  head(input: Input | Input[], settings: Settings = {}, options: CallOptions = {}): Promise<Head> {
    return this.callJSON({ op: "head", request: settings, now: timeFor(settings, options) }, [input].flat(), options);
  }

  /** Finds where two copies of a ledger part, as `argus ledger diff` does. */
  diff(first: Input, second: Input, options: CallOptions = {}): Promise<Comparison> {
    return this.callJSON({ op: "diff" }, [first, second], options);
  }

  /** Verifies a ledger and signs its head with the 32 bytes of an Ed25519 key. */
  checkpoint(input: Input, signer: Signer, settings: Settings = {}, options: CallOptions = {}): Promise<Signed> {
    return this.callJSON({ op: "checkpoint", ...signer, request: settings }, [input], options);
  }

  /** Returns the proof that one event is in a checkpoint of the ledger. {@link disclose} proves several. */
  async prove(input: Input, wanted: Wanted, settings: Settings = {}, options: CallOptions = {}): Promise<string> {
    return (await this.callJSON<{ proof: string }>({ op: "prove", ...wanted, request: settings }, [input], options)).proof;
  }

  /** Reads out the event in a proof, with its payload, and verifies nothing. */
  openProof(proof: Input, options: CallOptions = {}): Promise<ShownEvent> {
    return this.callJSON({ op: "open_proof" }, [proof], options);
  }

  /** Reads out the tests of a reveal, and verifies nothing. */
  async openReveal(reveal: Input, options: CallOptions = {}): Promise<ShownTest[]> {
    return (await this.callJSON<{ tests: ShownTest[] }>({ op: "open_reveal" }, [reveal], options)).tests;
  }

  /** Collects the Bitcoin headers that the inputs need, from the settings' source, as `argus bitcoin headers` does. */
  async headers(inputs: Input[], settings: Settings, options: CallOptions = {}): Promise<CollectedHeaders> {
    const collected = await this.callJSON<source.Collected>({ op: "headers", request: settings }, inputs, options);
    return { ...collected, headers: fromBase64(collected.headers) };
  }

  /** Tells the kind of a file from its first bytes and its name. */
  recognise(input: Input, name = "", options: CallOptions = {}): Promise<RecognisedFile> {
    return this.callJSON({ op: "recognise", name }, [input], options);
  }

  /** Sorts recognised files into calls of {@link verify}, by their names and kinds alone. With `joined`, the ledgers are one chain. */
  plan(files: RecognisedFile[], joined = false): Promise<Job[]> {
    return this.callJSON({ op: "plan", files, joined });
  }

  /** Returns the release of the verifier in the module. */
  async version(): Promise<string> {
    return (await this.callJSON<{ version: string }>({ op: "version" })).version;
  }

  /** Runs any operation of the module and returns the bytes of its result. */
  call(call: Call, inputs: Input[] = [], options: CallOptions = {}): Promise<Uint8Array<ArrayBuffer>> {
    return this.withContext(options, (context) => this.dispatch(call, inputs.map(toSource), context));
  }

  /** Runs an operation whose result is JSON. */
  async callJSON<Result>(call: Call, inputs: Input[] = [], options: CallOptions = {}): Promise<Result> {
    return parseResult(await this.call(call, inputs, options)) as Result;
  }

  /** Runs an operation that takes a list of files, such as `audit`, and returns the bytes of its result. */
  async callOnFiles(call: Call, files: Files, options: CallOptions = {}): Promise<Uint8Array<ArrayBuffer>> {
    const { inputs, list } = listFiles(files);
    const names = files.map(({ name }) => name);
    const job = { call: encodeCall({ threads: this.pool?.size, ...call, files: list }, inputs.length), inputs, names };
    // The start of a file is read twice, and some files only that far.
    const total = inputs.reduce((sum, input) => sum + sizeOf(input), 0);
    const onProgress = (bytesRead: number): void => options.onProgress?.(Math.min(bytesRead, total));
    return this.withContext({ ...options, onProgress }, (context) => (this.pool ?? this.runner).run(job, context));
  }

  /** Ends the Workers and any call in progress. */
  close(): void {
    this.closed = true;
    for (const call of this.calls) call.abort(closedError());
    this.pool?.close();
  }

  /** Verifies loose files on all Workers, if the module takes them for one large ledger. It yields what `call` would, or nothing. */
  private async verifyLoneLedger(call: Call, files: Files, options: CallOptions): Promise<CheckedFiles | undefined> {
    const { inputs } = listFiles(files);
    if (!this.pool || !worthCutting(inputs)) return undefined;
    const planned = await this.callOnFiles({ ...call, op: "lone_ledger" }, files, { signal: options.signal });
    const { request, inputs: order = [], files: kinds } = parseResult(planned) as LoneAnswer;
    if (!request) return undefined;
    const verification = await this.verify(order.map((i) => inputs[i] as Stored), request, options).catch((thrown: unknown) => {
      if (!(thrown instanceof ArgusError) || thrown.code === "closed") throw thrown;
    });
    // Two unrelated ledgers look like one with a gap, until `call` has read them.
    if (!verification || (!verification.report.verified && files.length > 1)) return undefined;
    return { results: [{ name: files[order.at(-1) ?? 0]?.name ?? "", kind: "ledger", inputs: order, ...verification }], files: kinds };
  }

  private async callForOutput<T>(call: Call, files: Files, settings: Settings, options: CallOptions): Promise<WithOutput<T>> {
    const bytes = await this.callOnFiles({ ...call, request: settings, now: timeFor(settings, options) }, files, options);
    const result = parseResult(bytes) as T & { output: string };
    return { ...result, output: fromBase64(result.output) };
  }

  private dispatch(members: Call, inputs: Source[], context: Context): Promise<Uint8Array<ArrayBuffer>> {
    const call = encodeCall(members, inputs.length);
    if (this.pool && inputs.every(isStored)) return this.pool.run({ call, inputs }, context);
    return this.runner.run({ call, inputs }, context);
  }

  private async withContext<T>(options: CallOptions, work: (context: Context) => Promise<T>): Promise<T> {
    if (this.closed) throw closedError();
    const call = new Scope(options.signal);
    const { signal } = call;
    const exchange = newExchange(options.fetch ?? fetch, options.deadlineMs ?? DEFAULT_DEADLINE_MS, signal);
    let bytesRead = 0;
    this.calls.add(call);
    try {
      return await work({ signal, exchange, advance: (bytes) => options.onProgress?.((bytesRead += bytes)) });
    } finally {
      this.calls.delete(call);
      call.abort(); // when one segment fails, the others are still running
    }
  }
}

async function compile(promised: Wasm | PromiseLike<Wasm>): Promise<WebAssembly.Module> {
  try {
    const wasm = await promised;
    if (wasm instanceof WebAssembly.Module) return wasm;
    return await (wasm instanceof Response ? WebAssembly.compileStreaming(wasm) : WebAssembly.compile(wasm));
  } catch (thrown) {
    throw asArgusError(thrown, "abi", "the module could not be loaded");
  }
}

/** The module reads no clock. A trust file may hold a limit on age too. */
function timeFor({ max_age: limit, trust }: Settings, { now = new Date() }: CallOptions): string | undefined {
  return (limit ?? trust) && now.toISOString();
}

function closedError(): ArgusError {
  return new ArgusError("closed", "the verifier was closed");
}
