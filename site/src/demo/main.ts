import "../styles/index.css";
import { Argus } from "../../../wasm/js/src/index.ts";
import { noVerdictView } from "../report/verdict.ts";
import { byId } from "../ui/dom.ts";
import { compileModule, loadArgus } from "../ui/module.ts";
import { startCertificateDemo } from "./certificate.ts";
import { LedgerDemo } from "./ledger.ts";
import { writeLog } from "./log.ts";
import { startProofDemo } from "./proof.ts";
import { explain } from "./result.ts";
import { SpeedDemo } from "./speed.ts";
import { setUpTabs } from "./tabs.ts";
import "./demo.css";

async function start(): Promise<void> {
  const module = compileModule();
  // On the page's own thread, so that a keystroke and its verdict share a frame.
  const argus = await Argus.load(module);
  const log = await writeLog(argus);
  setUpTabs(byId("tabs", HTMLElement), {
    ledger: () => new LedgerDemo(argus, log),
    event: () => startProofDemo(argus, log),
    certificate: () => startCertificateDemo(argus),
    speed: () => new SpeedDemo(loadArgus(module)),
  });
}

start().then(
  () => performance.mark("ready"),
  (error: unknown) => byId("tabs", HTMLElement).before(noVerdictView(explain(error))),
);
