import type { Untyped } from "../crd/crd.ts";
import { type AnyCodec, toCodec } from "./codecs/codec.ts";
import type {
  CodecIn,
  FieldsIn,
  FillCheck,
  Filler,
  IfNested,
  KeysIn,
  LeftOf,
  LinkScope,
  MembersIn,
  ObjectOf,
  PlaceOf,
  PrefixesIn,
  RightOf,
  ScopeUnder,
  SideOf,
  Tested,
  VersionIn,
} from "./typed-arguments.ts";
import type { Any, FieldIn, ItemOf, PathIn, TypeAt } from "./typed-paths.ts";
import type { CustomFunctions, Link, Prefix, Rule, VersionName } from "./types.ts";

// The type parameters let the compiler check each argument against the CRD: see typed-arguments.ts.

/**
 * Relates two versions. Left paths are spelled as in `from`, right paths as in `to`; all rules apply at once.
 *
 * @example
 * link("v1", "v2", [move("spec.username", "spec.user")]);
 */
export function link<
  Versions = Untyped,
  From extends VersionName<Versions> = VersionName<Versions>,
  To extends VersionName<Versions> = VersionName<Versions>,
>(
  from: From | `${string}/${From}`,
  to: To | `${string}/${To}`,
  rules: readonly Rule<
    NoInfer<ObjectOf<Versions, From>>,
    NoInfer<ObjectOf<Versions, To>>,
    LinkScope<Versions, From, To>
  >[] = [],
): Link<Versions> {
  return { crdshift: "link", from, to, rules };
}

/**
 * Renames, nests or lifts a field. Parents that the move empties disappear.
 *
 * @example
 * move("spec.schedule", "spec.policy.schedule");
 */
export function move<S = Any, From extends string = string, To extends string = string, C extends AnyCodec = AnyCodec>(
  from: PathIn<LeftOf<S>, From>,
  to: PathIn<RightOf<S>, To>,
  codec?: CodecIn<S, From, To, C>,
): Rule<Any, Any, S> {
  return { crdshift: "rule", rule: "move", from, to, codec: codec && toCodec(codec as AnyCodec) };
}

/**
 * Also writes a field of the left version to a second place of the right one. The way back does not read that place.
 *
 * @example
 * copy("spec.timeout", "spec.join.timeout");
 */
export function copy<S = Any, From extends string = string, To extends string = string, C extends AnyCodec = AnyCodec>(
  from: PathIn<LeftOf<S>, From>,
  to: PathIn<RightOf<S>, To>,
  codec?: CodecIn<S, From, To, C>,
): Rule<Any, Any, S> {
  return { crdshift: "rule", rule: "copy", from, to, codec: codec && toCodec(codec as AnyCodec) };
}

/**
 * A deprecated field feeds a successor that the left version has too. `prefer` decides where both are set.
 *
 * @example
 * fold("spec.minReplicas", "spec.autoscaler.minReplicas", { prefer: "new" });
 */
export function fold<S = Any, From extends string = string, To extends string = string, C extends AnyCodec = AnyCodec>(
  from: PathIn<LeftOf<S>, From>,
  to: PathIn<RightOf<S>, To>,
  options: { prefer: "old" | "new"; codec?: CodecIn<S, From, To, C> },
): Rule<Any, Any, S> {
  return {
    crdshift: "rule",
    rule: "fold",
    from,
    to,
    prefer: options?.prefer,
    codec: options?.codec && toCodec(options.codec as AnyCodec),
  };
}

/**
 * Supplies a field that `version` needs, where it is absent and its parent exists.
 *
 * @example
 * fill("v2", "spec.target.namespace", (source) => source.metadata?.namespace);
 */
export function fill<
  Left = Any,
  Right = Any,
  S = Any,
  V extends string = string,
  P extends string = string,
  const Value extends Filler<Left, Right> = Filler<Left, Right>,
>(
  version: VersionIn<S, V>,
  path: PathIn<SideOf<S, V>, P>,
  value: Value & FillCheck<PlaceOf<S, V, P>, Value>,
): Rule<Left, Right, S> {
  return { crdshift: "rule", rule: "fill", version, path, value };
}

/**
 * The field is never carried over and never preserved, as for a password.
 *
 * @example
 * discard("v1", "spec.password");
 */
export function discard<S = Any, V extends string = string, P extends string = string>(
  version: VersionIn<S, V>,
  path: PathIn<SideOf<S, V>, P>,
): Rule<Any, Any, S> {
  return { crdshift: "rule", rule: "discard", version, path };
}

/**
 * `custom` may read the field, and it is then dropped, as for another framework's annotation.
 *
 * @example
 * consume("v1", 'metadata.annotations["example.com/conversion-data"]');
 */
export function consume<S = Any, V extends string = string, P extends string = string>(
  version: VersionIn<S, V>,
  path: PathIn<SideOf<S, V>, P>,
): Rule<Any, Any, S> {
  return { crdshift: "rule", rule: "consume", version, path };
}

/**
 * Names what identifies an item of a list whose schema declares no keys. A field may be nested, as `"ref.name"` is.
 *
 * @example
 * listKey("v2", "spec.volumes", ["name"]);
 */
export function listKey<
  S = Any,
  V extends string = string,
  P extends string = string,
  const Fields extends readonly string[] = readonly string[],
>(
  version: VersionIn<S, V>,
  path: PathIn<SideOf<S, V>, P>,
  fields: KeysIn<ItemOf<PlaceOf<S, V, P>>, Fields>,
): Rule<Any, Any, S> {
  return { crdshift: "rule", rule: "listKey", version, path, fields };
}

/**
 * These fields of one object exclude each other: none is restored beside another that a client set.
 *
 * @example
 * exclusive("v2", "spec", ["password", "passwordSecret"]);
 */
export function exclusive<
  S = Any,
  V extends string = string,
  P extends string = string,
  const Fields extends readonly string[] = readonly string[],
>(
  version: VersionIn<S, V>,
  path: PathIn<SideOf<S, V>, P>,
  fields: FieldsIn<PlaceOf<S, V, P>, Fields>,
): Rule<Any, Any, S> {
  return { crdshift: "rule", rule: "exclusive", version, path, fields };
}

/**
 * This object's hidden fields are restored even when its last visible field is gone.
 *
 * @example
 * keep("v2", "spec.policy");
 */
export function keep<S = Any, V extends string = string, P extends string = string>(
  version: VersionIn<S, V>,
  path: PathIn<SideOf<S, V>, P>,
): Rule<Any, Any, S> {
  return { crdshift: "rule", rule: "keep", version, path };
}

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
): Rule<Any, Any, S> {
  return { crdshift: "rule", rule: "union", version, path, discriminator, members };
}

/**
 * The value is not shown in the other version, even if that could hold it, and is preserved. With `when`, that goes
 * only for a value, or for each item of a list, for which `when` holds.
 *
 * @example
 * hide("v2", "spec.triggers", (trigger) => trigger.type === "Image");
 */
export function hide<S = Any, V extends string = string, P extends string = string>(
  version: VersionIn<S, V>,
  path: PathIn<SideOf<S, V>, P>,
  when?: (value: Tested<PlaceOf<S, V, P>, P>) => unknown,
): Rule<Any, Any, S> {
  return { crdshift: "rule", rule: "hide", version, path, when };
}

/**
 * The same rules below several prefixes.
 *
 * @example
 * under(["spec.steps[]", "spec.sidecars[]"], [move("resources", "computeResources")]);
 */
export function under<S = Any, const Prefixes extends string | readonly Prefix[] = string | readonly Prefix[]>(
  prefixes: PrefixesIn<S, Prefixes>,
  rules: readonly Rule<Any, Any, ScopeUnder<S, Prefixes>>[],
): Rule<Any, Any, S> {
  const list = (typeof prefixes === "string" ? [prefixes] : prefixes) as readonly Prefix[];
  return { crdshift: "rule", rule: "under", prefixes: list, rules };
}

/**
 * Functions that run after the other rules and change `draft`. They must be synchronous and deterministic. Inside
 * `under` they run on each value at the prefix, and otherwise on the whole object.
 *
 * @example
 * custom({
 *   up(source, draft) {
 *     if (source.spec?.replicas === 0) draft.spec = { ...draft.spec, paused: true };
 *   },
 * });
 */
export function custom<Left = Any, Right = Any, S = Any>(
  functions: CustomFunctions<IfNested<S, LeftOf<S>, Left>, IfNested<S, RightOf<S>, Right>>,
): Rule<Left, Right, S> {
  const { up, down } = (functions ?? {}) as CustomFunctions<Any, Any>;
  return { crdshift: "rule", rule: "custom", up, down };
}
