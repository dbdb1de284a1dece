/** Settles like `work`, or rejects with the signal's reason as soon as it aborts. */
export function abortable<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason as Error);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

/** Waits, leaving no timer behind if the signal aborts first. */
export async function sleep(ms: number, signal: AbortSignal): Promise<void> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  try {
    await abortable(new Promise((resolve) => (timer = setTimeout(resolve, ms))), signal);
  } finally {
    clearTimeout(timer);
  }
}

/** The longest wait that setTimeout takes. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/**
 * A piece of work that aborts with its parent, at a time limit, or when it is
 * ended. AbortSignal.any is newer than the browsers on many offline machines.
 */
export class Scope extends AbortController {
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(parent: AbortSignal | undefined) {
    super();
    const follow = (): void => this.abort(parent?.reason);
    if (parent?.aborted) follow();
    else parent?.addEventListener("abort", follow);
    this.signal.addEventListener("abort", () => {
      clearTimeout(this.timer);
      parent?.removeEventListener("abort", follow);
    });
  }

  /** Replaces the time limit. */
  limit(ms: number): this {
    clearTimeout(this.timer);
    if (ms <= 0) this.abort();
    if (!this.signal.aborted) this.timer = setTimeout(() => this.abort(), Math.min(ms, MAX_TIMER_MS));
    return this;
  }
}
