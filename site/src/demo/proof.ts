// The tab that proves one event without showing the rest.

import type { Argus } from "../../../wasm/js/src/index.ts";
import { reportView } from "../report/index.ts";
import { byId, fill, h, type Child } from "../ui/dom.ts";
import { size } from "../ui/format.ts";
import { disclosure } from "../ui/lists.ts";
import { edit, newSeed, REFUND, rehash, toLedger, type EventText, type Log } from "./log.ts";
import { ResultArea } from "./result.ts";
import { TrickBar, type Trick } from "./tricks.ts";

/** A proof, the checkpoint that it ends with, and the key that signed that. */
interface Proved {
  proof: string;
  checkpoint: string;
  key: string;
}

interface ProofForgery extends Trick {
  /** `forged` proves the altered event in a log that the forger rewrote and signed. */
  apply(honest: Proved, forged: Proved): string;
}

const forgeries: ProofForgery[] = [
  {
    label: "Change the actor",
    story: "The event now names another actor, and is hashed again. Its path no longer leads to the root that the keeper signed.",
    apply: (honest, forged) => forged.proof.replace(forged.checkpoint, () => honest.checkpoint),
  },
  {
    label: "Re-sign the log",
    story: "The forger signs a checkpoint of the altered log. The path fits it, but the signature is not by the key you trust.",
    apply: (_honest, forged) => forged.proof,
  },
];

const reset: ProofForgery = {
  label: "Reset",
  story: "The proof holds the event, a few hashes and the checkpoint. It is checked against the keeper’s public key alone.",
  apply: (honest) => honest.proof,
};

export function startProofDemo(argus: Argus, log: Log): void {
  const choice = byId("proved-event", HTMLSelectElement);
  const result = new ResultArea("event");
  let forgery = reset;
  const show = (): void => void result.show(() => provedView(argus, log, Number(choice.value), forgery));

  fill(choice, log.events.map(({ sequence, event_type }) => h("option", { value: sequence }, `${sequence} ${event_type}`)));
  choice.value = String(REFUND);
  choice.addEventListener("change", show);
  new TrickBar("event", forgeries, reset, (chosen) => {
    forgery = chosen;
    show();
  });
  show();
}

async function provedView(argus: Argus, log: Log, sequence: number, forgery: ProofForgery): Promise<Child> {
  const honest = await prove(argus, log.events, log.seed, sequence);
  const altered = await rehash(argus, edit(log.events, sequence, { actor: "agent:support-2" }));
  const proof = forgery.apply(honest, await prove(argus, altered, newSeed(), sequence));
  const { report } = await argus.verify(proof, { kind: "event", checkpoint_key: honest.key });
  const { payload } = await argus.callJSON<{ payload: string }>({ op: "open_proof" }, [proof]);
  return [
    reportView(report, { payload }),
    disclosure(`All that the outsider receives: ${size(new Blob([proof]).size)}`, h("pre", {}, proof)),
  ];
}

async function prove(argus: Argus, events: EventText[], seed: Uint8Array, sequence: number): Promise<Proved> {
  const ledger = [toLedger(events)];
  const signed = await argus.callJSON<Omit<Proved, "proof">>({ op: "checkpoint", signing_key: seed }, ledger);
  const checkpoint = new TextEncoder().encode(signed.checkpoint);
  return { ...signed, ...(await argus.callJSON<{ proof: string }>({ op: "prove", sequence, checkpoint }, ledger)) };
}
