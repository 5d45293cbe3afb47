import { ANY_SHAPE, PRESERVE_UNKNOWN, readRoot, type Shape, withProperties } from "../../core/crd/openapi.ts";
import { isObject, type Json, type JsonObject } from "../../core/json/value.ts";
import { literal, propertyKey } from "../code.ts";

const STRING = { type: "string" };
const STRING_MAP = { type: "object", additionalProperties: STRING };
const METADATA: JsonObject = {
  type: "object",
  [PRESERVE_UNKNOWN]: true,
  properties: { name: STRING, namespace: STRING, labels: STRING_MAP, annotations: STRING_MAP },
};

/** The letters and digits of any text, each word with a capital. */
export function upperCamel(text: string): string {
  return (text.match(/[A-Za-z0-9]+/g) ?? []).map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join("");
}

function literalType(value: Json): string | undefined {
  if (typeof value === "string") return literal(value);
  return value === null || typeof value === "boolean" || Number.isSafeInteger(value) ? String(value) : undefined;
}

function asEmbedded(node: JsonObject): JsonObject {
  return withProperties(node, { apiVersion: STRING, kind: STRING, metadata: METADATA });
}

/** Writes OpenAPI schemas as TypeScript. Equal objects share one declaration, which keeps a large CRD's module small. */
export class TypeWriter {
  /** Each declared name, by its body. */
  readonly #names: Map<string, string> = new Map();
  readonly #taken: Set<string> = new Set(["Crd"]);
  readonly #inner: string[] = [];
  readonly #exported: string[] = [];

  /** Exports a type, under a numbered name if the wanted one is taken. */
  export(wanted: string, members: readonly string[]): string {
    const name = this.#claim(wanted);
    this.#exported.push(`export type ${name} = ${block(members)};`);
    return name;
  }

  /** Exports the type of one version's objects. */
  resource(kind: string, group: string, version: string, schema: JsonObject): string {
    const fixed = { apiVersion: { enum: [`${group}/${version}`] }, kind: { enum: [kind] }, metadata: METADATA };
    const root = readRoot(withProperties(schema, fixed, Object.keys(fixed)), asEmbedded);
    const prefix = upperCamel(version);
    return this.export(upperCamel(kind) + prefix, this.#members(root, prefix));
  }

  get exported(): readonly string[] {
    return this.#exported;
  }

  get inner(): readonly string[] {
    return this.#inner;
  }

  #claim(wanted: string): string {
    let name = wanted;
    for (let number = 2; this.#taken.has(name); number++) name = `${wanted}_${number}`;
    this.#taken.add(name);
    return name;
  }

  #members({ names, properties, required, values }: Shape, prefix: string): string[] {
    const members = names.toSorted().map((key) => {
      const type = this.#union(properties.get(key) as Shape, prefix, key).join(" | ");
      return `${propertyKey(key)}${required.includes(key) ? "" : "?"}: ${type}`;
    });
    return values ? [...members, "[key: string]: unknown"] : members;
  }

  #object(shape: Shape, prefix: string, field: string): string {
    if (shape.values && !isObject(shape.node.properties)) {
      return `{ [key: string]: ${this.#union(shape.values, prefix, field).join(" | ")} }`;
    }
    const members = this.#members(shape, prefix);
    if (members.length <= 1 && !members[0]?.includes("{")) return `{ ${members[0] ?? "[key: string]: never"} }`;
    const body = block(members);
    const known = this.#names.get(body);
    if (known !== undefined) return known;
    const name = this.#claim(shape.node === METADATA ? "Metadata" : prefix + upperCamel(field).slice(0, 60));
    this.#names.set(body, name);
    this.#inner.push(`type ${name} = ${body};`);
    return name;
  }

  /** The alternatives of a shape's type. */
  #union(shape: Shape, prefix: string, field: string): string[] {
    const nothing = shape.nullable ? ["null"] : [];
    const literals = shape.enum?.map(literalType) ?? [];
    if (literals.length > 0 && literals.every((text) => text !== undefined))
      return [...new Set([...literals, ...nothing])];
    switch (shape.type) {
      case "int-or-string":
        return ["number", "bigint", "string", ...nothing];
      case "string":
      case "boolean":
      case "number":
        return [shape.type, ...nothing];
      case "integer":
        return shape.node.format === "int32" ? ["number", ...nothing] : ["number", "bigint", ...nothing];
      case "array": {
        const item = this.#union(shape.items ?? ANY_SHAPE, prefix, field);
        return [item.length > 1 ? `(${item.join(" | ")})[]` : `${item[0]}[]`, ...nothing];
      }
      case "object":
        return [this.#object(shape, prefix, field), ...nothing];
      case "any":
        return ["unknown"];
    }
  }
}

function block(members: readonly string[]): string {
  return `{\n${members.map((member) => `  ${member};\n`).join("")}}`;
}
