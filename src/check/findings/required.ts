import { withDefaults } from "../../core/crd/defaults.ts";
import { childShape, GOVERNED, type Shape, shapeAt } from "../../core/crd/openapi.ts";
import {
  asPattern,
  formatPath,
  ITEM,
  type Path,
  type Step,
  samePath,
  startsWith,
  VALUE,
} from "../../core/json/path.ts";
import { isObject, type Json, type JsonObject } from "../../core/json/value.ts";
import { allPlaces, versionShape } from "../../objects/shape.ts";
import type { FieldMatch } from "../compare.ts";
import { type CheckedDirection, generatorFor, probeCount, probeObjects } from "../directions.ts";
import { type Finding, finding } from "../report.ts";
import { runAll, type Work } from "../running/driver.ts";

function* missing(shape: Shape | undefined, value: Json, path: Path): Generator<Path> {
  if (shape === undefined) return;
  if (Array.isArray(value)) for (const item of value) yield* missing(shape.items, item, [...path, ITEM]);
  if (!isObject(value)) return;
  for (const name of shape.required) if (!Object.hasOwn(value, name)) yield [...path, name];
  for (const [key, field] of Object.entries(value)) {
    yield* missing(childShape(shape, key), field, [...path, shape.properties.has(key) ? key : VALUE]);
  }
}

/**
 * The fields that `to` requires and that a valid object of `from` lacks once converted. The schemas say where to look,
 * and real conversions decide, so that fills, defaults and an author's code all count.
 */
export async function requiredFindings(comparison: CheckedDirection): Promise<Finding[]> {
  const { conversion, manifest, from, to, matches, byCode } = comparison;
  const [source, target] = [versionShape(manifest, from), versionShape(manifest, to)];
  const sources = new Map<string, FieldMatch[]>();
  for (const match of matches) {
    const key = formatPath(asPattern(match.target.path));
    sources.set(key, [...(sources.get(key) ?? []), match]);
  }
  const isRequired = (root: Shape, path: Path): boolean =>
    shapeAt(root, path.slice(0, -1))?.required.includes(path.at(-1) as string) ?? false;
  // A required field that comes along with its parent cannot be missing, unless a codec leaves it out.
  const comesWithParent = (path: Path, match: FieldMatch): boolean =>
    isRequired(source, match.path) &&
    (samePath(match.path, path) ||
      (sources.get(formatPath(path.slice(0, -1))) ?? []).some((parent) =>
        samePath(parent.path, match.path.slice(0, -1)),
      ));
  const suspect = (path: Path): boolean =>
    !GOVERNED.includes(path[0] as Step) &&
    !sources.get(formatPath(path))?.some((match) => comesWithParent(path, match));

  const aims = new Map<string, Path>([["", []], ...byCode.map(({ path }) => [formatPath(path), path] as const)]);
  for (const path of allPlaces(target).filter((place) => isRequired(target, place) && suspect(place))) {
    const parent = path.slice(0, -1);
    const inside = matches.filter((match) => startsWith(match.target.path, parent));
    for (const match of sources.get(formatPath(parent)) ?? inside.slice(0, 8))
      aims.set(formatPath(match.path), match.path);
  }

  function* attempt(object: JsonObject): Work<Path[]> {
    try {
      const stored = withDefaults(conversion.schema(from), object) as JsonObject;
      const converted = yield { object: stored, to, preserve: false };
      return [...missing(target, withDefaults(conversion.schema(to), converted) as Json, [])];
    } catch {
      // The laws report the failure.
      return [];
    }
  }
  const generator = generatorFor(comparison);
  const objects = [...aims.values()].flatMap((path) => probeObjects(generator, path, probeCount(comparison)));
  const results = await runAll(conversion, objects.map(attempt), { patience: 4 });
  const lacking = new Map(results.flatMap((paths) => paths ?? []).map((path) => [formatPath(path), path]));

  return [...lacking.keys()].sort().flatMap((path) => {
    const [origin] = sources.get(path) ?? [];
    if (origin?.target.codecs.length && isRequired(source, origin.path)) return [];
    const name = origin && formatPath(origin.path);
    const why = name ? `${name === path ? "it" : name} is optional in ${from}` : `${from} cannot supply it`;
    const message = `${path} is required in ${to}, but ${why}`;
    const cause = `required in ${to}, but ${name ? "optional" : "missing"} in ${from}`;
    return finding("required-field", { from: to, to: from, path, cause, message });
  });
}
