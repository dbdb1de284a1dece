import type { Argus, File as Recognised, Kind, Request } from "../../../wasm/js/src/index.ts";
import type { Evidence } from "./evidence.ts";
import type { Given } from "./field.ts";
import { readWhole } from "./files.ts";

/** One job of the module's plan, with its files and the settings that apply to it. */
export interface Task {
  kind: Kind;
  subject: File;
  inputs: File[];
  /** The files that fill members of the request, by member. */
  attached: [member: string, file: File][];
  given: Given[];
  /** Why the subject cannot be checked. */
  problem?: string;
}

export interface Plan {
  kinds: Map<File, Kind>;
  tasks: Task[];
  /** The settings that apply to none of the tasks. */
  idle: Given[];
}

/** Has the module recognise and pair the files, as it does for `argus verify`. */
export async function plan(argus: Argus, { files, joined }: Evidence, given: Given[], signal: AbortSignal): Promise<Plan> {
  const unreadable = new Set<File>();
  const recognised = new Map<File, Recognised>();
  for (const file of files) {
    const found = await argus.recognise(file, file.name, { signal }).catch((): Recognised => {
      signal.throwIfAborted();
      unreadable.add(file);
      return { name: file.name, kind: "unknown" };
    });
    recognised.set(file, found);
  }
  const at = (i: number): File => files[i] as File;
  const tasks = (await argus.plan([...recognised.values()], joined)).map((job) => ({
    kind: job.kind,
    subject: at(job.subject),
    inputs: job.inputs.map(at),
    attached: Object.entries(job.attach).map(([member, i]): [string, File] => [member, at(i)]),
    given: given.filter(({ kinds }) => kinds.includes(job.kind)),
    problem: unreadable.has(at(job.subject)) ? "this could not be read: it is a folder, or it has changed or moved since you chose it" : job.problem,
  }));
  const idle = given.filter((each) => !tasks.some((task) => task.given.includes(each)));
  return { tasks, idle, kinds: new Map([...recognised].map(([file, { kind }]) => [file, kind])) };
}

export async function requestFor(task: Task): Promise<Request> {
  const request: Request = { kind: task.kind };
  for (const [member, file] of task.attached) Object.assign(request, { [member]: await readWhole(file) });
  for (const given of task.given) await given.addTo(request);
  return request;
}

/** Every evidence file that the task reads, its subject first. */
export function filesOf(task: Task): File[] {
  return [...new Set([task.subject, ...task.inputs, ...task.attached.map(([, file]) => file)])];
}
