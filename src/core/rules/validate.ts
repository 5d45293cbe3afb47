import { acceptsType, typesOverlap } from "../crd/schema.ts";
import { DefinitionError } from "../errors.ts";
import { ITEM } from "../json/path.ts";
import { suggestion } from "../nearest.ts";
import { quote, type ResolvedPath, resolveBelow, resolvePath, type Version } from "./resolve-path.ts";
import type { Codec, FlatRule } from "./types.ts";

// What can be wrong with one rule by itself. Rules that contradict each other are found in mapping/validate.ts.

function checkCodec(codec: Codec, left: ResolvedPath, right: ResolvedPath): void {
  const fits = ([a, b]: Codec["types"]): boolean =>
    typesOverlap(left.schema, { type: a }) && typesOverlap(right.schema, { type: b });
  if (!fits(codec.types)) {
    const found = `${quote(left.path)} is ${left.schema.type} and ${quote(right.path)} is ${right.schema.type}`;
    const remedy = fits([codec.types[1], codec.types[0]]) ? "Wrap it in invert(...)." : "Choose another codec.";
    throw new DefinitionError(`${codec.name}() maps ${codec.types.join(" to ")}, but ${found}. ${remedy}`);
  }
  codec.check?.(left, right);
}

function checkEnds(rule: Extract<FlatRule, { from: string }>, left: Version, right: Version): void {
  const [from, to] = [resolvePath(left, rule.from), resolvePath(right, rule.to)];
  if (rule.codec) checkCodec(rule.codec, from, to);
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
      const { path } = placeOf(rule, [left, right]);
      demand(typeof path.at(-1) === "string", `fill needs a field, and ${quote(path)} is none.`);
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
      for (const field of rule.fields) resolveBelow(list, ITEM, field);
      break;
    }
    case "exclusive": {
      const object = placeOf(rule, [left, right]);
      demandFields(rule, 2);
      for (const field of rule.fields) resolveBelow(object, field);
      break;
    }
    case "custom": {
      const functions = [rule.up, rule.down].filter((given) => given !== undefined);
      demand(
        functions.length > 0 && functions.every((given) => typeof given === "function"),
        "custom needs functions, as in custom({ up(source, draft) {}, down(source, draft) {} }).",
      );
      break;
    }
    default:
      rule satisfies never;
  }
}
