/** Settles like `work`, or rejects with the signal's reason as soon as it aborts. */
export function abortable<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => {
      reject(signal.reason as Error);
    };
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    void work.then(resolve, reject).finally(() => {
      signal.removeEventListener("abort", abort);
    });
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

/** Like AbortSignal.timeout, but it can be restarted, and it keeps Node running until it is stopped. */
export class Timeout {
  /** Aborts when the time is up, or when the outer signal does. */
  readonly signal: AbortSignal;
  private readonly expired = new AbortController();
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(ms: number, outer: AbortSignal) {
    this.signal = AbortSignal.any([outer, this.expired.signal]);
    this.restart(ms);
  }

  restart(ms: number): void {
    this.stop();
    if (ms <= 0) this.expired.abort();
    else this.timer = setTimeout(() => this.expired.abort(), ms);
  }

  stop(): void {
    clearTimeout(this.timer);
  }
}
