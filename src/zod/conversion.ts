import type { AmbiguousEdits } from "../core/convert/admit/admit.ts";
import { conversion as fromOpenApi, type Links } from "../core/convert/conversion.ts";
import type { Conversion } from "../core/convert/types.ts";
import type { Crd, Untyped } from "../core/crd/crd.ts";
import { DefinitionError, defining } from "../core/errors.ts";
import { isObject, type Json, mapFields } from "../core/json/value.ts";
import { refuseUnknown } from "./options.ts";
import { structural } from "./structural.ts";
import { isZodSchema } from "./zod-node.ts";

export interface ConversionOptions {
  /**
   * Versions that only the function has, each as the zod or OpenAPI schema of a whole object. Links may name them, and
   * nobody can ask for them.
   */
  readonly internal?: Readonly<Record<string, object>>;
  /**
   * With `drop`, admission lets an edit pass with a warning that may or may not have been meant to drop hidden values.
   *
   * @default "refuse"
   */
  readonly ambiguousEdits?: AmbiguousEdits;
}

/**
 * Defines how the versions of a CRD correspond, and throws a `DefinitionError` if that is wrong. `source` is the export
 * of a generated module, a `defineCrd` value, or a parsed CRD or Crossplane XRD, which leaves the objects untyped.
 *
 * @example
 * const users = conversion(customUser, [link("v1", "v2", [move("spec.username", "spec.user")])]);
 * users.convert({ apiVersion: "example.com/v1", kind: "CustomUser", spec: { username: "ada" } }, "v2");
 */
export function conversion<Versions = Untyped>(
  source: Crd<Versions> | object,
  links?: Links<NoInfer<Versions>>,
): Conversion<Versions>;
export function conversion<Versions = Untyped>(
  source: Crd<Versions> | object,
  links: Links<NoInfer<Versions> & Untyped>,
  options: ConversionOptions,
): Conversion<Versions>;
export function conversion(source: object, links?: Links<Untyped>, options?: ConversionOptions): Conversion {
  const defined = uncheckedConversion(source, links, options);
  // Reading the rules compiles them, which is what finds the wrong ones.
  for (const kind of [defined, defined.claim]) kind?.rules;
  return defined;
}

/** The same, except that the rules are checked when they are first used, and throw from that call. */
export function uncheckedConversion(
  source: object,
  links: Links<Untyped> = [],
  options: ConversionOptions = {},
): Conversion {
  const { internal, ambiguousEdits = "refuse" } = options;
  defining("the options of conversion", () => {
    refuseUnknown(options, ["internal", "ambiguousEdits"]);
    if (!["refuse", "drop"].includes(ambiguousEdits))
      throw new DefinitionError('ambiguousEdits is "refuse" or "drop".');
  });
  const toOpenApi = (schema: Json, name: string): Json =>
    isZodSchema(schema) ? defining(`internal version ${name}`, () => structural(schema, [])) : schema;
  return fromOpenApi(source, links, isObject(internal) ? mapFields(internal, toOpenApi) : internal, ambiguousEdits);
}
