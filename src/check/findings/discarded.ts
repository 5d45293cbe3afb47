import { partlyDiscarded, routedPairs, withEffects } from "../../core/convert/routes.ts";
import type { Conversion } from "../../core/convert/types.ts";
import { schemaAt } from "../../core/crd/schema.ts";
import { firstDifference } from "../../core/json/diff.ts";
import { asPattern, formatPath, type Path } from "../../core/json/path.ts";
import { updateAt } from "../../core/json/tree.ts";
import { equal, isObject, type Json, type JsonObject, mapFields } from "../../core/json/value.ts";
import { effectsIn } from "../../core/rules/effects.ts";
import { ruleFocus } from "../../objects/focus.ts";
import { ObjectGenerator } from "../../objects/generator.ts";
import { Random, seedFor } from "../../objects/random.ts";
import { probeObjects } from "../directions.ts";
import { type Finding, finding } from "../report.ts";
import { runAll, type Work } from "../running/driver.ts";
import type { Subject } from "../subjects.ts";

/** Two markers of one length, with no character in the same place: any part, encoding or hash of them differs. */
const MARKERS = [
  { text: "crdshift-marker-0", number: 731 },
  { text: "PLANTED_IN_CHECK1", number: 482 },
] as const;

function marked(value: Json, marker: (typeof MARKERS)[number]): Json {
  if (Array.isArray(value)) return value.map((item) => marked(item, marker));
  if (isObject(value)) return mapFields(value, (field) => marked(field, marker));
  if (typeof value === "boolean") return marker === MARKERS[0];
  return typeof value === "string" ? marker.text : value === null ? null : marker.number;
}

/** The first place of the result that depends on the value at `path`. It converts hop by hop, as clusters may. */
function* leak(object: JsonObject, path: Path, route: readonly string[], preserve: boolean): Work<Path | undefined> {
  const results: JsonObject[] = [];
  try {
    for (const marker of MARKERS) {
      let current = updateAt(object, path, (value) => marked(value, marker)) as JsonObject;
      if (equal(current, object)) return undefined;
      for (const to of route.slice(1)) current = yield { object: current, to, preserve };
      results.push(current);
    }
  } catch {
    // A marker need not be valid, so failing on it is no fault.
    return undefined;
  }
  const [one, other] = preserve ? results.map(({ metadata }) => ({ metadata: metadata ?? {} })) : results;
  return firstDifference(one, other);
}

/** Finds discarded values that an author's code copies, on the link that discards them or on one before it. */
export async function markerFindings({ conversion, manifest }: Subject, seed: number): Promise<Finding[]> {
  const discards = conversion.rules.flatMap((rule) =>
    effectsIn([rule], "remove")
      .filter(({ fate }) => fate === "discarded")
      .map(({ version, path }) => ({ version, path, to: version === rule.link.from ? rule.link.to : rule.link.from })),
  );
  if (discards.length === 0) return [];
  // Only with `consume` in place of `discard` does a custom function get the value that it asks for. A `copy` says in so many
  // words that the value lives on, which is a fault only if that copy ends in an annotation.
  const open = withEffects(conversion, (effect) => {
    if (effect.effect === "pair" && effect.keepsSource) return [];
    return effect.effect === "remove" && effect.fate === "discarded" ? { ...effect, fate: "consumed" } : effect;
  });
  const findings: Finding[] = [];
  for (const { version, path: own, to } of discards) {
    const routes = conversion.versions.flatMap((from) => {
      const route = conversion.route(from, to);
      return route?.at(-2) === version && conversion.route(version, from) ? [route] : [];
    });
    // A leak near the discarding link shows on every longer route too, so the first is the one to report.
    for (const route of routes.sort((a, b) => a.length - b.length)) {
      const from = route[0] as string;
      const [path] =
        from === version
          ? [own]
          : conversion
              .translate(version, from, own)
              .filter(({ exact }) => exact)
              .map((one) => one.path);
      if (path === undefined) continue;
      const generator = new ObjectGenerator(manifest, from, ruleFocus(conversion, manifest, from));
      const random = new Random(seedFor(seed, from));
      const count = conversion.external ? 8 : 200;
      // Code may copy the value only beside some other field, so half of the objects aim elsewhere too.
      const broad = Array.from({ length: count }, () =>
        generator.object(random, false, generator.aimAt(path, random, generator.aim(random))),
      );
      const objects = [...probeObjects(generator, path, count), ...broad];
      const landingIn = async (tried: Conversion, preserve: boolean): Promise<Path | undefined> =>
        (
          await runAll(
            tried,
            objects.map((object) => leak(object, path, route, preserve)),
            { patience: 4 },
          )
        ).find(Boolean);
      const landing = (await landingIn(open, false)) ?? (await landingIn(conversion, true));
      if (landing === undefined) continue;
      const [source, target] = [formatPath(path), formatPath(asPattern(landing))];
      const message = `${source} of ${from} is discarded on the way to ${to}, but a marker planted there is copied to ${target}`;
      findings.push(finding("discarded-value-copied", { from, to, path: source, message }));
      break;
    }
  }
  return findings;
}

/** Text that a codec cannot take apart is dropped whole, since a discarded part may be anywhere in it. */
export function unparsedTextFindings(conversion: Conversion): Finding[] {
  const findings = new Map<string, Finding>();
  const distance = ([from, to]: [string, string]): number => conversion.route(from, to)?.length ?? 0;
  for (const [from, to] of routedPairs(conversion).sort((a, b) => distance(a) - distance(b))) {
    for (const text of partlyDiscarded(conversion, from, to)) {
      const path = formatPath(text);
      const type = schemaAt(conversion.schema(from), text)?.type;
      if (type === "object" || type === "array" || findings.has(`${from} ${path}`)) continue;
      const message = `${path} of ${from} has a part that is discarded on the way to ${to}, so text that its codec cannot parse is dropped whole`;
      findings.set(`${from} ${path}`, finding("discard-in-text", { from, to, path, message }));
    }
  }
  return [...findings.values()];
}
