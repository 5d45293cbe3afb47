import { ANY_SHAPE, type Shape, shapeAt } from "../../core/crd/openapi.ts";
import { type Path, withoutSelectors } from "../../core/json/path.ts";
import { canonicalJson } from "../../core/json/text.ts";
import { getAt } from "../../core/json/tree.ts";
import { isObject, isZero, type Json } from "../../core/json/value.ts";
import { toCodec } from "../../core/rules/codecs/codec.ts";
import type { Codec } from "../../core/rules/codecs/definition.ts";
import { type Code, call, inverted } from "../code.ts";
import type { Side } from "../proposal.ts";
import { groupBy } from "../recurring.ts";
import { type Answer, isFlag, probePlace, sameMeaning } from "./answers.ts";
import { opposite, SIDES, type Study, sideOf } from "./fit.ts";
import { isSwitch } from "./markers.ts";

/** The values that one answer shows at two places. `given` is the side that was sent. */
type Sample = Readonly<Record<Side, Json | undefined>> & { readonly given: Side };
type Shapes = Readonly<Record<Side, Shape>>;

const SEPARATORS = [",", " ", ":", "/", ";", ", ", "\n", "=", "-", ".", "@", "|"];
const UNITS = ["m", "k", "M", "G", "Ki", "Mi", "Gi"];
const FACTORS = [10, 60, 100, 1000, 1024, 3600, 86_400, 1e6, 2 ** 20, 1e9, 2 ** 30];
const MOST_ANSWERS = 300;

function samplesAt(study: Study, paths: Readonly<Record<Side, Path>>, own: readonly Answer[]): Sample[] {
  const more = SIDES.flatMap((side) =>
    study.evidence.about(study.ways[side].source, paths[side]).slice(0, MOST_ANSWERS),
  );
  const samples = [...own, ...more].map(({ way, input, output }): Sample => {
    const given = sideOf(study, way.from);
    const at = (side: Side): Json | undefined => getAt(side === given ? input : output, probePlace(paths[side]));
    return { given, left: at("left"), right: at("right") };
  });
  const sent = samples.filter((sample) => sample[sample.given] !== undefined);
  return [...new Map(sent.map((sample) => [canonicalJson(sample), sample])).values()];
}

/** A table of the values that change, where a side has so few that all were tried. */
function tableOf(samples: readonly Sample[], shapes: Shapes): Code<Codec>[] {
  const wasTried = ({ given }: Sample): boolean => isSwitch(shapes[given]);
  const table = new Map<string, Json>();
  // The first sample of a value is from its own probe. The first key wins on the way back, so that direction comes first.
  const firsts = [...groupBy(samples.filter(wasTried), (one) => `${one.given} ${one[one.given]}`).values()].map(
    ([first]) => first as Sample,
  );
  const ordered = firsts.toSorted((a, b) => Number(a.given === "left") - Number(b.given === "left"));
  for (const { left, right, given } of ordered) {
    if (left === undefined || right === undefined || typeof left === "object" || typeof right === "object") continue;
    const passes = left === right && SIDES.every((side) => shapes[side].enum?.includes(left) ?? true);
    if (!passes && (given === "left" || !table.has(String(left)))) table.set(String(left), right);
  }
  return table.size > 0 ? [call("enumMap", Object.fromEntries(table))] : [];
}

/** `split` with names: each field of the object is found at one position of the text. */
function namedParts(samples: readonly Sample[], text: Side, separator: string): Code<Codec>[] {
  const names: string[] = [];
  let absent: string | undefined;
  for (const sample of samples) {
    const [parts, fields] = [String(sample[text] ?? "").split(separator), sample[opposite(text)]];
    if (!isObject(fields) || parts.length < 2) continue;
    const values = Object.values(fields).map(String);
    for (const [name, value] of Object.entries(fields)) {
      const position = parts.indexOf(String(value));
      if (position >= 0 && position === parts.lastIndexOf(String(value))) names[position] ??= name;
    }
    absent ??= parts.find((part) => !values.includes(part));
  }
  if (names.length < 2 || [...names].includes(undefined as never)) return [];
  return [call("split", separator, names, ...(absent ? [{ absent }] : []))];
}

/** The codecs that take a text on this side, as if that were the left. */
function fromText(samples: readonly Sample[], text: Side, { type }: Shape): Code<Codec>[] {
  if (type === "array") return [...SEPARATORS.map((separator) => call("split", separator)), call("yamlText")];
  if (type === "object") return [...SEPARATORS.flatMap((one) => namedParts(samples, text, one)), call("yamlText")];
  if (type === "any") return [call("yamlText")];
  if (type === "integer" || type === "number") {
    return [call("durationToSeconds"), call("quantity"), ...UNITS.map((unit) => call("quantity", unit))];
  }
  const versions = samples.flatMap((one) =>
    one.given === text ? [] : (/\/(v\d\w*)$/.exec(String(one[text]))?.[1] ?? []),
  );
  return [call("apiGroup"), ...[...new Set(versions)].map((version) => call("apiGroup", version))];
}

/** The codecs that explain a value that the webhook converted between two places. Undefined stands for a plain move. */
export function codecsBetween(
  study: Study,
  paths: Readonly<Record<Side, Path>>,
  own: readonly Answer[],
): (Code<Codec> | undefined)[] {
  const [left, right] = SIDES.map(
    (side) => shapeAt(study.ways[side].source, withoutSelectors(paths[side])) ?? ANY_SHAPE,
  ) as [Shape, Shape];
  const shapes = { left, right };
  const samples = samplesAt(study, paths, own);
  const holdsText = ({ type }: Shape): boolean => type === "string" || type === "int-or-string";
  const candidates = [
    undefined,
    call("negate"),
    ...(left.type === right.type ? [] : [call("coerce")]),
    ...FACTORS.flatMap((factor) => [call("scale", factor), inverted(call("scale", factor))]),
    ...(holdsText(left) ? fromText(samples, "left", right) : []),
    ...(holdsText(right) ? fromText(samples, "right", left).map(inverted) : []),
    ...tableOf(samples, shapes),
  ];
  const explains = (code: Code<Codec> | undefined, sample: Sample): boolean => {
    const [value, target] = [sample[sample.given] as Json, opposite(sample.given)];
    const result = code ? toCodec(code.value)[target === "right" ? "up" : "down"](value, shapes[target]) : value;
    return (!isZero(sample[target]) || isFlag(shapes[target])) && sameMeaning(shapes[target], result, sample[target]);
  };
  const changed = samples.filter((sample) => !explains(undefined, sample));
  return candidates.filter((code) => (code ? changed : samples).some((sample) => explains(code, sample)));
}
