import { abortable, sleep, Timeout } from "./abort.ts";
import { fromBase64 } from "./base64.ts";
import { streamChunks } from "./input.ts";

/** The part of `fetch` that chain reads use. */
export type Fetch = (url: string, init: RequestInit) => Promise<Response>;

/** One HTTP exchange that the module asks for. */
export interface ChainRequest {
  method: string;
  url: string;
  headers?: Record<string, string>;
  body?: string;
  delay_ms?: number;
  limit: number;
}

export interface ChainAnswer {
  status: number;
  body: Uint8Array[];
}

/** Answers each request, in order, and never rejects. */
export type Exchange = (requests: ChainRequest[]) => Promise<ChainAnswer[]>;

const NO_ANSWER = 0;
const DEADLINE_PASSED = 1;
const TOO_LARGE = 2;
const TOO_MANY_REQUESTS = 429;

/** Public explorers throttle a client that opens more connections. */
const LANES_PER_HOST = 8;

/** The longest wait that setTimeout takes. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/**
 * Returns the chain reader of one call. It gives up on a host after waiting
 * for it for `deadlineMs` in all, back-off included. A useful answer starts the
 * count again, so a long walk is never cut short while it advances.
 */
export function newExchange(fetch: Fetch, deadlineMs: number, cancelled: AbortSignal): Exchange {
  const hosts = new Map<string, ChainHost>();
  return async (requests) => {
    const answers = requests.map((): ChainAnswer => ({ status: NO_ANSWER, body: [] }));
    const origins = requests.map(({ url }) => (URL.canParse(url) ? new URL(url).origin : ""));
    const readFrom = (origin: string): Promise<void> => {
      const host = hosts.get(origin) ?? new ChainHost(fetch, Math.min(deadlineMs, MAX_TIMER_MS), cancelled);
      hosts.set(origin, host);
      return host.read([...requests.entries()].filter(([i]) => origins[i] === origin), answers);
    };
    await Promise.all([...new Set(origins)].filter(Boolean).map(readFrom));
    return answers;
  };
}

class ChainHost {
  /** How long the host has kept us waiting since its last useful answer. */
  private stalledMs = 0;

  constructor(
    private readonly fetch: Fetch,
    private readonly deadlineMs: number,
    private readonly cancelled: AbortSignal,
  ) {}

  /** Puts the answer to each numbered request in its place. */
  async read(requests: [number, ChainRequest][], answers: ChainAnswer[]): Promise<void> {
    const deadline = new Timeout(this.deadlineMs - this.stalledMs, this.cancelled);
    let since = Date.now() - this.stalledMs;
    const queue = requests.values();
    const lane = async (): Promise<void> => {
      for (const [i, request] of queue) {
        const { status } = (answers[i] = await this.answer(request, deadline.signal));
        if (status < 200 || status >= 500 || status === TOO_MANY_REQUESTS) continue;
        deadline.restart(this.deadlineMs);
        since = Date.now();
      }
    };
    await Promise.all(Array.from({ length: LANES_PER_HOST }, lane));
    deadline.stop();
    this.stalledMs = deadline.signal.aborted ? this.deadlineMs : Date.now() - since;
  }

  private async answer(request: ChainRequest, deadline: AbortSignal): Promise<ChainAnswer> {
    try {
      if (request.delay_ms) await sleep(request.delay_ms, deadline);
      deadline.throwIfAborted();
      // Half, to leave time to try again behind a balancer with one stuck server.
      return await send(this.fetch, request, new Timeout(this.deadlineMs / 2, deadline));
    } catch {
      return { status: deadline.aborted ? DEADLINE_PASSED : NO_ANSWER, body: [] };
    }
  }
}

async function send(fetch: Fetch, request: ChainRequest, headers: Timeout): Promise<ChainAnswer> {
  const { signal } = headers;
  const init: RequestInit = {
    method: request.method,
    headers: request.headers ?? {},
    body: request.body ? fromBase64(request.body) : null,
    redirect: "manual",
    credentials: "omit",
    referrerPolicy: "no-referrer",
    signal,
  };
  try {
    // An injected fetch may ignore its signal.
    const response = await abortable(fetch(request.url, init), signal);
    headers.stop();
    return await abortable(receive(response, request.limit), signal);
  } finally {
    headers.stop();
  }
}

async function receive(response: Response, limit: number): Promise<ChainAnswer> {
  const body: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ? streamChunks(response.body) : []) {
    size += chunk.length;
    if (size > limit) return { status: TOO_LARGE, body: [] };
    body.push(chunk);
  }
  return { status: response.status, body };
}
