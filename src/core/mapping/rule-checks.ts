import { acceptsType } from "../crd/schema.ts";
import { DefinitionError } from "../errors.ts";
import { ITEM } from "../json/path.ts";
import { equal } from "../json/value.ts";
import { suggestion } from "../nearest.ts";
import { quote, resolvePath, type Version } from "../rules/resolve-path.ts";
import type { FlatRule } from "../rules/types.ts";
import { conform } from "./conform.ts";
import { spell } from "./pair-checks.ts";
import type { Table } from "./table.ts";
import { translate } from "./translate.ts";

// What is wrong with a link's other rules. None of this is in a bundle.

function checkFill(version: Version, { path: text, value }: Extract<FlatRule, { rule: "fill" }>): void {
  const { path, schema } = resolvePath(version, text);
  if (typeof path.at(-1) !== "string") throw new DefinitionError(`fill needs a field, and ${quote(path)} is none.`);
  if (typeof value !== "function" && (value === undefined || !equal(conform(schema, value), value))) {
    throw new DefinitionError(
      `The value for ${quote(path)} does not fit its schema in ${version.name}, which is ${schema.type}.`,
    );
  }
}

function checkFields(version: Version, rule: Extract<FlatRule, { fields: unknown }>): void {
  const { path, schema } = resolvePath(version, rule.path);
  const least = rule.rule === "listKey" ? 1 : 2;
  if (!Array.isArray(rule.fields) || rule.fields.length < least) {
    throw new DefinitionError(`${rule.rule} of ${quote(path)} needs a list of ${least} or more field names.`);
  }
  if (rule.rule === "listKey" && !acceptsType(schema, [])) {
    throw new DefinitionError(`listKey needs a list, and ${quote(path)} is ${schema.type} in ${version.name}.`);
  }
  const inside = rule.rule === "listKey" ? [ITEM] : [];
  for (const field of rule.fields) resolvePath(version, rule.path, ...inside, field);
}

export function checkRule(rule: FlatRule, versions: readonly Version[]): void {
  if ("version" in rule) {
    const version = versions.find(({ name }) => name === rule.version);
    if (version === undefined) {
      const hint = suggestion(
        String(rule.version),
        versions.map(({ name }) => name),
      );
      throw new DefinitionError(
        `${rule.rule} names ${JSON.stringify(rule.version)}, which is not a version of this link.${hint}`,
      );
    }
    if (rule.rule === "fill") checkFill(version, rule);
    if ("fields" in rule) checkFields(version, rule);
  }
  if (rule.rule !== "custom") return;
  const functions = [rule.up, rule.down].filter((given) => given !== undefined);
  if (functions.length === 0 || functions.some((given) => typeof given !== "function")) {
    throw new DefinitionError(
      "custom needs functions, as in custom({ up(source, draft) {}, down(source, draft) {} }).",
    );
  }
}

/** Without a successor on the left, what a client writes on the right would never show there. */
export function checkFolds(up: Table, down: Table): void {
  const stray = up.pairs.find(({ kind, to }) => kind === "fold" && !up.opaque && translate(down, to).length === 0);
  if (!stray) return;
  throw new DefinitionError(
    `${spell(stray.from)} is folded into ${spell(stray.to)}, which ${up.source.name} has no field for. Use move instead.`,
  );
}
