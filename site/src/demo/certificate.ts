// The certificate tab: sample documents, checked against recorded chain evidence.

import certificate from "bytes:../../../testdata/certificate/certificate.json";
import chains from "bytes:../../../testdata/certificate/chains.json";
import evidence from "bytes:../../../testdata/certificate/evidence.json";
import failed from "bytes:../../../testdata/certificate/failed.json";
import reveal from "bytes:../../../testdata/certificate/reveal.json";
import swapped from "bytes:../../../testdata/certificate/swapped/certificate.json";
import swappedEvidence from "bytes:../../../testdata/certificate/swapped/evidence.json";
import swappedBlocks from "bytes:../../../testdata/certificate/swapped/trusted-blocks.txt";
import blocks from "bytes:../../../testdata/certificate/trusted-blocks.txt";
import type { Argus, Request } from "../../../wasm/js/src/index.ts";
import { reportView } from "../report/index.ts";
import { byId } from "../ui/dom.ts";
import { ResultArea } from "./result.ts";
import { TrickBar, type Trick } from "./tricks.ts";

/** A document as the vendor presents it, and what it is checked against. */
interface Exhibit extends Trick {
  text: string;
  request: Request;
}

const text = (bytes: Uint8Array): string => new TextDecoder().decode(bytes);

const ofCertificate: Request = { kind: "certificate", chains, evidence, trusted_blocks_file: blocks };
const ofReveal: Request = { ...ofCertificate, kind: "reveal" };

const exhibits: Exhibit[] = [
  {
    label: "Change the verdict",
    story: "An earlier build failed one test, and its certificate now says that all five passed. The signed record says otherwise.",
    text: text(failed).replace('"verdict": "failed"', '"verdict": "passed"').replace('"passed": 4', '"passed": 5').replace('"failed": 1', '"failed": 0'),
    request: ofCertificate,
  },
  {
    label: "Swap the test set",
    story: "The faulty build did pass five trivial tests. This pairs that verdict with the real tests. Every record in it is genuine, but the verdict’s links lead elsewhere.",
    text: text(swapped),
    request: { ...ofCertificate, evidence: swappedEvidence, trusted_blocks_file: swappedBlocks },
  },
  {
    label: "Edit a revealed test",
    story: "The payment test now looks stricter than the one that ran. Its text no longer leads to the root that was sealed.",
    text: text(reveal).replace("- status2=409", "- status2=409\\n- body has charges equals 1"),
    request: ofReveal,
  },
  {
    label: "See the true reveal",
    story: "No trick: these are the five tests as they were sealed, each with its result.",
    text: text(reveal),
    request: ofReveal,
  },
];

const reset: Exhibit = {
  label: "Reset",
  story: "This is the genuine certificate. Pick a trick and see which claim falls.",
  text: text(certificate),
  request: ofCertificate,
};

const byHand = { story: "You have edited the document. The records on the chain stay as they were." };

export function startCertificateDemo(argus: Argus): void {
  const editor = byId("certificate-text", HTMLTextAreaElement);
  const result = new ResultArea("certificate");
  let request = reset.request;
  const check = (): void => void result.show(async () => reportView((await argus.verify(editor.value, request)).report));
  const present = (exhibit: Exhibit): void => {
    editor.value = exhibit.text;
    request = exhibit.request;
    check();
  };

  const tricks = new TrickBar("certificate", exhibits, reset, present);
  editor.addEventListener("input", () => {
    tricks.mark(byHand);
    check();
  });
  present(reset);
}
