import { filesOf, type Task } from "./task.ts";

/** Given by flag, because beside a reveal they would be planned afresh and could get a report of their own. */
const attachedByFlag = new Set(["certificate", "evidence"]);

/** The command, for a POSIX shell, that prints the same report from a folder holding the same files. */
export function commandFor(task: Task): string {
  const flagged = task.attached.filter(([member]) => attachedByFlag.has(member));
  const listed = filesOf(task).filter((file) => !flagged.some(([, other]) => other === file));
  const options = [
    ...flagged.map(([member, file]) => `--${member} ${path(file.name)}`),
    ...(task.inputs.length > 1 ? ["--joined"] : []),
    ...task.given.flatMap(({ setting, values }) => {
      if (values.length === 0) return [setting.flag];
      const word = setting.endpoint ? () => "URL" : quote;
      return values.map((value) => `${setting.flag} ${word(value)}`);
    }),
  ];
  return [["argus verify --json", ...listed.map((file) => path(file.name))].join(" "), ...options].join(" \\\n  ");
}

function path(name: string): string {
  return quote(name.startsWith("-") ? `./${name}` : name);
}

function quote(word: string): string {
  return /^[\w./:+=-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
