// Everything the auditor can vouch for or require. One entry makes the field,
// the member of the request, and the flag in the command that repeats the check.
import type { ClaimID, Kind, Request } from "../../../wasm/js/src/index.ts";
import { claimTitles } from "../report/claims.ts";

type MemberOf<Type> = { [Name in keyof Request]-?: Type extends Request[Name] ? Name : never }[keyof Request];

type Control =
  | { control: "text"; member: MemberOf<string> }
  | { control: "lines"; member: MemberOf<string[]> }
  | { control: "number"; member: MemberOf<number> }
  | { control: "file"; member: MemberOf<Uint8Array> }
  | { control: "files"; member: MemberOf<Uint8Array[]> }
  | { control: "switch"; member: MemberOf<true> }
  | { control: "claim"; claim: ClaimID };

export type Setting = Control & {
  label: string;
  flag: string;
  help?: string;
  /** The kinds that it applies to, where they are not those of its group. */
  kinds?: Kind[];
  /** An address. It is not contacted while half typed, nor repeated in a record, since it may hold a key. */
  endpoint?: true;
  /** Folded away under "More". */
  rare?: true;
};

export interface Group {
  title: string;
  /** The kinds of check that its settings apply to. */
  kinds: Kind[];
  /** The kinds of file that are of little use without it. */
  calledFor: Kind[];
  settings: Setting[];
}

const documents: Kind[] = ["certificate", "reveal"];

function required(claim: ClaimID, kinds?: Kind[]): Setting {
  return { control: "claim", claim, label: claimTitles[claim], flag: "--require", kinds };
}

const ledgers: Group = {
  title: "Anchors and keys",
  kinds: ["ledger"],
  calledFor: ["ledger", "event"],
  settings: [
    { control: "lines", member: "anchors", flag: "--anchor", label: "Anchors", help: "SEQUENCE:HASH, one a line." },
    { control: "text", member: "public_key", flag: "--public-key", label: "Writer’s public key", help: "Ed25519, in hex." },
    { control: "text", member: "checkpoint_key", flag: "--checkpoint-key", label: "Checkpoint key", help: "For checkpoints and event proofs.", kinds: ["ledger", "event"] },
    { control: "switch", member: "all", flag: "--all", label: "Go on past the first break" },
    { control: "files", member: "anchor_files", flag: "--anchor-file", label: "Anchor files", rare: true },
    { control: "file", member: "public_key_file", flag: "--public-key", label: "Public key file", rare: true },
    { control: "file", member: "checkpoint_key_file", flag: "--checkpoint-key", label: "Checkpoint key file", kinds: ["ledger", "event"], rare: true },
    { control: "file", member: "hmac_key", flag: "--hmac-key-file", label: "HMAC key file", rare: true },
    { control: "text", member: "from", flag: "--from", label: "Event before a slice", help: "SEQUENCE:HASH.", rare: true },
    { control: "number", member: "legacy_timestamps_before", flag: "--legacy-timestamps-before", label: "Tolerate legacy times before event", rare: true },
    ...(["anchored", "signed", "timestamped"] as const).map((claim) => required(claim)),
  ],
};

const certificates: Group = {
  title: "Signers and expectations",
  kinds: documents,
  calledFor: documents,
  settings: [
    { control: "file", member: "chains", flag: "--chains", label: "Signer list", help: "Your chains.json." },
    { control: "text", member: "expect_artifact", flag: "--expect-artifact", label: "Expected artifact" },
    { control: "text", member: "expect_set", flag: "--expect-set", label: "Expected test set" },
    { control: "switch", member: "time_only", flag: "--time-only", label: "Accept Bitcoin receipts alone", help: "They prove times, but neither author nor binding.", rare: true },
    { control: "number", member: "max_hops", flag: "--max-hops", label: "Most back links to follow", rare: true },
    ...(["run_passed", "signer_trusted", "verdict_bound", "revealed_after", "artifact_measured"] as const).map((claim) => required(claim)),
    required("scenario_results", ["reveal"]),
  ],
};

const blocks: Group = {
  title: "Blocks and headers",
  kinds: ["ots", "ledger", ...documents],
  calledFor: ["ots", "evidence"],
  settings: [
    { control: "lines", member: "trusted_blocks", flag: "--trusted-block", label: "Trusted blocks", help: "HASH or HEIGHT:HASH, one a line." },
    { control: "file", member: "trusted_blocks_file", flag: "--trusted-blocks", label: "File of trusted blocks" },
    { control: "file", member: "btc_headers", flag: "--btc-headers", label: "Bitcoin headers", help: "Raw headers, or a table of Merkle roots." },
    { control: "text", member: "digest", flag: "--digest", label: "Digest of the stamped file", help: "In place of the file.", kinds: ["ots"], rare: true },
    required("content_bound", ["ots"]),
  ],
};

const endpoints: Group = {
  title: "Chain endpoints",
  kinds: documents,
  calledFor: documents,
  settings: [
    { control: "lines", member: "rpc", flag: "--rpc", label: "JSON-RPC endpoints", help: "One a line. Each must accept requests from web pages.", endpoint: true },
    { control: "text", member: "btc_url", flag: "--btc-headers", label: "Bitcoin explorer", help: "The address of an Esplora API.", endpoint: true, kinds: blocks.kinds },
  ],
};

export const groups = HOSTED ? [ledgers, endpoints, certificates, blocks] : [ledgers, certificates, blocks];
