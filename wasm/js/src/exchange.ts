import { abortable, Scope, sleep } from "./abort.ts";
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

/**
 * Returns the chain reader of one call. It gives up on a host after waiting
 * for it for `deadlineMs` in all, back-off included. A useful answer starts the
 * count again, so a long walk is never cut short while it advances.
 */
export function newExchange(fetch: Fetch, deadlineMs: number, cancelled: AbortSignal): Exchange {
  const hosts = new Map<string, ChainHost>();
  return async (requests) => {
    const answers: ChainAnswer[] = [];
    const origins = requests.map(({ url }) => url.split("/", 3).join("/"));
    const readFrom = (origin: string): Promise<void> => {
      const host = hosts.get(origin) ?? new ChainHost(fetch, deadlineMs, cancelled);
      hosts.set(origin, host);
      return host.read([...requests.entries()].filter(([i]) => origins[i] === origin), answers);
    };
    await Promise.all([...new Set(origins)].map(readFrom));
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
    const deadline = new Scope(this.cancelled).limit(this.deadlineMs - this.stalledMs);
    let since = Date.now() - this.stalledMs;
    const queue = requests.values();
    const lane = async (): Promise<void> => {
      for (const [i, request] of queue) {
        const { status } = (answers[i] = await this.answer(request, deadline.signal));
        if (status < 200 || status >= 500 || status === TOO_MANY_REQUESTS) continue;
        deadline.limit(this.deadlineMs);
        since = Date.now();
      }
    };
    await Promise.all(Array.from({ length: LANES_PER_HOST }, lane));
    this.stalledMs = deadline.signal.aborted ? this.deadlineMs : Date.now() - since;
    deadline.abort();
  }

  private async answer(request: ChainRequest, deadline: AbortSignal): Promise<ChainAnswer> {
    const attempt = new Scope(deadline);
    const { signal } = attempt;
    try {
      if (request.delay_ms) await sleep(request.delay_ms, signal);
      signal.throwIfAborted();
      // Half, to leave time to try again behind a balancer with one stuck server.
      attempt.limit(this.deadlineMs / 2);
      // An injected fetch may ignore its signal.
      const response = await abortable(send(this.fetch, request, signal), signal);
      attempt.limit(Infinity);
      return await abortable(receive(response, request.limit), signal);
    } catch {
      return { status: deadline.aborted ? DEADLINE_PASSED : NO_ANSWER, body: [] };
    } finally {
      attempt.abort();
    }
  }
}

function send(fetch: Fetch, request: ChainRequest, signal: AbortSignal): Promise<Response> {
  return fetch(request.url, {
    method: request.method,
    headers: request.headers ?? {},
    body: request.body ? fromBase64(request.body) : null,
    redirect: "manual",
    credentials: "omit",
    referrerPolicy: "no-referrer",
    signal,
  });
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
