import { effectsOf } from "../../core/convert/routes.ts";
import { formatPath } from "../../core/json/path.ts";
import { updateAt } from "../../core/json/tree.ts";
import { equal, type Json, type JsonObject } from "../../core/json/value.ts";
import { Random } from "../../objects/random.ts";

import { literal } from "../../scaffold/code.ts";
import { type CheckedDirection, generatorFor, probeCount } from "../directions.ts";
import { type Finding, finding } from "../report.ts";
import { byRules, runAll, type Work } from "../running/driver.ts";

/** A function that reads neither, but only the name or the namespace, gives one value for the life of an object. */
const CONTENT = /\b(?:spec|status)\b/;

/**
 * The fields that only `to` has, and that a `fill` computes from values that can change. Once a client has written such a
 * field back, it is preserved, and no longer follows those values.
 */
export async function staleFillFindings(direction: CheckedDirection): Promise<Finding[]> {
  const { conversion, from, to } = direction;
  const fills = effectsOf(conversion, "supply", from, to).filter(
    ({ version, path, value, derived }) =>
      version === to && !derived && typeof value === "function" && conversion.translate(to, from, path).length === 0,
  );
  if (fills.length === 0) return [];
  const [generator, random] = [generatorFor(direction), new Random(1)];
  const { metadata } = generator.object(random, false);
  const objects = Array.from({ length: 5 * probeCount(direction) }, () => ({
    ...generator.object(random, false),
    metadata,
  }));
  function* convert(object: JsonObject): Work<JsonObject | undefined> {
    try {
      return yield byRules(object, to);
    } catch {
      // The laws report the failure.
      return undefined;
    }
  }
  const results = await runAll(conversion, (objects as JsonObject[]).map(convert), { patience: 4 });
  return fills.flatMap(({ path, value }) => {
    const values: Json[] = [];
    for (const result of results) updateAt(result ?? {}, path, (found) => void values.push(found));
    // No generated object may meet the function's condition, so it is enough that its source names spec or status.
    if (values.every((one) => equal(one, values[0])) && !CONTENT.test(String(value))) return [];
    const name = formatPath(path);
    const message =
      `${name} of ${to} is filled from values that can change, but keeps its old value once a client of ${to} has written it back\n` +
      `try: derive(${literal(to)}, ${literal(name)}, ...)`;
    return finding("stale-fill", { from: to, to: from, path: name, message });
  });
}
