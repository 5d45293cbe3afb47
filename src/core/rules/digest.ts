import type { Crd } from "../crd/crd.ts";
import { hash } from "../json/hash.ts";
import { canonicalJson } from "../json/text.ts";
import { flattenRules } from "./flatten.ts";
import type { ExternalLink, FlatRule, Link } from "./types.ts";

/** Functions come out as null: their text differs between a bundle and its source. */
function describe(rule: FlatRule): string {
  const codec = "codec" in rule ? rule.codec : undefined;
  return canonicalJson({ ...rule, codec: codec && [codec.name, codec.args, codec.inverted] });
}

/** A digest of the schemas and the declarative rules, in which the order of links and rules does not count. */
export function digestOf(crd: Crd, links: readonly (Link | ExternalLink)[]): string {
  const described = links.map((link) =>
    JSON.stringify([
      link.from,
      link.to,
      link.crdshift === "link" ? flattenRules(link).map(describe).sort() : link.name,
    ]),
  );
  return hash([crd.digest, ...described.sort()], 16);
}
