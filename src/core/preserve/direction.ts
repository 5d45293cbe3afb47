import type { JsonObject } from "../json/value.ts";
import type { Table } from "../mapping/table.ts";
import type { ExternalLink } from "../rules/types.ts";
import type { SourceNode } from "./source-node.ts";

/** One way along a link, ready to run. */
export interface Direction {
  readonly from: string;
  readonly to: string;
  readonly table: Table;
  readonly external: ExternalLink | undefined;
  /** The opposite way, without which nothing can be preserved. */
  readonly reverse: Direction | undefined;
  /** Runs the rules, with `unfilled` all but `fill`. For an external link, which has none, it copies by path. */
  readonly map: (object: JsonObject, unfilled?: boolean) => JsonObject;
  /** An object of the target version, less what the API server would not store as it is. */
  readonly storable: (object: JsonObject) => JsonObject;
  /** An object of the source version, with each value under `normalize` spelled as the way back would. */
  readonly withNormalSpellings: (object: JsonObject) => JsonObject;
  /** The root of what preservation knows of the source version. */
  readonly root: SourceNode;
  /** An object of the target version, less every value that an API server may have put there as a default. */
  readonly withoutDefaults: (object: JsonObject) => JsonObject;
}

/** An object that waits for an external link. */
export interface ExternalStep {
  readonly link: ExternalLink;
  readonly object: JsonObject;
}

/** Work that stops for each external link, so that one code serves `convert` and `convertAsync`. */
export type Steps<T> = Generator<ExternalStep, T, JsonObject>;
