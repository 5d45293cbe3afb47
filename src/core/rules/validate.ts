import { acceptsType, typesOverlap } from "../crd/schema.ts";
import { DefinitionError } from "../errors.ts";
import { ITEM, isSelector, selectorOf } from "../json/path.ts";
import { isObject } from "../json/value.ts";
import { suggestion } from "../nearest.ts";
import { keyAs } from "./codecs/enum-map.ts";
import {
  checkEnum,
  keyPath,
  quote,
  type ResolvedPath,
  resolveBelow,
  resolvePath,
  type Version,
} from "./resolve-path.ts";
import type { Codec, FlatRule } from "./types.ts";

// What can be wrong with one rule by itself. Rules that contradict each other are found in mapping/validate.ts.

function checkCodec(codec: Codec, left: ResolvedPath, right: ResolvedPath, bothWays: boolean): void {
  const fits = ([a, b]: Codec["types"]): boolean =>
    typesOverlap(left.schema, { type: a }) && typesOverlap(right.schema, { type: b });
  if (!fits(codec.types)) {
    const found = `${quote(left.path)} is ${left.schema.type} and ${quote(right.path)} is ${right.schema.type}`;
    const remedy = fits([codec.types[1], codec.types[0]]) ? "Wrap it in invert(...)." : "Choose another codec.";
    throw new DefinitionError(`${codec.name}() maps ${codec.types.join(" to ")}, but ${found}. ${remedy}`);
  }
  codec.check?.(left, right, { up: true, down: bothWays });
}

function checkEnds(rule: Extract<FlatRule, { from: string }>, left: Version, right: Version): void {
  const [from, to] = [resolvePath(left, rule.from), resolvePath(right, rule.to)];
  for (const { path } of rule.rule === "copy" ? [to] : [from, to]) {
    demand(
      selectorOf(path.at(-2))?.field !== path.at(-1) || typeof path.at(-1) !== "string",
      `${quote(path)} is the key that selects its item. Move another field of the item, or the whole item.`,
    );
  }
  if (rule.codec) checkCodec(rule.codec, from, to, rule.rule === "move");
}

/** The place that a rule on one version names. */
function placeOf(rule: Extract<FlatRule, { version: string }>, versions: readonly Version[]): ResolvedPath {
  const version = versions.find(({ name }) => name === rule.version);
  if (version) return resolvePath(version, rule.path);
  const names = versions.map(({ name }) => name);
  throw new DefinitionError(
    `${rule.rule} names ${JSON.stringify(rule.version)}, which is not a version of this link.${suggestion(String(rule.version), names)}`,
  );
}

function demand(valid: unknown, message: string): void {
  if (!valid) throw new DefinitionError(message);
}

function demandFields(rule: Extract<FlatRule, { fields: unknown }>, least: number): void {
  demand(
    Array.isArray(rule.fields) && rule.fields.length >= least,
    `${rule.rule} of ${JSON.stringify(rule.path)} needs a list of ${least} or more field names.`,
  );
}

function checkKeyField(list: ResolvedPath, field: string): void {
  const steps = keyPath(list.schema, field);
  demand(
    steps.every((step) => typeof step === "string" && !isSelector(step)),
    `${JSON.stringify(field)} is no key. Name one field of an item, such as "name" or "ref.name".`,
  );
  resolveBelow(list, ITEM, ...steps);
}

function checkUnion({ discriminator, members }: Extract<FlatRule, { rule: "union" }>, object: ResolvedPath): void {
  demand(
    typeof discriminator === "string" && isObject(members) && Object.keys(members).length > 0,
    'union needs a discriminator and its members, as in union("v2", "spec.source", "type", { Git: "git" }).',
  );
  const tag = resolveBelow(object, discriminator);
  for (const [key, field] of Object.entries(members)) {
    const value = keyAs(key, tag.schema);
    demand(
      acceptsType(tag.schema, value),
      `${quote(tag.path)} is ${tag.schema.type}, and cannot hold ${JSON.stringify(key)}.`,
    );
    checkEnum(tag, value);
    demand(typeof field === "string" && field !== discriminator, `${JSON.stringify(key)} must name a member's field.`);
    resolveBelow(object, field);
  }
}

function checkCustom({ up, down, prefix }: Extract<FlatRule, { rule: "custom" }>, left: Version, right: Version): void {
  const functions = [up, down].filter((given) => given !== undefined);
  demand(
    functions.length > 0 && functions.every((given) => typeof given === "function"),
    "custom needs functions, as in custom({ up(source, draft) {}, down(source, draft) {} }).",
  );
  if (prefix === undefined) return;
  for (const { path, schema } of [resolvePath(left, prefix[0]), resolvePath(right, prefix[1])]) {
    demand(
      acceptsType(schema, {}) || acceptsType(schema, []),
      `custom changes an object or a list, and ${quote(path)} is ${schema.type}. Use move with a codec.`,
    );
  }
}

/** Throws a `DefinitionError` unless the rule fits the schemas of its link's two versions. */
export function validateRule(rule: FlatRule, left: Version, right: Version): void {
  switch (rule.rule) {
    case "move":
    case "copy":
      checkEnds(rule, left, right);
      break;
    case "fold":
      checkEnds(rule, left, right);
      demand(
        rule.prefer === "old" || rule.prefer === "new",
        `The fold of ${JSON.stringify(rule.from)} needs { prefer: "old" } or { prefer: "new" }.`,
      );
      break;
    case "fill": {
      const field = placeOf(rule, [left, right]);
      const last = field.path.at(-1);
      demand(typeof last === "string" && !isSelector(last), `fill needs a field, and ${quote(field.path)} is none.`);
      if (typeof rule.value !== "function" && rule.value !== undefined) checkEnum(field, rule.value);
      break;
    }
    case "discard":
    case "consume":
    case "keep":
      placeOf(rule, [left, right]);
      break;
    case "listKey": {
      const list = placeOf(rule, [left, right]);
      demandFields(rule, 1);
      demand(
        acceptsType(list.schema, []),
        `listKey needs a list, and ${quote(list.path)} is ${list.schema.type} in ${rule.version}.`,
      );
      for (const field of rule.fields) checkKeyField(list, field);
      break;
    }
    case "exclusive": {
      const object = placeOf(rule, [left, right]);
      demandFields(rule, 2);
      for (const field of rule.fields) resolveBelow(object, field);
      break;
    }
    case "hide":
      placeOf(rule, [left, right]);
      demand(
        rule.when === undefined || typeof rule.when === "function",
        `The test of hide must be a function, as in hide("v2", "spec.steps", (step) => step.type === "Wait").`,
      );
      break;
    case "union":
      checkUnion(rule, placeOf(rule, [left, right]));
      break;
    case "custom":
      checkCustom(rule, left, right);
      break;
    default:
      rule satisfies never;
  }
}
