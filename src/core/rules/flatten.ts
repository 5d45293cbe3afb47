import { DefinitionError, hasTag } from "../errors.ts";
import type { FlatRule, Link, Rule } from "./types.ts";

function join(prefix: string, path: string): string {
  if (prefix === "" || typeof path !== "string") return path;
  return path === "" || path.startsWith("[") ? prefix + path : `${prefix}.${path}`;
}

function withoutGroup(version: string): string | undefined {
  return String(version).split("/").at(-1);
}

function flatten(link: Link, rules: readonly Rule[], left: string, right: string): FlatRule[] {
  if (!Array.isArray(rules)) throw new DefinitionError("The rules must be a list, such as [move(...)].");
  return (rules as readonly Rule[]).flat().flatMap((rule, index): FlatRule | FlatRule[] => {
    if (!hasTag(rule, "rule")) {
      throw new DefinitionError(
        `Item ${index + 1} of the rules is not a rule. Make it with move, fill, custom or the like.`,
      );
    }
    switch (rule.rule) {
      case "under":
        return rule.prefixes.flatMap((prefix) => {
          const [from, to] = typeof prefix === "string" ? [prefix, prefix] : prefix;
          return flatten(link, rule.rules, join(left, from), join(right, to));
        });
      case "custom": {
        const [from, to] = rule.prefix ?? ["", ""];
        return left || right ? { ...rule, prefix: [join(left, from), join(right, to)] } : rule;
      }
      case "move":
      case "copy":
      case "fold":
        return { ...rule, from: join(left, rule.from), to: join(right, rule.to) };
      default:
        return {
          ...rule,
          path: join(withoutGroup(rule.version) === withoutGroup(link.from) ? left : right, rule.path),
        };
    }
  });
}

/**
 * A link's rules with every `under` spelled out.
 *
 * @example
 * flattenRules(link("v1", "v2", [under("spec", [move("a", "b")])])); // [move("spec.a", "spec.b")]
 */
export function flattenRules(link: Link): FlatRule[] {
  return flatten(link, link.rules, "", "");
}
