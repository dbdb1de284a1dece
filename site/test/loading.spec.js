// How the hosted pages arrive: their text first, then the module as a file of its own.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect, test } from "./support/fixtures.js";
import { dist, testdata } from "./support/paths.js";
import { serveSite } from "./support/site.js";

const modulesIn = (asked) => asked.filter((name) => name.endsWith(".wasm.gz"));

test("a hosted page's text and events come in its first 100 kB, which is half a second at 1.6 Mbit/s", async ({ browser }) => {
  const page = await browser.newPage({ javaScriptEnabled: false });
  const openStart = (name) => page.setContent(readFileSync(dist("site", name)).subarray(0, 100_000).toString());
  await openStart("index.html");
  await expect(page.getByRole("heading", { name: /It paid \$1,290/ })).toBeVisible();
  await expect(page.locator("#chain .current textarea")).toBeVisible();
  await expect(page.locator("#chain textarea")).toHaveCount(12);
  await expect(page.locator("footer")).toBeVisible();
  await openStart("verify.html");
  await expect(page.getByRole("heading", { name: "What you can check" })).toBeVisible();
  await expect(page.locator("footer")).toBeVisible();
  await page.close();
});

test("while the module arrives the page shows progress, its tabs work, and an edit waits for its verdict", async ({ page }) => {
  let finish;
  const { url, asked } = await serveSite(dist("site"), (response, file) => {
    const module = readFileSync(file);
    const half = Math.ceil(module.length / 2);
    response.write(module.subarray(0, half));
    finish = () => response.end(module.subarray(half));
  });
  await page.goto(url);
  await expect(page.locator("#loading")).toHaveText(/Loading the verifier\s*50% of \d\.\d MB/);
  await expect(page.getByRole("progressbar", { name: "Loading the verifier" })).toBeVisible();
  await page.getByRole("tab", { name: "Certificate" }).click();
  await expect(page.locator("#certificate-text")).toHaveValue(/argus-certificate/);
  await page.getByRole("tab", { name: "Ledger" }).click();
  await page.getByLabel("Actor of event 8").fill("nobody");
  await expect(page.locator("#ledger-verdict")).toContainText("Waiting for the verifier");

  finish();
  await expect(page.locator("#ledger-verdict")).toContainText("Not verified");
  await expect(page.locator("#loading")).toHaveCount(0);

  await page.getByRole("link", { name: "Verify", exact: true }).click();
  await page.locator("#choose-files").setInputFiles(testdata("ledger", "edited.jsonl"));
  await expect(page.locator(".verdict")).toContainText("Not verified");
  expect(modulesIn(asked), "the second page uses the kept module").toHaveLength(1);
});

test("a server may send the module with a Content-Encoding, and a damaged copy is fetched again", async ({ page }) => {
  const { url, asked } = await serveSite(dist("site"), (response, file) => {
    if (modulesIn(asked).length === 1) response.end(readFileSync(file).subarray(0, 1000));
    else response.setHeader("Content-Encoding", "gzip").end(readFileSync(file));
  });
  await page.goto(url);
  await expect(page.locator("#ledger-verdict")).toContainText("Consistent");
  expect(modulesIn(asked)).toHaveLength(2);
});

test("a module that is missing or another one gives no verdict, and the page says why", async ({ page }) => {
  const verdict = page.locator("#ledger-verdict");
  await page.goto((await serveSite(dist("site"), (response) => response.writeHead(503).end())).url);
  await expect(verdict).toHaveText(/^No verdict .* did not arrive whole\. Check your connection/);

  // An empty custom section leaves it a working module.
  const other = (file) => gzipSync(Buffer.concat([gunzipSync(readFileSync(file)), Buffer.from([0, 1, 0])]), { level: 0 });
  await page.goto((await serveSite(dist("site"), (response, file) => response.end(other(file)))).url);
  await expect(verdict).toHaveText(/^No verdict .* is not the module that this page was built with/);

  await page.goto(pathToFileURL(dist("site", "index.html")).href);
  await expect(verdict).toContainText("open verifier.html instead");
});

test("the verifier starts all of its Workers before a file is picked", async ({ page }) => {
  await page.addInitScript(() => Object.defineProperty(navigator, "hardwareConcurrency", { value: 3 }));
  await page.goto(pathToFileURL(dist("verifier.html")).href);
  await expect.poll(() => page.workers().length).toBe(3);
});
