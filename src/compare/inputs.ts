import type { Conversion } from "../core/convert/types.ts";
import type { CrdManifest } from "../core/crd/manifest.ts";
import { ANY_SHAPE, childShape, type Shape } from "../core/crd/openapi.ts";
import type { Step } from "../core/json/path.ts";
import { isObject, type Json, mapFields } from "../core/json/value.ts";
import { displayName as fileName, listFiles, readDocuments } from "../files/read.ts";
import { resourcesOf } from "../files/resources.ts";
import { ruleFocus } from "../objects/focus.ts";
import { ObjectGenerator } from "../objects/generator.ts";
import { Random } from "../objects/random.ts";
import { scalarPool } from "../objects/scalars.ts";
import { countFaults } from "../objects/shape.ts";
import { displayName, type KubeObject, versionOf } from "./kube-object.ts";
import { counted, Tally } from "./tally.ts";

/** An object to convert, with the name that a report gives it. */
export interface Input {
  readonly name: string;
  readonly object: KubeObject;
}

/** Another webhook may allocate by a count in the object, and die of the largest int32. */
const LARGEST_NUMBER = 10_000;

export function isHuge(value: Json): boolean {
  return (typeof value === "number" || typeof value === "bigint") && Math.abs(Number(value)) > LARGEST_NUMBER;
}

/** The value with a small number in place of each huge one, where its schema allows any. */
function withoutHugeNumbers(shape: Shape, value: Json): Json {
  const below = (child: Json, step: Step): Json => withoutHugeNumbers(childShape(shape, step) ?? ANY_SHAPE, child);
  if (Array.isArray(value)) return value.map(below);
  if (isObject(value)) return mapFields(value, below);
  if (!isHuge(value)) return value;
  const smaller = [Number(BigInt(Math.trunc(Number(value))) % BigInt(LARGEST_NUMBER)), ...scalarPool(shape)];
  return smaller.find((one) => !isHuge(one) && countFaults(shape, one, false) === 0) ?? value;
}

/** `runs` objects of each version, which aim at the places that rules name. The same seed gives the same objects.
 * `modest` ones have no huge numbers. */
export function generatedInputs(
  conversion: Conversion,
  manifest: CrdManifest,
  { runs, seed, modest }: { readonly runs: number; readonly seed: number; readonly modest?: boolean },
): Input[] {
  return conversion.versions.flatMap((version) => {
    const generator = new ObjectGenerator(manifest, version, ruleFocus(conversion, manifest, version));
    const random = new Random(seed);
    return Array.from({ length: runs }, (_, index) => {
      const drawn = generator.object(random, false);
      return {
        name: `${version}#${index + 1}`,
        object: (modest ? withoutHugeNumbers(generator.shape, drawn) : drawn) as KubeObject,
      };
    });
  });
}

/** The objects of each conversion's kind in these files and folders. Those of other kinds are passed over. */
export function fileInputs(
  conversions: readonly Conversion[],
  paths: readonly string[],
  warn: (message: string) => void,
): Map<Conversion, Input[]> {
  const conversionOf = ({ apiVersion, kind }: { apiVersion?: unknown; kind?: unknown }): Conversion | undefined =>
    conversions.find((each) => each.kind === kind && String(apiVersion).startsWith(`${each.group}/`));
  const inputs = new Map<Conversion, Input[]>(conversions.map((conversion) => [conversion, []]));
  const others = new Tally();
  for (const file of listFiles(paths)) {
    for (const { value, line } of readDocuments(file)) {
      for (const { object: given } of resourcesOf(value, (object) => conversionOf(object) !== undefined)) {
        const conversion = conversionOf(given);
        if (!conversion) {
          others.add(`${JSON.stringify(given.kind)} of ${JSON.stringify(given.apiVersion)}`);
          continue;
        }
        const object = { ...given, metadata: isObject(given.metadata) ? given.metadata : {} } as KubeObject;
        const place = `${fileName(file)}:${line}`;
        if (!conversion.versions.includes(versionOf(object))) {
          const known = conversion.versions.join(", ");
          throw new Error(`${place}: the function has no version ${JSON.stringify(versionOf(object))}, only ${known}.`);
        }
        const name = object.metadata.name ? displayName(object.metadata) : "";
        inputs.get(conversion)?.push({ name: /^[\w./-]+$/.test(name) ? name : place, object });
      }
    }
  }
  if (others.count > 0) warn(`passed over ${counted(others.count, "object")} of other kinds:${others.lines()}`);
  if ([...inputs.values()].some((found) => found.length > 0)) return inputs;
  throw new Error(`${paths.map(fileName).join(", ")}: no object is of a kind that the function converts.`);
}
