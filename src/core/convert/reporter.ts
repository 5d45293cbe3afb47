import type { JsonObject } from "../json/value.ts";
import { lazy } from "../lazy.ts";
import type { Applied } from "../preserve/apply-edits.ts";
import type { Direction } from "../preserve/direction.ts";
import { changesObject, describePath, type Edit, type EditGroup, restoredPaths } from "../preserve/edit.ts";
import { labelOf } from "../preserve/run-direction.ts";
import type { DroppedAnnotation } from "../preserve/stored/store.ts";
import type { ConvertOptions, RestoredField } from "./types.ts";

type Outcome = RestoredField["outcome"];

export function outcomesOf({ applied, skipped }: Applied): (edit: Edit) => Outcome {
  const done = lazy(() => new Set(applied));
  return (edit) => (done().has(edit) ? "restored" : (skipped.get(edit) ?? "itemGone"));
}

/** Tells the callbacks of a conversion's options what happens to the hidden fields of one object. */
export class Reporter {
  readonly #options: ConvertOptions;
  readonly #object: JsonObject;

  constructor(options: ConvertOptions, object: JsonObject) {
    this.#options = options;
    this.#object = object;
  }

  get wantsHidden(): boolean {
    return this.#options.onHidden !== undefined;
  }

  hidden(direction: Direction, groups: readonly EditGroup[]): void {
    const { onHidden } = this.#options;
    if (!onHidden) return;
    for (const path of restoredPaths(groups.flatMap(({ edits }) => edits))) {
      onHidden({ link: labelOf(direction), version: direction.from, path }, this.#object);
    }
  }

  restored(direction: Direction, edits: readonly Edit[], outcomeOf: (edit: Edit) => Outcome): void {
    const { onRestore } = this.#options;
    if (!onRestore) return;
    for (const edit of edits.filter(changesObject)) {
      const outcome = outcomeOf(edit);
      const field = { link: labelOf(direction), version: direction.from, path: describePath(edit.path) };
      onRestore(
        { ...field, action: edit.kind, value: "value" in edit ? edit.value : undefined, outcome },
        this.#object,
      );
    }
  }

  dropped(annotations: readonly DroppedAnnotation[]): void {
    for (const dropped of annotations) this.#options.onDropped?.(dropped, this.#object);
  }
}
