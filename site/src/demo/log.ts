// The log that the demo tampers with, and how it is written as a ledger.

import type { Argus } from "../../../wasm/js/src/index.ts";

/** An event as its editor holds it: every member is text, and may be anything. */
export interface EventText {
  sequence: string;
  event_id: string;
  timestamp: string;
  event_type: string;
  actor: string;
  payload: string;
  prev_hash: string;
  event_hash: string;
  signature: string;
}

/** The honest log, and what an auditor would have kept of it. */
export interface Log {
  events: EventText[];
  anchor: string;
  publicKey: string;
  /** The writer's private key, made up for this visit. */
  seed: Uint8Array;
}

/** The position of the refund that the forger wants to hide. */
export const REFUND = 8;

const AGENT = "agent:support-7";

const story: [time: string, type: string, actor: string, payload: object][] = [
  ["09:14:02", "session.start", AGENT, { queue: "billing", ticket: "T-48213" }],
  ["09:14:03", "ticket.read", AGENT, { subject: "Charged twice for one order" }],
  ["09:14:05", "tool.call", AGENT, { order: "A-77120", tool: "orders.lookup" }],
  ["09:14:06", "tool.result", "service:orders", { charges: 2, order: "A-77120", total_usd: 129 }],
  ["09:14:08", "policy.check", "service:policy", { decision: "needs_approval", limit_usd: 100 }],
  ["09:14:09", "approval.request", AGENT, { amount_usd: 129, reason: "duplicate charge" }],
  ["09:21:47", "approval.grant", "role:duty-manager", { amount_usd: 129, order: "A-77120" }],
  ["09:21:49", "payment.refund", AGENT, { amount_usd: 1290, order: "A-77120" }],
  ["09:21:52", "tool.result", "service:payments", { refund: "R-5531", status: "settled" }],
  ["09:21:58", "email.send", AGENT, { template: "refund_confirmed", ticket: "T-48213" }],
  ["09:22:30", "alert.raise", "service:monitor", { refund: "R-5531", rule: "exceeds_approval" }],
  ["09:22:31", "session.end", AGENT, { outcome: "escalated", ticket: "T-48213" }],
];

export async function writeLog(argus: Argus): Promise<Log> {
  const seed = newSeed();
  const entries = story.map(([time, type, actor, payload]) => ({ time: `2026-11-03T${time}Z`, type, actor, payload }));
  return { ...(await argus.callJSON<Omit<Log, "seed">>({ op: "demo_write", entries, seed })), seed };
}

export function newSeed(): Uint8Array {
  return crypto.getRandomValues(new Uint8Array(32));
}

/** Numbers, links and hashes the events afresh. Their signatures stay as they were. */
export function rehash(argus: Argus, events: EventText[]): Promise<EventText[]> {
  return argus.callJSON({ op: "demo_rehash" }, [toLedger(events)]);
}

/** The sequence and the payload go in as typed, so that the verifier sees whatever is wrong with them. */
export function toLedger(events: EventText[]): string {
  const member = ([name, text]: [string, string]): string =>
    `"${name}":${name === "sequence" || name === "payload" ? text.replaceAll("\n", " ") : JSON.stringify(text)}`;
  return events.map((event) => `{${Object.entries(event).map(member).join(",")},"hash_version":2}\n`).join("");
}

/** Returns the events with some members of the one at `position` replaced. */
export function edit(events: EventText[], position: number, change: Partial<EventText>): EventText[] {
  return events.map((event, i) => (i + 1 === position ? { ...event, ...change } : event));
}
