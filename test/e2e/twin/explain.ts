import { differences } from "../../../src/core/json/diff.ts";
import { eachLeaf, getAt } from "../../../src/core/json/tree.ts";

/** The writes to spec, each with its version, its operation and the spec that it sent. */
function writesOf(history: string[]) {
  return history
    .map((line) => /^\w+ (\w+) (\S+) (.*)/.exec(line).slice(1))
    .filter(([, operation]) => !operation.endsWith("status"))
    .map(([version, operation, spec]) => ({ version, operation, spec: JSON.parse(spec) }));
}

/**
 * Which limit of docs/preservation.md made a sequence diverge; undefined if none did. Both concern only fields that the stored
 * version hides, since the webhook never sees what is written in that version.
 */
export function explain(storage: string, { ours, twin, history }) {
  const hidden = storage === "v1" ? /^new/ : /^old/;
  const found = differences(twin, ours, "byIndex");
  const fields = [];
  for (const { path, before, after } of found) {
    eachLeaf(before ?? after, (_, below) => fields.push([...path, ...below]));
  }
  if (!fields.every((path) => hidden.test(path.at(-1)))) return undefined;

  const stored = writesOf(history).filter(({ version, operation }) => version === storage && operation !== "apply");
  const lacksParent = (path) => (write) =>
    path[1] === "shared"
      ? write.spec.shared === undefined
      : !write.spec.items?.some(({ name }) => name === getAt(ours, [...path.slice(0, 3), "name"]));
  if (found.every(({ before }) => before === undefined) && fields.every((path) => stored.some(lacksParent(path)))) {
    return "a parent was deleted in the storage version, and no field manager was left to tell";
  }
  const wasPruned = Object.keys(twin.spec.shared ?? { none: 0 }).every((key) => hidden.test(key));
  const [, lastVersion, lastOperation] = history.at(-1).split(" ");
  if (found.every(({ place, after }) => place === "spec.shared" && after === undefined) && wasPruned) {
    const isUpdate = lastVersion === storage && !lastOperation.startsWith("apply");
    return isUpdate ? "apply pruned a parent, and the next update in the storage version ended its claims" : undefined;
  }
  return undefined;
}
