import { startsWith } from "../../core/json/path.ts";
import { type Proposal, propose } from "../proposal.ts";
import type { Alignment, Pair, Unmatched } from "./alignment.ts";
import { copies, type Field } from "./field.ts";
import { isSuccessor, likeness, mayInvert, sharedDepth, traitsOf } from "./likeness.ts";
import { guessTranslation, translate } from "./translation.ts";
import { words } from "./words.ts";

/** Why a field that the newer version lacks may live on in one that both versions have, and how strong that is. */
function reason(
  { field: old, parents }: Unmatched,
  { left: next }: Pair,
): [strength: number, evidence: string] | undefined {
  if (isSuccessor(old, next)) return [3, "its description names this successor, which both versions have"];
  if (!startsWith(next.path, parents.left.path)) return undefined;
  const levels = next.path.length - old.path.length;
  const { name } = traitsOf(old);
  if (old.type === "boolean" && levels === 0 && next.choices.some((value) => words(value).join() === name.join())) {
    return [2, "both versions have an enum beside it with a value of its name"];
  }
  const inParentAndName = next.path.slice(-2).flatMap((step) => words(String(step)));
  const named =
    next.name === old.name
      ? name.length > 1 || /deprecated/i.test(old.description)
      : inParentAndName.join() === name.join();
  const agree = likeness(old, next)?.every(({ weight }) => weight > -0.3);
  return named && levels === 1 && agree ? [1, "both versions have a field of that name one level down"] : undefined;
}

function isCollection({ items, values }: Field): boolean {
  return items !== undefined || values !== undefined;
}

/** Suggests a `fold` for each field that was dropped in favour of one that already existed. */
export function proposeFolds({ pairs, left }: Alignment): Proposal[] {
  const fed = new Set<Pair>();
  return left.flatMap((unmatched) => {
    const old = unmatched.field;
    const [best] = pairs
      .filter(
        (pair) =>
          pair.scope === unmatched.scope &&
          pair.certain &&
          !pair.clash &&
          // A list that is folded into one value, or the reverse, would lose items or invent them.
          isCollection(old) === isCollection(pair.right) &&
          !fed.has(pair) &&
          !(old.type === "boolean" && mayInvert(old, pair.right)) &&
          !startsWith(old.path, pair.left.path),
      )
      .flatMap((pair) => {
        const [strength, evidence] = reason(unmatched, pair) ?? [];
        if (strength === undefined || evidence === undefined) return [];
        return [{ pair, evidence, rank: 100 * strength + 2 * sharedDepth(old, pair.left) - pair.left.path.length }];
      })
      .sort((a, b) => b.rank - a.rank);
    if (!best) return [];
    fed.add(best.pair);
    const { right } = best.pair;
    const translation = translate(old, right) ?? (copies(old, right) ? undefined : guessTranslation(old, right));
    const evidence = [best.evidence, translation?.evidence ?? []].flat().join("; ");
    const options = { prefer: "new", codec: translation?.codec };
    return propose("fold", { left: old.path, right: right.path }, [options], { active: false, evidence });
  });
}
