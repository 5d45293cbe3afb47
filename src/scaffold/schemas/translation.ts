import type { Codec } from "../../core/rules/codecs/definition.ts";
import { parseDuration } from "../../core/rules/codecs/duration.ts";
import { Code, call, inverted, literal } from "../code.ts";
import { copies, describeType, type Field, isScalar } from "./field.ts";
import { isNegative, opposed, overlap, sameOrAbbreviated, synonymous, words } from "./words.ts";

/** How the value of one field becomes that of another. */
export interface Translation {
  readonly codec: Code<Codec>;
  readonly evidence: string;
  /** Whether the types leave no other reading, given that the two fields correspond. */
  readonly certain: boolean;
  /** What corresponds inside the two, where deeper rules can refine this one. */
  readonly inner?: readonly [Field, Field];
}

type Reading = (left: Field, right: Field) => Translation | undefined;

function eitherWay(read: Reading): Reading {
  return (left, right) => {
    const forward = read(left, right);
    const back = forward ? undefined : read(right, left);
    if (!back) return forward;
    return { ...back, codec: inverted(back.codec), inner: back.inner && [back.inner[1], back.inner[0]] };
  };
}

function firstOf(...readings: Reading[]): Reading {
  return (left, right) => {
    for (const read of readings) {
      const translation = read(left, right);
      if (translation) return translation;
    }
    return undefined;
  };
}

function sharedFields(a: Field, b: Field): number {
  return a.children.size + b.children.size === 0 ? 1 : overlap(new Set(a.children.keys()), new Set(b.children.keys()));
}

const singletonList: Reading = (list, single) => {
  const item = list.items;
  if (!item || single.items || single.type === "any" || !copies(item, single)) return undefined;
  const alike = isScalar(single) || (sharedFields(item, single) >= 0.5 && !item.values === !single.values);
  const one = list.schema.maxItems === 1;
  if (!alike && !one) return undefined;
  // A list of strings may as well be the parts of one string.
  const mayBeParts = item.type === "string" && !one && single.choices.length === 0;
  if (mayBeParts && list.name === single.name) return undefined;
  const evidence = one ? "a list of at most one item against that item" : "a list against one of its items";
  return { codec: call("singleton"), evidence, certain: alike && !mayBeParts, inner: [item, single] };
};

const mapAgainstList: Reading = (map, list) => {
  const { values } = map;
  if (!values || !list.items) return undefined;
  const fields = [...list.items.children.values()];
  const texts = fields.filter(({ name, type }) => type === "string" && !values.children.has(name));
  const declared = list.keys;
  const named = (...names: string[]): Field[] => texts.filter(({ name }) => names.includes(name));
  const required = named(...list.items.required);
  const sole = [named(...declared), named("name", "key"), texts, required].find((found) => found.length === 1)?.[0];
  const key = sole ?? texts[0];
  if (!key) return undefined;
  const rest = fields.filter((field) => field !== key);
  const evidence = `a map against a list whose items carry the key as ${literal(key.name)}`;
  const evident = sole !== undefined && declared.every((name) => name === key.name || name === "value");
  const item = { ...list.items, children: new Map(rest.map((field) => [field.name, field])) };
  const shared = values.children.size > 0 ? sharedFields(values, item) : 0;
  if (shared > 0) {
    const certain = evident && shared >= 0.5;
    return { codec: call("mapToList", { key: key.name }), evidence, certain, inner: [values, item] };
  }
  const fitting = rest.filter((field) => copies(values, field));
  const value = fitting.find(({ name }) => name === "value") ?? fitting[0];
  if (!value) return undefined;
  const certain = evident && (rest.length === 1 || value.name === "value");
  return { codec: call("mapToList", { key: key.name, value: value.name }), evidence, certain, inner: [values, value] };
};

const DURATION_WORDS = words(
  "timeout interval duration period delay ttl frequency age backoff deadline retention wait",
);
const OTHER_UNITS = /\b(?:(?:milli|micro|nano)-?sec|millis\b|ms\b|in (?:minutes|hours|days))/i;

export function holdsDuration({ schema, name, description }: Field): boolean {
  return (
    schema.format === "duration" ||
    (schema.default !== "0" && parseDuration(schema.default ?? null) !== undefined) ||
    /\bs\|m\b|\bm\|s\b|\[[smh]{3}[dwy]*\]/.test(String(schema.pattern)) ||
    /\bduration\b|\b\d+(?:ms|s|m|h)\b/i.test(description) ||
    words(name).some((word) => DURATION_WORDS.includes(word))
  );
}

/** The words of a name before a closing "Seconds", or undefined if it has none. */
export function beforeSeconds(name: string): string[] | undefined {
  const stem = /^(.+?)(?:(?:In|_in_|[_-])?Sec(?:ond)?s?|(?:_in)?[_-]sec(?:ond)?s?)$/.exec(name)?.[1];
  return stem === undefined ? undefined : words(stem);
}

const durationAgainstSeconds: Reading = (text, count) => {
  if (text.type !== "string" || count.type !== "integer" || text.schema.enum) return undefined;
  if (/^date/.test(String(text.schema.format)) || beforeSeconds(text.name)) return undefined;
  const unit = beforeSeconds(count.name);
  const saysSeconds = /\bseconds\b/i.test(count.description) && !OTHER_UNITS.test(count.description);
  const codec = call("durationToSeconds");
  if (unit?.join() === words(text.name).join() || ((unit || saysSeconds) && holdsDuration(text))) {
    // Where the text too is "in seconds", it may hold bare digits.
    const digits = /^\^?(?:\\d|\[0-9\])[+*]\$?$/.test(String(text.schema.pattern));
    const certain = !digits && !/\b(?:in|number of) seconds\b/i.test(text.description);
    return { codec, evidence: "a duration against a number of seconds", certain };
  }
  if (text.name !== count.name || !holdsDuration(text) || OTHER_UNITS.test(count.description)) return undefined;
  return { codec, evidence: "a duration against a number, whose unit the schema does not give", certain: false };
};

const differingEnums: Reading = (left, right) => {
  const [from, to] = [left.choices, right.choices];
  const gone = from.filter((value) => !to.includes(value));
  const fresh = to.filter((value) => !from.includes(value));
  const folded = (value: string): string => value.toLowerCase().replace(/(?<=\p{L})[-_ ](?=\p{L})/gu, "");
  const spelled = (value: string, among: string[]): string[] =>
    among.filter((other) => folded(other) === folded(value));
  const respelled = gone.flatMap((value): [string, string][] => {
    const [respelling, ...others] = spelled(value, fresh);
    return respelling !== undefined && others.length === 0 && spelled(value, gone).length === 1
      ? [[value, respelling]]
      : [];
  });
  if (respelled.length > 0) {
    return {
      codec: call("enumMap", Object.fromEntries(respelled)),
      evidence: "the values differ in case",
      certain: true,
    };
  }
  // `ModeFast` may have become `Fast`, but `ReadWriteDelete` is not `Delete`: each word must be accounted for.
  const telling = (value: string, { name }: Field, all: readonly string[]): string[] => {
    const everywhere = (word: string): boolean => all.length > 1 && all.every((one) => words(one).includes(word));
    return words(value).filter((word) => !words(name).includes(word) && !everywhere(word));
  };
  // `WhenIdle` may have become `WhenEmptyOrIdle`.
  const ends = (value: string): string => [words(value)[0], words(value).at(-1)].join();
  const renamed = new Map<string, string>();
  for (const value of gone) {
    const free = fresh.filter(
      (other) => ![...renamed.values()].includes(other) && !opposed(words(value), words(other)),
    );
    const successor =
      free.find((other) => synonymous(telling(value, left, from), telling(other, right, to))) ??
      free.find((other) => ends(other) === ends(value));
    if (successor !== undefined) renamed.set(value, successor);
  }
  if (renamed.size === 0) return undefined;
  const evidence = "values of like meaning";
  return { codec: call("enumMap", Object.fromEntries(renamed)), evidence, certain: false };
};

const groupOfApiVersion: Reading = (version, group) => {
  const fits = version.name === "apiVersion" && /^(?:group|apiGroup)$/.test(group.name) && copies(version, group);
  return fits ? { codec: call("apiGroup"), evidence: "an API version against its group", certain: false } : undefined;
};

/** A switch against an enum that has a value for "on", which may be the switch's own name: `pause` and `paused`. */
const switchAgainstEnum: Reading = (flag, choice) => {
  if (flag.type !== "boolean") return undefined;
  const values = choice.choices;
  const own = words(flag.name);
  const namesake = values.find(
    (value) => value !== "" && words(value).some((word) => own.some((ownWord) => sameOrAbbreviated(ownWord, word))),
  );
  const on = namesake ?? values.find((value) => /^(?:enabled?|true|on|yes|always)$/i.test(value));
  if (on === undefined) return undefined;
  const rest = values.filter((value) => value !== on);
  const [same, other] = isNegative(own) === isNegative(words(on)) ? ["true", "false"] : ["false", "true"];
  const codec = call("enumMap", { [same]: on, ...(rest.length === 1 && { [other]: rest[0] as string }) });
  return { codec, evidence: `a switch against the value ${literal(on)}`, certain: false };
};

/** `disableCache` against `cache.enabled`. Whether the two are about the same thing is for `likeness` to say. */
const oppositeSwitches: Reading = (left, right) => {
  if (left.type !== "boolean" || right.type !== "boolean") return undefined;
  if (isNegative(words(left.name)) === isNegative(words(right.name))) return undefined;
  return { codec: call("negate"), evidence: "switches of opposite meaning", certain: false };
};

const widerType: Reading = (wide, narrow) => {
  const wider = wide.type === "int-or-string" || (wide.type === "number" && narrow.type === "integer");
  if (!wider || wide.type === narrow.type || !isScalar(narrow) || !copies(wide, narrow)) return undefined;
  const evidence = `${wide.type} against ${narrow.type}, which hides some values unless they are converted`;
  return { codec: call("coerce"), evidence, certain: false };
};

/** The codec that the schemas of two fields point to, if any. */
export const translate: Reading = firstOf(
  differingEnums,
  oppositeSwitches,
  ...[singletonList, mapAgainstList, durationAgainstSeconds, groupOfApiVersion, switchAgainstEnum, widerType].map(
    eitherWay,
  ),
);

const CRON_FIELDS = ["second", "minute", "hour", "dayOfMonth", "month", "dayOfWeek"];

const guessFromText: Reading = (text, other) => {
  if (text.type !== "string" || (text.schema.enum && isScalar(other))) return undefined;
  const guess = (codec: Code<Codec>, evidence: string): Translation => ({ codec, evidence, certain: false });
  if (other.type === "integer" || other.type === "number") return guess(call("coerce"), "a number as text");
  if (other.type === "boolean") return guess(call("coerce"), "a boolean as text");
  const commas =
    /\bcomma\b/i.test(`${text.description} ${other.description}`) ||
    String(text.schema.example ?? text.schema.default).includes(",");
  const separator = commas ? "," : " ";
  if (other.items?.type === "string") {
    const evidence = "a string against a list of its parts; check the separator, or use singleton() if it is one item";
    return guess(call("split", separator), evidence);
  }
  const names = [...other.children.keys()];
  if (names.length > 1 && [...other.children.values()].every(({ type }) => type === "string")) {
    const cron = CRON_FIELDS.filter((name) => names.includes(name));
    if (cron.length === names.length)
      return guess(call("split", " ", cron, { absent: "*" }), "the fields of a cron line");
    return guess(call("split", separator, names), "a string against its parts; check the separator and their order");
  }
  return isScalar(other) ? undefined : guess(call("yamlText"), "a string against a structure that it may hold as YAML");
};

/** Defining a conversion never runs an author's functions, so any pair stands for those that are yet to be written. */
export function unfinishedCodec(): Code<Codec> {
  const nothing = (parameter: string): Code => new Code(() => undefined, `(${parameter}) => undefined`);
  return call("codec", { up: nothing("_old"), down: nothing("_new") });
}

/** A starting point for two fields that correspond, but whose types `translate` cannot bridge. */
export function guessTranslation(left: Field, right: Field): Translation {
  const evidence = `${describeType(left)} against ${describeType(right)}; write the codec's two functions`;
  return eitherWay(guessFromText)(left, right) ?? { codec: unfinishedCodec(), evidence, certain: false };
}
