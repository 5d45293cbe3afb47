import { getOwn, isObject, type Json, type JsonObject } from "../../core/json/value.ts";
import { propertyKey, stringLiteral, upperCamel } from "./names.ts";

const OPEN = "x-kubernetes-preserve-unknown-fields";
const EMBEDDED = "x-kubernetes-embedded-resource";
const STRING = { type: "string" };
const STRING_MAP = { type: "object", additionalProperties: STRING };
const METADATA: JsonObject = {
  type: "object",
  [OPEN]: true,
  properties: { name: STRING, namespace: STRING, labels: STRING_MAP, annotations: STRING_MAP },
};

function literal(value: Json): string | undefined {
  if (typeof value === "string") return stringLiteral(value);
  return value === null || typeof value === "boolean" || Number.isSafeInteger(value) ? String(value) : undefined;
}

function listed(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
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
    const root = {
      ...schema,
      [EMBEDDED]: false,
      properties: { ...(isObject(schema.properties) && schema.properties), ...fixed },
      required: [...listed(schema.required), ...Object.keys(fixed)],
    };
    const prefix = upperCamel(version);
    return this.export(upperCamel(kind) + prefix, this.#members(root, prefix, schema[OPEN] === true));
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

  #members(schema: JsonObject, prefix: string, open: boolean): string[] {
    const fields: JsonObject = {
      ...(isObject(schema.properties) && schema.properties),
      ...(schema[EMBEDDED] === true && { apiVersion: STRING, kind: STRING, metadata: METADATA }),
    };
    const required = new Set(listed(schema.required));
    const members = Object.keys(fields)
      .sort()
      .map((key) => {
        const type = this.#union(getOwn(fields, key), prefix, key, false).join(" | ");
        return `${propertyKey(key)}${required.has(key) ? "" : "?"}: ${type}`;
      });
    return open || schema.additionalProperties ? [...members, "[key: string]: unknown"] : members;
  }

  #object(schema: JsonObject, prefix: string, field: string, open: boolean): string {
    if (isObject(schema.additionalProperties) && !isObject(schema.properties)) {
      return `{ [key: string]: ${this.#union(schema.additionalProperties, prefix, field, false).join(" | ")} }`;
    }
    const members = this.#members(schema, prefix, open);
    if (members.length <= 1 && !members[0]?.includes("{")) return `{ ${members[0] ?? "[key: string]: never"} }`;
    const body = block(members);
    const known = this.#names.get(body);
    if (known !== undefined) return known;
    const name = this.#claim(schema === METADATA ? "Metadata" : prefix + upperCamel(field).slice(0, 60));
    this.#names.set(body, name);
    this.#inner.push(`type ${name} = ${body};`);
    return name;
  }

  /** The alternatives of a schema's type. As in the API server, an open list makes its items open. */
  #union(schema: Json | undefined, prefix: string, field: string, inheritsOpen: boolean): string[] {
    if (!isObject(schema)) return ["unknown"];
    const nothing = schema.nullable === true ? ["null"] : [];
    const literals = listed(schema.enum).map(literal);
    if (literals.length > 0 && literals.every((text) => text !== undefined))
      return [...new Set([...literals, ...nothing])];
    if (schema["x-kubernetes-int-or-string"] === true) return ["number", "bigint", "string", ...nothing];
    const open = inheritsOpen || schema[OPEN] === true;
    const type = schema.type ?? (!open && isObject(schema.properties) ? "object" : undefined);
    switch (type) {
      case "string":
      case "boolean":
      case "number":
        return [type, ...nothing];
      case "integer":
        return schema.format === "int32" ? ["number", ...nothing] : ["number", "bigint", ...nothing];
      case "array": {
        const item = this.#union(schema.items, prefix, field, open);
        return [item.length > 1 ? `(${item.join(" | ")})[]` : `${item[0]}[]`, ...nothing];
      }
      case "object":
        return [this.#object(schema, prefix, field, open), ...nothing];
      default:
        return ["unknown"];
    }
  }
}

function block(members: readonly string[]): string {
  return `{\n${members.map((member) => `  ${member};\n`).join("")}}`;
}
