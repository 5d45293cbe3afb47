import type { Crd } from "../../crd/crd.ts";
import { hash } from "../../json/hash.ts";
import { getOwn, type JsonObject } from "../../json/value.ts";
import { lazy } from "../../lazy.ts";
import { PRESERVED_PREFIX } from "../../rules/metadata.ts";
import type { Direction } from "../direction.ts";
import type { Patch, PatchGroup, PatchPath } from "../patch.ts";
import { annotationsOf, openEntries, withEntries } from "./annotations.ts";
import { fullBudget } from "./compression.ts";
import { directionName, type Entry, entryName, type Origin, originOf, readEntry, writeEntry } from "./format.ts";
import { checkUnpackedSize, excessBytes, MAX_SEPARATE_ENTRIES, needsPacking, tooLarge } from "./size-limit.ts";
import { validatePatch } from "./validate-patch.ts";

/** An annotation of ours that is malformed or forged. The reason holds no value. */
export interface DroppedAnnotation {
  readonly annotation: string;
  readonly reason: string;
}

export interface TakenPatches {
  readonly patches: readonly Patch[];
  /** Those of places that the target version has gained since they were stored. */
  readonly nowVisible: ReadonlySet<Patch>;
  /** Those for the status of an object with another uid. They are not among `patches`. */
  readonly ofOtherObjects: readonly Patch[];
  readonly dropped: readonly DroppedAnnotation[];
}

function isStatus(path: PatchPath): boolean {
  return path[0] === "status";
}

/** As few groups as possible. Status stays apart, since it belongs to one object alone. */
function pack(patches: readonly Patch[]): PatchGroup[] {
  const groups = [
    { owner: [], patches: patches.filter(({ path }) => !isStatus(path)) },
    { owner: ["status"], patches: patches.filter(({ path }) => isStatus(path)) },
  ];
  return groups.filter((group) => group.patches.length > 0);
}

function withoutSketches(patch: Patch): Patch[] {
  if (patch.kind !== "describeList") return [patch];
  return patch.hashes.length > 0 ? [{ ...patch, sketches: [] }] : [];
}

/** Our annotations of one object, while it is being converted without them. */
export class PatchStore {
  readonly malformed: DroppedAnnotation[] = [];
  readonly #origin: () => Origin;
  /**
   * Of a composite: the origin of its claim's entries. Crossplane copies a claim's annotations to the composite and keeps
   * them current, so they restore there too, and keep their names.
   */
  readonly #claim: Origin | undefined;
  readonly #claimsNames = new Set<string>();
  readonly #entries = new Map<string, Entry>();
  /** How much they may still unpack to, as read and as written. */
  readonly #readBudget = fullBudget();
  readonly #writeBudget = fullBudget();

  constructor(object: JsonObject, { group, kind, claim }: Crd) {
    this.#claim = claim && originOf(group, claim.kind, undefined);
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

  #entriesOfClaim(direction: Direction): [annotation: string, entry: Entry][] {
    const [claim, link] = [this.#claim, directionName(direction)];
    return claim ? [...this.#entries].filter(([, entry]) => entry.link === link && entry.kind === claim.kind) : [];
  }

  /** The annotations that were copied from an object of another kind. */
  get copies(): Set<string> {
    const isCopy = ({ kind }: Entry): boolean => kind !== undefined && kind !== this.#origin().kind;
    return new Set([...this.#entries].flatMap(([annotation, entry]) => (isCopy(entry) ? annotation : [])));
  }

  #isOfOtherObject({ object }: Entry): boolean {
    return object !== undefined && object !== this.#origin().object;
  }

  has(direction: Direction): boolean {
    return this.#entriesOf(direction).length > 0;
  }

  namesOf(direction: Direction): string[] {
    return this.#entriesOf(direction).map(([annotation]) => annotation);
  }

  forget(direction: Direction): void {
    for (const annotation of this.namesOf(direction)) this.#entries.delete(annotation);
    for (const [annotation] of this.#entriesOfClaim(direction)) {
      this.#entries.delete(annotation);
      this.#claimsNames.add(annotation);
    }
  }

  /** Removes and gives the patches that were captured in this direction, less those that its schema and rules refuse. */
  take(direction: Direction): TakenPatches {
    const taken = {
      patches: [] as Patch[],
      nowVisible: new Set<Patch>(),
      ofOtherObjects: [] as Patch[],
      dropped: [] as DroppedAnnotation[],
    };
    for (const [annotation, entry] of [...this.#entriesOf(direction), ...this.#entriesOfClaim(direction)]) {
      const isClaims = this.#claim !== undefined && entry.kind === this.#claim.kind;
      if (!isClaims) this.#entries.delete(annotation);
      const read = readEntry(entry, this.#readBudget);
      let reason = typeof read === "string" ? read : undefined;
      for (const patch of typeof read === "string" ? [] : read) {
        if (isClaims && isStatus(patch.path)) continue;
        const node = validatePatch(direction.root, patch);
        if (typeof node === "string") {
          reason = node;
          continue;
        }
        (this.#isOfOtherObject(entry) ? taken.ofOtherObjects : taken.patches).push(patch);
        if (node.hasCounterpart && !patch.hadCounterpart) taken.nowVisible.add(patch);
      }
      if (reason !== undefined) taken.dropped.push({ annotation, reason });
    }
    return taken;
  }

  /** Gives the length of the entry's text before compression. */
  #write(direction: Direction, group: PatchGroup): number {
    const link = directionName(direction);
    const own = isStatus(group.owner) ? this.#origin() : { kind: this.#origin().kind, object: undefined };
    const claim = this.#claim;
    const origin = claim && this.#claimsNames.has(PRESERVED_PREFIX + entryName(claim, link, group.owner)) ? claim : own;
    let name = entryName(origin, link, group.owner);
    while (this.#entries.has(PRESERVED_PREFIX + name)) name = hash(name, name.length);
    const entry = writeEntry(origin, link, group);
    this.#entries.set(PRESERVED_PREFIX + name, entry);
    return entry.unpackedLength;
  }

  add(direction: Direction, groups: readonly PatchGroup[]): void {
    if (groups.length === 0) return;
    const patches = (): Patch[] => groups.flatMap((group) => group.patches);
    // Very many patches are weighed first, since compressing them takes long and may be in vain.
    const many = groups.some((group) => group.patches.length > MAX_SEPARATE_ENTRIES);
    if (many) checkUnpackedSize(direction, patches, Infinity, this.#writeBudget);
    let length = 0;
    for (const group of groups.length > MAX_SEPARATE_ENTRIES ? pack(patches()) : groups) {
      length += this.#write(direction, group);
    }
    if (!many) checkUnpackedSize(direction, patches, length, this.#writeBudget);
  }

  /** Removes the readable entries of these directions, and gives their patches. */
  #unpack(directions: readonly Direction[]): Map<Direction, Patch[]> {
    const budget = fullBudget();
    const unpacked = directions.map((direction): [Direction, Patch[]] => [
      direction,
      this.#entriesOf(direction).flatMap(([annotation, entry]) => {
        const patches = readEntry(entry, budget);
        if (typeof patches === "string") return [];
        this.#entries.delete(annotation);
        return this.#isOfOtherObject(entry) ? [] : patches;
      }),
    ]);
    return new Map(unpacked.filter(([, patches]) => patches.length > 0));
  }

  #repack(directions: readonly Direction[], change: (patch: Patch) => Patch[]): Map<Direction, Patch[]> {
    const unpacked = this.#unpack(directions);
    for (const [direction, patches] of unpacked) {
      for (const group of pack(patches.flatMap(change))) this.#write(direction, group);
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
      if (this.#entries.size > 2) this.#repack(directions, (patch) => [patch]);
      const unpacked = excess() > 0 ? this.#repack(directions, withoutSketches) : undefined;
      if (unpacked && excess() > 0) throw tooLarge(excess(), unpacked);
    }
    return withEntries(object, this.#entries);
  }
}
