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
  compared: number;
  readonly findings: Finding[];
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

/** How the conversion of `source` differs from `target`, the example of the same name in another version. */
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
  // A discarded value that only the target example has cannot be expected. If both have it, the comparison must fail.
  const bothDiscard = !equal(withoutDiscarded(conversion, source.object, target.version), source.object);
  const kept = (object: JsonObject): JsonObject => (bothDiscard ? object : withoutDiscarded(conversion, object, from));
  const [actual, expected] = [
    kept(await convert(source.object, target.version)),
    kept(withoutPreserved(target.object)),
  ];
  const found = differences(expected, actual, "byIndex");
  const way = conversion.route(target.version, from);
  if (found.length === 0 || way === undefined) return { source, target, differences: found, harmless: false };
  // Only a converted value can be another spelling of the expected one. A filled value cannot.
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

/** Converts two examples of one name to each other. */
async function comparePair(first: Example, second: Example, results: ExampleResults): Promise<Finding[]> {
  const outcomes: ExampleDifferences[] = [];
  for (const [source, target] of [[first, second] as const, [second, first] as const]) {
    if (!source.conversion.route(source.version, target.version)) continue;
    results.compared++;
    try {
      outcomes.push(await convertExample(source, target));
    } catch (error) {
      const message = `${displayName(source.file)} does not convert to ${target.version}: ${(error as Error).message}`;
      return [about(source, "example-differs", message)];
    }
  }
  const wrong = outcomes.filter(({ differences: found, harmless }) => found.length > 0 && !harmless);
  if (wrong.length > 0) return wrong.map((outcome) => describe(outcome, ""));
  // One example may have fields that the other's version lacks. If both have, that looks just like a forgotten move.
  const lacking = outcomes.filter(({ differences: found }) => found.some(({ after }) => after === undefined));
  const hint = ", and the reverse lacks a field too. If no move is missing, give those fields separate examples";
  return lacking.length === 2 ? lacking.map((outcome) => describe(outcome, hint)) : [];
}

/** Compares files of one name. The first object of a kind in each belong together, then the second ones, and so on. */
async function compareNamesakes(files: readonly Example[][], results: ExampleResults): Promise<void> {
  const all = files.flat();
  const refuse = (example: Example, fault: string | undefined): void => {
    if (fault) results.findings.push(about(example, "bad-example", `${displayName(example.file)} ${fault}`));
  };
  for (const example of all) refuse(example, faultOf(example));
  if (all.some(faultOf)) return;
  for (const conversion of new Set(all.map((one) => one.conversion))) {
    const lists = files.map((examples) => examples.filter((one) => one.conversion === conversion));
    const longest = lists.reduce((a, b) => (b.length > a.length ? b : a));
    if (lists.some(({ length }) => length < longest.length)) {
      refuse(longest[0] as Example, "has more objects of this kind than a file of the same name");
      continue;
    }
    for (const [index, list] of lists.entries()) {
      for (const other of lists.slice(index + 1)) {
        for (const [at, one] of list.entries())
          results.findings.push(...(await comparePair(one, other[at] as Example, results)));
      }
    }
  }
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
  const results: ExampleResults = { compared: 0, findings: [] };
  const add = (code: FindingCode, file: string, problem: string): void => {
    results.findings.push(finding(code, { message: `${displayName(file)} ${problem}` }));
  };
  for (const files of byName.values()) {
    const examples = files.length > 1 ? files.map((file) => readExamples(file, conversions)) : [];
    const empty = files.find((_, index) => examples[index]?.length === 0);
    if (examples.flat().length === 0) {
      const why = files.length > 1 ? "holds no kind of this function" : "has no namesake";
      if (!someKinds) add("example-not-compared", files[0] as string, why);
    } else if (empty)
      add("bad-example", empty, "holds no object with the apiVersion and kind that its namesake calls for");
    else await compareNamesakes(examples, results);
  }
  return results;
}
