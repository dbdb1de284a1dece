// verifier.html, opened from disk in the two engines that the other tests do not use, gives the command's report bytes.
import { pathToFileURL } from "node:url";
import { expect, test } from "@playwright/test";
import { engines } from "./support/engines.js";
import { Folder } from "./support/folder.js";
import { dist, testdata } from "./support/paths.js";
import { sealedFolder } from "./support/sealed.js";
import { serve } from "./support/server.js";

const flags = {
  anchor_files: "--anchor-file", checkpoint_key_file: "--checkpoint-key", trusted_blocks_file: "--trusted-blocks", btc_headers: "--btc-headers",
};

/** One input of each kind: its outcome, its files, and the auditor's files by field. */
function inputs(folder) {
  const event = (_, i) => JSON.stringify({ event_type: "step", actor: "agent", payload: { i, note: "x".repeat(500) } });
  folder.run("argus ledger append large.jsonl", Array.from({ length: 12_000 }, event).join("\n"));
  sealedFolder(folder, 3);
  folder.run("python3 -m zipfile -c logs.zip logs");
  folder.run("mkdir days && split -n l/3 --additional-suffix .jsonl large.jsonl days/ && python3 -m zipfile -c days.zip days");
  const blocks = { trusted_blocks_file: "certificate/trusted-blocks.txt" };
  const key = { checkpoint_key_file: "checkpoint/checkpoint.pub" };
  return {
    "a ledger": ["verified", ["ledger/audit.jsonl"], { anchor_files: "ledger/audit.anchor" }],
    "an edited ledger": ["mismatch", ["ledger/edited.jsonl"]],
    "an event proof": ["verified", ["checkpoint/event-7.tlog-proof"], key],
    "a certificate": ["verified", ["certificate/certificate.json", "certificate/evidence.json"], blocks],
    "a reveal": ["verified", ["certificate/reveal.json", "certificate/evidence.json"], blocks],
    "a timestamp": ["verified", ["timestamp/release-notes.txt.ots", "timestamp/release-notes.txt"], { btc_headers: "timestamp/roots.json" }],
    "a zip": ["verified", [folder.path("logs.zip")]],
    "a zip that several Workers share": ["verified", [folder.path("days.zip")]],
    "a large ledger": ["verified", [folder.path("large.jsonl")]],
  };
}

for (const [name, { missing, start }] of Object.entries(engines)) {
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a test's needs from this pattern
  test(`${name} gives the command's report for each kind of input`, async ({}, { outputDir }) => {
    if (missing && process.env.CI) throw new Error(`missing: ${missing}`);
    if (missing) console.warn(`\nSKIPPED: the tests in ${name}, which need ${missing}\n`);
    test.skip(Boolean(missing));
    test.slow();
    const folder = new Folder(outputDir);
    const proxy = await serve((_, response) => response.writeHead(403).end());
    const browser = await start(proxy.host);
    try {
      for (const [input, [outcome, evidence, own = {}]] of Object.entries(inputs(folder))) {
        const files = evidence.map((file) => (file.startsWith(outputDir) ? file : testdata(file)));
        await browser.open(pathToFileURL(dist("verifier.html")).href);
        await browser.run(watchPage);
        for (const [id, file] of Object.entries(own)) await browser.give(id, [testdata(file)]);
        await browser.give("choose-files", files);
        await expect.poll(() => browser.run(() => document.querySelector(".report")?.dataset.outcome ?? null), input).toBe(outcome);

        const { report, faults } = await browser.run(saveReport);
        const words = [...files, ...Object.entries(own).flatMap(([id, file]) => [flags[id], testdata(file)])];
        expect(report, input).toBe(folder.shell(`argus verify --json ${words.map((word) => `'${word}'`).join(" ")}`).stdout);
        expect(faults, input).toEqual([]);
      }
    } finally {
      await browser.stop();
    }
  });
}

// Runs in the page. It notes errors and breaches of the policy.
async function watchPage() {
  while (performance.getEntriesByName("ready").length === 0) await new Promise((resolve) => setTimeout(resolve, 20));
  const seen = (window.seen = { faults: [] });
  for (const type of ["error", "unhandledrejection", "securitypolicyviolation"]) {
    addEventListener(type, (event) => seen.faults.push(`${type}: ${event.message ?? event.reason ?? event.violatedDirective}`));
  }
  for (const group of document.querySelectorAll("#settings details")) group.open = true;
}

// Runs in the page, and takes the file on its way out.
async function saveReport() {
  let saved;
  URL.createObjectURL = (blob) => ((saved = blob), "");
  HTMLAnchorElement.prototype.click = () => {};
  [...document.querySelectorAll("button")].find((button) => button.textContent === "Save the JSON report").click();
  return { report: await saved.text(), ...window.seen };
}
