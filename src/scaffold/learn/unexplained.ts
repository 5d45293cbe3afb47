import { groupPath } from "../../compare/group-path.ts";
import { withDefaults } from "../../core/crd/defaults.ts";
import { GOVERNED } from "../../core/crd/openapi.ts";
import { formatPath, startsWith } from "../../core/json/path.ts";
import { stringifyJson } from "../../core/json/text.ts";
import { getAt } from "../../core/json/tree.ts";
import { type Json, type JsonObject, mapFields } from "../../core/json/value.ts";
import { shrinkObject } from "../../objects/shrink.ts";
import { type Answer, answered, type Mismatch } from "./answers.ts";
import { breaksCel, type Refutation } from "./contradictions.ts";
import type { Observation } from "./probes.ts";

// What no rule explains, as notes for the author in the function's source. A note is a list of lines.

export type Note = readonly string[];

type Compare = (answer: Answer) => readonly Mismatch[];

/** So many differences of a link get an example. The others are only named. */
const MOST_EXAMPLES = 20;
/** CEL is slow, so only this many of the smallest examples are judged by it. */
const MOST_JUDGED = 500;
const MOST_STEPS = 40;
const TRIED_AT_ONCE = 24;

/** The smallest object that was found whose answer still has the property. */
async function shrink(start: Answer, holds: (answer: Answer) => boolean): Promise<Answer> {
  let answer = start;
  let skipped = 0;
  for (let step = 0; step < MOST_STEPS; step++) {
    const smaller = [...shrinkObject(answer.way.source, answer.input, false)]
      .filter((object) => getAt(object, ["metadata", "name"]) && withDefaults(answer.way.source, object) === object)
      .slice(skipped, skipped + TRIED_AT_ONCE);
    if (smaller.length === 0) break;
    const next = answered(await answer.way.ask(smaller)).find(holds);
    [answer, skipped] = next ? [next, 0] : [answer, skipped + TRIED_AT_ONCE];
  }
  return answer;
}

function shown(value: Json | undefined): string {
  const text = value === undefined ? "nothing" : stringifyJson(value);
  return text.length > 600 ? `${text.slice(0, 600)}...` : text;
}

function given({ input }: Answer): string {
  const metadata = mapFields(input.metadata as JsonObject, (value) => (typeof value === "object" ? value : undefined));
  const body = mapFields(input, (value, key) => (GOVERNED.includes(key) ? undefined : value));
  return shown(Object.keys(metadata).length > 0 ? { metadata, ...body } : body);
}

/** Why a rule that explains other answers is only a comment. */
export async function describeRefutation({ rule, answer, holds }: Refutation, from: string): Promise<string> {
  const smallest = await shrink(answer, holds);
  const { way, output } = smallest;
  const place = rule.paths[way.to === from ? "left" : "right"] ?? [];
  const at = place.slice(0, place.findIndex((step) => typeof step === "number") >>> 0);
  const theirs = at.length === 0 ? shown(output.spec) : `${formatPath(at)} as ${shown(getAt(output, at))}`;
  return `it explains some answers, but not this one: for the ${way.from} object ${given(smallest)} the webhook gives ${theirs}`;
}

function noteOn(answer: Answer, compare: Compare): Note {
  const line = ({ path, ours, theirs }: Mismatch): string =>
    `  ${formatPath(path)}: the webhook gives ${shown(theirs)}, the rules give ${shown(ours)}`;
  const head = `Unexplained, from ${answer.way.from} to ${answer.way.to}${breaksCel(answer) ? ", in an object that breaks a CEL rule" : ""}`;
  return [`${head}: ${given(answer)}`, ...compare(answer).slice(0, 6).map(line)];
}

/** A note for each cause of a difference, with its smallest example. */
export async function describeDifferences(answers: Iterable<Answer>, compare: Compare): Promise<Note[]> {
  const placesIn = (answer: Answer): string[] =>
    compare(answer).map(({ path }) => `${groupPath(answer.way.target, path)} of ${answer.way.to}`);
  const size = ({ input }: Answer): number => stringifyJson(input).length;
  const differing = [...answers].filter((answer) => compare(answer).length > 0).sort((a, b) => size(a) - size(b));
  const invalid = new Set(differing.slice(0, MOST_JUDGED).filter(breaksCel));
  const named = new Set<string>();
  const notes: Note[] = [];
  const rest: string[] = [];
  for (const answer of differing.sort((a, b) => Number(invalid.has(a)) - Number(invalid.has(b)))) {
    for (const place of placesIn(answer)) {
      if (named.has(place)) continue;
      const holds = (other: Answer): boolean =>
        placesIn(other).includes(place) && (invalid.has(answer) || !breaksCel(other));
      const smallest = notes.length < MOST_EXAMPLES ? await shrink(answer, holds) : undefined;
      // An example that shows a place which has been named is one more form of that cause.
      if (smallest && !placesIn(smallest).some((other) => named.has(other))) notes.push(noteOn(smallest, compare));
      else rest.push(place);
      for (const other of smallest ? placesIn(smallest) : [place]) named.add(other);
    }
  }
  return rest.length > 0 ? [...notes, [`Also unexplained: ${rest.join(", ")}.`]] : notes;
}

/** Names the fields about which the webhook gave no answer at all. */
export function describeRefusals(observations: readonly Observation[]): Note[] {
  const refused = observations.filter(({ refusal }) => refusal !== undefined);
  if (refused.length === 0) return [];
  const taken = observations.filter(({ refusal }) => refusal === undefined);
  const topmost = ({ way, path }: Observation): string => {
    const isTaken = (depth: number): boolean =>
      taken.some((one) => one.way === way && startsWith(one.path, path.slice(0, depth + 1)));
    return `${formatPath(path.slice(0, 1 + path.findIndex((_, depth) => !isTaken(depth))))} of ${way.from}`;
  };
  const fields = [...new Set(refused.map(topmost))].join(", ");
  return [
    [`Not learned, since the webhook refused every object with ${fields}.`, `  It said: ${shown(refused[0]?.refusal)}`],
  ];
}
