import { effectsOf } from "../../core/convert/routes.ts";
import { withDefaults } from "../../core/crd/defaults.ts";
import { GOVERNED, type Shape, shapeAt } from "../../core/crd/openapi.ts";
import { violations } from "../../core/crd/validation/violations.ts";
import { asPattern, formatPath, ITEM, type Path, type Step, startsWith, VALUE } from "../../core/json/path.ts";
import { stringifyJson } from "../../core/json/text.ts";
import { equal, type JsonObject } from "../../core/json/value.ts";
import { Random } from "../../objects/random.ts";
import { versionShape } from "../../objects/shape.ts";
import { shrinkObject } from "../../objects/shrink.ts";
import { type CheckedDirection, generatorFor, probeCount, probeObjects } from "../directions.ts";
import { type Finding, type FindingCode, finding } from "../report.ts";
import { byRules, minimise, runAll, type Work } from "../running/driver.ts";

/** A valid object, and why the other version refuses what it becomes. */
interface Refused {
  readonly object: JsonObject;
  readonly path: string;
  readonly keyword: string;
  readonly reason: string;
}

/** What the schemas alone show. A refusal at such a place is an example of that finding, and no finding of its own. */
const FORESEEN: readonly FindingCode[] = ["required-field", "enums-differ", "constraints-differ"];

/** The path with a wildcard for each index and each key of a map. */
function patternIn(root: Shape, path: Path): Path {
  const isKey = (step: Step, depth: number): boolean =>
    shapeAt(root, path.slice(0, depth))?.properties.has(step as string) === false;
  return path.map((step, depth) => (typeof step === "number" ? ITEM : isKey(step, depth) ? VALUE : step));
}

/** The same objects whatever the run's seed, since an accepted warning must not come and go. */
function candidates(direction: CheckedDirection): JsonObject[] {
  const { conversion, from, to, matches, byCode } = direction;
  const [generator, random, count] = [generatorFor(direction), new Random(1), probeCount(direction)];
  const ruled = effectsOf(conversion, "pair", from, to).flatMap((pair) => [pair.from, pair.to]);
  const sources = [...ruled.filter(({ version }) => version === from), ...byCode].map(({ path }) => asPattern(path));
  // Fields that each fit may not fit together, so all that the rules bring into one object are also tried at once.
  const parents = new Map(
    ruled.filter(({ version }) => version === to).map(({ path }) => [formatPath(path.slice(0, -1)), path.slice(0, -1)]),
  );
  const crowds = [...parents.values()].flatMap((parent) => {
    const feeding = matches.filter(
      ({ target: { path } }) => path.length === parent.length + 1 && startsWith(path, asPattern(parent)),
    );
    return Array.from({ length: count / 4 }, (_, index) => {
      const chosen = feeding.filter(() => index === 0 || random.chance(3 / feeding.length));
      return generator.object(
        random,
        false,
        chosen.reduce((aim, { path }) => generator.aimAt(path, random, aim), { below: new Map() }),
      );
    });
  });
  const leaves = matches.filter(
    ({ shape, target }) => shape.names.length === 0 && !equal(shape.node, target.shape.node),
  );
  return [
    ...crowds,
    ...sources.flatMap((path) => probeObjects(generator, path, count / 4)),
    ...leaves.slice(0, count).flatMap(({ path }) => probeObjects(generator, path, 2)),
    ...Array.from({ length: 2 * count }, () => generator.object(random, false)),
  ];
}

/**
 * Converts valid objects, and validates the results as the API server would. Gives the findings so far, some of them with
 * the smallest object that shows them, and one more for each refusal that they do not foresee.
 */
export async function withInvalidOutputs(
  findings: readonly Finding[],
  direction: CheckedDirection,
): Promise<Finding[]> {
  const { conversion, manifest, from, to, matches } = direction;
  const [source, target] = [versionShape(manifest, from), versionShape(manifest, to)];

  function* refusalsOf(object: JsonObject): Work<Refused[]> {
    if ([...violations(source, object)].length > 0) return [];
    try {
      const converted = yield byRules(withDefaults(source, object) as JsonObject, to);
      return [...violations(target, converted)]
        .filter(({ path }) => !GOVERNED.includes(path[0] as Step))
        .map(({ path, keyword, reason }) => ({ object, path: formatPath(patternIn(target, path)), keyword, reason }));
    } catch {
      // The laws report the failure.
      return [];
    }
  }
  const smallest = (start: Refused): Promise<Refused> =>
    minimise(
      conversion,
      start,
      ({ object }) => shrinkObject(source, object, false),
      function* (object): Work<Refused | undefined> {
        return (yield* refusalsOf(object)).find(({ path, reason }) => path === start.path && reason === start.reason);
      },
    );
  const foresees = (one: Finding, { path, keyword }: Refused): boolean =>
    (FORESEEN.includes(one.code) || (one.code === "not-expressible" && keyword === "required")) &&
    (one.from === to
      ? one.path === path
      : matches.some(
          (match) => formatPath(match.path) === one.path && formatPath(asPattern(match.target.path)) === path,
        ));

  const all = (await runAll(conversion, candidates(direction).map(refusalsOf), { patience: 4 })).flatMap(
    (found) => found ?? [],
  );
  const distinct = new Map(all.toReversed().map((one) => [`${one.path} ${one.reason}`, one]));
  const result = [...findings];
  const shown = new Set<string>();
  for (const key of [...distinct.keys()].sort()) {
    const refused = distinct.get(key) as Refused;
    const { path, keyword, reason } = refused;
    let index = result.findIndex((one) => foresees(one, refused));
    if (index < 0) {
      const message = `${path || "the object"} of ${to} ${reason}, in an object that is valid in ${from}`;
      const cause = `a valid object of ${from} breaks ${keyword} in ${to}`;
      index = result.push(finding("invalid-output", { from: to, to: from, path, detail: reason, cause, message })) - 1;
    }
    // Shrinking is slow, and findings of one cause are shown as one.
    const one = result[index] as Finding;
    if (one.example || shown.has(one.cause ?? key)) continue;
    shown.add(one.cause ?? key);
    const { object } = await smallest(refused);
    result[index] = {
      ...one,
      example: object,
      message: `${one.message}\nsmallest object that ${to} refuses: ${stringifyJson(object)}`,
    };
  }
  return result;
}
