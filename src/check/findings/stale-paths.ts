import type { Conversion } from "../../core/convert/types.ts";
import type { CrdManifest, CrdVersion } from "../../core/crd/manifest.ts";
import { schemaAt } from "../../core/crd/schema.ts";
import {
  formatPath,
  ITEM,
  isSelector,
  type Path,
  type Step,
  samePath,
  selectorOf,
  VALUE,
} from "../../core/json/path.ts";
import { getOwn, isObject, type Json } from "../../core/json/value.ts";
import { type Finding, finding } from "../report.ts";

// Beside its schema, a version names fields by JSONPath. The API server accepts most such paths although they find nothing.

interface Locator {
  /** Such as `the printer column "Ready"`. */
  readonly what: string;
  readonly text: string;
  readonly isScale: boolean;
}

function locatorsOf(version: CrdVersion): Locator[] {
  const listed = (key: string, name: (entry: Json) => string): Locator[] =>
    [version[key] ?? []]
      .flat()
      .map((entry) => ({ what: name(entry), text: String(getOwn(entry, "jsonPath")), isScale: false }));
  const scale = getOwn(version.subresources, "scale");
  return [
    ...Object.entries(isObject(scale) ? scale : {}).map(([key, text]) => ({
      what: `scale's ${key}`,
      text: String(text),
      isScale: true,
    })),
    ...listed("additionalPrinterColumns", (column) => `the printer column ${JSON.stringify(getOwn(column, "name"))}`),
    ...listed("selectableFields", () => "a selectable field"),
  ];
}

const TOKEN = /\.((?:\\.|[^.[\\])+)|\[(?:'([^']*)'|"([^"]*)")\]|(\[(?:[^[\]]|\[[^[\]]*\])*\])/gy;

/** The place that a JSONPath names, and its subscripts, such as `[0]` or a filter. Undefined if it is no plain path. */
function readJsonPath(text: string): { path: Path; subscripts: string[] } | undefined {
  const tokens = [...text.matchAll(TOKEN)];
  if (tokens.length === 0 || tokens.map(([token]) => token).join("") !== text) return undefined;
  const stepOf = ([, name, single, double]: RegExpMatchArray): Step =>
    name === "*" ? VALUE : (name?.replace(/\\(.)/g, "$1") ?? single ?? double ?? ITEM);
  return { path: tokens.map(stepOf), subscripts: tokens.flatMap((token) => token[4] ?? []) };
}

function writeJsonPath(path: Path, subscripts: readonly string[]): string {
  const kept = path.filter((step) => step === ITEM).length === subscripts.length ? [...subscripts] : [];
  const write = (step: Step): string => {
    if (isSelector(step)) return `[?(@.${selectorOf(step)?.field}==${JSON.stringify(selectorOf(step)?.value)})]`;
    if (typeof step === "string") return `.${step.replaceAll(".", "\\.")}`;
    return step === VALUE ? ".*" : (kept.shift() ?? "[0]");
  };
  return path.map(write).join("");
}

/** The scale paths, printer columns and selectable fields that name a field where it was before a rule moved it. */
export function stalePathFindings(conversion: Conversion, { spec }: CrdManifest): Finding[] {
  return spec.versions.flatMap((version) =>
    locatorsOf(version).flatMap(({ what, text, isScale }) => {
      const { path, subscripts = [] } = readJsonPath(text) ?? {};
      if (path === undefined) return [];
      const { name } = version;
      const exists = schemaAt(conversion.schema(name), path) !== undefined;
      for (const other of spec.versions.filter((one) => one !== version)) {
        // A column may show whichever field now has that path. Scaling must mean one field in every version.
        const scalesThere = isScale && locatorsOf(other).some((one) => one.what === what && one.text === text);
        if ((exists && !scalesThere) || !schemaAt(conversion.schema(other.name), path)) continue;
        const places = conversion.translate(other.name, name, path);
        const [moved] = places;
        if (moved === undefined || places.some((place) => samePath(place.path, path))) continue;
        const message =
          `${what} of ${name} is ${text}, but a rule moves that field of ${other.name} to ${formatPath(moved.path)}\n` +
          `try: ${writeJsonPath(moved.path, subscripts)}`;
        return finding("stale-path", { from: name, to: other.name, path: formatPath(path), message });
      }
      return [];
    }),
  );
}
