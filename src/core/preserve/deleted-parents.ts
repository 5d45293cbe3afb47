import type { Path } from "../json/path.ts";
import { putAt, updateAt } from "../json/tree.ts";
import type { JsonObject } from "../json/value.ts";
import type { Baseline } from "./baseline.ts";
import { findConflicts } from "./conflicts.ts";
import type { Direction, Steps } from "./direction.ts";
import { tryDirection } from "./run-direction.ts";
import type { SourceNode } from "./source-node.ts";

const MAX_PROBES = 16;

/**
 * Of the missing parents that no rule maps, those that a client has deleted. Code maps a parent if that parent, even when
 * empty, makes something appear in the target; and the client has deleted it if its own object lacks that.
 */
export function* findDeletedParents(
  direction: Direction,
  { target, roundTrip }: Baseline,
  parents: ReadonlyMap<SourceNode, Path>,
): Steps<ReadonlySet<SourceNode>> {
  const deleted = new Set<SourceNode>();
  const unchanged = parents.size > 0 ? yield* tryDirection(direction, roundTrip) : undefined;
  if (unchanged === undefined) return deleted;
  for (const [node, path] of [...parents].slice(0, MAX_PROBES)) {
    const inItem = path.findLastIndex((step) => typeof step !== "string") + 1;
    const empty = node.schema.type === "array" ? [] : {};
    const probe = updateAt(roundTrip, path.slice(0, inItem), (item) => putAt(item, path.slice(inItem), empty));
    const result = yield* tryDirection(direction, probe as JsonObject);
    if (result && findConflicts(result, target, unchanged).size > 0) deleted.add(node);
  }
  return deleted;
}
