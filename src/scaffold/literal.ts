import { isObject, type Json, type JsonObject } from "../core/json/value.ts";
import { propertyKey, stringLiteral } from "./generate/names.ts";

/** Escapes whatever could end a line of code, or hide or reorder it on the screen. */
export function oneLine(text: string): string {
  const escapeUnit = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(/[\p{C}\p{Zl}\p{Zp}]/gu, (character) => character.split("").map(escapeUnit).join(""));
}

function key(name: string): string {
  return name === "__proto__" ? '["__proto__"]' : propertyKey(name);
}

/** A value as TypeScript, on one line. */
export function literal(value: Json | readonly string[]): string {
  if (typeof value === "string") return stringLiteral(value);
  if (typeof value === "bigint") return `${value}n`;
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const fields = Object.entries(value).map(([name, inner]) => `${key(name)}: ${literal(inner)}`);
  return fields.length === 0 ? "{}" : `{ ${fields.join(", ")} }`;
}

/** An object as TypeScript, with a line for each of its fields, for a statement that starts at `indent`. */
export function objectLiteral(object: JsonObject, indent: string): string {
  const lines = Object.entries(object).map(([name, value]) => `${indent}  ${key(name)}: ${literal(value)},\n`);
  return `{\n${lines.join("")}${indent}}`;
}
