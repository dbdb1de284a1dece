import type { BlobReader } from "./blob.ts";
import { Reader } from "./input.ts";

/** Enough to recognise a file by, and little to waste when the next read lies elsewhere. */
const BLOCK_SIZE = 64 << 10;

/** An audit comes back to the starts of its files, and to the headers in a zip. The blocks that it read first are kept. */
const MAX_KEPT_SIZE = 32 << 20;

/** An audit looks at the start of every file in turn, and each read takes long to begin. */
const STARTS_AHEAD = 8;

/** The module reads few files at a time, however many there are. */
const FILES_OPEN = 4;

/** Reading on through this much is quicker than starting again. */
const MAX_SKIP = 1 << 20;

/** Where the module is in a file. */
interface Cursor {
  /** It has read from `since` up to `next`. */
  since: number;
  next: number;
  stream?: Reader;
}

/** Serves reads at any offset of any Blob: in blocks where the module hops about, and from a stream where it goes straight on. */
export class Seeker {
  private readonly cursors = new Map<number, Cursor>();
  private readonly blocks = new Map<string, Promise<Uint8Array>>();
  /** The keys of the blocks past MAX_KEPT_SIZE, the oldest first. */
  private readonly passing: string[] = [];
  private keptSize = 0;

  constructor(
    private readonly readerOf: (input: number) => BlobReader | undefined,
    /** Every read is known to go on for long. */
    private readonly inBulk: boolean,
  ) {}

  /** Returns up to `size` bytes, and none only at the end. */
  async read(input: number, blob: BlobReader, offset: number, size: number): Promise<Uint8Array> {
    if (offset >= blob.size) return new Uint8Array();
    const cursor = this.cursorAt(input, offset);
    const goesOn = this.inBulk || size > BLOCK_SIZE || offset - cursor.since > BLOCK_SIZE;
    if (goesOn && blob.size - offset > BLOCK_SIZE) cursor.stream ??= new Reader(blob.chunks(offset));
    let piece: Uint8Array;
    if (cursor.stream) {
      while (cursor.next < offset) cursor.next += (await cursor.stream.read(offset - cursor.next)).length || Infinity;
      piece = await cursor.stream.read(size);
    } else {
      const within = offset % BLOCK_SIZE;
      const block = this.block(input, blob, offset - within);
      if (offset === 0 && !goesOn) this.readStartsAfter(input);
      piece = (await block).subarray(within, within + size);
    }
    cursor.next = offset + piece.length;
    return piece;
  }

  close(): void {
    for (const { stream } of this.cursors.values()) stream?.close();
  }

  private cursorAt(input: number, offset: number): Cursor {
    const last = this.cursors.get(input);
    const reach = last?.stream && this.inBulk ? MAX_SKIP : 0;
    if (last && offset >= last.next && offset <= last.next + reach) return last;
    const [oldest = input] = last || this.cursors.size < FILES_OPEN ? [] : this.cursors.keys();
    this.cursors.get(oldest)?.stream?.close();
    this.cursors.delete(oldest);
    const cursor = { since: offset, next: offset };
    this.cursors.set(input, cursor);
    return cursor;
  }

  private readStartsAfter(input: number): void {
    for (let next = input + 1; next <= input + STARTS_AHEAD; next++) {
      const blob = this.readerOf(next);
      if (blob) this.block(next, blob, 0).catch(() => undefined); // it may never be asked for
    }
  }

  private block(input: number, blob: BlobReader, start: number): Promise<Uint8Array> {
    const key = `${input}:${start}`;
    let block = this.blocks.get(key);
    if (block) return block;
    this.blocks.set(key, (block = blob.slice(start, start + BLOCK_SIZE)));
    this.keptSize += Math.min(blob.size - start, BLOCK_SIZE);
    if (this.keptSize > MAX_KEPT_SIZE && this.passing.push(key) > 2 * STARTS_AHEAD) this.blocks.delete(this.passing.shift() ?? "");
    return block;
  }
}
