const FILLER = new Set(
  (
    "a an and any are as at be by can for from has have if in is it its may must no not of on or should that the this " +
    "to when which will with define specify hold contain represent indicate field list set use used optional required"
  )
    .split(" ")
    .map(stem),
);

/** It begins `namespace`, but does not abbreviate it. */
const NAME = stem("name");

function stem(word: string): string {
  if (word.length < 4) return word;
  return word
    .replace(/ies$/, "y")
    .replace(/(?<![s])s$/, "")
    .replace(/(?<=.{3})(?:ed|e)$/, "");
}

/** The stems of the words in a name or a text: `emailSANs` gives `email` and `san`. */
export function words(text: string): string[] {
  const found = text.match(/\p{Lu}{2,}s(?!\p{Ll})|\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}]+|\p{N}+/gu) ?? [];
  return found.map((word) => stem(word.toLowerCase()));
}

/** Whether two words are the same, or one abbreviates the other, as `repo` does `repository`. */
export function sameOrAbbreviated(a: string, b: string): boolean {
  if (a === NAME || b === NAME) return a === b;
  return a === b || (Math.min(a.length, b.length) >= 3 && (a.startsWith(b) || b.startsWith(a)));
}

/** Words that APIs use for one thing. */
const SYNONYMS = [
  "size replicas count instances",
  "url uri endpoint address",
  "pause suspend",
  "delete drop remove",
  "keep retain",
  "enabled on",
  "disabled off",
].map(words);

/** Whether two lists of words say the same, word for word. */
export function synonymous(a: readonly string[], b: readonly string[]): boolean {
  const same = (word: string, other: string): boolean =>
    sameOrAbbreviated(word, other) || SYNONYMS.some((group) => group.includes(word) && group.includes(other));
  return a.length > 0 && a.length === b.length && a.every((word, index) => same(word, b[index] as string));
}

const NEGATIVE = words(
  "disable no not non never off skip without ignore omit exclude deny denied forbid forbidden block disallow prevent " +
    "suppress hide hidden pause suspend stop stopped inactive insecure unmanaged unsafe unhealthy unavailable",
);
/** In the name of a switch these say only that it is one. */
const AFFIRMATIVE = words("enable on active allow use is should with create include secure managed run running");
const OPPOSITES = [
  ...["min max", "minimum maximum", "lower upper", "request limit", "ingress egress", "input output", "in out"],
  ...["source target", "source destination", "internal external", "public private", "read write", "start end"],
  ...["before after", "pre post", "up down", "client server", "success failure", "successful failed", "keep delete"],
].map(words);

export function isNegative(name: readonly string[]): boolean {
  return name.some((word) => NEGATIVE.includes(word));
}

/** Whether two names have words of opposite meaning, as `minSize` and `maxSize` or `allowed` and `denied` do. */
export function opposed(a: readonly string[], b: readonly string[]): boolean {
  const only = (word: string | undefined, own: readonly string[], other: readonly string[]): boolean =>
    own.includes(word as string) && !other.includes(word as string);
  const differ = ([x, y]: string[]): boolean => (only(x, a, b) && only(y, b, a)) || (only(x, b, a) && only(y, a, b));
  return isNegative(a) !== isNegative(b) || OPPOSITES.some(differ);
}

/** What a switch is about: `disableCache` and `cacheEnabled` both give `cache`. */
export function subjectWords(name: readonly string[]): string[] {
  return name.filter((word) => !NEGATIVE.includes(word) && !AFFIRMATIVE.includes(word));
}

/** What the start of a description says beyond the field's own name. Notices of deprecation say nothing of meaning. */
export function topic(description: string, name: string): Set<string> {
  const own = new Set(words(name));
  const start = description.slice(0, 300).replace(/(?:\bDeprecated:|\bMore info:|https?:)[\s\S]*/, "");
  return new Set(words(start).filter((word) => !FILLER.has(word) && !own.has(word)));
}

/** How much two sets share, from 0 to 1. */
export function overlap<T>(a: ReadonlySet<T>, b: ReadonlySet<T>): number {
  let shared = 0;
  for (const member of a) if (b.has(member)) shared++;
  return shared && shared / Math.sqrt(a.size * b.size);
}

/** The names, in lower case, that a description gives as a field's successor: "Deprecated: use `spec.tls.key`". */
export function successorNames(description: string): string[] {
  if (!/deprecated|instead|replaced|superseded|renamed|moved/i.test(description)) return [];
  const name = "[`'\"]?([\\w.]*\\w)";
  const before = `\\b(?:use|in favou?r of|(?:replaced|superseded) (?:by|with)|(?:renamed|moved) to)\\s+(?:the\\s+)?${name}`;
  const after = `\\b([\\w.]{0,80}\\w)[\`'"]?\\s+(?:field\\s+)?should be used`;
  const found = [...description.slice(0, 2000).matchAll(new RegExp(`${before}|${after}`, "gi"))];
  return found.map((match) => (match[1] ?? match[2] ?? "").toLowerCase().replace(/^\./, ""));
}
