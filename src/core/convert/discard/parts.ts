import { conform } from "../../crd/conform.ts";
import { acceptsType, type Schema, schemaAt } from "../../crd/schema.ts";
import { asPattern, formatPath, matchesPrefix, type Path } from "../../json/path.ts";
import { removeAt, removeWhere, updateAt } from "../../json/tree.ts";
import type { Json, JsonObject } from "../../json/value.ts";
import { compileExcess, withQuickCodecs } from "../../mapping/allowance.ts";
import { reportingAuthorCode, runAuthorCode } from "../../mapping/author-code.ts";
import { type Pair, wholeCodec } from "../../mapping/pairs.ts";
import type { Table } from "../../mapping/table.ts";

// A codec may take a value apart, as `split` does with "user:password", and only one of those parts may be discarded.

/** The secrets that lie inside what the pair's codec gives, relative to that. */
function partsOf(pair: Pair, secrets: readonly Path[]): Path[] {
  const depth = pair.to.length;
  return secrets
    .filter((secret) => wholeCodec(pair) && secret.length > depth && matchesPrefix(pair.to, secret.slice(0, depth)))
    .map((secret) => secret.slice(depth));
}

function withoutPartsAt(table: Table, object: JsonObject, pair: Pair, parts: readonly Path[]): JsonObject {
  const codec = wholeCodec(pair);
  if (codec === undefined || parts.length === 0) return object;
  const source = schemaAt(table.source.schema, pair.from) as Schema;
  const target = schemaAt(table.target.schema, pair.to) as Schema;
  // Where the codec cannot find the parts, the secret may be anywhere in the value, and all of it must go.
  const unreadable = new Set<Json>();
  const rewrite = (value: Json): Json => {
    if (value === null) return value;
    const whole = codec.up(value, target);
    const rest = acceptsType(target, whole) ? removeAt<Json>(whole as Json, parts) : undefined;
    if (rest !== undefined && rest === whole) return value;
    const rewritten = rest === undefined ? undefined : conform(source, codec.down(rest, source));
    if (rewritten === undefined) unreadable.add(value);
    return rewritten ?? value;
  };
  const place = formatPath(asPattern(pair.from));
  const cleaned = runAuthorCode("the codec", place, () => updateAt(object, pair.from, rewrite) as JsonObject);
  return unreadable.size > 0 ? removeWhere(cleaned, pair.from, (value) => unreadable.has(value)) : cleaned;
}

/**
 * Compiles what removes these secrets of a direction's target from the values of its source that a codec takes apart.
 * Undefined if no secret lies in such a value.
 */
export function compilePartsRemover(
  table: Table,
  secrets: readonly Path[],
): ((object: JsonObject) => JsonObject) | undefined {
  if (table.pairs.every((pair) => partsOf(pair, secrets).length === 0)) return undefined;
  const isExcessive = compileExcess(table.pairs);
  return (object) =>
    reportingAuthorCode(object, () =>
      (isExcessive(object) ? withQuickCodecs(table.pairs) : table.pairs).reduce(
        (rest, pair) => withoutPartsAt(table, rest, pair, partsOf(pair, secrets)),
        object,
      ),
    );
}
