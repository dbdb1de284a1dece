import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { BlobReader } from "../dist/blob.js";
import { Seeker } from "../dist/seeker.js";

test("reads in any order give each file's own bytes", async () => {
  const files = [0, 1, 65_536, 65_537, 300_000, 2_500_000, 40_000_000].map((size) => randomBytes(size));
  const blobs = files.map((bytes) => new BlobReader(new Blob([bytes])));
  let state = 19;
  const below = (limit) => (state = (state * 48_271) % 2_147_483_647) % limit;
  for (const inBulk of [false, true]) {
    const seeker = new Seeker((input) => blobs[input], inBulk);
    const next = files.map(() => 0);
    for (let step = 0; step < 3000; step++) {
      const input = below(2) ? files.length - 1 : below(files.length);
      const offset = [next[input], next[input], next[input] + below(100_000), 0, below(files[input].length + 2)][below(5)];
      const size = 1 + below([30, 65_536, 65_536, 400_000][below(4)]);
      const piece = await seeker.read(input, blobs[input], offset, size);
      assert.ok(piece.length <= size && piece.length > 0 === offset < files[input].length, `step ${step}`);
      assert.ok(files[input].subarray(offset, offset + piece.length).equals(piece), `step ${step}`);
      next[input] = offset + piece.length;
    }
    seeker.close();
  }
});
