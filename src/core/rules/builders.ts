import type { Untyped } from "../crd/crd.ts";
import type { Json } from "../json/value.ts";
import { type AnyCodec, toCodec } from "./codecs/codec.ts";
import type { CustomFunctions, Link, Prefix, Rule, Source, VersionName } from "./types.ts";

type Any = Untyped[string];

/** Relates two versions. Left paths are spelled as in `from`, right paths as in `to`; all rules apply at once. */
export function link<
  Versions = Untyped,
  From extends VersionName<Versions> = VersionName<Versions>,
  To extends VersionName<Versions> = VersionName<Versions>,
>(
  from: From | `${string}/${From}`,
  to: To | `${string}/${To}`,
  rules: readonly Rule<NoInfer<Versions[From]>, NoInfer<Versions[To]>>[] = [],
): Link<Versions> {
  return { crdshift: "link", from, to, rules };
}

/** Renames, nests or lifts a field. Parents that the move empties disappear. */
export function move(from: string, to: string, codec?: AnyCodec): Rule {
  return { crdshift: "rule", rule: "move", from, to, codec: codec && toCodec(codec) };
}

/** Also writes a field of the left version to a second place of the right one. The way back does not read that place. */
export function copy(from: string, to: string, codec?: AnyCodec): Rule {
  return { crdshift: "rule", rule: "copy", from, to, codec: codec && toCodec(codec) };
}

/** A deprecated field feeds a successor that the left version has too. `prefer` decides where both are set. */
export function fold(from: string, to: string, options: { prefer: "old" | "new"; codec?: AnyCodec }): Rule {
  return {
    crdshift: "rule",
    rule: "fold",
    from,
    to,
    prefer: options?.prefer,
    codec: options?.codec && toCodec(options.codec),
  };
}

/** Supplies a field that `version` needs, where it is absent and its parent exists. */
export function fill<Left = Any, Right = Any>(
  version: string,
  path: string,
  value: Json | ((source: Source<Left> & Source<Right>) => unknown),
): Rule<Left, Right> {
  return { crdshift: "rule", rule: "fill", version, path, value };
}

/** The field is never carried over and never preserved, as for a password. */
export function discard(version: string, path: string): Rule {
  return { crdshift: "rule", rule: "discard", version, path };
}

/** `custom` may read the field, and it is then dropped, as for another framework's annotation. */
export function consume(version: string, path: string): Rule {
  return { crdshift: "rule", rule: "consume", version, path };
}

/** Names what identifies an item of a list whose schema declares no keys. */
export function listKey(version: string, path: string, fields: readonly string[]): Rule {
  return { crdshift: "rule", rule: "listKey", version, path, fields };
}

/** These fields of one object exclude each other: none is restored beside another that a client set. */
export function exclusive(version: string, path: string, fields: readonly string[]): Rule {
  return { crdshift: "rule", rule: "exclusive", version, path, fields };
}

/** This object's hidden fields are restored even when its last visible field is gone. */
export function keep(version: string, path: string): Rule {
  return { crdshift: "rule", rule: "keep", version, path };
}

/** The same rules below several prefixes. */
export function under(prefixes: string | readonly Prefix[], rules: readonly Rule[]): Rule {
  return { crdshift: "rule", rule: "under", prefixes: typeof prefixes === "string" ? [prefixes] : prefixes, rules };
}

/** Functions that run after the other rules and change `draft`. They must be synchronous and deterministic. */
export function custom<Left = Any, Right = Any>(functions: CustomFunctions<Left, Right>): Rule<Left, Right> {
  return { crdshift: "rule", rule: "custom", up: functions?.up, down: functions?.down };
}
