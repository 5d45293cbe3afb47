import type { Conversion, HiddenField } from "../core/convert/types.ts";
import type { CrdManifest } from "../core/crd/manifest.ts";
import { withoutNulls } from "../core/crd/nulls.ts";
import { formatPath, ITEM, type Path, parsePath, samePath } from "../core/json/path.ts";
import { equal, getOwn, isEmptyObject, type JsonObject, withField } from "../core/json/value.ts";
import type { Counterpart } from "../core/mapping/translate.ts";
import { withoutPreserved } from "../core/preserve/stored/annotations.ts";
import { firstMatch, inspect, NOT_RESTORED, refusals } from "./findings.ts";
import { followRules } from "./follow.ts";
import { changedDefaults, lostValues } from "./losses.ts";
import { withoutStandIns, withStandIns } from "./placeholders.ts";
import type { Change, Remark } from "./rewrite/text.ts";

export interface ConvertSettings {
  readonly conversions: readonly Conversion[];
  /** `v1`, or `group/v1` to convert only that group's kinds. */
  readonly to: string;
  /** What becomes of a value that the version cannot hold: it goes into an annotation, is dropped, or without this is refused. */
  readonly preserve?: boolean;
  /** No tool renders the input further, so what looks like a placeholder or a template is text. */
  readonly rendered?: boolean;
  /** The object is part of one, as in a patch. */
  readonly isPart?: boolean;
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

/** Names each value that the object would lose without annotations, and the ways to keep it. */
async function refuseLosses(
  conversion: Conversion,
  source: JsonObject,
  result: JsonObject,
  isPart: boolean,
): Promise<Remark[]> {
  const [from, to] = [source, result].map(({ apiVersion }) => splitApiVersion(String(apiVersion)).version) as [
    string,
    string,
  ];
  const ways = (version: string): string =>
    `Stay on ${version}; or apply it from a second manifest of ${version}, with "kubectl apply --server-side" and a --field-manager of its own; ` +
    `or drop it with --no-preserve${isPart ? "" : "; or, for a backup, keep it in an annotation with --preserve"}.`;
  const own = (await lostValues(conversion, result, from)).map(
    (path): Remark => ({
      level: "error",
      path,
      message: `${to} cannot hold the value of ${formatPath(path)}. ${ways(from)}`,
    }),
  );
  if (own.length > 0 || equal(withoutPreserved(source), source)) return own;
  for (const version of conversion.versions.filter((one) => one !== from && one !== to)) {
    const paths = (await lostValues(conversion, result, version)).map(formatPath);
    const message = `only our annotations hold ${paths.join(", ")} of ${version}, and they do not belong in Git. ${ways(version)}`;
    if (paths.length > 0) return [{ level: "error", path: ["metadata", "annotations"], message }];
  }
  return [];
}

/** A note on each place that the target cannot hold. */
function hiddenNotes(
  conversion: Conversion,
  source: JsonObject,
  result: JsonObject,
  hidden: readonly HiddenField[],
  fate: string,
): Remark[] {
  const [from, to] = [source, result].map(({ apiVersion }) => splitApiVersion(String(apiVersion)).version) as [
    string,
    string,
  ];
  return hidden.map(({ version, path: text }) => {
    const path = parsePath(text);
    // A link further on may be the one that cannot hold it. The author knows the field by its path in the file.
    const [inFile] = version === from ? [{ path, exact: true }] : conversion.translate(version, from, path);
    const own = inFile?.path ?? [];
    const part = inFile?.exact
      ? hiddenPart(own, source, result, conversion.translate(from, to, own))
      : `${text} of ${version}`;
    const place = firstMatch(source, own.at(-1) === ITEM ? own.slice(0, -1) : own) ?? own;
    return { level: "note", path: place, message: `${part} ${fate}: ${to} cannot hold it.` };
  });
}

/** Converts one object, and tells what its author should know of it. */
export async function convertObject(
  conversion: Conversion,
  written: JsonObject,
  settings: ConvertSettings,
): Promise<Change> {
  const { preserve, rendered, isPart = false, manifestOf } = settings;
  const from = splitApiVersion(String(written.apiVersion)).version;
  const target = splitApiVersion(settings.to).version;
  if (!conversion.versions.includes(target)) {
    const message = `left as it is, since this kind has no version ${target}.`;
    return { value: written, remarks: [{ path: [], message, level: "warning" }] };
  }
  const converts = from !== target && conversion.versions.includes(from);
  const { object: taken, nulls } = converts
    ? withoutNulls(conversion.schema(from), written)
    : { object: written, nulls: [] };
  const standIns =
    rendered || !conversion.versions.includes(from)
      ? withoutStandIns(taken)
      : await withStandIns(conversion, taken, target, preserve === true);
  if (standIns.remarks.length > 0) return { value: written, remarks: standIns.remarks };
  const source = standIns.object;
  const remarks = nulls.map(
    (path): Remark => ({
      level: "note",
      path,
      message: `${formatPath(path)} has no value, so it is absent, as for the API server.`,
    }),
  );
  const hidden: HiddenField[] = [];
  const whole: JsonObject = await conversion.convertAsync(source, target, {
    preserve: preserve !== false,
    onHidden: (field) => hidden.push(field),
    onRestore({ version, place, action, outcome }) {
      if (outcome === "restored" || (action !== "set" && action !== "insertItem")) return;
      const message = `the preserved ${place} of ${version} was not restored: ${NOT_RESTORED[outcome]}.`;
      remarks.push({ path: ["metadata", "annotations"], message, level: "warning" });
    },
    onDropped({ annotation, reason }) {
      const path = ["metadata", "annotations", annotation];
      remarks.push({ path, message: `${formatPath(path)} was removed: ${reason}`, level: "warning" });
    },
  });
  const object = preserve ? whole : withoutPreserved(whole);
  const losses = preserve === undefined ? await refuseLosses(conversion, source, whole, isPart) : [];
  if (losses.length > 0) return { value: written, remarks: losses };
  remarks.push(
    ...hiddenNotes(conversion, source, object, hidden, preserve ? "went into an annotation" : "was dropped"),
  );
  if (!preserve && from === target && !equal(object, source)) {
    remarks.push({ level: "note", path: ["metadata", "annotations"], message: "our annotations were removed." });
  }
  const discards = from === target ? [] : conversion.discards(from, target);
  const inspected = inspect(conversion.schema(from), source, { version: from, discards });
  remarks.unshift(...inspected.filter(({ path }) => !standIns.inSource.some((one) => samePath(one, path))));
  const warned = new Set(remarks.filter(({ level }) => level === "warning").map(({ path }) => formatPath(path)));
  for (const { path, reason } of isPart ? [] : refusals(conversion, manifestOf?.(conversion), target, object)) {
    const place = placeInSource(conversion, from, target, path);
    if (warned.has(formatPath(place)) || standIns.inResult.some((one) => samePath(one, path))) continue;
    remarks.push({ path: place, message: `${formatPath(path) || "it"} ${reason}`, level: "warning" });
  }
  for (const { path, before, after } of isPart ? [] : await changedDefaults(conversion, source, object)) {
    const message = `${formatPath(path)} would change, since ${from} and ${target} have different defaults. Write out the value that you mean.`;
    // A version without a default usually leaves the same one to its controller.
    const level = before !== undefined && after !== undefined && preserve === undefined ? "error" : "warning";
    remarks.push({ path: placeInSource(conversion, from, target, path), message, level });
  }
  // A webhook's answer must have metadata, but a manifest that had none needs no empty one.
  const padded = source.metadata === undefined && isEmptyObject(object.metadata);
  const value = standIns.putBack(padded ? withField(object, "metadata", undefined) : object);
  return { value, remarks, follow: followRules(conversion, from, target, taken, value) };
}
