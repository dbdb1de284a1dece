import { defineConfig } from "@playwright/test";
import { launchOptions } from "./test/support/chromium.js";

export default defineConfig({
  testDir: "test",
  globalSetup: "./test/support/setup.js",
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  workers: 2,
  timeout: 60_000,
  expect: { timeout: 20_000 },
  use: { launchOptions },
});
