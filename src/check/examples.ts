import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { hopsOf, runsCode } from "../core/convert/routes.ts";
import type { Conversion } from "../core/convert/types.ts";
import { findUnknownFields } from "../core/crd/schema.ts";
import { type Difference, differences } from "../core/json/diff.ts";
import { formatPath } from "../core/json/path.ts";
import { equal, isObject, type JsonObject } from "../core/json/value.ts";
import { displayName, listFiles, readDocuments } from "../files/read.ts";
import { resourcesOf } from "../files/resources.ts";
import { withoutDiscarded, withoutPreserved } from "../index.ts";
import { conversionOf } from "../manifests/convert-object.ts";
import { show } from "./laws/violation.ts";
import { type Finding, type FindingCode, finding } from "./report.ts";

/** One object of a file `<name>.<version>.yaml`. */
interface Example {
  readonly file: string;
  readonly conversion: Conversion;
  readonly version: string;
  readonly object: JsonObject;
}

export interface ExampleResults {
  /** How many conversions from one example to another were compared. */
  readonly compared: number;
  readonly findings: readonly Finding[];
}

const FILE_NAME = /^(.+)\.([^.]+)\.(?:ya?ml|json)$/i;
const SHOWN_DIFFERENCES = 10;

function about({ conversion: { kind, group }, version }: Example, code: FindingCode, message: string): Finding {
  return finding(code, { kind, group, from: version, message });
}

/** The file's objects of these kinds. It may hold others, such as a Secret that they name. */
function readExamples(file: string, conversions: readonly Conversion[]): Example[] {
  return readDocuments(file)
    .flatMap(({ value }) => resourcesOf(value, (object) => conversionOf(object, { conversions }) !== undefined))
    .flatMap(({ object }) => {
      const conversion = conversionOf(object, { conversions });
      if (conversion === undefined) return [];
      const version = String(object.apiVersion).slice(conversion.group.length + 1);
      return { file, conversion, version, object: isObject(object.metadata) ? object : { ...object, metadata: {} } };
    });
}

function faultOf({ file, conversion, version, object }: Example): string | undefined {
  const named = FILE_NAME.exec(basename(file))?.[2];
  if (version !== named) return `is named for ${named}, but holds an object of ${show(object.apiVersion)}`;
  if (!conversion.versions.includes(version)) return `is of ${version}, which the CRD does not have`;
  const unknown: string[] = [];
  findUnknownFields(conversion.schema(version), object, (path) => unknown.push(formatPath(path)));
  return unknown.length > 0 ? `has ${unknown.join(", ")}, which ${version} does not have` : undefined;
}

/** How converting one example gives something else than its namesake. */
interface ExampleDifferences {
  readonly source: Example;
  readonly target: Example;
  readonly differences: readonly Difference[];
  /** Whether the source's version cannot tell the two apart, as with a hidden field or `90m` against `1h30m0s`. */
  readonly harmless: boolean;
}

async function convertExample(source: Example, target: Example): Promise<ExampleDifferences> {
  const { conversion, version: from } = source;
  const convert = async (object: JsonObject, to: string): Promise<JsonObject> =>
    withoutPreserved(await conversion.convertAsync(object, to));
  // What the target's example discards cannot come back. If both examples hold it, a comparison must show that it goes.
  const bothDiscard = !equal(withoutDiscarded(conversion, source.object, target.version), source.object);
  const kept = (object: JsonObject): JsonObject => (bothDiscard ? object : withoutDiscarded(conversion, object, from));
  const [actual, expected] = [
    kept(await convert(source.object, target.version)),
    kept(withoutPreserved(target.object)),
  ];
  const found = differences(expected, actual, "byIndex");
  const way = conversion.route(target.version, from);
  if (found.length === 0 || way === undefined) return { source, target, differences: found, harmless: false };
  // A value that comes out of nowhere, as from a fill, is no other spelling of the example's.
  const converted = ({ path }: Difference): boolean =>
    conversion.translate(target.version, from, path).length > 0 ||
    hopsOf(way).some(([left, right]) => runsCode(conversion, left, right));
  const harmless =
    found.every((one) => one.after === undefined || converted(one)) &&
    equal(await convert(actual, from), await convert(expected, from));
  return { source, target, differences: found, harmless };
}

function describe({ source, target, differences: found }: ExampleDifferences, hint: string): Finding {
  const lines = found
    .slice(0, SHOWN_DIFFERENCES)
    .map(({ place, before, after }) => `${place}: expected ${show(before)}, got ${show(after)}`);
  const more = found.length > SHOWN_DIFFERENCES ? [`and ${found.length - SHOWN_DIFFERENCES} more`] : [];
  const heading = `${displayName(source.file)}, converted to ${target.version}, differs from ${basename(target.file)}${hint}`;
  return { ...about(source, "example-differs", [heading, ...lines, ...more].join("\n")), to: target.version };
}

/** Converts two namesakes to each other. */
async function comparePair(first: Example, second: Example): Promise<ExampleResults> {
  const ways = [[first, second] as const, [second, first] as const].filter(([from, to]) =>
    first.conversion.route(from.version, to.version),
  );
  const outcomes: ExampleDifferences[] = [];
  for (const [source, target] of ways) {
    try {
      outcomes.push(await convertExample(source, target));
    } catch (error) {
      const message = `${displayName(source.file)} does not convert to ${target.version}: ${(error as Error).message}`;
      return { compared: ways.length, findings: [about(source, "example-differs", message)] };
    }
  }
  const wrong = outcomes.filter(({ differences: found, harmless }) => found.length > 0 && !harmless);
  // One example may have fields that the other's version lacks. If both have, that looks just like a forgotten move.
  const lacking = outcomes.filter(({ differences: found }) => found.some(({ after }) => after === undefined));
  const hint = ", and the reverse lacks a field too. If no move is missing, give those fields separate examples";
  const findings =
    wrong.length === 0 && lacking.length === 2
      ? lacking.map((outcome) => describe(outcome, hint))
      : wrong.map((outcome) => describe(outcome, ""));
  return { compared: ways.length, findings };
}

/** Compares files of one name. The first object of a kind in each belong together, then the second ones, and so on. */
async function compareNamesakes(files: readonly Example[][]): Promise<ExampleResults[]> {
  const all = files.flat();
  const faults = all.flatMap((one) => {
    const fault = faultOf(one);
    return fault ? about(one, "bad-example", `${displayName(one.file)} ${fault}`) : [];
  });
  if (faults.length > 0) return [{ compared: 0, findings: faults }];
  const results: ExampleResults[] = [];
  for (const conversion of new Set(all.map((one) => one.conversion))) {
    const lists = files.map((examples) => examples.filter((one) => one.conversion === conversion));
    const longest = lists.reduce((a, b) => (b.length > a.length ? b : a));
    if (lists.some(({ length }) => length < longest.length)) {
      const example = longest[0] as Example;
      const message = `${displayName(example.file)} has more objects of this kind than a file of the same name`;
      results.push({ compared: 0, findings: [about(example, "bad-example", message)] });
      continue;
    }
    for (const [index, list] of lists.entries()) {
      for (const other of lists.slice(index + 1)) {
        for (const [at, example] of list.entries()) results.push(await comparePair(example, other[at] as Example));
      }
    }
  }
  return results;
}

/** Tests the examples in a folder, if it exists. With `someKinds`, those of other kinds are passed over in silence. */
export async function checkExamples(
  folder: string,
  conversions: readonly Conversion[],
  someKinds: boolean,
): Promise<ExampleResults> {
  const byName = new Map<string, string[]>();
  for (const file of existsSync(folder) ? listFiles([folder]) : []) {
    const name = join(dirname(file), FILE_NAME.exec(basename(file))?.[1] ?? basename(file));
    byName.set(name, [...(byName.get(name) ?? []), file]);
  }
  const results: ExampleResults[] = [];
  const leaveOut = (file: string, why: string): void => {
    const message = `${displayName(file)} ${why}`;
    if (!someKinds) results.push({ compared: 0, findings: [finding("example-not-compared", { message })] });
  };
  for (const files of byName.values()) {
    const examples = files.length > 1 ? files.map((file) => readExamples(file, conversions)) : [];
    const empty = files.find((_, index) => examples[index]?.length === 0);
    if (examples.flat().length === 0) {
      leaveOut(files[0] as string, files.length > 1 ? "holds no kind of this function" : "has no namesake");
    } else if (empty === undefined) results.push(...(await compareNamesakes(examples)));
    else {
      const message = `${displayName(empty)} holds no object with the apiVersion and kind that its namesake calls for`;
      results.push({ compared: 0, findings: [finding("bad-example", { message })] });
    }
  }
  return {
    compared: results.reduce((sum, { compared }) => sum + compared, 0),
    findings: results.flatMap(({ findings }) => findings),
  };
}
