import { join, resolve } from "node:path";

export const root = resolve(import.meta.dirname, "../../..");

/** What make has built: argus, argus.wasm, verifier.html and site/. */
export const dist = (...path) => join(root, "dist", ...path);
export const testdata = (...path) => join(root, "testdata", ...path);
export const shared = (...path) => join(root, "..", "shared", ...path);
