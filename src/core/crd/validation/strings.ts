import { RE2JS } from "re2js";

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
      compiled.set(pattern, RE2JS.compile(pattern));
    } catch {
      compiled.set(pattern, undefined);
    }
  }
  return compiled.get(pattern)?.test(text) ?? true;
}
