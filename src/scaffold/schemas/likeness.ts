import { copies, type Field, isScalar, members } from "./field.ts";
import { beforeSeconds, translate } from "./translation.ts";
import {
  isNegative,
  opposed,
  overlap,
  sameOrAbbreviated,
  subjectWords,
  successorNames,
  synonymous,
  topic,
  words,
} from "./words.ts";

/** One reason to think that two fields are the same, or that they are not. */
export interface Signal {
  readonly weight: number;
  readonly evidence?: string;
  /** Unrelated fields often have this in common, so it only adds to other evidence. */
  readonly weak?: boolean;
}

/** What is compared of a field, worked out once. */
export interface Traits {
  readonly field: Field;
  readonly name: readonly string[];
  /** The words of each step of its path. */
  readonly pathWords: readonly (readonly string[])[];
  readonly topic: ReadonlySet<string>;
  /** The names of its members and of theirs. */
  readonly shape: ReadonlySet<string>;
  readonly values: ReadonlySet<string>;
  readonly successors: readonly string[];
}

const known = new WeakMap<Field, Traits>();

export function traitsOf(field: Field): Traits {
  const traits = known.get(field) ?? {
    field,
    name: beforeSeconds(field.name) ?? words(field.name),
    pathWords: field.path.map((step) => (typeof step === "string" ? words(step) : [])),
    topic: topic(field.description, field.name),
    shape: new Set(
      [...members(field)].flatMap(([name, member]) => [
        name,
        ...[...members(member).keys()].map((inner) => `${name}.${inner}`),
      ]),
    ),
    values: new Set(field.choices.map((value) => value.toLowerCase())),
    successors: successorNames(field.description),
  };
  known.set(field, traits);
  return traits;
}

export function sharedDepth(a: Field, b: Field): number {
  const depth = a.path.findIndex((step, index) => step !== b.path[index]);
  return depth < 0 ? a.path.length : depth;
}

/** Whether the description of one field names the other as its successor. */
export function isSuccessor(old: Field, next: Field): boolean {
  return traitsOf(old).successors.some((name) =>
    `.${next.text.replaceAll("[]", "").toLowerCase()}`.endsWith(`.${name}`),
  );
}

const REFERENCE_WORDS = words("secret config map ref reference name");

/** `tlsSecret` or `tlsSecretName` against `tlsRef.name` or `tlsSecretRef.name`. */
function refersAlike(plain: Traits, { field, pathWords }: Traits): boolean {
  const subject = (name: readonly string[]): string => name.filter((word) => !REFERENCE_WORDS.includes(word)).join();
  const reference = pathWords.at(-2) ?? [];
  return (
    field.name === "name" &&
    plain.field.type === "string" &&
    subject(plain.name) !== "" &&
    [plain.name, reference].every((name) => REFERENCE_WORDS.includes(name.at(-1) ?? "")) &&
    subject(plain.name) === subject(reference)
  );
}

/** A word of one name may have become a parent of the other, as in `keySize` and `privateKey.size`. */
function nameSignal(left: Traits, right: Traits): Signal | undefined {
  const depth = sharedDepth(left.field, right.field);
  const among = (list: readonly string[], other: readonly string[]): number =>
    list.filter((word) => other.some((candidate) => sameOrAbbreviated(word, candidate))).length;
  const subject = ({ field, name }: Traits): readonly string[] =>
    field.type === "boolean" ? subjectWords(name) : name;
  const wraps = ({ field, pathWords }: Traits, plain: Traits): boolean =>
    /^(?:name|value|enabled)$/.test(field.name) &&
    field.path.length > depth + 1 &&
    among(subject(plain), pathWords.at(-2) ?? []) === Math.max(1, subject(plain).length);
  if (refersAlike(left, right) || refersAlike(right, left)) {
    return { weight: 0.7, evidence: "a name against the name in a reference to the same thing" };
  }
  if (among(left.name, right.name) === 0) {
    if (synonymous(left.name, right.name)) return { weight: 0.3, evidence: "names of like meaning" };
    return wraps(left, right) || wraps(right, left)
      ? { weight: 0.55, evidence: "one is named like the other's parent" }
      : undefined;
  }
  if (left.name.join("") === right.name.join("")) return { weight: 0.6, evidence: "same name" };
  const withParents = ({ pathWords }: Traits): string[] => pathWords.slice(depth).flat();
  const share =
    (among(left.name, withParents(right)) + among(right.name, withParents(left))) /
    (left.name.length + right.name.length);
  return { weight: 0.55 * share, evidence: "similar name" };
}

function descriptionSignal(left: Traits, right: Traits): Signal | undefined {
  const length = Math.min(left.topic.size, right.topic.size);
  if (length === 0) return undefined;
  const share = overlap(left.topic, right.topic);
  if (share < 0.25) return length >= 3 ? { weight: -0.15 } : undefined;
  const weight = 0.65 * share * Math.min(1, (length + 1) / 4);
  // The descriptions of components follow one template, which their names alone fill in.
  const weak = left.shape.size > 0 && (share <= 0.95 || length < 4);
  return { weight, evidence: share > 0.95 ? "same description" : "similar description", weak };
}

function shapeSignal(left: Traits, right: Traits): Signal | undefined {
  if (left.shape.size + right.shape.size === 0) return undefined;
  const names = ({ field }: Traits): Set<string> => new Set(members(field).keys());
  const share = Math.max(overlap(left.shape, right.shape), 0.9 * overlap(names(left), names(right)));
  if (share < 0.35) return { weight: -0.45 };
  const weight = 0.6 * share * Math.min(1, Math.min(left.shape.size, right.shape.size) / 3);
  return { weight, evidence: share === 1 ? "same fields" : "similar fields", weak: true };
}

function constraintSignals(left: Traits, right: Traits): Signal[] {
  const signals: Signal[] = [];
  if (left.values.size > 0 && right.values.size > 0) {
    const share = overlap(left.values, right.values);
    signals.push(share >= 0.5 ? { weight: 0.3 * share, evidence: "shared values" } : { weight: -0.2 });
  }
  for (const keyword of ["pattern", "default"]) {
    const value = left.field.schema[keyword];
    if (value && value !== true && value === right.field.schema[keyword])
      signals.push({ weight: 0.15, evidence: `same ${keyword}` });
  }
  const [a, b] = [left.field, right.field];
  if (a.type === "int-or-string" && b.type === a.type) signals.push({ weight: 0.1 });
  if (isScalar(a) && (a.schema.format === "date-time") !== (b.schema.format === "date-time"))
    signals.push({ weight: -0.2 });
  return signals;
}

/**
 * Whether a move between two fields could invert a meaning. No list holds all opposites, so two switches must name the
 * same subject in the same words, and `negate()` must account for a negative in only one of them.
 */
export function mayInvert(left: Field, right: Field): boolean {
  const [a, b] = [traitsOf(left), traitsOf(right)];
  const depth = sharedDepth(left, right);
  const parents = ({ pathWords }: Traits): string[] => pathWords.slice(depth, -1).flat();
  if (opposed(parents(a), parents(b)) && parents(a).length > 0 && parents(b).length > 0) return true;
  if (left.type !== "boolean" && right.type !== "boolean")
    return opposed([...parents(a), ...a.name], [...parents(b), ...b.name]);
  if (left.type !== right.type) return false;
  const isCovered = (own: Traits, other: Traits): boolean =>
    subjectWords(own.name).every((word) =>
      [...other.pathWords.slice(0, -1).flat(), ...other.name].some((one) => synonymous([word], [one])),
    );
  return !isCovered(a, b) || !isCovered(b, a) || isNegative(parents(a)) !== isNegative(parents(b));
}

/** All that the two fields themselves say on whether one became the other; nothing if their types rule it out. */
export function likeness(left: Field, right: Field): Signal[] | undefined {
  if (mayInvert(left, right)) return undefined;
  const [a, b] = [traitsOf(left), traitsOf(right)];
  const signals = [nameSignal(a, b), descriptionSignal(a, b), shapeSignal(a, b), ...constraintSignals(a, b)];
  if (isSuccessor(left, right)) signals.push({ weight: 0.7, evidence: "the description names it as the successor" });
  if (left.path.length > 1 && right.path.length > 1 && left.path[0] !== right.path[0]) signals.push({ weight: -0.35 });
  const plain = copies(left, right);
  if (!plain && !signals.some((signal) => signal?.evidence)) return undefined;
  if (!plain || left.name === "apiVersion" || right.name === "apiVersion") {
    const translation = translate(left, right);
    if (!plain && !translation) return undefined;
    if (translation) signals.push({ weight: plain ? 0.4 : -0.05 });
  }
  return signals.filter((signal) => signal !== undefined);
}

const SHORTLIST = 40;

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
  if (targets.length <= SHORTLIST) return () => targets;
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
      .slice(0, SHORTLIST)
      .map(([target]) => target);
  };
}
