import { startsWith } from "../../core/json/path.ts";
import { type Alignment, align, type Match, type Pair, type Scope, type Unmatched } from "./alignment.ts";
import { copies, type Field, isScalar, members, withDescendants } from "./field.ts";
import { likeness, type Signal, sharedDepth, shortlister, traitsOf } from "./likeness.ts";
import { beforeSeconds, translate } from "./translation.ts";
import { overlap, words } from "./words.ts";

/** The weight of evidence from which a move is worth an author's look. */
const LIKELY = 0.5;
/** Names that say little about a field when it is found inside an object that the other version lacks. */
const COMMON =
  /^(?:name|namespace|kind|apiVersion|group|key|value|type|enabled?|optional|uid|id|status|reason|message|port|path|url|labels|annotations|match\w+)$/;

/** A field that may have moved: an unmatched one, or one inside it. */
interface Candidate extends Unmatched {
  readonly inside: boolean;
  /** The unmatched field that it is, or is in. */
  readonly outermost: Field;
}

interface Scored extends Match {
  readonly score: number;
}

function candidates(
  { pairs, ...unmatched }: Alignment,
  side: "left" | "right",
  matches: readonly Match[],
): Map<Scope, Candidate[]> {
  const taken = matches.map((match) => match[side].path);
  // A field whose type clashes with its namesake's may have gone elsewhere, or into it.
  const clashing = pairs.filter(({ clash, match, left }) => clash && !match && left.path.at(-1) === left.name);
  const roots = [
    ...unmatched[side],
    ...clashing.map((parents) => ({ field: parents[side], scope: parents.scope, parents, siblings: [] })),
  ];
  const byScope = new Map<Scope, Candidate[]>();
  for (const root of roots) {
    const gone = taken.filter((path) => startsWith(path, root.field.path));
    const free = withDescendants(root.field).filter(
      ({ path }) => !gone.some((done) => startsWith(path, done) || startsWith(done, path)),
    );
    const found = byScope.get(root.scope) ?? [];
    found.push(...free.map((field) => ({ ...root, field, inside: field !== root.field, outermost: root.field })));
    byScope.set(root.scope, found);
  }
  return byScope;
}

function areSiblings(left: Candidate, right: Candidate): boolean {
  return left.parents === right.parents && !left.inside && !right.inside;
}

function placeSignals(left: Candidate, right: Candidate): Signal[] {
  if (areSiblings(left, right)) {
    const { siblings } = left;
    if (siblings.length === 2) return [{ weight: 0.5, evidence: "nothing else went or came here" }];
    const alike =
      siblings.length > 50
        ? siblings
        : siblings.filter((field) => copies(field, left.field) || copies(field, right.field));
    return [
      alike.length === 2
        ? { weight: 0.5, evidence: "no other of its type went or came here" }
        : { weight: 0.2, evidence: "same parent" },
    ];
  }
  const distance = left.field.path.length + right.field.path.length - 2 * sharedDepth(left.field, right.field);
  const common = ({ field, inside }: Candidate): boolean => inside && COMMON.test(field.name);
  const parentName = ({ field }: Candidate): Set<string> => new Set(traitsOf(field).pathWords.at(-2));
  const strangers = left.inside && right.inside && overlap(parentName(left), parentName(right)) === 0;
  return [
    { weight: (left.parents === right.parents ? 0.1 : 0) - 0.01 * distance },
    { weight: !strangers ? 0 : common(left) || common(right) ? -0.8 : -0.15 },
  ];
}

/** `timeout` beside `timeoutSeconds` is the one rename that the types imply. */
function isImplied(left: Candidate, right: Candidate): boolean {
  if (!areSiblings(left, right) || !left.parents.certain || left.field.type === right.field.type) return false;
  const inSeconds = (a: Field, b: Field): boolean => beforeSeconds(a.name)?.join() === words(b.name).join();
  const renamed = inSeconds(left.field, right.field) || inSeconds(right.field, left.field);
  return (
    renamed && isScalar(left.field) && isScalar(right.field) && translate(left.field, right.field)?.certain === true
  );
}

/** Two components of unrelated names that are built alike, such as `dex` and `imageUpdater`, share no field's meaning. */
function inLookalikes(left: Candidate, right: Candidate): boolean {
  const [a, b] = [traitsOf(left.outermost), traitsOf(right.outermost)];
  return (
    left.inside && right.inside && overlap(a.shape, b.shape) >= 0.5 && overlap(new Set(a.name), new Set(b.name)) === 0
  );
}

function score(left: Candidate, right: Candidate): Scored | undefined {
  const own = likeness(left.field, right.field);
  // That one field went where another came is no reason by itself to think that they are the same.
  if (!own?.some(({ evidence, weak }) => evidence && !weak) || inLookalikes(left, right)) return undefined;
  const signals = [...own, ...placeSignals(left, right)];
  const certain = isImplied(left, right);
  const sum = signals.reduce((total, { weight }) => total + weight, certain ? 10 : 0);
  if (sum < LIKELY) return undefined;
  const evidence = signals.flatMap((signal) => signal.evidence ?? []).join(", ");
  return { left: left.field, right: right.field, scope: left.scope, evidence, certain, score: sum };
}

/** The best first, each field once, and none inside another: what lies inside a move is looked at again afterwards. */
function choose(scored: Scored[]): Match[] {
  const used = new Set<Field>();
  const chosen = scored
    .sort((a, b) => b.score - a.score)
    .filter(({ left, right }) => !used.has(left) && !used.has(right) && used.add(left).add(right));
  const within = (inner: Field, outer: Field): boolean => inner !== outer && startsWith(inner.path, outer.path);
  const outermost = (side: "left" | "right", all: Scored[]): Scored[] =>
    all.filter((match) => !all.some((other) => within(match[side], other[side])));
  return outermost("right", outermost("left", chosen));
}

function likelyMoves(alignment: Alignment, matches: readonly Match[], structures: boolean): Match[] {
  const wanted = ({ field }: Candidate): boolean => !structures || members(field).size > 0;
  const targets = candidates(alignment, "right", matches);
  const scored: Scored[] = [];
  for (const [scope, sources] of candidates(alignment, "left", matches)) {
    const shortlist = shortlister(targets.get(scope)?.filter(wanted) ?? []);
    for (const left of sources.filter(wanted)) {
      for (const right of shortlist(left.field)) {
        const found = score(left, right);
        if (found) scored.push(found);
      }
    }
  }
  return choose(scored);
}

/** A name that stays while its meaning changes, and whose old or new meaning stands elsewhere under that name. */
function tradedPlaces(alignment: Alignment, known: readonly Match[]): Match[] {
  const pool = { left: candidates(alignment, "left", known), right: candidates(alignment, "right", known) };
  const marks = (field: Field): ReadonlySet<string> =>
    isScalar(field) ? traitsOf(field).topic : traitsOf(field).shape;
  const same = (a: Field, b: Field): boolean => a.type === b.type && overlap(marks(a), marks(b)) === 1;
  const trade = ({ left, right, scope }: Pair): Scored[] => {
    if (left.path.at(-1) !== left.name || marks(left).size < 3 || same(left, right)) return [];
    const namesakes = (side: "left" | "right", model: Field): Field[] =>
      (pool[side].get(scope) ?? [])
        .map(({ field }) => field)
        .filter((field) => field.name === model.name && field.path[0] === model.path[0] && same(field, model));
    const common = {
      scope,
      certain: false,
      score: 1,
      evidence: `same name and ${isScalar(left) ? "description" : "fields"}, unlike the two at ${left.text}`,
    };
    const [leaving, arriving] = [namesakes("right", left), namesakes("left", right)];
    return [
      ...leaving.map((namesake) => ({ ...common, left, right: namesake })),
      ...arriving.map((namesake) => ({ ...common, left: namesake, right })),
    ];
  };
  return choose(alignment.pairs.filter(({ match }) => !match).flatMap(trade));
}

/** A value that went one level down into an object that took its name, or the reverse. */
function nestings({ pairs }: Alignment, matches: readonly Match[]): Match[] {
  const holder = (value: Field, object: Field): Field | undefined => {
    const fitting = [...object.children.values()].filter(
      (child) => child.type !== "any" && copies(value, child) && !child.values === !value.values,
    );
    if (value.values ? value.children.size > 0 : value.type === "object") return undefined;
    return fitting.length === 1
      ? fitting[0]
      : fitting.find(({ name }) => /^(?:name|value|enabled|matchLabels)$/.test(name));
  };
  return pairs.flatMap(({ left, right, scope, translation }) => {
    if (
      translation ||
      matches.some((match) => startsWith(match.left.path, left.path) || startsWith(match.right.path, right.path))
    )
      return [];
    const [down, up] = [holder(left, right), holder(right, left)];
    const evidence = "an object took the place of a value, and this field of it has the value's type";
    return down || up ? [{ left: up ?? left, right: down ?? right, scope, evidence, certain: false }] : [];
  });
}

/** Aligns two versions, with the known moves and every likely one. Structures go first, and take their fields along. */
export function alignWithMoves(left: Field, right: Field, known: readonly Match[]): Alignment {
  const matches = [...known, ...tradedPlaces(align(left, right, known), known)];
  for (;;) {
    const alignment = align(left, right, matches);
    let found = likelyMoves(alignment, matches, true);
    if (found.length === 0) found = likelyMoves(alignment, matches, false);
    if (found.length === 0) found = nestings(alignment, matches);
    if (found.length === 0) return alignment;
    matches.push(...found);
  }
}
