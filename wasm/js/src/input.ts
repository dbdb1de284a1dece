import { ArgusError, asArgusError } from "./errors.ts";

/** Evidence, as it is. A string is the text itself, not a path. */
export type Input = Blob | Uint8Array | ArrayBuffer | string | ReadableStream<Uint8Array> | AsyncIterable<Uint8Array>;

/** An input that can be read again and posted to a Worker. */
export type Stored = Blob | Uint8Array;

export type Source = Stored | AsyncIterable<Uint8Array>;

export function toSource(input: Input): Source {
  if (typeof input === "string") return new TextEncoder().encode(refusePath(input));
  if (input instanceof ArrayBuffer) return new Uint8Array(input);
  if (input instanceof ReadableStream) return streamChunks(input);
  if (isStored(input) || Symbol.asyncIterator in Object(input)) return input;
  throw new ArgusError("usage", "an input must be a Blob, bytes, text or a stream of bytes");
}

/** One short line with no JSON in it, and with a slash or an extension. */
const PATH = /^(?=.{1,4096}$)[^{"]*([/\\][^{"]*|\.[a-z][\w-]*)$/i;

/** Returns the text, unless it looks like a path: that would be reported as a broken ledger, or as a file that was not stamped. */
export function refusePath(text: string, looksLikePath = PATH.test(text)): string {
  if (!looksLikePath) return text;
  const advice = "give the file's bytes, a Blob or a stream; in Node, `await fs.openAsBlob(path)`";
  throw new ArgusError("usage", `${JSON.stringify(text)} looks like a path, but a string is the content itself: ${advice}`);
}

export function isStored(source: Source): source is Stored {
  return source instanceof Blob || source instanceof Uint8Array;
}

export function sizeOf(stored: Stored): number {
  return stored instanceof Blob ? stored.size : stored.length;
}

export function toBlob(stored: Stored): Blob {
  return stored instanceof Blob ? stored : new Blob([stored as BlobPart]);
}

/** Chromium collects a Blob's stream that nothing holds, even with a read pending, and that read never ends. */
const open = new Set<Reader>();

/** Hands out a source in pieces of the size that the module asks for. */
export class Reader {
  private readonly chunks: AsyncIterator<Uint8Array> | Iterator<Uint8Array>;
  private rest: Uint8Array = new Uint8Array();

  constructor(source: Exclude<Source, Blob>) {
    this.chunks = source instanceof Uint8Array ? [source].values() : source[Symbol.asyncIterator]();
    open.add(this);
  }

  /** Returns up to `size` bytes, and none only at the end. */
  async read(size: number): Promise<Uint8Array> {
    while (this.rest.length === 0) {
      const next = await this.next();
      if (next.done) return new Uint8Array();
      // Copying text into the module would turn it to zeros, and an honest ledger to a broken one.
      if (!(next.value instanceof Uint8Array)) throw new ArgusError("unreadable", "the stream must yield bytes, not text");
      this.rest = next.value;
    }
    const piece = this.rest.subarray(0, size);
    this.rest = this.rest.subarray(size);
    return piece;
  }

  /** Releases the source, which the module may have stopped reading early. */
  close(): void {
    open.delete(this);
    Promise.resolve(this.chunks.return?.()).catch(() => undefined);
  }

  private async next(): Promise<IteratorResult<Uint8Array>> {
    try {
      return await this.chunks.next();
    } catch (thrown) {
      throw asArgusError(thrown, "unreadable", "the input could not be read");
    }
  }
}

/** Unlike a stream's own iterator, which Safari lacks, this one can be ended while a read is waiting. */
export function streamChunks(stream: ReadableStream<Uint8Array>): AsyncIterable<Uint8Array> {
  return {
    [Symbol.asyncIterator]() {
      const reader = stream.getReader();
      return {
        next: () => reader.read() as Promise<IteratorResult<Uint8Array>>,
        return: async () => {
          await reader.cancel();
          return { done: true, value: undefined };
        },
      };
    },
  };
}
