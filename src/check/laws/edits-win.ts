import { formatPath, samePath } from "../../core/json/path.ts";
import { getAt, putAt } from "../../core/json/tree.ts";
import { equal, type JsonObject } from "../../core/json/value.ts";
import { withDefaults, withoutDiscarded, withoutPreserved } from "../../index.ts";
import { withoutAnyDefaults } from "./defaults.ts";
import type { Request, Steps } from "./driver.ts";
import { overriddenPlace } from "./edit-shows.ts";
import type { EditedLink } from "./edited-link.ts";
import { judgeHiddenFields } from "./hidden-fields.ts";
import { type Fault, show } from "./violation.ts";

function byRules(object: JsonObject, to: string): Request {
  return { object, to, preserve: false };
}

/** An object of A less what the link discards, which a `fill` may have supplied and which no law covers. */
function kept({ conversion, to, drops }: EditedLink, object: JsonObject): JsonObject {
  return drops ? withoutDiscarded(conversion, object, to) : object;
}

/** The objects of version A; see `Views`. */
type Sides = Readonly<Record<"source" | "held" | "sent" | "result", JsonObject>>;

/** Every fault of law 2, where `level` makes objects of B equal that differ only by the server's defaults. */
function* faultsOf(
  link: EditedLink,
  sides: Sides,
  shown: JsonObject,
  level: (object: JsonObject) => JsonObject,
): Steps<Fault[]> {
  const { conversion, from, to } = link;
  const { source, held, sent, result } = sides;
  const [read, edited] = [level(link.read), level(link.edited)];
  const found: Fault[] = [];

  if (!equal(result, sent) && !equal(shown, link.edited)) {
    const expressible = level(yield byRules(sent, to));
    const path = overriddenPlace(conversion.schema(to), { read, sent: edited, expressible, shown: level(shown) });
    if (path) {
      const values = `the client sent ${show(getAt(edited, path))}, and ${from} says ${show(getAt(shown, path))}`;
      found.push({ law: 2, path, message: `a hidden field overrides ${formatPath(path)} of ${to}: ${values}` });
    }
  }

  const before = equal(read, link.read) ? held : kept(link, yield byRules(read, from));
  const after = equal(edited, link.edited) ? sent : kept(link, yield byRules(edited, from));
  const { faults, losses } = judgeHiddenFields(
    { ...link, read, edited },
    { source, held, sent, result, before, after },
  );
  found.push(...faults.map((fault) => ({ ...fault, message: `in ${from}, ${fault.message}` })));

  for (const { path, value } of losses) {
    const fuller = yield byRules(putAt(result, path, value) as JsonObject, to);
    if (!equal(level(fuller), level(shown))) continue;
    const values = `${show(value)} became ${show(getAt(result, path))}`;
    found.push({ law: 2, path, message: `${formatPath(path)} of ${from} was not touched, and yet ${values}` });
  }
  return found;
}

/**
 * Law 2 on one link, given the source in A, the object in B before and after the edit, and the result in A; and law 7,
 * given whether the link added annotations. Each is stripped first, since an overridden edit would hide in them.
 */
export function* editFault(
  step: EditedLink,
  source: JsonObject,
  restored: JsonObject,
  annotated: boolean,
): Steps<Fault | undefined> {
  const { conversion, from, to } = step;
  const link = { ...step, read: withoutPreserved(step.read), edited: withoutPreserved(step.edited) };
  const result = kept(link, withoutPreserved(restored));
  const sent = kept(link, yield byRules(link.edited, from));
  // Without annotations, the way back of what was read is the round trip, which law 1 has compared with the source.
  const lossless = link.read === step.read && !link.drops;
  const held = lossless ? source : kept(link, yield byRules(link.read, from));
  if (equal(source, held)) {
    if (annotated) return { law: 7, message: `the object loses nothing in ${to}, and yet it gets an annotation` };
    if (equal(result, sent)) return undefined;
  }
  const sides = { source, held, sent, result };
  const shown = yield byRules(result, to);

  // "A value equal to a default counts as unedited" can be read by adding defaults or by removing them. The two differ
  // where an edit adds or deletes a default's parent, and only what is wrong by both readings is a fault.
  const adding = yield* faultsOf(link, sides, shown, (object) => withDefaults(conversion.schema(to), object));
  if (adding.length === 0) return undefined;
  const removing = yield* faultsOf(link, sides, shown, (object) => withoutAnyDefaults(conversion, from, to, object));
  return adding.find(({ path }) => removing.some((other) => samePath(other.path ?? [], path ?? [])));
}
