import { formatPath } from "../core/json/path.ts";
import * as crdshift from "../index.ts";
import { literal, oneLine } from "./code.ts";
import type { Draft } from "./draft.ts";
import { describeAgreement } from "./learn/agreement.ts";
import type { Learned } from "./learn/learn.ts";
import { groupRecurring, type Prefix, type RuleGroup } from "./recurring.ts";
import type { DraftLink } from "./schemas/draft-link.ts";

/** A CRD's draft, and how the file with its rules gets at its generated module. */
export interface Part {
  readonly draft: Draft;
  readonly specifier: string;
  readonly exportName: string;
}

const WIDTH = 120;
const HEADER = [
  '// Started by "crdshift scaffold", and yours to edit. The rules in force follow from the schemas. Those in comments are',
  '// guesses: uncomment the right ones, delete the rest with their imports, and run "crdshift check" on this folder.',
];

function learnedHeader({ agreement }: Learned): string[] {
  const stashes = agreement.annotations.map(
    (name) =>
      `The webhook keeps hidden fields in the annotation ${literal(name)}, and stored objects may have it. These rules do not read it: see "The former webhook's annotations" in the manual.`,
  );
  const origin = 'Learned by "crdshift scaffold --against" from a webhook, and yours to edit.';
  return [`${origin} ${describeAgreement(agreement)}`, ...stashes].flatMap(comment);
}

function indented(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

function comment(text: string): string[] {
  // The deepest comments stand inside an `under`, ten columns in.
  const width = WIDTH - 10;
  const lines: string[] = [];
  for (const word of oneLine(text).split(" ")) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + word.length < width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(`//${last === undefined ? " " : "   "}${word}`);
  }
  return lines;
}

function onlyIn(version: string, paths: readonly string[]): string[] {
  return paths.length === 0 ? [] : comment(`Only in ${version}, and preserved without a rule: ${paths.join(", ")}.`);
}

function prefixSource({ left, right }: Prefix): string {
  const [from, to] = [formatPath(left), formatPath(right)];
  return literal(from === to ? from : [from, to]);
}

function groupLines({ prefixes, rules }: RuleGroup): string[] {
  const lines = rules.flatMap(({ active, evidence, name, args }, index) => {
    const source = `${name}(${args.join(", ")})`;
    if (!active) return [...comment(`Suggested: ${evidence}.`), `// ${source},`];
    const call =
      source.length < WIDTH - 8 ? [`${source},`] : [`${name}(`, ...indented(args.map((one) => `${one},`)), "),"];
    const isSaid = evidence === "" || rules[index - 1]?.evidence === evidence;
    return [...(isSaid ? [] : comment(`Implied: ${evidence}.`)), ...call];
  });
  if (prefixes.length === 0) return lines;
  const sources = prefixes.map(prefixSource);
  const head = `under([${sources.join(", ")}], [`;
  const list = head.length <= WIDTH - 6 ? [head] : ["under([", ...indented(sources.map((one) => `${one},`)), "], ["];
  return [...list, ...indented(lines), "]),"];
}

function linkLines(
  { from, to, rules, onlyInFrom, onlyInTo, notes = [] }: DraftLink,
  groups: readonly RuleGroup[],
): string[] {
  const body = [
    ...(rules.length > 0 ? ["// Keep your existing rules here."] : []),
    ...groups.flatMap(groupLines),
    ...notes.flat().flatMap(comment),
    ...onlyIn(from, onlyInFrom),
    ...onlyIn(to, onlyInTo),
  ];
  const head = `link(${literal(from)}, ${literal(to)}, [`;
  return body.length === 0 ? [`${head}]),`] : [head, ...indented(body), "]),"];
}

/**
 * The module with one kind's conversion, which `alone` makes the function's index file. It imports what its suggestions
 * need too, so that uncommenting one is enough.
 */
export function conversionSource({ draft: { links, learned }, specifier, exportName }: Part, alone: boolean): string {
  const groups = links.map(({ proposals, pairs }) => groupRecurring(proposals, pairs));
  const used = [
    "conversion",
    ...links.flatMap(({ proposals }) => ["link", ...proposals.flatMap(({ imports }) => imports)]),
    ...(groups.flat().some(({ prefixes }) => prefixes.length > 0) ? ["under"] : []),
  ];
  // A kind such as Link must not shadow an import, now or when the author adds a rule.
  const name = exportName in crdshift ? `${exportName}Crd` : exportName;
  const body = links.flatMap((link, index) => linkLines(link, groups[index] ?? []));
  body.push(...(learned?.notes ?? []).flat().flatMap(comment));
  const lines = body.length > 0 ? body : ["// This CRD has one version. When it gains another, link the two here."];
  return [
    ...(learned ? learnedHeader(learned) : HEADER),
    `import { ${[...new Set(used)].sort().join(", ")} } from "crdshift";`,
    `import { ${name === exportName ? name : `${exportName} as ${name}`} } from ${literal(specifier)};`,
    "",
    ...(alone
      ? ["export default [", ...indented([`conversion(${name}, [`, ...indented(lines), "]),"]), "];"]
      : [`export default conversion(${name}, [`, ...indented(lines), "]);"]),
    "",
  ].join("\n");
}

/** The index file of a function that has a module for each kind. */
export function indexSource(kinds: readonly Pick<Part, "specifier" | "exportName">[]): string {
  const taken = new Set<string>();
  const imports = kinds.map(({ specifier, exportName }) => {
    let name = exportName;
    for (let count = 2; taken.has(name); count++) name = `${exportName}${count}`;
    taken.add(name);
    return `import ${name} from ${literal(specifier)};`;
  });
  return [...imports, "", "export default [", ...[...taken].map((name) => `  ${name},`), "];", ""].join("\n");
}
