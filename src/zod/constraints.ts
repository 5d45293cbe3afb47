import type { $ZodChecks, $ZodStringFormatDef, $ZodURLDef } from "zod/v4/core";
import type { Path } from "../core/json/path.ts";
import type { Json, JsonObject } from "../core/json/value.ts";
import { refuse, type ZodSchema } from "./zod-node.ts";

const TOKEN =
  /\\u\{[\da-f]+\}|\\ud[89ab][\da-f]{2}\\ud[c-f][\da-f]{2}|\\u[\da-f]{4}|\\x[\da-f]{2}|\\p\{[^}]*\}|\\.|\(\?<?[=!]|\(\?<[^>]+>|\{\d+(?:,\d*)?\}|\[\^?\]|./gis;
const PROPERTY = /^(\\[pP])\{(?:([CLMNPSZ][a-z]?)|(?:Script|sc)=(\w{5,}|Han|Thai|Lao))\}$/;
/** RE2 refuses a larger count. */
const MAX_REPEAT = 1000;

function translateEscape(token: string, inClass: boolean, unicode: boolean): string | undefined {
  if (/^\\u./.test(token)) {
    const code = token[2] === "{" ? token.slice(3, -1) : JSON.parse(`"${token}"`).codePointAt(0).toString(16);
    return `\\x{${code}}`;
  }
  const [, sign, category, script] = (unicode && PROPERTY.exec(token)) || [];
  if (sign) return `${sign}{${category ?? script}}`;
  if (token === "\\0") return "\\x00";
  if (token === "\\b" && inClass) return "\\x08";
  return /^\\(?:x..|[bBdDsSwWfnrtv]|[ -/:-@[-`{-~])$/.test(token) ? token : undefined;
}

/** Spells a JavaScript expression for RE2, which the API server uses, or refuses what RE2 lacks. */
export function toRe2({ source, flags }: RegExp, path: Path): string {
  const lacks = (what: string): never =>
    refuse(path, `its pattern uses ${what}, which the API server's RE2 syntax lacks. Rewrite it, or use a CEL rule.`);
  if (/[yv]/.test(flags)) lacks("the flag y or v");
  let inClass = false;
  const body = source.replace(TOKEN, (token) => {
    if (token[0] === "\\") {
      const what = /^\\[1-9k]/.test(token) ? "a backreference" : token;
      return translateEscape(token, inClass, flags.includes("u")) ?? lacks(what);
    }
    if (inClass) {
      inClass = !token.endsWith("]");
      return token.replace("[", "\\[");
    }
    inClass = token === "[";
    if (/^\(\?<?[=!]/.test(token)) lacks("a lookahead or lookbehind");
    if (token[0] === "{" && token.match(/\d+/g)?.some((count) => Number(count) > MAX_REPEAT)) {
      lacks(`a count above ${MAX_REPEAT}`);
    }
    if (token === "[]") lacks("an empty class");
    return token === "[^]" ? "[\\s\\S]" : token.startsWith("(?<") ? "(?:" : token;
  });
  const modes = flags.replace(/[^ims]/g, "");
  return modes ? `(?${modes})${body}` : body;
}

const TIME = "T(?:\\d+H(?:\\d+M)?(?:SECONDS)?|\\d+M(?:SECONDS)?|SECONDS)";
const LABEL = "[a-zA-Z0-9](?:[a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?";

/** Keywords that stand in for a format that zod checks with code or with lookaheads, which a CRD cannot have. */
function restated(format: string): JsonObject | undefined {
  const time = TIME.replaceAll("SECONDS", "\\d+(?:[.,]\\d+)?S");
  const keywords: Record<string, JsonObject> = {
    url: { format: "uri", pattern: "^[a-zA-Z][a-zA-Z0-9+.-]*:" },
    ipv6: { format: "ipv6" },
    cidrv6: { format: "cidr", pattern: ":" },
    hostname: { maxLength: 253, pattern: `^${LABEL}(?:\\.${LABEL})*\\.?$` },
    base64: { pattern: "^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$" },
    base64url: { pattern: "^(?:[\\w-]{4})*(?:[\\w-]{2,3})?$" },
    duration: { pattern: `^P(?:\\d+W|(?:\\d+Y(?:\\d+M)?(?:\\d+D)?|\\d+M(?:\\d+D)?|\\d+D)(?:${time})?|${time})$` },
  };
  return Object.hasOwn(keywords, format) ? keywords[format] : undefined;
}

/** Kubernetes' name for a zod format, if the API server then accepts every string that zod accepts. */
function formatName(def: $ZodStringFormatDef): string | undefined {
  const { local, precision } = def as { local?: boolean; precision?: number };
  if (def.format === "datetime") return local || precision === -1 ? undefined : "date-time";
  return ["date", "uuid", "email", "ipv4"].includes(def.format) ? def.format : undefined;
}

function stringFormat(def: $ZodStringFormatDef, path: Path): JsonObject {
  const { protocol, hostname } = def as $ZodURLDef;
  if (protocol?.source === "^https?$" && (!hostname || hostname.source.endsWith("[a-zA-Z]{2,63}$"))) {
    return { format: "uri", pattern: `(?i)^https?://${hostname ? "[^/?#]+\\.[a-z]{2,63}(?:[:/?#]|$)" : ""}` };
  }
  if (protocol || hostname) refuse(path, "a CRD cannot check the parts of a URL. Use z.url() with .regex().");
  const known = restated(def.format);
  if (known) return known;
  if (!def.pattern || ["credit_card", "iban"].includes(def.format)) {
    refuse(path, `the format "${def.format}" is checked by code, which the API server cannot run. Use .regex().`);
  }
  const format = formatName(def);
  return { ...(format && { format }), pattern: toRe2(def.pattern, path) };
}

function numberFormat(format: string): JsonObject {
  const range = (minimum: number, maximum: number): JsonObject => ({ type: "integer", minimum, maximum });
  if (format === "int32") return { ...range(-(2 ** 31), 2 ** 31 - 1), format };
  if (format === "uint32") return range(0, 2 ** 32 - 1);
  if (format === "safeint") return range(Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);
  if (format === "float32") return { minimum: -3.4028234663852886e38, maximum: 3.4028234663852886e38 };
  return format === "uint64" ? { minimum: 0 } : {};
}

function keywordsOf(def: $ZodChecks["_zod"]["def"], size: "Length" | "Items", path: Path): JsonObject | undefined {
  switch (def.check) {
    case "greater_than":
      return { minimum: Number(def.value), ...(!def.inclusive && { exclusiveMinimum: true }) };
    case "less_than":
      return { maximum: Number(def.value), ...(!def.inclusive && { exclusiveMaximum: true }) };
    case "multiple_of":
      return { multipleOf: Math.abs(Number(def.value)) };
    case "number_format":
    case "bigint_format":
      return numberFormat(def.format);
    case "min_length":
      return { [`min${size}`]: def.minimum };
    case "max_length":
      return { [`max${size}`]: def.maximum };
    case "length_equals":
      return { [`min${size}`]: def.length, [`max${size}`]: def.length };
    case "string_format":
      return stringFormat(def as $ZodStringFormatDef, path);
    case "overwrite":
      return refuse(path, "the API server cannot change a value, as .trim() or .toLowerCase() do. Use .regex().");
    default:
      return undefined;
  }
}

/** Adds keywords to a node. Of two bounds the tighter one stays, and a second pattern or divisor goes into `allOf`. */
function narrow(node: JsonObject, keywords: JsonObject): void {
  for (const [key, value] of Object.entries(keywords)) {
    const old = node[key];
    if (/^(?:min|max)/.test(key)) {
      const sign = key.startsWith("min") ? 1 : -1;
      const gain = sign * ((value as number) - ((old as number | undefined) ?? -sign * Number.POSITIVE_INFINITY));
      const flag = { minimum: "exclusiveMinimum", maximum: "exclusiveMaximum" }[key];
      if (gain > 0) node[key] = value;
      if (flag && gain > 0) delete node[flag];
      if (flag && gain >= 0 && keywords[flag]) node[flag] = true;
    } else if (old !== undefined && key !== "type" && !key.startsWith("exclusive")) {
      if (old !== value) node.allOf = [...((node.allOf ?? []) as Json[]), { [key]: value }];
    } else if (!key.startsWith("exclusive")) node[key] = value;
  }
}

/** Adds the schema's checks to its node. `hasRules` says that CEL rules stand in for its refinements. */
export function addChecks(node: JsonObject, schema: ZodSchema, path: Path, hasRules: boolean): void {
  // A format such as z.email() is its own first check.
  const own = "check" in schema._zod.def ? [schema] : [];
  for (const check of [...own, ...(schema._zod.def.checks ?? [])]) {
    const def = check._zod.def as $ZodChecks["_zod"]["def"];
    const keywords = keywordsOf(def, node.type === "array" ? "Items" : "Length", path);
    if (keywords) narrow(node, keywords);
    else if (!hasRules && !["describe", "meta"].includes(def.check)) {
      refuse(
        path,
        "a refinement is code, which the API server cannot run. " +
          'State it in CEL as well: .meta({ "x-kubernetes-validations": [{ rule: "..." }] }).',
      );
    }
  }
}
