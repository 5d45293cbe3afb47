import type { JsonObject } from "../json/value.ts";
import type { Direction } from "../preserve/direction.ts";
import { labelOf } from "../preserve/direction.ts";
import type { Merged } from "../preserve/merge.ts";
import {
  changesObject,
  describeItems,
  describePath,
  type Patch,
  type PatchGroup,
  restoredPaths,
} from "../preserve/patch.ts";
import type { DroppedAnnotation, TakenPatches } from "../preserve/stored/store.ts";
import type { ConvertOptions, RestoredField } from "./types.ts";

/** One restoring of a link's patches, which were captured in `direction`. */
export interface MergeRecord extends Merged, Pick<TakenPatches, "patches" | "nowVisible"> {
  readonly direction: Direction;
}

/** The options that only the core itself gives. */
export interface TripOptions extends ConvertOptions {
  readonly onMerge?: (merge: MergeRecord) => void;
}

/** Tells the callbacks of a conversion's options what happens to the hidden fields of one object. */
export class Reporter {
  readonly #options: TripOptions;
  readonly #object: JsonObject;

  constructor(options: TripOptions, object: JsonObject) {
    this.#options = options;
    this.#object = object;
  }

  get wantsHidden(): boolean {
    return this.#options.onHidden !== undefined;
  }

  hidden(direction: Direction, groups: readonly PatchGroup[]): void {
    const { onHidden } = this.#options;
    if (!onHidden) return;
    for (const path of restoredPaths(groups.flatMap(({ patches }) => patches))) {
      onHidden({ link: labelOf(direction), version: direction.from, path }, this.#object);
    }
  }

  restored(
    direction: Direction,
    patches: readonly Patch[],
    outcomeOf: (patch: Patch) => RestoredField["outcome"],
  ): void {
    const { onRestore } = this.#options;
    if (!onRestore) return;
    for (const patch of patches.filter(changesObject)) {
      const outcome = outcomeOf(patch);
      const field = { link: labelOf(direction), version: direction.from, path: describePath(patch.path) };
      onRestore(
        {
          ...field,
          place: describeItems(patch.path),
          action: patch.kind,
          value: "value" in patch ? patch.value : undefined,
          outcome,
        },
        this.#object,
      );
    }
  }

  merged(merge: MergeRecord): void {
    this.#options.onMerge?.(merge);
  }

  dropped(annotations: readonly DroppedAnnotation[]): void {
    for (const dropped of annotations) this.#options.onDropped?.(dropped, this.#object);
  }
}
