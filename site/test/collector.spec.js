import { readFileSync } from "node:fs";
import { launchOptions } from "./support/chromium.js";
import { testdata } from "./support/paths.js";
import { test } from "./support/verifier.js";

test.use({ launchOptions: { ...launchOptions, args: [...launchOptions.args, "--js-flags=--expose-gc"] } });

test("a garbage collection while a Worker waits for the file does not stall the check", async ({ page, folder, verifier }) => {
  const blankLines = `${" ".repeat(1023)}\n`.repeat(24 << 10);
  const ledger = folder.write("padded.jsonl", blankLines + readFileSync(testdata("ledger/audit.jsonl"), "utf8"));
  await page.addInitScript(() => {
    const PlainBlob = Blob;
    window.Blob = new Proxy(PlainBlob, {
      construct: (_, [parts, options]) =>
        new PlainBlob(options?.type === "text/javascript" ? ["setInterval(gc, 1);", ...parts] : parts, options),
    });
  });
  await verifier.open();
  await verifier.choose(ledger);
  await verifier.expectOutcomes("verified");
});
