import type { Crd } from "../crd/crd.ts";
import { packSchemas } from "../crd/schema-table.ts";
import { hash } from "../json/hash.ts";
import { canonicalJson } from "../json/text.ts";
import { flattenRules } from "./flatten.ts";
import type { InternalVersions } from "./internal-versions.ts";
import type { ExternalLink, FlatRule, Link } from "./types.ts";

/** Functions come out as null: their text differs between a bundle and its source. */
function describe(rule: FlatRule): string {
  const codec = "codec" in rule ? rule.codec : undefined;
  const described = codec && [codec.name, codec.args, codec.inverted, ...(codec.normalizes ? ["normalize"] : [])];
  // Where several members of a union are set the first wins, so their order counts.
  const members = rule.rule === "union" ? Object.entries(rule.members) : undefined;
  const fields = Object.entries({ ...rule, codec: described, members });
  return canonicalJson(
    Object.fromEntries(fields.map(([key, value]) => [key, typeof value === "function" ? null : value])),
  );
}

/** A digest of the schemas and the declarative rules, in which the order of links and rules does not count. */
export function digestOf(crd: Crd, links: readonly (Link | ExternalLink)[], internal: InternalVersions): string {
  const described = links.map((link) =>
    JSON.stringify([
      link.from,
      link.to,
      link.crdshift === "link" ? flattenRules(link).map(describe).sort() : link.name,
    ]),
  );
  const roots = new Map(Object.entries(internal));
  const internalSchemas = roots.size > 0 ? [canonicalJson(packSchemas(roots))] : [];
  return hash([crd.digest, ...described.sort(), ...internalSchemas], 16);
}
