import { findUnknownFields } from "../../crd/schema.ts";
import { isConversionError } from "../../errors.ts";
import { formatPath, type Path } from "../../json/path.ts";
import { parseJson, stringifyJson } from "../../json/text.ts";
import { LASTING_FIELDS, putAt, removeAt } from "../../json/tree.ts";
import {
  equal,
  isObject,
  type Json,
  type JsonObject,
  MAX_DEPTH,
  nestsDeeper,
  sortedKeys,
  withField,
} from "../../json/value.ts";
import type { Steps } from "../../preserve/direction.ts";
import { annotationsOf, readPreserved, withoutPreserved } from "../../preserve/stored/annotations.ts";
import { fullBudget, gunzip, gzip, type UnpackBudget } from "../../preserve/stored/compression.ts";
import { readVersion } from "../../rules/links.ts";
import { PRESERVED_PREFIX } from "../../rules/metadata.ts";
import type { Model } from "../model.ts";
import { scrub } from "./discarder.ts";

// Many tools keep a copy of the manifest in an annotation, and discarded values go from there too. kubectl and kapp write it
// as JSON, kopf as JSON without its apiVersion, and Rancher as gzipped JSON in base64. We know a copy by that form, not by its name.

/** Every gzip stream starts so in base64. */
const GZIPPED = "H4sI";
/** A copy may hold the annotations, and so another tool's copy. Below this many levels such a copy is removed unread. */
const MAX_LEVELS = 3;
/** Each copy may cost a conversion, so beyond this many of one object the copies are removed too. */
const MAX_COPIES = 16;

/** What is left for the copies of one object. */
interface Allowance extends UnpackBudget {
  copies: number;
}

type Kind = Pick<Model, "crd" | "schema">;

interface ManifestCopy {
  readonly place: Path;
  readonly text: string;
  readonly manifest: JsonObject;
  /** Those that it may be written in. */
  readonly versions: readonly string[];
}

function readCopy(text: Json | undefined, budget: UnpackBudget): JsonObject | undefined {
  if (typeof text !== "string" || !(text.startsWith(GZIPPED) || /^\s*\{/.test(text))) return undefined;
  try {
    const copy = parseJson(text.startsWith(GZIPPED) ? gunzip(text, budget) : text);
    return isObject(copy) && !nestsDeeper(copy, MAX_DEPTH) ? copy : undefined;
  } catch {
    return undefined;
  }
}

/** The annotation in which kubectl's client-side apply keeps the manifest. */
export function lastAppliedText(object: JsonObject): Json | undefined {
  return annotationsOf(object)["kubectl.kubernetes.io/last-applied-configuration"];
}

/** The manifest in that annotation, if the object has one. */
export function readLastApplied(object: JsonObject): JsonObject | undefined {
  return readCopy(lastAppliedText(object), fullBudget());
}

/** The versions that a copy may be written in; none if it is no manifest of this kind. */
function versionsOf(model: Kind, copy: JsonObject): string[] {
  if (copy.kind !== undefined && copy.kind !== model.crd.kind) return [];
  if (copy.apiVersion !== undefined) {
    const version = readVersion(model.crd, copy.apiVersion);
    return "name" in version ? [version.name] : [];
  }
  const knows = (version: string): boolean => {
    let unknown = 0;
    findUnknownFields(model.schema(version), copy, () => unknown++);
    return unknown === 0;
  };
  const all = Object.keys(model.crd.versions);
  if (!LASTING_FIELDS.some((field) => isObject(copy[field]))) return [];
  return all.some(knows) ? all.filter(knows) : all;
}

export function* manifestCopies(kind: Kind, object: JsonObject, budget: UnpackBudget): Generator<ManifestCopy> {
  const annotations = annotationsOf(object);
  for (const name of sortedKeys(annotations)) {
    const text = annotations[name] as Json;
    const manifest = name.startsWith(PRESERVED_PREFIX) ? undefined : readCopy(text, budget);
    const versions = manifest ? versionsOf(kind, manifest) : [];
    if (manifest && versions.length > 0)
      yield { place: ["metadata", "annotations", name], text: text as string, manifest, versions };
  }
}

/** The object with another manifest in this copy, in the form that its tool writes. */
export function withCopy(object: JsonObject, { place, text, manifest }: ManifestCopy, changed: JsonObject): JsonObject {
  if (equal(manifest, changed)) return object;
  const json = stringifyJson(changed);
  if (!text.startsWith(GZIPPED)) return putAt(object, place, text.endsWith("\n") ? `${json}\n` : json) as JsonObject;
  // Rancher writes base64 without padding, and reads no other.
  return putAt(object, place, text.endsWith("=") ? gzip(json) : gzip(json).replace(/=+$/, "")) as JsonObject;
}

/** Whether the annotations of ours that an exported manifest carries hold a place that is discarded. */
function preservesSecret(model: Model, copy: JsonObject, to: string): boolean {
  const overlap = (a: string, b: string): boolean => `${a}.`.startsWith(`${b}.`) || a.startsWith(`${b}[`);
  return readPreserved(copy).some(({ link, paths }) => {
    const secrets = link && model.versions.includes(link[0]) ? model.discards(link[0], to).paths.map(formatPath) : [];
    return secrets.some((secret) => paths.some((path) => overlap(path, secret) || overlap(secret, path)));
  });
}

/** A copy of one version, less what the way to `to` discards; the same object if it holds nothing of that. */
function* scrubCopy(model: Model, copy: JsonObject, from: string, to: string): Steps<JsonObject> {
  if (!model.discards(from, to).any) return copy;
  const plain = withoutPreserved(copy);
  const metadata = isObject(plain.metadata) ? plain.metadata : {};
  const whole = { ...plain, apiVersion: `${model.crd.group}/${from}`, kind: model.crd.kind, metadata };
  try {
    const scrubbed = yield* scrub(model, whole, from, to);
    // A tool that compares its copy with the object would write it again and again if we changed it without need.
    if (equal(scrubbed, whole) && !preservesSecret(model, { ...whole, ...copy }, to)) return copy;
    return ["apiVersion", "kind", "metadata"].reduce(
      (rest, key) => (plain[key] === undefined ? withField(rest, key, undefined) : rest),
      scrubbed,
    );
  } catch (error) {
    // An author's code has refused it, so we cannot tell what in it is secret.
    if (!isConversionError(error) || error.retryAfter !== undefined) throw error;
    return removeAt(plain, [...model.discards(from, to).paths, ["spec"], ["status"]]);
  }
}

/** The object with copies of its manifest that lack what the way from their own version to `to` discards. */
export function* scrubManifestCopies(
  model: Model,
  object: JsonObject,
  to: string,
  allowance: Allowance = { ...fullBudget(), copies: MAX_COPIES },
  level: number = 0,
): Steps<JsonObject> {
  let result = object;
  for (const copy of manifestCopies(model, object, allowance)) {
    if (level >= MAX_LEVELS || allowance.copies-- <= 0) {
      result = removeAt(result, [copy.place]);
      continue;
    }
    let manifest = yield* scrubManifestCopies(model, copy.manifest, to, allowance, level + 1);
    for (const version of copy.versions) manifest = yield* scrubCopy(model, manifest, version, to);
    result = withCopy(result, copy, manifest);
  }
  return result;
}
