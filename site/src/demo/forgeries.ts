// What a forger might do to the log.

import type { Argus } from "../../../wasm/js/src/index.ts";
import { edit, REFUND, rehash, toLedger, type EventText } from "./log.ts";
import type { Trick } from "./tricks.ts";

export interface Forgery extends Trick {
  apply(honest: EventText[], shown: EventText[], argus: Argus): EventText[] | Promise<EventText[]>;
}

const ALERT = 11;

function hideRefund(events: EventText[]): EventText[] {
  return edit(events, REFUND, { payload: events[REFUND - 1]?.payload.replace("1290", "129") ?? "" });
}

export const forgeries: Forgery[] = [
  {
    label: "Edit a payload",
    story: "The refund now reads $129. The event’s hash covers its content, so the two no longer agree.",
    apply: hideRefund,
  },
  {
    label: "Delete an event",
    story: "The refund is gone. The next event still has its own number, and still names the refund’s hash as the one before it.",
    apply: (honest) => honest.toSpliced(REFUND - 1, 1),
  },
  {
    label: "Swap two",
    story: "The approval now comes after the refund, as if the manager had seen the amount. Numbers and hashes give the order away.",
    apply: (honest) => honest.toSpliced(REFUND - 2, 2, ...honest.slice(REFUND - 2, REFUND).reverse()),
  },
  {
    label: "Cut off the tail",
    story: "The alert and what follows it are gone. What is left is a sound chain, so only the anchor can tell. Switch it on.",
    apply: (honest) => honest.slice(0, ALERT - 1),
  },
  {
    label: "Back-date one",
    story: "The refund now falls on the day before, on someone else’s shift. The hash covers the time as well.",
    apply: (honest) => edit(honest, REFUND, { timestamp: "2026-11-02T17:40:12+00:00" }),
  },
  {
    label: "Re-hash history",
    story: "The forger makes the change and computes every hash again. A chain alone cannot notice. Now switch on the anchor, or the signatures.",
    apply: (honest, shown, argus) => rehash(argus, toLedger(shown) === toLedger(honest) ? hideRefund(honest) : shown),
  },
];

export const reset: Forgery = {
  label: "Reset",
  story: "This is the log as it was written. Each event’s hash covers its content and the hash before it.",
  apply: (honest) => honest,
};

export const byHand = { story: "You have edited the log. Changed fields are marked. Re-hash the history to cover your tracks." };
