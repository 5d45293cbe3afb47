import type { Conversion, HiddenField } from "../core/convert/types.ts";
import { formatPath, ITEM, type Path, parsePath } from "../core/json/path.ts";
import { getOwn, type JsonObject } from "../core/json/value.ts";
import type { Counterpart } from "../core/mapping/types.ts";
import { type Finding, firstMatch, inspect } from "./findings.ts";
import type { Follow } from "./pairing.ts";

export interface ConvertSettings {
  readonly conversions: readonly Conversion[];
  /** `v1`, or `group/v1` to convert only that group's kinds. */
  readonly to: string;
  readonly preserve: boolean;
}

export interface ConvertedObject {
  readonly object: JsonObject;
  readonly findings: readonly Finding[];
  readonly follow: Follow;
}

/** The group is undefined in a bare version. */
export function splitApiVersion(apiVersion: string): { group: string | undefined; version: string } {
  const slash = apiVersion.lastIndexOf("/");
  return { group: slash === -1 ? undefined : apiVersion.slice(0, slash), version: apiVersion.slice(slash + 1) };
}

export function conversionOf({ apiVersion, kind }: JsonObject, settings: ConvertSettings): Conversion | undefined {
  const group = typeof apiVersion === "string" ? splitApiVersion(apiVersion).group : undefined;
  if (group !== (splitApiVersion(settings.to).group ?? group)) return undefined;
  return settings.conversions.find((conversion) => conversion.group === group && conversion.kind === kind);
}

export function objectName({ kind, metadata }: JsonObject): string {
  const parts = [getOwn(metadata, "namespace"), getOwn(metadata, "name")].filter((part) => typeof part === "string");
  return `${kind} ${parts.join("/")}`.trim();
}

/** Names what the target could not hold: a field, or only its spelling, its absence or one of its items. */
function hiddenPart(path: Path, from: JsonObject, to: JsonObject, counterparts: readonly Counterpart[]): string {
  if (path.at(-1) === ITEM) return `an item of ${formatPath(path.slice(0, -1))}`;
  if (!firstMatch(from, path)) return `the absence of ${formatPath(path)}`;
  const carried = counterparts.some((counterpart) => firstMatch(to, counterpart.path));
  return `${carried ? "the exact form of " : ""}${formatPath(path)}`;
}

/** Converts one object, and tells what its author should know of it. */
export async function convertObject(
  conversion: Conversion,
  source: JsonObject,
  { to, preserve }: ConvertSettings,
): Promise<ConvertedObject> {
  const from = splitApiVersion(String(source.apiVersion)).version;
  const target = splitApiVersion(to).version;
  if (!conversion.versions.includes(target)) {
    const message = `left as it is, since this kind has no version ${target}.`;
    return { object: source, findings: [{ path: [], message, warning: true }], follow: (path) => [path] };
  }
  const findings: Finding[] = [];
  const hidden: HiddenField[] = [];
  const object = await conversion.convertAsync(source, target, {
    preserve,
    onHidden: (field) => hidden.push(field),
    onDropped({ annotation, reason }) {
      const path = ["metadata", "annotations", annotation];
      findings.push({ path, message: `${formatPath(path)} was removed: ${reason}`, warning: true });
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
    findings.push({ path: (own.at(-1) !== ITEM && firstMatch(source, own)) || own, message, warning: false });
  }
  const discards = from === target ? [] : conversion.discards(from, target);
  return {
    object,
    findings: [...inspect(conversion.schema(from), source, { version: from, discards }), ...findings],
    follow: (path) =>
      conversion
        .translate(from, target, path)
        .filter(({ exact }) => exact)
        .sort((a, b) => Number(a.oneWay) - Number(b.oneWay))
        .map((counterpart) => counterpart.path),
  };
}
