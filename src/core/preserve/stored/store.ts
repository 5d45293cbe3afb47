import { hash } from "../../json/hash.ts";
import type { JsonObject } from "../../json/value.ts";
import { PRESERVED_PREFIX } from "../../rules/reserved.ts";
import type { Direction } from "../direction.ts";
import type { Edit, EditGroup } from "../edit.ts";
import { annotationsOf, openEntries, withEntries } from "./annotations.ts";
import { fullBudget } from "./compression.ts";
import { directionName, type Entry, entryName, readEntry, writeEntry } from "./format.ts";
import { checkUnpackedSize, excessBytes, MAX_SEPARATE_ENTRIES, needsPacking, tooLarge } from "./size-limit.ts";
import { validateEdit } from "./validate-edit.ts";

/** An annotation of ours that is malformed or forged. The reason holds no value. */
export interface DroppedAnnotation {
  readonly annotation: string;
  readonly reason: string;
}

export interface TakenEdits {
  readonly edits: readonly Edit[];
  /** Those of places that the target version has gained since they were stored. */
  readonly nowVisible: ReadonlySet<Edit>;
  readonly dropped: readonly DroppedAnnotation[];
}

/** Our annotations of one object, while it is being converted without them. */
export class EditStore {
  readonly malformed: DroppedAnnotation[] = [];
  readonly #entries = new Map<string, Entry>();
  /** How much they may still unpack to, as read and as written. */
  readonly #readBudget = fullBudget();
  readonly #writeBudget = fullBudget();

  constructor(object: JsonObject) {
    for (const [annotation, entry] of openEntries(object)) {
      if (entry) this.#entries.set(annotation, entry);
      else this.malformed.push({ annotation, reason: "it is malformed" });
    }
  }

  get isEmpty(): boolean {
    return this.#entries.size === 0;
  }

  #entriesOf(direction: Direction): [annotation: string, entry: Entry][] {
    const link = directionName(direction);
    return [...this.#entries].filter(([, entry]) => entry.link === link);
  }

  has(direction: Direction): boolean {
    return this.#entriesOf(direction).length > 0;
  }

  forget(direction: Direction): void {
    for (const [annotation] of this.#entriesOf(direction)) this.#entries.delete(annotation);
  }

  /** Removes and gives the edits that were captured in this direction, less those that its schema and rules refuse. */
  take(direction: Direction): TakenEdits {
    const taken = { edits: [] as Edit[], nowVisible: new Set<Edit>(), dropped: [] as DroppedAnnotation[] };
    for (const [annotation, entry] of this.#entriesOf(direction)) {
      this.#entries.delete(annotation);
      const read = readEntry(entry, this.#readBudget);
      let reason = typeof read === "string" ? read : undefined;
      for (const edit of typeof read === "string" ? [] : read) {
        const node = validateEdit(direction.root, edit);
        if (typeof node === "string") {
          reason = node;
          continue;
        }
        taken.edits.push(edit);
        if (node.hasCounterpart && !edit.hadCounterpart) taken.nowVisible.add(edit);
      }
      if (reason !== undefined) taken.dropped.push({ annotation, reason });
    }
    return taken;
  }

  /** Gives the length of the entry's text before compression. */
  #write(direction: Direction, group: EditGroup): number {
    const link = directionName(direction);
    let name = entryName(link, group.owner);
    while (this.#entries.has(PRESERVED_PREFIX + name)) name = hash(name, name.length);
    const entry = writeEntry(link, group);
    this.#entries.set(PRESERVED_PREFIX + name, entry);
    return entry.unpackedLength;
  }

  add(direction: Direction, groups: readonly EditGroup[]): void {
    const edits = groups.flatMap((group) => group.edits);
    let length = 0;
    for (const group of groups.length > MAX_SEPARATE_ENTRIES ? [{ owner: [], edits }] : groups) {
      length += this.#write(direction, group);
    }
    checkUnpackedSize(direction, edits, length, this.#writeBudget);
  }

  /** Removes the readable entries of these directions, and gives their edits. */
  #unpack(directions: readonly Direction[]): Map<Direction, Edit[]> {
    const budget = fullBudget();
    const unpacked = directions.map((direction): [Direction, Edit[]] => [
      direction,
      this.#entriesOf(direction).flatMap(([annotation, entry]) => {
        const edits = readEntry(entry, budget);
        if (typeof edits === "string") return [];
        this.#entries.delete(annotation);
        return edits;
      }),
    ]);
    return new Map(unpacked.filter(([, edits]) => edits.length > 0));
  }

  /**
   * The object with these annotations, or a failure if they exceed the API server's limit: nothing is ever truncated. Large
   * ones are packed into one for each direction, which is far smaller but lets apply remove hidden fields only together.
   */
  attachTo(object: JsonObject, directions: readonly Direction[]): JsonObject {
    if (this.isEmpty) return object;
    const others = annotationsOf(object);
    if (needsPacking(others, this.#entries)) {
      const unpacked = this.#unpack(directions);
      for (const [direction, edits] of unpacked) this.#write(direction, { owner: [], edits });
      const excess = excessBytes(others, this.#entries);
      if (excess > 0) throw tooLarge(excess, unpacked);
    }
    return withEntries(object, this.#entries);
  }
}
