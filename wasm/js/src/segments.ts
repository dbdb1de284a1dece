import { encodeCall } from "./call.ts";
import { ArgusError } from "./errors.ts";
import { sizeOf, toBlob, type Stored } from "./input.ts";
import { parseResult } from "./instance.ts";
import type { Pool } from "./pool.ts";
import type { Context } from "./runner.ts";
import type { VerifyRequest } from "./types.ts";

/** What the module found in a range of a ledger. Only the module reads the rest of it. */
interface Segment {
  /** Later ranges cannot change the report. */
  broken: boolean;
  lines: number;
}

/** A request, and the time that its limit on age is measured from. */
interface Timed {
  request: VerifyRequest;
  now: string | undefined;
}

interface Range {
  start: number;
  end: number;
}

/** A place from which the module can read a file without counting its lines from the top. */
interface Bookmark {
  start: number;
  first_line: number;
}

/** What checking each file has told of it. */
const bookmarks = new WeakMap<Blob, Bookmark[]>();

/** Below this, starting another Worker costs more than it saves. */
const MIN_SEGMENT_SIZE = 4 << 20;

const MAX_SEGMENT_SIZE = 64 << 20;

/** The module reads past the end of a range, to that of its last line. */
const LIKELY_OVERRUN = 64 << 10;

export function worthCutting(files: Stored[]): boolean {
  return files.some((file) => sizeOf(file) > MIN_SEGMENT_SIZE);
}

/** Verifies ledgers in ranges, on all of the pool's Workers, and returns the report. */
export async function verifyInSegments(pool: Pool, files: Stored[], call: Timed, context: Context): Promise<Uint8Array<ArrayBuffer>> {
  const withTree = { ...call, request: { ...call.request, tree: true } };
  // Only a ledger with a rotation event needs the Merkle tree, and several files are likely to have one.
  return readAndMerge(pool, files, files.length > 1 ? withTree : call, context).catch((thrown: unknown) => {
    if (!(thrown instanceof ArgusError && thrown.setting === "tree")) throw thrown;
    return readAndMerge(pool, files, withTree, { ...context, advance: () => undefined });
  });
}

async function readAndMerge(pool: Pool, files: Stored[], { request, now }: Timed, context: Context): Promise<Uint8Array<ArrayBuffer>> {
  const segments: Segment[][] = [];
  for (const file of files) {
    const settled = segments.some((earlier) => earlier.at(-1)?.broken);
    segments.push(settled ? [] : await checkSegments(pool, toBlob(file), request, context));
  }
  return pool.run({ call: encodeCall({ op: "merge", request, now, segments }, 0), inputs: [] }, context);
}

async function checkSegments(pool: Pool, file: Blob, request: VerifyRequest, context: Context): Promise<Segment[]> {
  const segments: Segment[] = [];
  const ranges = cut(file.size, pool.size);
  const queue = ranges.entries();
  let needed = Infinity;
  const lane = async (): Promise<void> => {
    for (const [i, range] of queue) {
      if (i >= needed) return;
      const segment = (segments[i] = await checkSegment(pool, file, range, request, context));
      if (segment.broken) needed = Math.min(needed, i + 1);
    }
  };
  await Promise.all(Array.from({ length: pool.size }, lane));
  const kept = segments.slice(0, needed);
  bookmarks.set(file, [...bookmarksOf(kept, ranges)]);
  return kept;
}

function* bookmarksOf(segments: Segment[], ranges: Range[]): Generator<Bookmark> {
  let linesBefore = 0;
  for (const [i, { start }] of ranges.slice(0, segments.length).entries()) {
    if (linesBefore > 0) yield { start, first_line: linesBefore + 1 };
    linesBefore += segments[i]?.lines ?? 0;
  }
}

/** Returns the last known place before a line, and the file from there on. */
export function skipTo(file: Blob, line: number): [Bookmark | undefined, Blob] {
  const bookmark = bookmarks.get(file)?.findLast(({ first_line }) => first_line <= line);
  return [bookmark, file.slice(bookmark?.start)];
}

async function checkSegment(pool: Pool, file: Blob, { start, end }: Range, request: VerifyRequest, context: Context): Promise<Segment> {
  const call = encodeCall({ op: "segment", request, start, end }, 1);
  let uncounted = end - start;
  // What is read past the end is the next segment's to count.
  const advance = (bytes: number): void => {
    const counted = Math.min(bytes, uncounted);
    uncounted -= counted;
    context.advance(counted);
  };
  const job = { call, inputs: [file.slice(start)], likelyEnd: end - start + LIKELY_OVERRUN };
  return parseResult(await pool.run(job, { ...context, advance })) as Segment;
}

/** The ranges shrink towards the end of the file, so that the Workers finish together. */
function cut(size: number, workers: number): Range[] {
  const ranges = [];
  let start = 0;
  do {
    const share = Math.ceil((size - start) / (2 * workers));
    const end = Math.min(size, start + Math.min(Math.max(share, MIN_SEGMENT_SIZE), MAX_SEGMENT_SIZE));
    ranges.push({ start, end });
    start = end;
  } while (start < size);
  return ranges;
}
