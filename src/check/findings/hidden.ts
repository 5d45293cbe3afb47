import { type Shape, shapeAt } from "../../core/crd/openapi.ts";
import { formatPath, ITEM, matchesPrefix, type Path, startsWith } from "../../core/json/path.ts";
import { NAME_FIELDS } from "../../core/preserve/lists/sketch.ts";
import { mapsMembers } from "../../core/rules/codecs/definition.ts";
import { formatSamples } from "../../objects/samples.ts";
import { childrenOf, versionShape } from "../../objects/shape.ts";
import type { SchemaField } from "../compare.ts";
import type { CheckedDirection } from "../directions.ts";
import { type Finding, type FindingCode, finding } from "../report.ts";

const SECRET =
  /(?:^| )(?:\w*pass(?:word|wd|phrase)|pass|pwd|\w*secret|\w*token|credential|cred|(?:api|private|access|signing|encryption|license) ?key)s?(?: |$)/;
/** A name with such an ending refers to a secret or describes one, and does not hold it. */
const POINTER =
  / (?:ref|reference|name|namespace|selector|file|path|dir|url|uri|endpoint|arn|id|type|ttl|policy|mode|from|store|provider|header)s?$/;
/** In Kubernetes a bare "secret" is the name of a Secret, unless it is one of these. */
const SECRET_VALUE = /(?:^| )(?:client|shared|api|app|consumer|signing|hmac|webhook|jwt|session|cookie) ?secret$/;
const DESCRIBES_POINTER =
  /\b(?:names? of|reference to|references|refers to|selects|key (?:in|of|within))\b[^.]{0,60}\bsecrets?\b|\bsecret(?:'s)? name\b|^[^.]{0,60}\b(?:URL|URI)\b/i;

function suggestsSecret(name: string, { node }: Shape): boolean {
  const words = name
    .replace(/([a-z\d])([A-Z])|([A-Z])([A-Z][a-z])/g, "$1$3 $2$4")
    .replace(/[^a-zA-Z\d]+/g, " ")
    .toLowerCase();
  const namesSecret = /\bsecrets?(?: key)?$/.test(words) && !SECRET_VALUE.test(words) && words !== "secret key";
  const pointer = namesSecret || POINTER.test(words) || DESCRIBES_POINTER.test(String(node.description));
  return SECRET.test(words) && !pointer && node.format !== "uri" && !/^\^?\(?https?\b/.test(String(node.pattern));
}

/** An object such as `{ name, key }` or `{ secretKeyRef }`, which says where a secret is. */
function isReference({ names }: Shape): boolean {
  const part = /^(?:name|namespace|key|optional|kind|group|apiVersion|apiGroup|secret|\w+(?:Ref|Name|From))$/;
  return names.length > 0 && names.every((name) => part.test(name));
}

function secretsIn({ path, shape }: SchemaField, top: boolean): Path[] {
  const name = path.at(-1);
  const content = shape.items ?? shape;
  const holdsText =
    content.enum === undefined &&
    !["boolean", "integer", "number"].includes(content.type) &&
    (top ? !isReference(content) : content.names.length === 0);
  if (typeof name === "string" && holdsText && suggestsSecret(name, shape)) return [path];
  return childrenOf(shape).flatMap(([step, child]) => secretsIn({ path: [...path, step], shape: child }, false));
}

const OPEN_FORMATS: readonly unknown[] = ["byte", "uri", "email"];

function isBounded(shape: Shape): boolean {
  if (shape.enum || ["boolean", "integer", "number"].includes(shape.type)) return true;
  const limited = Number.isFinite(shape.most);
  if (shape.type === "string" || shape.type === "int-or-string") {
    return limited || (formatSamples(shape.node.format) !== undefined && !OPEN_FORMATS.includes(shape.node.format));
  }
  if (shape.type === "any" || ((shape.items || shape.values) && !limited)) return false;
  return childrenOf(shape).every(([, child]) => isBounded(child));
}

/** Whether the API server or the rules identify the items of a list. */
function hasKeys({ conversion, manifest, from, to }: CheckedDirection, list: Path): boolean {
  return (
    shapeAt(versionShape(manifest, from), list)?.keys !== undefined ||
    conversion.hints(from).listKeys.some(({ path }) => path.length === list.length && matchesPrefix(list, path)) ||
    conversion.translate(from, to, list).some(({ codecs }) => mapsMembers(codecs[0]))
  );
}

/** An edited item is found by its name or by its other values. One with a single visible value has neither. */
function isRecognisable({ matches }: CheckedDirection, list: Path): boolean {
  const item = [...list, ITEM];
  const visible = matches.filter(({ path, shape }) => startsWith(path, item) && shape.names.length === 0);
  const isName = ({ path }: SchemaField): boolean =>
    path.length === item.length + 1 && NAME_FIELDS.includes(path.at(-1) as string);
  return visible.length > 1 || visible.some(isName);
}

/** The risks of keeping these places of `from` in annotations. */
export function hiddenFindings(direction: CheckedDirection): Finding[] {
  const { from, to, preserved } = direction;
  const found: Finding[] = [];
  const add = (code: FindingCode, place: Path, problem: string, cause?: string): void => {
    const path = formatPath(place);
    found.push(finding(code, { from, to, path, cause, message: `${path} of ${from} ${problem}` }));
  };
  const inLists = new Map<string, { list: Path; fields: string[] }>();
  for (const field of preserved) {
    const { path, shape } = field;
    for (const secret of secretsIn(field, true)) {
      add("hidden-secret", secret, `looks like a secret, and is kept in an annotation in ${to}`);
    }
    if (!isBounded(shape))
      add(
        "hidden-unbounded",
        path,
        `is kept in an annotation in ${to}, and its size has no bound`,
        `hidden in ${to}, with no bound on their size`,
      );
    for (const [depth, step] of path.slice(0, -1).entries()) {
      const list = path.slice(0, depth);
      if (step !== ITEM) continue;
      const fields = [...(inLists.get(formatPath(list))?.fields ?? []), formatPath(path)];
      inLists.set(formatPath(list), { list, fields });
    }
  }
  for (const { list, fields } of inLists.values()) {
    if (hasKeys(direction, list) || isRecognisable(direction, list)) continue;
    const names = `${fields.slice(0, 3).join(", ")}${fields.length > 3 ? ` and ${fields.length - 3} more` : ""}`;
    const problem = `has items with no name and at most one value in ${to}, so an edit of that value there is refused, or loses ${names}`;
    add("list-without-keys", list, problem, `lists whose items nothing identifies in ${to}`);
  }
  return found;
}
