import type { Conversion, HiddenField } from "../core/convert/types.ts";
import type { CrdManifest } from "../core/crd/manifest.ts";
import { formatPath, ITEM, type Path, parsePath } from "../core/json/path.ts";
import { getOwn, isEmptyObject, type JsonObject, withField } from "../core/json/value.ts";
import type { Counterpart } from "../core/mapping/translate.ts";
import { firstMatch, inspect, NOT_RESTORED, refusals } from "./findings.ts";
import { followRules } from "./follow.ts";
import type { Change, Remark } from "./rewrite/text.ts";

export interface ConvertSettings {
  readonly conversions: readonly Conversion[];
  /** `v1`, or `group/v1` to convert only that group's kinds. */
  readonly to: string;
  readonly preserve: boolean;
  /** The full CRD against which the results are validated, if it is at hand. */
  readonly manifestOf?: (conversion: Conversion) => CrdManifest | undefined;
}

/** The group is undefined in a bare version. */
export function splitApiVersion(apiVersion: string): { group: string | undefined; version: string } {
  const slash = apiVersion.lastIndexOf("/");
  return { group: slash === -1 ? undefined : apiVersion.slice(0, slash), version: apiVersion.slice(slash + 1) };
}

export function conversionOf(
  { apiVersion, kind }: JsonObject,
  settings: { readonly conversions: readonly Conversion[]; readonly to?: string },
): Conversion | undefined {
  const group = typeof apiVersion === "string" ? splitApiVersion(apiVersion).group : undefined;
  if (group !== (splitApiVersion(settings.to ?? "").group ?? group)) return undefined;
  return settings.conversions.find((conversion) => conversion.group === group && conversion.kind === kind);
}

/** Leaves an object of another kind alone, with a warning if only capitals or stray characters make it another kind. */
export function misspeltKind(object: JsonObject, { conversions }: ConvertSettings): Change {
  const loose = (text: unknown): string =>
    String(text)
      .normalize("NFKC")
      .replace(/^\W+|\W+$/g, "")
      .toLowerCase();
  const field = (name: string): string => loose(Object.entries(object).find(([key]) => loose(key) === name)?.[1] ?? "");
  const { group } = splitApiVersion(field("apiversion"));
  const alike = conversions.filter(
    (known) => loose(known.kind) === field("kind") && (group === known.group || field("apiversion") === ""),
  );
  const exact = (known: Conversion): boolean =>
    known.kind === object.kind && String(object.apiVersion).startsWith(`${known.group}/`);
  const meant = alike.some(exact) ? undefined : alike[0];
  if (!meant) return { value: object, remarks: [] };
  const message = `left as it is: the function knows it only as "kind: ${meant.kind}" with "apiVersion: ${meant.group}/VERSION", spelled exactly so.`;
  return { value: object, remarks: [{ level: "warning", path: ["kind"], message }] };
}

export function objectName({ kind, metadata }: JsonObject): string {
  const parts = [getOwn(metadata, "namespace"), getOwn(metadata, "name")].filter((part) => typeof part === "string");
  return `${kind ?? "object"} ${parts.join("/")}`.trim().replaceAll("\n", "\\n");
}

/** Names what the target could not hold: a field, or only its spelling, its absence or one of its items. */
export function hiddenPart(path: Path, from: JsonObject, to: JsonObject, counterparts: readonly Counterpart[]): string {
  if (path.at(-1) === ITEM) return `an item of ${formatPath(path.slice(0, -1))}`;
  if (!firstMatch(from, path)) return `the absence of ${formatPath(path)}`;
  const carried = counterparts.some((counterpart) => firstMatch(to, counterpart.path));
  return `${carried ? "the exact form of " : ""}${formatPath(path)}`;
}

/** Where the author wrote a place of the result, or else the nearest of its parents. */
function placeInSource(conversion: Conversion, from: string, to: string, path: Path): Path {
  if (from === to || path.length === 0) return path;
  return conversion.translate(to, from, path)[0]?.path ?? placeInSource(conversion, from, to, path.slice(0, -1));
}

/** Converts one object, and tells what its author should know of it. */
export async function convertObject(
  conversion: Conversion,
  source: JsonObject,
  { to, preserve, manifestOf }: ConvertSettings,
): Promise<Change> {
  const from = splitApiVersion(String(source.apiVersion)).version;
  const target = splitApiVersion(to).version;
  if (!conversion.versions.includes(target)) {
    const message = `left as it is, since this kind has no version ${target}.`;
    return { value: source, remarks: [{ path: [], message, level: "warning" }] };
  }
  const remarks: Remark[] = [];
  const hidden: HiddenField[] = [];
  const object = await conversion.convertAsync(source, target, {
    preserve,
    onHidden: (field) => hidden.push(field),
    onRestore({ version, path, action, outcome }) {
      if (outcome === "restored" || (action !== "set" && action !== "insertItem")) return;
      const message = `the preserved ${path} of ${version} was not restored: ${NOT_RESTORED[outcome]}.`;
      remarks.push({ path: ["metadata", "annotations"], message, level: "note" });
    },
    onDropped({ annotation, reason }) {
      const path = ["metadata", "annotations", annotation];
      remarks.push({ path, message: `${formatPath(path)} was removed: ${reason}`, level: "warning" });
    },
  });
  for (const field of hidden) {
    const { version } = field;
    const path = parsePath(field.path);
    const own = version === from ? path : (conversion.translate(version, from, path)[0]?.path ?? []);
    const part =
      version === from
        ? hiddenPart(path, source, object, conversion.translate(from, target, path))
        : `${field.path} of ${version}`;
    const message = `${part} ${preserve ? "went into an annotation" : "was dropped"}: ${target} cannot hold it.`;
    remarks.push({
      path: firstMatch(source, own.at(-1) === ITEM ? own.slice(0, -1) : own) ?? own,
      message,
      level: "note",
    });
  }
  const discards = from === target ? [] : conversion.discards(from, target);
  remarks.unshift(...inspect(conversion.schema(from), source, { version: from, discards }));
  const warned = new Set(remarks.filter(({ level }) => level === "warning").map(({ path }) => formatPath(path)));
  for (const { path, reason } of refusals(conversion, manifestOf?.(conversion), target, object)) {
    const written = placeInSource(conversion, from, target, path);
    if (!warned.has(formatPath(written)))
      remarks.push({ path: written, message: `${formatPath(path) || "it"} ${reason}`, level: "warning" });
  }
  // A webhook's answer must have metadata, but a manifest that had none needs no empty one.
  const padded = source.metadata === undefined && isEmptyObject(object.metadata);
  const value = padded ? withField(object, "metadata", undefined) : object;
  return { value, remarks, follow: followRules(conversion, from, target, source, object) };
}
