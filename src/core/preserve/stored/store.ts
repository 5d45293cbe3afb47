import type { Crd } from "../../crd/crd.ts";
import { hash } from "../../json/hash.ts";
import { getOwn, type JsonObject } from "../../json/value.ts";
import { lazy } from "../../lazy.ts";
import { PRESERVED_PREFIX } from "../../rules/metadata.ts";
import type { Direction } from "../direction.ts";
import type { Edit, EditGroup, EditPath } from "../edit.ts";
import { annotationsOf, openEntries, withEntries } from "./annotations.ts";
import { fullBudget } from "./compression.ts";
import { directionName, type Entry, entryName, type Origin, originOf, readEntry, writeEntry } from "./format.ts";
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
  /** Those for the status of an object with another uid. They are not among `edits`. */
  readonly ofOtherObjects: readonly Edit[];
  readonly dropped: readonly DroppedAnnotation[];
}

function isStatus(path: EditPath): boolean {
  return path[0] === "status";
}

/** As few groups as possible. Status stays apart, since it belongs to one object alone. */
function pack(edits: readonly Edit[]): EditGroup[] {
  const groups = [
    { owner: [], edits: edits.filter(({ path }) => !isStatus(path)) },
    { owner: ["status"], edits: edits.filter(({ path }) => isStatus(path)) },
  ];
  return groups.filter((group) => group.edits.length > 0);
}

function withoutSketches(edit: Edit): Edit[] {
  if (edit.kind !== "describeList") return [edit];
  return edit.hashes.length > 0 ? [{ ...edit, sketches: [] }] : [];
}

/** Our annotations of one object, while it is being converted without them. */
export class EditStore {
  readonly malformed: DroppedAnnotation[] = [];
  readonly #origin: () => Origin;
  readonly #entries = new Map<string, Entry>();
  /** How much they may still unpack to, as read and as written. */
  readonly #readBudget = fullBudget();
  readonly #writeBudget = fullBudget();

  constructor(object: JsonObject, { group, kind }: Crd) {
    this.#origin = lazy(() => originOf(group, kind, getOwn(object.metadata, "uid")));
    for (const [annotation, entry] of openEntries(object)) {
      if (entry) this.#entries.set(annotation, entry);
      else this.malformed.push({ annotation, reason: "it is malformed" });
    }
  }

  get isEmpty(): boolean {
    return this.#entries.size === 0;
  }

  /** Those of another kind pass through untouched. Those that name no kind come first, so that the object's own prevail. */
  #entriesOf(direction: Direction): [annotation: string, entry: Entry][] {
    if (this.isEmpty) return [];
    const link = directionName(direction);
    const [unnamed, own]: [[string, Entry][], [string, Entry][]] = [[], []];
    for (const [annotation, entry] of this.#entries) {
      if (entry.link !== link) continue;
      if (entry.kind === undefined) unnamed.push([annotation, entry]);
      else if (entry.kind === this.#origin().kind) own.push([annotation, entry]);
    }
    return unnamed.concat(own);
  }

  #isOfOtherObject({ object }: Entry): boolean {
    return object !== undefined && object !== this.#origin().object;
  }

  has(direction: Direction): boolean {
    return this.#entriesOf(direction).length > 0;
  }

  forget(direction: Direction): void {
    for (const [annotation] of this.#entriesOf(direction)) this.#entries.delete(annotation);
  }

  /** Removes and gives the edits that were captured in this direction, less those that its schema and rules refuse. */
  take(direction: Direction): TakenEdits {
    const taken = {
      edits: [] as Edit[],
      nowVisible: new Set<Edit>(),
      ofOtherObjects: [] as Edit[],
      dropped: [] as DroppedAnnotation[],
    };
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
        (this.#isOfOtherObject(entry) ? taken.ofOtherObjects : taken.edits).push(edit);
        if (node.hasCounterpart && !edit.hadCounterpart) taken.nowVisible.add(edit);
      }
      if (reason !== undefined) taken.dropped.push({ annotation, reason });
    }
    return taken;
  }

  /** Gives the length of the entry's text before compression. */
  #write(direction: Direction, group: EditGroup): number {
    const link = directionName(direction);
    const origin = isStatus(group.owner) ? this.#origin() : { kind: this.#origin().kind, object: undefined };
    let name = entryName(origin, link, group.owner);
    while (this.#entries.has(PRESERVED_PREFIX + name)) name = hash(name, name.length);
    const entry = writeEntry(origin, link, group);
    this.#entries.set(PRESERVED_PREFIX + name, entry);
    return entry.unpackedLength;
  }

  add(direction: Direction, groups: readonly EditGroup[]): void {
    if (groups.length === 0) return;
    const edits = (): Edit[] => groups.flatMap((group) => group.edits);
    // Very many edits are weighed first, since compressing them takes long and may be in vain.
    const many = groups.some((group) => group.edits.length > MAX_SEPARATE_ENTRIES);
    if (many) checkUnpackedSize(direction, edits, Infinity, this.#writeBudget);
    let length = 0;
    for (const group of groups.length > MAX_SEPARATE_ENTRIES ? pack(edits()) : groups) {
      length += this.#write(direction, group);
    }
    if (!many) checkUnpackedSize(direction, edits, length, this.#writeBudget);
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
        return this.#isOfOtherObject(entry) ? [] : edits;
      }),
    ]);
    return new Map(unpacked.filter(([, edits]) => edits.length > 0));
  }

  #repack(directions: readonly Direction[], change: (edit: Edit) => Edit[]): Map<Direction, Edit[]> {
    const unpacked = this.#unpack(directions);
    for (const [direction, edits] of unpacked) {
      for (const group of pack(edits.flatMap(change))) this.#write(direction, group);
    }
    return unpacked;
  }

  /**
   * The object with these annotations, or a failure if they exceed the API server's limit: no value is ever left out. Large
   * ones are packed together, which is far smaller but lets apply remove hidden fields only together. If that is not enough
   * the sketches go, so that only unedited list items are found again.
   */
  attachTo(object: JsonObject, directions: readonly Direction[]): JsonObject {
    if (this.isEmpty) return object;
    const others = annotationsOf(object);
    const excess = (): number => excessBytes(others, this.#entries);
    if (needsPacking(others, this.#entries)) {
      // One or two large entries are compressed already.
      if (this.#entries.size > 2) this.#repack(directions, (edit) => [edit]);
      const unpacked = excess() > 0 ? this.#repack(directions, withoutSketches) : undefined;
      if (unpacked && excess() > 0) throw tooLarge(excess(), unpacked);
    }
    return withEntries(object, this.#entries);
  }
}
