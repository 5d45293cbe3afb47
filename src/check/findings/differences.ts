import { effectsOf, rulesOf } from "../../core/convert/routes.ts";
import type { Shape } from "../../core/crd/openapi.ts";
import { ANY, acceptsType, schemaAt } from "../../core/crd/schema.ts";
import { formatPath, ITEM, type Path, samePath, VALUE } from "../../core/json/path.ts";
import { getAt, putAt } from "../../core/json/tree.ts";
import { equal, getOwn, type Json, type JsonObject } from "../../core/json/value.ts";
import { structureOf } from "../../core/rules/codecs/definition.ts";
import { effectsIn } from "../../core/rules/effects.ts";
import { Random } from "../../objects/random.ts";
import { drawValue } from "../../objects/values.ts";
import { literal } from "../../scaffold/code.ts";
import type { FieldMatch, SchemaComparison } from "../compare.ts";
import { throughCodecs } from "../compare.ts";
import type { CheckedDirection } from "../directions.ts";
import { show } from "../laws/violation.ts";
import { type Finding, type FindingCode, finding } from "../report.ts";

/** In order of harm: the later ones seldom meet a real object, and mostly come from another release of a generator. */
const CONSTRAINTS = [
  ...[
    "type",
    "CEL validation",
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "x-kubernetes-list-map-keys",
    "unique items",
    "nullable",
  ],
  ...[
    "pattern",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "maxProperties",
    "maxItems",
  ],
  ...["maxLength", "minProperties", "minItems", "minLength", "format"],
];
/** The keywords that are compared as they stand, in the order in which accepted.yaml spells them. */
const KEYWORDS = [
  ...["format", "pattern", "minLength", "maxLength", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"],
  ...["multipleOf", "minItems", "maxItems", "minProperties", "maxProperties", "x-kubernetes-list-map-keys"],
];

function report(
  comparison: SchemaComparison,
  code: FindingCode,
  match: FieldMatch,
  problem: string,
  { more = "", ...grouping }: Pick<Finding, "cause" | "rank"> & { more?: string } = {},
): Finding {
  const { from, to } = comparison;
  const [path, target] = [formatPath(match.path), formatPath(match.target.path)];
  const message = `${path}${target === path ? "" : ` (${target} in ${to})`}: ${problem}${more}`;
  // The sample of what a codec cannot express is left out of the detail, since it depends on the generated values.
  const detail = code === "not-expressible" ? undefined : problem;
  return finding(code, { from, to, path, detail, ...grouping, message });
}

function carried({ conversion, to }: SchemaComparison, match: FieldMatch, value: Json | undefined): Json | undefined {
  return throughCodecs(match.target, value, conversion.schema(to));
}

/** A `hide` or a custom function may keep a value from a version that does not allow it. */
function arrivesAsItIs({ conversion, from, to }: SchemaComparison, { path, target }: FieldMatch, value: Json): boolean {
  const concrete = (pattern: Path): Path => pattern.map((step) => (step === ITEM ? 0 : step === VALUE ? "a" : step));
  const object = putAt({ apiVersion: `${conversion.group}/${from}` }, concrete(path), value) as JsonObject;
  const hides = effectsOf(conversion, "remove", from, to).some(({ fate }) => fate === "hidden");
  if (!hides && effectsOf(conversion, "code", from, to).length === 0) return true;
  try {
    return equal(getAt(conversion.convert(object, to, { preserve: false }), concrete(target.path)), value);
  } catch {
    return true;
  }
}

/** Values that `from` allows and the enum of `to` does not. */
export function enumFindings(comparison: SchemaComparison): Finding[] {
  const { from, to } = comparison;
  return comparison.matches.flatMap((match) => {
    const [allowed, translated] = [match.target.shape.enum, match.target.codecs.length > 0];
    const found = (problem: string, cause?: string): Finding =>
      report(comparison, "enums-differ", match, problem, { cause });
    if (allowed === undefined) return [];
    if (match.shape.enum === undefined) {
      return translated
        ? []
        : found(`${from} allows any value, and ${to} only ${show(allowed)}`, `${to} has an enum, and ${from} has none`);
    }
    const extra = match.shape.enum
      .filter((value) => !allowed.some((one) => equal(one, carried(comparison, match, value))))
      .filter((value) => translated || arrivesAsItIs(comparison, match, value));
    return extra.length > 0
      ? found(
          `${from} allows ${extra.map(show).join(", ")}, and ${to} does not`,
          `${from} allows ${show(extra)}, and ${to} does not`,
        )
      : [];
  });
}

/** The places that both versions of a link have, with types that share no value and that nothing converts. */
export function typeFindings(directions: readonly CheckedDirection[]): Finding[] {
  const { conversion, from, to, conflicts } = directions[0] as CheckedDirection;
  const code = effectsIn(rulesOf(conversion, from, to), "code").map(({ run }) => String(run));
  const words = new Set(code.join().match(/[\w-]+/g));
  return conflicts.flatMap(({ path, shape, target }) => {
    const read = directions.some(({ byCode }, index) =>
      byCode.some((field) => samePath(field.path, index === 0 ? path : target.path)),
    );
    // Code may convert only values of a form that no probe had, so it is enough that its source names the field.
    if (read || words.has(String(path.findLast((step) => typeof step === "string")))) return [];
    const name = formatPath(path);
    const there = samePath(path, target.path) ? "" : ` (${formatPath(target.path)})`;
    const message = `the types of ${name} differ, with no rule: ${shape.type} in ${from} and ${target.shape.type} in ${to}${there}`;
    return finding("types-differ", { from, to, path: name, message });
  });
}

function constraintsOf({ node, type, nullable, set }: Shape): Map<string, Json | undefined> {
  const rules = node["x-kubernetes-validations"];
  const constraints = new Map<string, Json | undefined>(KEYWORDS.map((keyword) => [keyword, node[keyword]]));
  // An integer without a format is an int64 already, and these bounds at 0 or false say nothing.
  if (node.format === "int64") constraints.set("format", undefined);
  for (const [keyword, value] of constraints)
    if (!value && !/^m..imum$/.test(keyword)) constraints.set(keyword, undefined);
  constraints.set("nullable", nullable).set("unique items", set);
  for (const keyword of type === "int-or-string" ? [] : ["allOf", "anyOf", "oneOf", "not"]) {
    constraints.set(keyword, node[keyword]);
  }
  const expressions = Array.isArray(rules) ? rules.map((rule) => String(getOwn(rule, "rule"))).sort() : undefined;
  return constraints.set("CEL validation", expressions).set("type", type);
}

function constraintFindings(comparison: SchemaComparison, match: FieldMatch): Finding[] {
  const { from, to } = comparison;
  if (match.target.codecs.length > 0 || equal(match.shape.node, match.target.shape.node)) return [];
  const [inSource, inTarget] = [constraintsOf(match.shape), constraintsOf(match.target.shape)];
  const differing = [...inSource].filter(([keyword, own]) => !equal(own, inTarget.get(keyword)));
  if (differing.length === 0) return [];
  const parts = differing.map(([keyword, own]) => {
    const other = inTarget.get(keyword);
    // A pattern or a CEL rule would fill the line.
    const [left, right] = [own, other].map((value) => (show(value).length > 30 ? "" : ` ${show(value)}`));
    if (other === undefined) return `${keyword}${left} only in ${from}`;
    if (own === undefined) return `${keyword}${right} only in ${to}`;
    return left && right ? `${keyword}${left} in ${from} and${right} in ${to}` : `another ${keyword} in each`;
  });
  const rank = Math.min(...differing.map(([keyword]) => CONSTRAINTS.indexOf(keyword)));
  const cause = `${CONSTRAINTS[rank]} differs between ${from} and ${to}`;
  return [
    report(comparison, "constraints-differ", match, parts.join("; "), {
      cause,
      rank,
      more: hiddenValues(comparison, match),
    }),
  ];
}

/** The values of one type that another cannot hold, where the two share some. */
function valuesLeftOut(source: Shape, target: Shape): string | undefined {
  if (source.type === target.type || target.type === "any") return undefined;
  if (source.type === "number") return "fractions";
  if (source.type !== "int-or-string") return undefined;
  return target.type === "string" ? "integers" : "strings";
}

/** Says which values stay behind in annotations because two types differ, and offers the rule that carries them. */
function hiddenValues({ from, to }: SchemaComparison, { path, shape, target }: FieldMatch): string {
  const [up, down] = [valuesLeftOut(shape, target.shape), valuesLeftOut(target.shape, shape)];
  const hidden = [up && `${up} are hidden in ${to}`, down && `${down} are hidden in ${from}`].filter(Boolean);
  if (hidden.length === 0 || target.codecs.length > 0) return "";
  const paths = [path, target.path].map((one) => literal(formatPath(one)));
  return `, so ${hidden.join(" and ")}\ntry: move(${paths.join(", ")}, coerce())`;
}

/** What differs between two linked places, whichever way one looks. */
export function mutualFindings(comparison: SchemaComparison): Finding[] {
  const { from, to } = comparison;
  return comparison.matches.flatMap((match) => {
    const found: Finding[] = [];
    const add = (code: FindingCode, problem: string, cause?: string): void => {
      found.push(report(comparison, code, match, problem, { cause }));
    };
    const crosses = ({ path, target }: FieldMatch): boolean =>
      [path[0], target.path[0]].sort().join() === "spec,status";
    const parent = (other: FieldMatch): boolean => formatPath(other.path) === formatPath(match.path.slice(0, -1));
    if (crosses(match) && !comparison.matches.some((other) => crosses(other) && parent(other))) {
      add("spec-status-move", `moves from ${match.path[0]} to ${match.target.path[0]}`);
    }
    if (match.target.oneWay) return found;
    const [own, other] = [match.shape.node.default, match.target.shape.node.default];
    if (!equal(carried(comparison, match, own), other)) {
      const [left, right] = [own, other].map((value) => (value === undefined ? "none" : show(value)));
      add(
        "defaults-differ",
        `the default is ${left} in ${from} and ${right} in ${to}`,
        own === undefined || other === undefined ? `only ${own === undefined ? to : from} has a default` : undefined,
      );
    }
    return [...found, ...constraintFindings(comparison, match)];
  });
}

/** Places at which a preserved value is taken to be unedited while `to` shows its default. */
export function defaultNotes(comparison: SchemaComparison): Finding[] {
  return comparison.matches.flatMap((match) => {
    const preset = match.target.shape.node.default;
    if (preset === undefined || match.target.codecs.length === 0) return [];
    return report(comparison, "default-is-unedited", match, `${show(preset)} in ${comparison.to} counts as unedited`, {
      cause: `the default of ${comparison.to} counts as unedited`,
    });
  });
}

/** Values that stay behind in annotations. Call it for the direction that leads toward the storage version. */
export function inexpressibleFindings(comparison: SchemaComparison, storage: string): Finding[] {
  return comparison.matches.flatMap((match) => {
    const [codec] = match.target.codecs;
    if (codec === undefined) return [];
    const schema = schemaAt(comparison.conversion.schema(comparison.to), match.target.path) ?? ANY;
    const random = new Random(1);
    const isLost = (value: Json): boolean => {
      // A fold may ignore a value on purpose, as it does a switch that is off.
      if (value === null || (match.target.oneWay && value === false)) return false;
      const result = carried(comparison, match, value);
      if (result === undefined) return !equal(value, []);
      if (!acceptsType(schema, result)) return true;
      if (!Array.isArray(value) || value.length < 2) return false;
      const { kind } = structureOf(codec);
      return kind === "listToItem" || (kind === "listToMap" && Object.keys(result ?? {}).length < value.length);
    };
    const samples =
      match.shape.enum ??
      Array.from({ length: 200 }, () => drawValue(match.shape, { random, partial: false, budget: 3 }));
    const lost = samples.filter(isLost).map(show);
    // An empty text is the shortest example, but makes the loss look harmless.
    const weight = (text: string): number => (/^"\W*"$/.test(text) ? 100 : 0) + text.length;
    const [example] = lost.sort((a, b) => weight(a) - weight(b));
    if (example === undefined) return [];
    const problem = `${codec.name} cannot express ${example}, so a controller that reads ${storage} would never see it`;
    return report(comparison, "not-expressible", match, problem, {
      cause: `${codec.name} cannot express some values of ${comparison.from}`,
    });
  });
}
