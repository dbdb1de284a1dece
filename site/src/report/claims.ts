import type { Claim, ClaimID, Report } from "../../../wasm/js/src/index.ts";
import { h } from "../ui/dom.ts";
import { status } from "../ui/status.ts";
import { prose } from "./prose.ts";
import { section } from "./section.ts";

export const claimTitles: Record<ClaimID, string> = {
  intact: "The chain is intact from its first event",
  slice_intact: "A slice is intact from a given event",
  anchored: "Your anchor covers the last event",
  signed: "Your key signed every event",
  timestamped: "It existed by a Bitcoin block",
  included: "The event is in the signed checkpoint",
  content_bound: "The proof is of this very file",
  sealed_first: "The tests were sealed before the verdict",
  verdict_bound: "The verdict belongs to these tests",
  revealed_after: "The reveal came after the verdict",
  signer_trusted: "The signer is on your list",
  artifact_measured: "The artifact was measured while it ran",
  run_passed: "The run passed",
  scenario_results: "Each scenario’s result is on record",
};

export function claimsView(report: Report): HTMLElement {
  // Unless a slice was asked for, that claim would read as a shortcoming of a whole ledger.
  const claims = report.claims.filter((claim) => claim.id !== "slice_intact" || claim.required);
  return section("Claims", h("ul", { class: "statements" }, claims.map(claimView)));
}

function claimView(claim: Claim): HTMLElement {
  return h(
    "li",
    { "data-claim": claim.id, "data-status": claim.status },
    status(claim.status, claim.status),
    h(
      "div",
      {},
      h("p", { class: "statement" }, h("strong", {}, claimTitles[claim.id]), h("code", { class: "muted" }, claim.id, claim.required && " · required")),
      h("p", { class: "muted" }, prose(claim.detail)),
    ),
  );
}
