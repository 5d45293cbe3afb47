import { ANY_SHAPE, childShape, GOVERNED, type Shape, shapeAt } from "../../core/crd/openapi.ts";
import { formatPath, ITEM, type Path, type Step, samePath, startsWith, VALUE } from "../../core/json/path.ts";
import { getAt, putAt } from "../../core/json/tree.ts";
import { equal, isObject, type Json, type JsonObject, mapFields, withField } from "../../core/json/value.ts";
import { childrenOf } from "../../objects/shape.ts";
import { groupBy } from "../recurring.ts";
import { type Answer, answered, isFlag, isStash, probePattern, probePlace, type Way } from "./answers.ts";
import { isSwitch, markersOf } from "./markers.ts";

// A probe is a small object that holds a marker in one leaf of the schema. The answer shows where the marker comes out.

/** What the probes of one leaf showed. */
export interface Observation {
  readonly way: Way;
  readonly path: Path;
  readonly answers: Answer[];
  /** The patterns of the places that change with the marker. */
  readonly targets: readonly Path[];
  /** The answers in which the marker was lost, although it comes out beside another field. */
  readonly doubts?: readonly Answer[];
  /** Why the webhook refused every probe, if it did. */
  readonly refusal?: string;
}

/** Other fields that a probe holds, by their patterns. */
type Context = readonly (readonly [Path, Json])[];

/** The most contexts in which one leaf is tried. */
const CONTEXTS = 16;

function isLeaf(shape: Shape): boolean {
  return (shape.type !== "object" && shape.type !== "array") || isFlag(shape);
}

function leavesBelow(shape: Shape, path: Path): Path[] {
  // A value without a type may be a scalar or an object, and a webhook may take only one of them.
  const own = !isLeaf(shape) ? [] : shape.type === "any" && shape !== ANY_SHAPE ? [path, [...path, VALUE]] : [path];
  const children = shape.type === "any" ? [...shape.properties] : childrenOf(shape);
  const below = children.filter(([step]) => path.length > 0 || !GOVERNED.includes(step));
  return [...own, ...below.flatMap(([step, child]) => leavesBelow(child, [...path, step]))];
}

/** Makes the probes of one direction, and reads their answers. */
export class Prober {
  readonly #way: Way;
  readonly #head: JsonObject;
  /** For each leaf, a marker that the webhook takes there. */
  readonly #accepted = new Map<string, Json>();
  /** The required leaves for which it takes none, as when it looks them up in a cluster. Other probes go without them. */
  #refused: readonly Path[] = [];

  constructor(way: Way) {
    const constant = (...path: Step[]): Json | undefined => shapeAt(way.source, path)?.enum?.at(-1);
    const namespace = constant("metadata", "namespace");
    const metadata = { name: "probe", ...(namespace && { namespace }) };
    this.#way = way;
    this.#head = { apiVersion: constant("apiVersion") as Json, kind: constant("kind") as Json, metadata };
  }

  #shape(path: Path): Shape {
    return shapeAt(this.#way.source, path) ?? ANY_SHAPE;
  }

  #markers(path: Path): readonly Json[] {
    return markersOf(this.#shape(path), path.at(-1));
  }

  #usual(path: Path): Json {
    return this.#accepted.get(formatPath(path)) ?? this.#markers(path)[0] ?? "";
  }

  /** Adds the fields that the schema requires. */
  #complete(shape: Shape, path: Path, value: Json | undefined): Json {
    if (isLeaf(shape)) return value ?? this.#usual(path);
    if (shape.type === "array") {
      const items = (value as Json[] | undefined) ?? (shape.least > 0 ? [undefined] : []);
      return items.map((item) => this.#complete(shape.items ?? ANY_SHAPE, [...path, ITEM], item));
    }
    const passes = (name: string): boolean => !this.#refused.some((leaf) => startsWith(leaf, [...path, name]));
    const names = new Set([...Object.keys(value ?? {}), ...shape.required.filter(passes)]);
    const field = (name: string): Json =>
      this.#complete(childShape(shape, name) ?? ANY_SHAPE, [...path, ...probePattern([name])], getAt(value, [name]));
    return Object.fromEntries([...names].map((name) => [name, field(name)]));
  }

  #probe(fields: Context, bare: boolean = false): JsonObject {
    const object = fields.reduce<Json>((made, [path, value]) => putAt(made, probePlace(path), value), this.#head);
    return (bare ? object : this.#complete(this.#way.source, [], object)) as JsonObject;
  }

  /** Sends several groups of probes together. */
  async #askEach(groups: readonly JsonObject[][]): Promise<(Answer | Error)[][]> {
    const results = await this.#way.ask(groups.flat());
    return groups.map(({ length }) => results.splice(0, length));
  }

  #read(path: Path, results: readonly (Answer | Error)[]): Observation {
    const answers = answered(results);
    const [first] = answers;
    const marker = getAt(first?.input, probePlace(path));
    const targets = new Map<string, Path>();
    for (const [key, leaf] of answers.flatMap(({ leaves }) => [...leaves])) {
      const varies = answers.some(({ leaves }) => !equal(leaves.get(key)?.value, leaf.value));
      const isValue = typeof leaf.value !== "object" || isFlag(shapeAt(this.#way.target, leaf.path));
      if (isValue && (answers.length > 1 ? varies : equal(leaf.value, marker)))
        targets.set(key, probePattern(leaf.path));
    }
    if (marker !== undefined) this.#accepted.set(formatPath(path), marker);
    const refusal = first ? undefined : (results[0] as Error | undefined)?.message;
    return { way: this.#way, path, answers, targets: [...targets.values()], refusal };
  }

  async #observe(paths: readonly Path[], depth: "first" | "all" | "bare"): Promise<Observation[]> {
    const probes = (path: Path): JsonObject[] => {
      const markers = this.#markers(path).slice(0, depth === "first" && !isSwitch(this.#shape(path)) ? 2 : undefined);
      return markers.map((marker) => this.#probe([[path, marker]], depth === "bare"));
    };
    return (await this.#askEach(paths.map(probes))).map((results, index) => this.#read(paths[index] as Path, results));
  }

  /** What may decide the fate of a leaf: all its siblings, and each value of the switches on its way, nearest first. */
  #contexts(path: Path): Context[] {
    const neighbours = path.map((step, depth) => {
      const parent = path.slice(0, depth);
      const others = [...this.#shape(parent).properties].filter(
        ([name, shape]) => name !== step && isLeaf(shape) && !isFlag(shape),
      );
      return depth === 0 ? [] : others.map(([name]): Path => [...parent, name]);
    });
    const siblings = (neighbours.findLast((level) => level.length > 0) ?? []).map(
      (other) => [other, this.#usual(other)] as const,
    );
    const switches = neighbours
      .toReversed()
      .flat()
      .filter((other) => isSwitch(this.#shape(other)))
      .flatMap((other) => markersOf(this.#shape(other)).map((value): Context => [[other, value]]));
    return [siblings, ...switches].slice(0, CONTEXTS);
  }

  /** Tries each leaf in each of its contexts, with two markers. */
  async inContexts(observations: readonly Observation[]): Promise<Observation[][]> {
    const groups = observations.map(({ path, answers }) => {
      const markers = [...new Set(answers.flatMap(({ input }) => getAt(input, probePlace(path)) ?? []))].slice(0, 2);
      return this.#contexts(path).map((context) => markers.map((marker) => this.#probe([...context, [path, marker]])));
    });
    const results = await this.#askEach(groups.flat());
    return observations.map(({ path }, index) =>
      results.splice(0, groups[index]?.length).map((some) => this.#read(path, some)),
    );
  }

  /** Probes every leaf, and tries harder where a marker does not simply come out as it went in. */
  async observeAll(): Promise<Observation[]> {
    const paths = leavesBelow(this.#way.source, []);
    // A webhook that does not know this kind or version is spared the rest.
    const spread = paths.filter((_, index) => index % Math.ceil(paths.length / 24) === 0);
    const shallow = paths.toSorted((a, b) => a.length - b.length).slice(0, 24);
    const [trial] = await this.#observe(spread, "first");
    if (this.#accepted.size === 0) await this.#observe([...spread, ...shallow], "bare");
    if (this.#accepted.size === 0) return paths.map((path) => ({ ...(trial as Observation), path }));

    const isRequired = (path: Path): boolean => this.#shape(path.slice(0, -1)).required.includes(path.at(-1) as string);
    // Required fields stand in the probes of others, so they need a value that the webhook takes.
    const required = await this.#observe(paths.filter(isRequired), "first");
    const refusedIn = (some: Observation[]): Path[] => some.flatMap(({ path, refusal }) => (refusal ? [path] : []));
    this.#refused = refusedIn(await this.#observe(refusedIn(required), "bare"));

    const found = new Map((await this.#observe(paths, "first")).map((one) => [one.path, one]));
    const again = async (wanted: (one: Observation) => boolean, depth: "all" | "bare"): Promise<void> => {
      const open = [...found.values()].filter(wanted).map(({ path }) => path);
      for (const one of await this.#observe(open, depth)) found.set(one.path, one);
    };
    await again((one) => !arrivesUnchanged(one), "all");
    await again(({ answers }) => answers.length === 0, "bare");
    const lost = [...found.values()].filter(({ answers, targets }) => answers.length > 0 && targets.length === 0);
    for (const [index, tries] of (await this.inContexts(lost)).entries()) {
      const better = tries.find(({ targets }) => targets.length > 0);
      if (better) found.set(better.path, { ...better, doubts: lost[index]?.answers });
    }
    await this.#addStrays([...found.values()].filter((one) => one.targets.length > 0 && !arrivesUnchanged(one)));
    await this.#addCombinations([...found.values()].filter(({ targets }) => targets.length > 0));
    return [...found.values()];
  }

  /** A value that only a third version's enum has may still pass this link, on its way through a chain. */
  async #addStrays(observations: readonly Observation[]): Promise<void> {
    for (const { path, answers, targets } of observations) {
      const own = this.#shape(path).enum?.map((value) => String(value).toLowerCase()) ?? [];
      const related = this.#way.otherEnums.filter((values) =>
        values.some((one) => own.includes(String(one).toLowerCase())),
      );
      const isStray = (value: Json): boolean =>
        !own.includes(String(value).toLowerCase()) &&
        !targets.some((one) => shapeAt(this.#way.target, one)?.enum?.includes(value));
      const probes = [...new Set(related.flat())].filter(isStray).map((value) => this.#probe([[path, value]]));
      const passes = ({ input, output }: Answer): boolean =>
        targets.some((target) => getAt(output, probePlace(target)) === getAt(input, probePlace(path)));
      answers.push(...answered(await this.#way.ask(probes)).filter(passes));
    }
  }

  /** Two items show a list's separator in a text, and two fields with one target show which of them wins. */
  async #addCombinations(observations: readonly Observation[]): Promise<void> {
    const feeders = groupBy(
      observations.flatMap((one) => one.targets.map((target) => ({ one, target }))),
      ({ target }) => formatPath(target),
    );
    const markers = ({ path, answers }: Observation): Json[] =>
      answers.slice(0, 2).map(({ input }) => getAt(input, probePlace(path)) as Json);
    const probes = observations.map((one) => {
      const { path, targets } = one;
      if (targets.every((target) => samePath(target, path))) return [];
      const rivals = targets.flatMap((target) => feeders.get(formatPath(target)) ?? []).map((feeder) => feeder.one);
      const beside = (rival: Observation): JsonObject[] =>
        markers(one).flatMap((own) =>
          markers(rival).map((other) =>
            this.#probe([
              [rival.path, other],
              [path, own],
            ]),
          ),
        );
      return [
        ...(path.at(-1) === ITEM ? [this.#probe([[path.slice(0, -1), markers(one)]])] : []),
        ...rivals
          .filter((rival) => rival !== one)
          .slice(0, 3)
          .flatMap(beside),
      ];
    });
    for (const [index, results] of (await this.#askEach(probes)).entries()) {
      observations[index]?.answers.push(...answered(results));
    }
  }
}

function arrivesUnchanged({ path, answers, targets }: Observation): boolean {
  const arrives = (target: Path): boolean =>
    answers.every(({ input, output }) => equal(getAt(input, probePlace(path)), getAt(output, probePlace(target))));
  return answers.length > 1 && targets.length > 0 && targets.every(arrives);
}

/** An answer as a probe for the way back, without the annotations from which the webhook would restore it. */
export function echoOf({ output }: Answer): JsonObject {
  const annotations = getAt(output, ["metadata", "annotations"]);
  if (!isObject(annotations)) return output;
  const kept = mapFields(annotations, (text, name) => (isStash(name, text) ? undefined : text));
  return { ...output, metadata: withField(output.metadata as JsonObject, "annotations", kept) };
}
