import { conform } from "../crd/conform.ts";
import { type Schema, schemaAt } from "../crd/schema.ts";
import { formatPath } from "../json/path.ts";
import { removeAt, removeWhere, updateAt } from "../json/tree.ts";
import { clone, getOwn, isObject, isZero, type Json, type JsonObject, withField } from "../json/value.ts";
import { lazy } from "../lazy.ts";
import type { RemoveEffect, SupplyEffect } from "../rules/effects.ts";
import { compileExcess, withQuickCodecs } from "./allowance.ts";
import { passesTest, reportingAuthorCode, runAuthorCode } from "./author-code.ts";
import { copiedFieldsOf, withCopiedFields } from "./copied-fields.ts";
import type { Mapper } from "./copier.ts";
import { applyCustoms, workingCopy } from "./custom.ts";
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

function applyFill(
  object: JsonObject,
  { path, value }: SupplyEffect,
  root: Schema,
  source: () => JsonObject,
): JsonObject {
  const key = path.at(-1) as string;
  let supplied: [Json | undefined] | undefined;
  const supply = (): Json | undefined =>
    typeof value === "function"
      ? runAuthorCode("fill", formatPath(path), () => conform(schemaAt(root, path) as Schema, value(source())))
      : value;
  // Labels and annotations always have a place, whether or not the object has any.
  const start = path[0] === "metadata" ? 1 : path.length - 1;
  return updateAt(object, path.slice(0, start), (parent) => {
    const holder = start === path.length - 1 ? parent : (getOwn(parent, path[1] as string) ?? {});
    if (!isObject(holder) || getOwn(holder, key) !== undefined) return parent;
    supplied ??= [supply()];
    if (supplied[0] === undefined) return parent;
    const filled = withField(holder, key, clone(supplied[0]));
    return holder === parent ? filled : withField(parent as JsonObject, path[1] as string, filled);
  }) as JsonObject;
}

/** Whether the mapping gives another result with `unfilled`, which leaves out the values that no client chose. */
export function suppliesValues({ target, suppliedUnions }: Table): boolean {
  return target.fills.length > 0 || suppliedUnions.some(({ offersChoice }) => !offersChoice);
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
      const source = from.hidden.reduce(applyHide, removeAt(object, from.discarded));
      const copied = copiedFieldsOf(table, object);
      const read = removeAt(removeAt(source, from.consumed), copied);
      const mapRoot = isExcessive(read) ? mapQuickly() : mapFully;
      let mapped = removeAt(mapRoot(read) as JsonObject, neverWritten);
      const withDiscriminators = (target: JsonObject): JsonObject =>
        suppliedUnions.reduce((result, union) => supplyDiscriminator(result, union, unfilled), target);
      mapped = withDiscriminators(withCopiedFields(copied, object, mapped));
      for (const fill of unfilled ? [] : to.fills)
        mapped = applyFill(mapped, fill, to.schema, () => workingCopy(source));
      if (table.customs.length === 0) return mapped;
      // A custom function may be what sets a member.
      return withDiscriminators(withCopiedFields(copied, object, applyCustoms(table, source, mapped)));
    });
}
