import type { Schema } from "../crd/schema.ts";
import { formatPath } from "../json/path.ts";
import { removeAt, updateAt } from "../json/tree.ts";
import { clone, getOwn, isObject, type Json, type JsonObject, mapFields, withField } from "../json/value.ts";
import { PRESERVED_PREFIX } from "../rules/reserved.ts";
import { AuthorException, authorFailure, runAuthorCode } from "./author-code.ts";
import { conform, conformResource } from "./conform.ts";
import { scopeMapper } from "./scope.ts";
import type { Fill, Table } from "./table.ts";

/** A copy for an author's code, which may change it at will. Field managers are large, and no converter's business. */
function workingCopy(object: JsonObject): JsonObject {
  const metadata = object.metadata as JsonObject;
  return clone({ ...object, metadata: withField(metadata, "managedFields", undefined) });
}

function applyFill(object: JsonObject, { path, schema, value }: Fill, source: () => JsonObject): JsonObject {
  const key = path.at(-1) as string;
  let supplied: [Json | undefined] | undefined;
  const supply = (): Json | undefined =>
    typeof value === "function"
      ? runAuthorCode("fill", formatPath(path), () => conform(schema, value(source())))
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

/** Takes what foreign code made of `mapped`, as far as the schema and the API server would. */
export function acceptDraft(schema: Schema, draft: JsonObject, mapped: JsonObject): JsonObject {
  const labels = getOwn(draft.metadata, "labels") as Json;
  const given = getOwn(draft.metadata, "annotations") as Json;
  const annotations = isObject(given)
    ? mapFields(given, (text, name) => (name.startsWith(PRESERVED_PREFIX) ? undefined : text))
    : given;
  const metadata = { ...(mapped.metadata as JsonObject), labels, annotations };
  return conformResource(
    schema,
    { ...draft, apiVersion: mapped.apiVersion as Json, kind: mapped.kind as Json, metadata },
    mapped,
  );
}

function applyCustoms(table: Table, source: JsonObject, mapped: JsonObject): JsonObject {
  return runAuthorCode("custom", undefined, () => {
    const draft = workingCopy(mapped);
    for (const run of table.customs) {
      const result: unknown = run(workingCopy(source), draft);
      if (
        result !== draft &&
        getOwn(result, "apiVersion") === draft.apiVersion &&
        getOwn(result, "kind") === draft.kind
      ) {
        throw new Error("it returned a new object. A custom function must change its draft.");
      }
      if (!(result instanceof Promise)) continue;
      result.catch(() => {});
      throw new Error("it is async. A custom function must be synchronous.");
    }
    return acceptDraft(table.target.schema, draft, mapped);
  });
}

/** Compiles one direction of a link into a function over objects that have `metadata`. It preserves nothing. */
export function compileMapping(
  table: Table,
  apiVersion: string,
): (object: JsonObject, unfilled?: boolean) => JsonObject {
  const { source: from, target: to } = table;
  const mapRoot = scopeMapper({ source: from.schema, target: to.schema, pairs: table.pairs, at: [] });
  const neverWritten = [...to.discarded, ...to.consumed];
  return (object, unfilled) => {
    try {
      const source = removeAt(object, from.discarded);
      let mapped = removeAt(mapRoot(removeAt(source, from.consumed)) as JsonObject, neverWritten);
      mapped = { ...mapped, apiVersion };
      for (const fill of unfilled ? [] : to.fills) mapped = applyFill(mapped, fill, () => workingCopy(source));
      return table.customs.length > 0 ? applyCustoms(table, source, mapped) : mapped;
    } catch (error) {
      throw error instanceof AuthorException ? authorFailure(error, object) : error;
    }
  };
}
