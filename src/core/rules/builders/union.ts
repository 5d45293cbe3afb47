import { acceptsType } from "../../crd/schema.ts";
import { isObject } from "../../json/value.ts";
import { keyAs } from "../codecs/enum-map.ts";
import { checkEnum, quote, resolveBelow } from "../resolve-path.ts";
import { defineRule, demand, describe, placeOf, type Rule } from "../rule.ts";
import type { Checked, MayFit, PlaceOf, SideOf, VersionIn } from "../typed-arguments.ts";
import type { Any, FieldIn, PathIn, TypeAt } from "../typed-paths.ts";

/** Values of the discriminator, each with a field of the object. */
type MembersIn<T, Tag, Given extends Readonly<Record<string, string>>> = Checked<
  Given,
  {
    readonly [Value in keyof Given]: MayFit<Value, Tag> extends true
      ? FieldIn<T, Given[Value]>
      : [Extract<Tag, string>] extends [never]
        ? FieldIn<T, Given[Value]>
        : `The discriminator has no value ${Value & string}`;
  }
>;

/**
 * One object whose `discriminator` says which of its members is set. Where the other version has no discriminator, it
 * is supplied from the member. A hidden member is restored only while the discriminator names it.
 *
 * @example
 * union("v2", "spec.source", "type", { Git: "git", Oci: "oci" });
 */
export function union<
  S = Any,
  V extends string = string,
  P extends string = string,
  D extends string = string,
  const Members extends Readonly<Record<string, string>> = Record<string, string>,
>(
  version: VersionIn<S, V>,
  path: PathIn<SideOf<S, V>, P>,
  discriminator: FieldIn<PlaceOf<S, V, P>, D>,
  members: MembersIn<PlaceOf<S, V, P>, TypeAt<NonNullable<PlaceOf<S, V, P>>, D>, Members>,
): Rule<S> {
  const table = members as unknown as Readonly<Record<string, string>>;
  return defineRule("union", { version, path, discriminator, members }, (site) => {
    const object = site.at(version, path);
    demand(
      typeof discriminator === "string" && isObject(table) && Object.keys(table).length > 0,
      'union needs a discriminator and its members, as in union("v2", "spec.source", "type", { Git: "git" }).',
    );
    const tag = resolveBelow(object, discriminator);
    const checked = Object.entries<string>(table).map(([key, field]) => {
      const [value, shown] = [keyAs(key, tag.schema), JSON.stringify(key)];
      demand(acceptsType(tag.schema, value), `${quote(tag.path)} is ${tag.schema.type}, and cannot hold ${shown}.`);
      checkEnum(tag, value);
      demand(typeof field === "string" && field !== discriminator, `${shown} must name a member's field.`);
      resolveBelow(object, field);
      return { value, field };
    });
    const detail = `${discriminator}: ${checked.map(({ value, field }) => `${value} is ${field}`).join(", ")}`;
    return {
      description: describe("union", object, detail),
      effects: [{ effect: "hint", ...placeOf(object), union: { discriminator, members: checked } }],
    };
  });
}
