import { isObject, type Json } from "../core/json/value.ts";
import * as crdshift from "../index.ts";

// TypeScript source for values. Whatever text a CRD or a webhook supplies stays text in it.

/** An expression: its value, with which a rule is tried, and the source that is written for it. */
export class Code<Value = unknown> {
  readonly value: Value;
  readonly source: string;
  /** The exports of `crdshift` that the source names. */
  readonly imports: readonly string[];

  constructor(value: Value, source: string, imports: readonly string[] = []) {
    this.value = value;
    this.source = source;
    this.imports = imports;
  }
}

export type Argument = Json | Code | readonly Argument[] | { readonly [key: string]: Argument | undefined };

/** Escapes whatever could end a line of code, or hide or reorder it on the screen. */
export function oneLine(text: string): string {
  const escapeUnit = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(/[\p{C}\p{Zl}\p{Zp}]/gu, (character) => character.split("").map(escapeUnit).join(""));
}

function stringLiteral(text: string): string {
  // JSON text is mostly double quotes, which would all need a backslash.
  const quote = text.includes('"') ? "'" : '"';
  const escaped = text
    .replace(/\\/g, "\\\\")
    .replaceAll(quote, `\\${quote}`)
    .replace(/[\p{C}\p{Zl}\p{Zp}]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
  return quote + escaped + quote;
}

export function propertyKey(name: string): string {
  return /^[A-Za-z_$][\w$]*$/.test(name) ? name : stringLiteral(name);
}

/** The `key: value` of each field of an object literal. */
export function fieldLiterals(object: object): string[] {
  const key = (name: string): string => (name === "__proto__" ? '["__proto__"]' : propertyKey(name));
  return Object.entries(object).flatMap(([name, value]) =>
    value === undefined ? [] : `${key(name)}: ${literal(value)}`,
  );
}

/** A value as TypeScript, on one line. */
export function literal(value: Argument): string {
  if (value instanceof Code) return value.source;
  if (typeof value === "string") return stringLiteral(value);
  if (typeof value === "bigint") return `${value}n`;
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const fields = fieldLiterals(value);
  return fields.length === 0 ? "{}" : `{ ${fields.join(", ")} }`;
}

type Exports = typeof crdshift;
export type Builder = { [Name in keyof Exports]: Exports[Name] extends CallableFunction ? Name : never }[keyof Exports];

/** A call of a rule or a codec. Other calls may be its arguments, or the fields of one. */
export function call<Result = crdshift.Codec>(name: Builder, ...args: Argument[]): Code<Result> {
  const imports: string[] = [name];
  const evaluate = (argument: unknown): unknown => {
    if (argument instanceof Code) {
      imports.push(...argument.imports);
      return argument.value;
    }
    if (!isObject(argument)) return argument;
    return Object.fromEntries(Object.entries(argument).map(([key, field]) => [key, evaluate(field)]));
  };
  // biome-ignore lint/performance/noDynamicNamespaceImportAccess: any rule or codec may be named
  const build = crdshift[name] as (...values: unknown[]) => Result;
  return new Code(build(...args.map(evaluate)), `${name}(${args.map(literal).join(", ")})`, imports);
}

/** The codec with its sides exchanged. */
export function inverted(codec: Code<crdshift.Codec>): Code<crdshift.Codec> {
  return ["coerce()", "negate()"].includes(codec.source) ? codec : call("invert", codec);
}
