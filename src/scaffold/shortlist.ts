import type { Field } from "./field.ts";
import { traitsOf } from "./likeness.ts";

const LENGTH = 40;

/** Words are cut short, so that an abbreviation meets its word. */
function clues(field: Field): Set<string> {
  const { pathWords, topic, shape } = traitsOf(field);
  return new Set([...pathWords.flat(), ...topic, ...shape].map((word) => word.slice(0, 4)));
}

/**
 * Gives, for a field, the targets that share the most and the rarest words with it. Weighing every pair would take
 * minutes where a large schema is rewritten.
 */
export function shortlister<Target extends { readonly field: Field }>(
  targets: readonly Target[],
): (field: Field) => readonly Target[] {
  if (targets.length <= LENGTH) return () => targets;
  const holders = new Map<string, Target[]>();
  for (const target of targets) {
    for (const clue of clues(target.field)) (holders.get(clue) ?? holders.set(clue, []).get(clue))?.push(target);
  }
  return (field) => {
    const weights = new Map<Target, number>();
    for (const clue of clues(field)) {
      const found = holders.get(clue) ?? [];
      for (const target of found) weights.set(target, (weights.get(target) ?? 0) + 1 / found.length);
    }
    return [...weights]
      .sort((a, b) => b[1] - a[1])
      .slice(0, LENGTH)
      .map(([target]) => target);
  };
}
