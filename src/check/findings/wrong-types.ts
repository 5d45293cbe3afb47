import type { Conversion } from "../../core/convert/types.ts";
import { ANY, acceptsType, childSchema, type Schema, schemaAt } from "../../core/crd/schema.ts";
import { asPattern, formatPath, type Path } from "../../core/json/path.ts";
import { show } from "../laws/violation.ts";
import { type Finding, finding } from "../report.ts";
import type { AuthorCall } from "../running/watch.ts";

interface Mismatch {
  readonly path: Path;
  readonly actual: string;
  readonly expected: string;
}

/** A fraction for an integer, or null, is a value that the schema cannot hold, and no mistake about its type. */
function mismatch(schema: Schema | undefined, value: unknown, path: Path): Mismatch | undefined {
  if (schema === undefined || schema === ANY || value === undefined || value === null) return undefined;
  const numeric = typeof value === "number" || typeof value === "bigint";
  if (!acceptsType({ type: schema.type }, numeric ? 0 : value)) {
    const builtIn = Object.prototype.toString.call(value).slice("[object ".length, -1);
    return { path, actual: builtIn.toLowerCase(), expected: schema.type };
  }
  if (typeof value !== "object") return undefined;
  for (const [step, child] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    const below = mismatch(childSchema(schema, step), child, [...path, step]);
    if (below) return below;
  }
  return undefined;
}

/** What a call of an author's function has made, and where in its target version that goes. */
function outputOf({ effect, args, to }: AuthorCall, result: unknown): [unknown, Path] | undefined {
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
  const found = mismatch(schemaAt(conversion.schema(to), target), value, target);
  if (found === undefined) return undefined;
  const path = formatPath(asPattern(found.path));
  const input = effect.effect === "pair" ? ` for ${show(args[0])}` : "";
  const message = `${name} gives the type ${found.actual}${input}, but ${path} has the type ${found.expected} in ${to}`;
  const code = effect.effect === "code" ? "custom-wrong-type" : "wrong-type";
  return finding(code, { kind: conversion.kind, from: to, to: from, path, message });
}
