import { readFileSync } from "node:fs";
import { testdata } from "./support/paths.js";
import { expect, expectAccessible, test } from "./support/verifier.js";

const sample = (name) => testdata("timestamp", name);

test("a file and its .ots verify against the auditor's roots, and the path is drawn", async ({ verifier, folder, page }) => {
  await verifier.choose(sample("release-notes.txt"), sample("release-notes.txt.ots"));
  await verifier.expectOutcomes("inconclusive");
  await verifier.expectClaims({ timestamped: "unproved", content_bound: "proved" });

  await verifier.give("btc_headers", sample("roots.json"));
  await verifier.expectOutcomes("verified");
  const [[height, root]] = Object.entries(JSON.parse(readFileSync(sample("roots.json"), "utf8")));
  const stops = page.locator(".rail > li");
  await expect(stops.first()).toContainText(folder.run(`sha256sum < '${sample("release-notes.txt")}'`).slice(0, 64));
  await expect(stops.last()).toContainText(`Bitcoin block ${Number(height).toLocaleString("en-US")}`);
  await expect(stops.last()).toContainText(root);
  await stops.first().getByText(/operations?$/).click();
  await expectAccessible(page);
  await verifier.expectCommandRepeats();

  await verifier.give("btc_headers", folder.write("other-roots.json", JSON.stringify({ [height]: "ab".repeat(32) })));
  await verifier.expectOutcomes("mismatch");
  await expect(stops.last().locator("mark")).toHaveText(root);

  await verifier.give("btc_headers", sample("roots.json"));
  await verifier.choose(folder.write("release-notes.txt", "other notes"), sample("release-notes.txt.ots"));
  await verifier.expectClaims({ content_bound: "refuted" });
  await verifier.choose(sample("pending.ots"));
  await expect(verifier.summary).toContainText("pending");
});
