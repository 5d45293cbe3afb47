import type { Path } from "../core/json/path.ts";
import { refuse } from "./zod-node.ts";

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
