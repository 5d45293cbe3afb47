import type { Conversion } from "../../core/convert/types.ts";
import { ANY, acceptsType, type Schema, schemaAt } from "../../core/crd/schema.ts";
import { asPattern, formatPath, type Path } from "../../core/json/path.ts";
import { getAt } from "../../core/json/tree.ts";
import type { Json } from "../../core/json/value.ts";
import { show } from "../laws/violation.ts";
import { firstMisfit } from "../laws/well-typed.ts";
import { type Finding, finding } from "../report.ts";
import type { AuthorCall } from "../running/watch.ts";

/** A fraction for an integer, a null and an unknown field are left out of the result, and are no mistake about a type. */
function hasItsType(schema: Schema | undefined, value: unknown): boolean {
  if (schema === undefined || schema === ANY || value === undefined || value === null) return true;
  return acceptsType({ type: schema.type }, typeof value === "number" || typeof value === "bigint" ? 0 : value);
}

/** What a call of an author's function has made, and where in its target version that goes. */
function outputOf({ effect, args, to, isTest }: AuthorCall, result: unknown): [unknown, Path] | undefined {
  if (isTest) return undefined;
  if (effect.effect === "code") return [args[1], effect.to.path];
  if (effect.effect === "supply") return [result, effect.path];
  // A lookup such as `TABLE[text]` finds an inherited member for "constructor", which is left out like any other miss.
  if (effect.effect !== "pair" || (typeof args[0] === "string" && args[0] in Object.prototype)) return undefined;
  return [result, (effect.to.version === to ? effect.to : effect.from).path];
}

/** A value of the wrong type is left out of the result and its source is preserved, so no law would notice it. */
export function wrongTypeFinding(conversion: Conversion, call: AuthorCall, result: unknown): Finding | undefined {
  const { name, from, to, effect, args } = call;
  const [value, target] = outputOf(call, result) ?? [undefined, []];
  const below = firstMisfit(schemaAt(conversion.schema(to), target), value, hasItsType);
  if (below === undefined) return undefined;
  const pattern = asPattern([...target, ...below]);
  const [path, expected] = [formatPath(pattern), schemaAt(conversion.schema(to), pattern)?.type];
  const actual = Object.prototype.toString
    .call(getAt(value as Json, below))
    .slice("[object ".length, -1)
    .toLowerCase();
  const input = effect.effect === "pair" ? ` for ${show(args[0])}` : "";
  const message = `${name} gives the type ${actual}${input}, but ${path} has the type ${expected} in ${to}`;
  const code = effect.effect === "code" ? "custom-wrong-type" : "wrong-type";
  return finding(code, { from: to, to: from, path, message });
}
