import { conform } from "../crd/conform.ts";
import { type Schema, schemaAt } from "../crd/schema.ts";
import { formatPath } from "../json/path.ts";
import { getAt, putAt, removeAt, removeWhere, updateAt } from "../json/tree.ts";
import { clone, getOwn, isObject, isZero, type Json, type JsonObject, withField } from "../json/value.ts";
import { lazy } from "../lazy.ts";
import type { RemoveEffect } from "../rules/effects.ts";
import { compileExcess, withQuickCodecs } from "./allowance.ts";
import { passesTest, reportingAuthorCode, runAuthorCode } from "./author-code.ts";
import { copiedFieldsOf, withCopiedFields } from "./copied-fields.ts";
import type { Mapper } from "./copier.ts";
import { applyCustoms, workingCopy } from "./custom.ts";
import { type Supply, withoutDerived } from "./derived.ts";
import type { Pair } from "./pairs.ts";
import { scopeMapper } from "./scope.ts";
import type { SuppliedUnion, Table } from "./table.ts";

function applyHide(object: JsonObject, { path, when }: RemoveEffect): JsonObject {
  if (when === undefined) return removeAt(object, [path]);
  const place = formatPath(path);
  return removeWhere(object, path, (value) => passesTest("hide", place, when, value));
}

/** With `unfilled`, an empty member supplies nothing where a Go client may have written it unasked. */
function supplyDiscriminator(root: JsonObject, union: SuppliedUnion, unfilled?: boolean): JsonObject {
  const { path, discriminator, members, offersChoice } = union;
  return updateAt(root, path, (object) => {
    if (!isObject(object) || getOwn(object, discriminator) !== undefined) return object;
    const present = members.filter(({ field }) => (getOwn(object, field) ?? "") !== "");
    const empty = unfilled && !offersChoice ? undefined : present[0];
    const member = present.find(({ field }) => !isZero(getOwn(object, field))) ?? empty;
    return member ? withField(object, discriminator, member.value) : object;
  }) as JsonObject;
}

function applySupply(object: JsonObject, supply: Supply, root: Schema, source: () => JsonObject): JsonObject {
  const { path, value, derived, depth } = supply;
  const compute = (run: (source: JsonObject) => unknown): Json | undefined =>
    runAuthorCode(derived ? "derive" : "fill", formatPath(path), () =>
      conform(schemaAt(root, path) as Schema, run(source())),
    );
  let supplied: [Json | undefined] | undefined;
  const below = path.slice(depth);
  return updateAt(object, path.slice(0, depth), (parent) => {
    if (!isObject(parent) || (!derived && getAt(parent, below) !== undefined)) return parent;
    supplied ??= [typeof value === "function" ? compute(value) : value];
    return supplied[0] === undefined ? removeAt(parent, [below]) : putAt(parent, below, clone(supplied[0]));
  }) as JsonObject;
}

/** The source as an author's functions see it. */
function visibleSource({ source }: Table, object: JsonObject): JsonObject {
  return source.hidden.reduce(applyHide, removeAt(object, source.discarded));
}

/** The target with each derived field as the source gives it now. */
export function withDerived(table: Table, source: JsonObject, target: JsonObject): JsonObject {
  const { derived, schema } = table.target;
  if (derived.length === 0) return target;
  const visible = (): JsonObject => workingCopy(visibleSource(table, source));
  return reportingAuthorCode(source, () =>
    derived.reduce((rest, one) => applySupply(rest, one, schema, visible), target),
  );
}

/** Whether the mapping gives another result with `unfilled`, which leaves out the values that no client chose. */
export function suppliesValues({ target, suppliedUnions }: Table): boolean {
  return target.fills.length + target.derived.length > 0 || suppliedUnions.some(({ offersChoice }) => !offersChoice);
}

/** Compiles one direction of a link into a function over objects that have `metadata`. It preserves nothing. */
export function compileMapping(
  table: Table,
  apiVersion: string,
): (object: JsonObject, unfilled?: boolean) => JsonObject {
  const { source: from, target: to, suppliedUnions } = table;
  const mapperOf = (pairs: readonly Pair[]): Mapper =>
    scopeMapper({ source: from.schema, target: to.schema, pairs, at: [], apiVersion });
  const [mapFully, mapQuickly] = [mapperOf(table.pairs), lazy(() => mapperOf(withQuickCodecs(table.pairs)))];
  const isExcessive = compileExcess(table.pairs);
  const neverWritten = [...to.discarded, ...to.consumed];
  return (object, unfilled) =>
    reportingAuthorCode(object, () => {
      const source = visibleSource(table, object);
      const copied = copiedFieldsOf(table, object);
      const read = removeAt(removeAt(withoutDerived(from.derived, source), from.consumed), copied);
      const mapRoot = isExcessive(read) ? mapQuickly() : mapFully;
      let mapped = removeAt(withoutDerived(to.derived, mapRoot(read) as JsonObject), neverWritten);
      const withDiscriminators = (target: JsonObject): JsonObject =>
        suppliedUnions.reduce((result, union) => supplyDiscriminator(result, union, unfilled), target);
      mapped = withDiscriminators(withCopiedFields(copied, object, mapped));
      for (const fill of unfilled ? [] : to.fills)
        mapped = applySupply(mapped, fill, to.schema, () => workingCopy(source));
      // A custom function may be what sets a member.
      if (table.customs.length > 0)
        mapped = withDiscriminators(withCopiedFields(copied, object, applyCustoms(table, source, mapped)));
      return unfilled ? mapped : withDerived(table, object, mapped);
    });
}
