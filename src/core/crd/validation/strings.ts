import type { RE2JS } from "re2js";
import { re2 } from "./libraries.ts";

const compiled = new Map<string, RE2JS | undefined>();

/**
 * Matches as the API server does: with RE2, which takes linear time, and anywhere in the text. A pattern that RE2 refuses
 * allows everything.
 */
export function matchesPattern(pattern: string, text: string): boolean {
  if (!compiled.has(pattern)) {
    // A CEL rule can take its pattern from the object, so there is no end to them.
    if (compiled.size >= 1000) compiled.clear();
    try {
      compiled.set(pattern, re2().RE2JS.compile(pattern));
    } catch {
      compiled.set(pattern, undefined);
    }
  }
  return compiled.get(pattern)?.test(text) ?? true;
}

const matching = (pattern: RegExp) => (text: string) => pattern.test(text);

const isDate = (text: string): boolean => text.length === 10 && new Date(text).toJSON()?.slice(0, 10) === text;
const isDotted = (text: string): boolean =>
  /^\d+\.\d+\.\d+\.\d+$/.test(text) && text.split(".").every((part) => Number(part) < 256);
const isIpv6 = (text: string): boolean => /^[\da-f:.]+$/i.test(text) && URL.canParse(`http://[${text}]`);
/** For `ipv4` and `cidr`, the API server allows leading zeros. */
const isPaddedIpv6 = (text: string): boolean => isIpv6(text.replace(/\b0+\B/g, ""));
const isShortName = matching(/^(?!-)[a-z\d-]+(?<!-)$/);

function isDateTime(text: string): boolean {
  const [date = "", time = ""] = text.toLowerCase().split("t");
  return isDate(date) && /^(?:[01]\d|2[0-3])(?::[0-5]\d){2}(?:.\d+)?(?:z|[+-]\d\d:\d\d)$/.test(time);
}

function isCidr(text: string): boolean {
  const [, address = "", bits] = /^([^/]+)\/(\d+)$/.exec(text) ?? [];
  return isDotted(address) ? Number(bits) <= 32 : isPaddedIpv6(address) && Number(bits) <= 128;
}

function isUuid(version?: number): (text: string) => boolean {
  const x = "[\\da-f]";
  const variant = version === 4 || version === 5 ? "[89ab]" : x;
  return matching(new RegExp(`^${x}{8}-?${x}{4}-?${version ?? x}${x}{3}-?${variant}${x}{3}-?${x}{12}$`, "i"));
}

/** By their names without hyphens, as the API server reads them. */
const FORMATS: Readonly<Record<string, (text: string) => boolean>> = {
  byte: (text) => text.length % 4 === 0 && /^[A-Za-z\d+/]+={0,2}$/.test(text),
  date: isDate,
  datetime: isDateTime,
  // One number with a unit, anywhere in the text, is enough.
  duration: matching(
    /^[+-]?0$|\d\.?\s*(?:(?:[nuµm]?s|[mhdw]|hr|wk)(?![a-zµ])|nano|micro|milli|sec|min|hour|day|week)/i,
  ),
  ipv4: (text) => isDotted(text) || (text.includes(".") && isPaddedIpv6(text)),
  ipv6: isIpv6,
  cidr: isCidr,
  uuid: isUuid(),
  uuid3: isUuid(3),
  uuid4: isUuid(4),
  uuid5: isUuid(5),
  bsonobjectid: matching(/^[\da-f]{24}$/i),
  hexcolor: matching(/^#?(?:[\da-f]{3}){1,2}$/i),
  k8sshortname: (text) => text.length <= 63 && isShortName(text),
  k8slongname: (text) => text.length <= 253 && text.split(".").every(isShortName),
};

/** These allow all that the API server does, and some more. */
const ROUGH_FORMATS: typeof FORMATS = {
  uri: matching(/^(?:\*$|\/|[a-z][a-z\d+.-]*:)/i),
  email: matching(/\S@\s*\S/),
  hostname: matching(/^[\p{L}\p{S}\d][\p{L}\p{S}\d.-]{0,254}$/u),
  mac: matching(/^[\da-f:.-]{12,59}$/i),
  rgbcolor: matching(/^rgb\([\d\s,]+\)$/),
  ssn: matching(/^\d{3}[ -]\d\d[ -]\d{4}$/),
  ...Object.fromEntries(["isbn", "isbn10", "isbn13", "creditcard"].map((name) => [name, matching(/\d/)])),
};

function checkOf(table: typeof FORMATS, format: unknown): ((text: string) => boolean) | undefined {
  const name = typeof format === "string" ? format.replaceAll("-", "") : "";
  return Object.hasOwn(table, name) ? table[name] : undefined;
}

/** A format that the API server does not know allows everything. */
export function hasFormat(format: unknown, text: string): boolean {
  return (checkOf(FORMATS, format) ?? checkOf(ROUGH_FORMATS, format))?.(text) ?? true;
}

export function isRoughFormat(format: unknown): boolean {
  return checkOf(ROUGH_FORMATS, format) !== undefined;
}
