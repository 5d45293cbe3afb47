import { isObject, type Json, type JsonObject, setOwn, sortedKeys } from "./value.ts";

/** Visits every object and list without recursion, beside the same place in a second value of the same shape. */
function someContainer(
  first: Json,
  second: Json,
  visit: (a: JsonObject, b: JsonObject, key: string) => boolean,
): boolean {
  const pending = [first, second] as JsonObject[];
  while (pending.length > 0) {
    const b = pending.pop() as JsonObject;
    const a = pending.pop() as JsonObject;
    for (const key of Object.keys(a)) {
      const value = a[key];
      if (typeof value === "object" && value !== null) pending.push(value as JsonObject, b[key] as JsonObject);
      else if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER && visit(a, b, key)) return true;
    }
  }
  return false;
}

/** Puts quotes around each long integer of valid JSON text. */
function quoteLongIntegers(text: string): string {
  let inString = false;
  return text.replace(/\\.|"|-?\d[\d.eE+-]*/g, (token) => {
    if (token === '"') inString = !inString;
    return !inString && /^-?\d{16,400}$/.test(token) ? `"${token}"` : token;
  });
}

/** Spelled out, because V8 then skips through the text instead of trying at every digit, as it does for `\d{16}`. */
const SIXTEEN_DIGITS = /* @__PURE__ */ new RegExp("\\d".repeat(16));

/**
 * `JSON.parse`, except that an integer outside the safe range becomes a `bigint` and so stays exact.
 *
 * @example
 * parseJson('{"size":9007199254740993}'); // { size: 9007199254740993n }
 */
export function parseJson(text: string): Json {
  const root: Json[] = [JSON.parse(text)];
  if (!SIXTEEN_DIGITS.test(text) || !someContainer(root, root, () => true)) return root[0] as Json;
  someContainer(root, [JSON.parse(quoteLongIntegers(text))], (rounded, quoted, key) => {
    const digits = quoted[key];
    if (typeof digits === "string") setOwn(rounded, key, BigInt(digits));
    return false;
  });
  return root[0] as Json;
}

/** Most keys and steps need no escaping, and that test is quicker than a call of `JSON.stringify`. */
function quote(text: string): string {
  return text.length < 64 && /^[\w./> -]*$/.test(text) ? `"${text}"` : JSON.stringify(text);
}

/** Undefined for what JSON has no text for, such as a function. `key` is the value's own, for `toJSON`. */
function write(given: unknown, key: string | number, indent: string, margin: string): string | undefined {
  const toJSON = typeof given === "object" ? (given as { toJSON?: unknown } | null)?.toJSON : undefined;
  const value: unknown = typeof toJSON === "function" ? toJSON.call(given, String(key)) : given;
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const inner = margin + indent;
  const parts: string[] = [];
  if (isObject(value)) {
    for (const name of Object.keys(value)) {
      const text = write(value[name], name, indent, inner);
      if (text !== undefined) parts.push(`${quote(name)}:${indent && " "}${text}`);
    }
  } else {
    for (const item of value as unknown[]) parts.push(write(item, parts.length, indent, inner) ?? "null");
  }
  const body = indent && parts.length > 0 ? `\n${inner}${parts.join(`,\n${inner}`)}\n${margin}` : parts.join(",");
  return Array.isArray(value) ? `[${body}]` : `{${body}}`;
}

/**
 * `JSON.stringify`, except that a `bigint` is written as an exact integer.
 *
 * @example
 * stringifyJson({ size: 9007199254740993n }); // '{"size":9007199254740993}'
 */
export function stringifyJson(value: unknown, indent: number = 0): string {
  try {
    return JSON.stringify(value, null, indent);
  } catch (error) {
    if (!(error instanceof TypeError) || /circular/.test(error.message)) throw error;
    return write(value, "", " ".repeat(indent), "") as string;
  }
}

/** Whether `JSON.stringify` would write it as `writeSorted` does. */
function isCanonical(value: unknown): boolean {
  if (typeof value === "number") return Math.abs(value) <= Number.MAX_SAFE_INTEGER;
  if (Array.isArray(value)) return value.every(isCanonical);
  if (!isObject(value)) return typeof value !== "bigint";
  let last = "";
  for (const key in value) {
    if (value[key] === undefined) continue;
    if (key < last || !isCanonical(value[key])) return false;
    last = key;
  }
  return true;
}

function writeSorted(value: unknown): string {
  if (typeof value === "string") return quote(value);
  if (typeof value === "bigint" || Number.isSafeInteger(value)) return String(value);
  // The exponent keeps a large float from being read back as a bigint.
  if (Number.isInteger(value)) return (value as number).toExponential();
  if (Array.isArray(value)) return `[${value.map(writeSorted).join()}]`;
  if (!isObject(value)) return JSON.stringify(value) ?? "null";
  let fields = "";
  for (const key of sortedKeys(value)) {
    const field = value[key];
    if (field !== undefined && typeof field !== "function")
      fields += `${fields && ","}${quote(key)}:${writeSorted(field)}`;
  }
  return `{${fields}}`;
}

/** Compact JSON with sorted keys: equal values give equal text. */
export function canonicalJson(value: unknown): string {
  return typeof value === "object" && isCanonical(value) ? JSON.stringify(value) : writeSorted(value);
}
