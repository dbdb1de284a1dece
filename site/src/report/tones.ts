import type { CheckStatus, Outcome } from "../../../wasm/js/src/index.ts";
import type { Tone } from "../ui/status.ts";

export const outcomeTones: Record<Outcome, Tone> = { verified: "proved", inconclusive: "unproved", mismatch: "refuted" };

export const checkTones: Record<CheckStatus, Tone> = {
  verified: "proved",
  mismatch: "refuted",
  unreachable: "unproved",
  pending: "unproved",
  "not bound": "neutral",
};
