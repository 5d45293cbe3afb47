import { linkBetween, rulesOf } from "../core/convert/routes.ts";
import { formatPath, isSelector, matchesPrefix, type Path, parsePath } from "../core/json/path.ts";
import { stringifyJson } from "../core/json/text.ts";
import type { Codec, FlatRule } from "../core/rules/types.ts";
import type { CheckedDirection } from "./directions.ts";
import type { LinkTable, Row } from "./report.ts";

function codecColumns(codec: Codec | undefined): Pick<Row, "codec" | "detail"> {
  if (codec === undefined) return {};
  const oriented = codec.inverted ? `invert(${codec.name})` : codec.name;
  const name = codec.normalizes ? `normalize(${oriented})` : oriented;
  const detail = codec.args.map((argument) => stringifyJson(argument)).join(", ");
  return { codec: name, ...(detail && { detail }) };
}

/** One rule of a link whose first version is `from`. */
export function ruleRow(rule: FlatRule, from: string): Row {
  switch (rule.rule) {
    case "move":
    case "copy": {
      const what = rule.rule === "move" ? "moved" : "copied";
      return { what, version: from, path: rule.from, target: rule.to, ...codecColumns(rule.codec) };
    }
    case "fold": {
      const columns = codecColumns(rule.codec);
      const detail = [columns.detail, `prefer ${rule.prefer}`].filter(Boolean).join(", ");
      return { what: "folded", version: from, path: rule.from, target: rule.to, ...columns, detail };
    }
    case "fill": {
      const detail = typeof rule.value === "function" ? "by a function" : stringifyJson(rule.value);
      return { what: "filled", version: rule.version, path: rule.path, detail };
    }
    case "discard":
      return { what: "discarded", version: rule.version, path: rule.path };
    case "consume":
      return { what: "consumed", version: rule.version, path: rule.path };
    case "keep":
      return { what: "kept", version: rule.version, path: rule.path };
    case "listKey":
      return { what: "keyed", version: rule.version, path: rule.path, detail: rule.fields.join(", ") };
    case "exclusive":
      return { what: "exclusive", version: rule.version, path: rule.path, detail: rule.fields.join(", ") };
    case "hide":
      return { what: "hidden", version: rule.version, path: rule.path, detail: rule.when ? "by a test" : "by a rule" };
    case "union": {
      const members = Object.entries(rule.members).map(([value, field]) => `${value} is ${field}`);
      return {
        what: "union",
        version: rule.version,
        path: rule.path,
        detail: `${rule.discriminator}: ${members.join(", ")}`,
      };
    }
    case "custom": {
      const detail = [rule.up && "up", rule.down && "down"].filter(Boolean).join(", ");
      const [path = "", target] = rule.prefix ?? [];
      return { what: "custom", version: from, path, ...(target && { target }), detail };
    }
  }
}

const ORDER: readonly Row["what"][] = [
  ...(["moved", "folded", "copied", "custom", "code", "filled", "hidden", "lost", "discarded", "consumed"] as const),
  ...(["keyed", "exclusive", "union", "kept"] as const),
];

export function inTableOrder(rows: readonly Row[]): Row[] {
  return rows.toSorted((a, b) => ORDER.indexOf(a.what) - ORDER.indexOf(b.what));
}

export function rowLabel({ what }: Row): string {
  return what === "code" ? "by code" : what;
}

/** What follows a row's label and version. */
export function rowText({ path, target, codec, detail }: Row): string {
  const note = [codec, detail].filter(Boolean).join(" ");
  return `${path || "the whole object"}${target === undefined || target === path ? "" : ` -> ${target}`}${note && `  (${note})`}`;
}

export function linkHeading({ from, to, oneWay }: Pick<LinkTable, "from" | "to" | "oneWay">): string {
  return `${from} ${oneWay ? "->" : "<->"} ${to}`;
}

function selectsIn(rulePath: string, field: Path): boolean {
  const path = parsePath(rulePath);
  return path.some(isSelector) && matchesPrefix(path, field);
}

/** The rules of a link, and the fields that they leave out. */
export function linkTable(directions: readonly CheckedDirection[]): LinkTable {
  const { conversion, from, to } = directions[0] as CheckedDirection;
  const links = [linkBetween(conversion, from, to), linkBetween(conversion, to, from)];
  const oneWay = directions.length === 1;
  const rules = rulesOf(links[0]);
  const rows = rules.map((rule) => ruleRow(rule, from));
  for (const { from: version, hidden, byCode } of directions) {
    for (const field of hidden) {
      const what = byCode.includes(field) ? "code" : oneWay ? "lost" : "hidden";
      const path = formatPath(field.path);
      // The row of a `hide` says it already.
      if (rows.some((row) => row.what === what && row.version === version && row.path === path)) continue;
      const selected = rules.some(
        (rule) => "from" in rule && selectsIn(version === from ? rule.from : rule.to, field.path),
      );
      rows.push({ what, version, path, ...(selected && { detail: "apart from what is moved" }) });
    }
  }
  const hooks = new Set(links.flatMap((link) => (link?.crdshift === "external-link" ? link.name : [])));
  return { from, to, oneWay, hooks: [...hooks], rows };
}
