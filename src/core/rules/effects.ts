import type { Path } from "../json/path.ts";
import type { Json } from "../json/value.ts";
import type { CodecDefinition } from "./codecs/definition.ts";
import type { Any } from "./typed-paths.ts";

// Every rule compiles into these few effects. The mapper and the tools read them, and never ask which rule made them.

/** A path in one of a link's two versions. */
export interface Place {
  readonly version: string;
  readonly path: Path;
}

/** A constant that is written with a value. Its path starts some levels above the value's own place. */
export interface Companion {
  readonly levelsUp: number;
  readonly path: Path;
  readonly value: Json;
}

/** How a value gets from one place to another. Unless one of the first two flags is set, it also goes the way back. */
export interface Pairing {
  /** The source also goes where it would without this pair. */
  readonly keepsSource?: boolean;
  /** The target also has a source of its own. */
  readonly sharesTarget?: boolean;
  /** It writes only where nothing else has. */
  readonly ifAbsent?: boolean;
  readonly codec?: CodecDefinition;
  /** The test that a value must pass to be written. */
  readonly when?: (value: Any) => unknown;
  readonly companions?: readonly Companion[];
}

/** A place of the link's first version feeds one of its second. */
export interface PairEffect extends Pairing {
  readonly effect: "pair";
  readonly from: Place;
  readonly to: Place;
}

/** A place is not carried to the other version. */
export interface RemoveEffect extends Place {
  readonly effect: "remove";
  /** Only a hidden value is preserved, and only a consumed one is shown to code. A discarded one leaves no trace. */
  readonly fate: "hidden" | "discarded" | "consumed";
  /** The test that a value must pass to be hidden. */
  readonly when?: (value: Any) => unknown;
}

/** A field that is absent after a conversion to its version gets a value. */
export interface SupplyEffect extends Place {
  readonly effect: "supply";
  /** A constant, or a function of the whole source object. */
  readonly value: Json | ((source: Any) => unknown);
  /** It replaces whatever is there, and makes missing parents. No client's value counts in such a place. */
  readonly derived?: boolean;
}

export interface Union {
  readonly discriminator: string;
  /** Each value of the discriminator with the field that it names. */
  readonly members: readonly { readonly value: Json; readonly field: string }[];
}

/** A fact about a place that its schema does not state, by which hidden values are restored rightly. */
export interface HintEffect extends Place {
  readonly effect: "hint";
  /** The fields that identify an item of this list. */
  readonly keys?: readonly string[];
  /** Fields of this object that exclude each other. */
  readonly exclusive?: readonly string[];
  /** This object never counts as deleted. */
  readonly lasting?: boolean;
  readonly union?: Union;
}

/** An author's function changes the draft, in one direction: at each value of its two paths, which may be the roots. */
export interface CodeEffect {
  readonly effect: "code";
  readonly from: Place;
  readonly to: Place;
  readonly run: (source: Any, draft: Any) => unknown;
}

export type Effect = PairEffect | RemoveEffect | SupplyEffect | HintEffect | CodeEffect;

/** The effects of one sort, such as all that supply a value. */
export function effectsIn<Sort extends Effect["effect"]>(
  rules: readonly { readonly effects: readonly Effect[] }[],
  sort: Sort,
): Extract<Effect, { effect: Sort }>[] {
  return rules.flatMap(({ effects }) => effects).filter(({ effect }) => effect === sort) as never;
}

export function placesOf(effect: Effect): Place[] {
  return "from" in effect ? [effect.from, effect.to] : [effect];
}

/** Where a companion goes, given the place of its value. */
export function companionPath(target: Path, { levelsUp, path }: Companion): Path {
  return [...target.slice(0, target.length - levelsUp), ...path];
}

export function isTwoWay({ keepsSource, sharesTarget }: Pairing): boolean {
  return !keepsSource && !sharesTarget;
}
