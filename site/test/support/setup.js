import { existsSync } from "node:fs";
import { launchOptions } from "./chromium.js";
import { dist } from "./paths.js";

export default function setup() {
  if (!launchOptions.executablePath) {
    const problem = "no Chromium on PATH or in $CHROMIUM";
    if (process.env.CI) throw new Error(problem);
    console.warn(`\nSKIPPING EVERY BROWSER TEST: ${problem}\n`);
    return;
  }
  for (const name of ["argus", "verifier.html"]) {
    if (!existsSync(dist(name))) throw new Error(`dist/${name} is missing: run make build site`);
  }
}
