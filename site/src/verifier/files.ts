import { h } from "../ui/dom.ts";
import { size } from "../ui/format.ts";

/** Room for every Bitcoin header. The module has its own, lower limits for the other files. */
const MAX_WHOLE_FILE = 128_000_000;

/** Reads a file that travels inside a request. Ledgers and stamped files are streamed instead. */
export async function readWhole(file: File): Promise<Uint8Array> {
  if (file.size > MAX_WHOLE_FILE) throw new Error(`${file.name} is larger than the limit of ${size(MAX_WHOLE_FILE)}`);
  try {
    return new Uint8Array(await file.arrayBuffer());
  } catch (cause) {
    throw new Error(`${file.name} could not be read. If it has changed or moved, choose it again`, { cause });
  }
}

export function save(name: string, content: Uint8Array<ArrayBuffer> | string): void {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  // Some browsers open the address only after their "Save as" dialog closes.
  setTimeout(() => URL.revokeObjectURL(href), 600_000);
}
