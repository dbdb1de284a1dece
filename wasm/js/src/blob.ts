import { ArgusError } from "./errors.ts";

const REUSED_BUFFER_SIZE = 1 << 20;

/** The buffers of streams that have ended. A new one costs as much as filling it. */
const spareBuffers: ArrayBuffer[] = [];

/** Large enough to hide the cost of asking for a slice. */
const SLICE_SIZE = 4 << 20;

/** Has another thread read a part of a Blob. It yields nothing if that thread cannot read it either. */
export type Relay = (start: number, end: number) => Promise<Uint8Array | undefined>;

/**
 * Reads a Blob, and rejects if it has changed. The start of a sound ledger is
 * a sound ledger, so a short read must never pass for the end.
 */
export class BlobReader {
  constructor(
    private readonly blob: Blob,
    /** In WebKit, the Workers of a page that was opened from disk can read no Blob themselves. */
    private readonly relay?: Relay,
    private readonly name?: string,
  ) {}

  async slice(start: number, end: number): Promise<Uint8Array> {
    const bytes = (await readSlice(this.blob, start, end)) ?? (await this.relay?.(start, end));
    if (bytes?.length !== Math.max(0, Math.min(end, this.blob.size) - start)) throw this.changed();
    return bytes;
  }

  get size(): number {
    return this.blob.size;
  }

  /**
   * Yields the content from `start` on. A chunk is valid until the next one is
   * asked for. Nothing past `likelyEnd` is read before it is wanted.
   */
  async *chunks(start = 0, likelyEnd = Infinity): AsyncGenerator<Uint8Array> {
    const pause = Math.min(likelyEnd, this.size);
    yield* this.range(start, pause);
    if (pause < this.size) yield* this.range(pause, this.size);
  }

  private async *range(start: number, end: number): AsyncGenerator<Uint8Array> {
    const reader = reusingReader(this.blob.slice(start, end));
    if (reader) {
      try {
        for await (const chunk of oneReadAhead(reader)) {
          start += chunk.length;
          yield chunk;
        }
        if (start !== end) throw this.changed();
        return;
      } catch (thrown) {
        // Slices will tell a file that has changed from one that this thread may not read.
        if (thrown instanceof ArgusError) throw thrown;
      }
    }
    do yield await this.slice(start, Math.min(start + SLICE_SIZE, end));
    while ((start += SLICE_SIZE) < end);
  }

  // Each browser has its own words for this, and Chromium's are "network error".
  private changed(): ArgusError {
    const name = this.name ? ` (${this.name})` : "";
    return new ArgusError("unreadable", `the file changed or moved after it was chosen${name}; check a copy that nothing writes to`);
  }
}

/** Reads a part of a Blob, or yields nothing if the browser refuses. */
export function readSlice(blob: Blob, start: number, end: number): Promise<Uint8Array<ArrayBuffer> | undefined> {
  return blob.slice(start, end).arrayBuffer().then((bytes) => new Uint8Array(bytes), () => undefined);
}

/** Safari has none. In Chromium it takes less than half the time of slices, and leaves no garbage. */
function reusingReader(blob: Blob): ReadableStreamBYOBReader | undefined {
  const stream = blob.stream();
  try {
    return stream.getReader({ mode: "byob" });
  } catch {
    stream.cancel().catch(() => undefined);
    return undefined;
  }
}

/** Has one buffer filled while the other is used. */
async function* oneReadAhead(reader: ReadableStreamBYOBReader): AsyncGenerator<Uint8Array> {
  const read = (): Promise<ReadableStreamReadResult<Uint8Array<ArrayBuffer>>> =>
    reader.read(new Uint8Array(spareBuffers.pop() ?? new ArrayBuffer(REUSED_BUFFER_SIZE)));
  try {
    let next = await read();
    while (!next.done) {
      const following = read();
      following.catch(() => undefined); // it may never be asked for
      yield next.value;
      spareBuffers.push(next.value.buffer);
      next = await following;
    }
    if (next.value) spareBuffers.push(next.value.buffer);
  } finally {
    await reader.cancel();
  }
}
