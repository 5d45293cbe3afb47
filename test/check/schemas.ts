export const string = { type: "string" };
export const short = { type: "string", maxLength: 20 };
export const int32 = { type: "integer", format: "int32" };
export const int64 = { type: "integer", format: "int64" };
export const boolean = { type: "boolean" };

export const object = (properties, more = {}) => ({ type: "object", properties, ...more });
export const list = (items, more = {}) => ({ type: "array", items, ...more });
export const map = (values, more = {}) => ({ type: "object", additionalProperties: values, ...more });
export const keyedBy = (...keys) => ({ "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": keys });

/** A CRD with these root fields in each version. The last version is stored. */
export function widgetCrd(versions) {
  const names = Object.keys(versions);
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "widgets.example.com" },
    spec: {
      group: "example.com",
      scope: "Namespaced",
      names: { kind: "Widget", plural: "widgets" },
      versions: names.map((name) => ({
        name,
        served: true,
        storage: name === names.at(-1),
        schema: { openAPIV3Schema: object(versions[name]) },
      })),
    },
  };
}

/** A CRD whose versions v1, v2 and so on have these fields in their spec. */
export function specs(...fields) {
  return widgetCrd(Object.fromEntries(fields.map((own, index) => [`v${index + 1}`, { spec: object(own) }])));
}

const FORMATS = [
  ...["bsonobjectid", "uri", "email", "hostname", "ipv4", "ipv6", "cidr", "mac", "uuid", "uuid3", "uuid4", "uuid5"],
  ...["isbn", "isbn10", "isbn13", "creditcard", "ssn", "hexcolor", "rgbcolor", "byte", "date", "date-time", "duration"],
];

export const PATTERNS = {
  folded: "^(?i)(mon|tues)day$",
  posix: "^[[:alpha:]]{3}-[[:digit:]]+$",
  unicode: "^\\p{Greek}+\\pN$",
  named: "\\A(?P<major>\\d+)\\.(?P<minor>\\d+?)\\z",
  quoted: "^\\Qa.b[c]\\E\\x{41}$",
  digest: "^sha256:[a-f0-9]{64}$",
};

/** One version with every keyword that a structural schema may have, apart from CEL. */
export const everyKeyword = widgetCrd({
  v1: {
    spec: object(
      {
        name: { type: "string", minLength: 3, maxLength: 8 },
        text: string,
        port: { "x-kubernetes-int-or-string": true, anyOf: [{ type: "integer" }, { type: "string" }] },
        big: int64,
        small: int32,
        stepped: { type: "integer", minimum: 10, maximum: 100, exclusiveMaximum: true, multipleOf: 5 },
        ratio: { type: "number", minimum: 0, maximum: 1, exclusiveMinimum: true },
        mode: { type: "string", enum: ["on", "off"] },
        maybe: { type: "string", nullable: true },
        flag: boolean,
        long: { type: "string", pattern: "^[a-z]+$", minLength: 30, maxLength: 32 },
        formats: object(Object.fromEntries(FORMATS.map((format) => [format, { type: "string", format }]))),
        patterns: object(
          Object.fromEntries(Object.entries(PATTERNS).map(([k, pattern]) => [k, { ...string, pattern }])),
        ),
        env: map(string),
        pair: map(int32, { minProperties: 2, maxProperties: 2 }),
        args: list(string, { maxItems: 3 }),
        tags: list(string, { "x-kubernetes-list-type": "set", minItems: 2 }),
        ports: list(
          object(
            { port: int32, protocol: { ...string, enum: ["TCP", "UDP"], default: "TCP" } },
            { required: ["port"] },
          ),
          keyedBy("port", "protocol"),
        ),
        source: object({ git: string, image: string }, { oneOf: [{ required: ["git"] }, { required: ["image"] }] }),
        address: { type: "string", anyOf: [{ format: "ipv4" }, { format: "ipv6" }] },
        other: { type: "string", not: { enum: ["a", "b"] } },
        open: object({ known: boolean }, { "x-kubernetes-preserve-unknown-fields": true }),
        anything: { "x-kubernetes-preserve-unknown-fields": true },
        template: {
          type: "object",
          "x-kubernetes-embedded-resource": true,
          "x-kubernetes-preserve-unknown-fields": true,
        },
      },
      { required: ["name"] },
    ),
  },
});
