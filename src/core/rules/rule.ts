import { DefinitionError, hasTag } from "../errors.ts";
import { formatPath } from "../json/path.ts";
import { suggestion } from "../nearest.ts";
import type { Effect, Place } from "./effects.ts";
import { type ResolvedPath, resolvePath, type Version } from "./resolve-path.ts";
import type { Any, Phantom } from "./typed-paths.ts";

/**
 * What a builder such as `move` gives: its name, its arguments as further members, and the function that compiles it.
 * `Scope` tells the compiler where the rule stands.
 */
export interface Rule<Scope = Any> {
  readonly crdshift: "rule";
  readonly rule: string;
  /** Never present: it only carries the type. */
  readonly scope?: Phantom<Scope>;
  /** Throws a `DefinitionError` unless the rule fits the schemas at this site. */
  compile(site: Site): CompiledRule[];
}

/** A rule in words, as one line of the table that `check` prints. */
export interface RuleDescription {
  /** What happens to the place, such as `moved` or `filled`. */
  readonly what: string;
  readonly version: string;
  readonly path: string;
  /** Where it lands in the other version. */
  readonly target?: string;
  readonly codec?: string;
  /** The other arguments of the rule or its codec, such as a list's keys. */
  readonly detail?: string;
}

/** A rule that has been checked against the schemas, with whole paths. */
export interface CompiledRule {
  /** The builder's name, for messages. */
  readonly name: string;
  readonly link: { readonly from: string; readonly to: string };
  readonly description: RuleDescription;
  readonly effects: readonly Effect[];
}

export type Meaning = Pick<CompiledRule, "description" | "effects">;

function join(prefix: string, path: string): string {
  if (prefix === "" || typeof path !== "string") return path;
  return path === "" || path.startsWith("[") ? prefix + path : `${prefix}.${path}`;
}

/** Where a rule stands: in which link, and below which prefixes. It resolves the rule's paths. */
export class Site {
  readonly group: string;
  readonly versions: readonly [left: Version, right: Version];
  readonly prefixes: readonly [left: string, right: string];

  constructor(group: string, versions: Site["versions"], prefixes: Site["prefixes"] = ["", ""]) {
    this.group = group;
    this.versions = versions;
    this.prefixes = prefixes;
  }

  get link(): CompiledRule["link"] {
    return { from: this.versions[0].name, to: this.versions[1].name };
  }

  left(path: string): ResolvedPath {
    return resolvePath(this.versions[0], join(this.prefixes[0], path));
  }

  right(path: string): ResolvedPath {
    return resolvePath(this.versions[1], join(this.prefixes[1], path));
  }

  /** A path in the version of this name. */
  at(version: string, path: string): ResolvedPath {
    const names = this.versions.map(({ name }) => name);
    const side = names.findIndex((name) => version === name || version === `${this.group}/${name}`);
    if (side >= 0) return side === 0 ? this.left(path) : this.right(path);
    throw new DefinitionError(
      `The rule for ${JSON.stringify(path)} names ${JSON.stringify(version)}, which is not a version of this link.` +
        suggestion(String(version), names),
    );
  }

  below(left: string, right: string): Site {
    return new Site(this.group, this.versions, [join(this.prefixes[0], left), join(this.prefixes[1], right)]);
  }

  compile(rules: readonly Rule[]): CompiledRule[] {
    demand(Array.isArray(rules), "The rules must be a list, such as [move(...)].");
    return rules.flat().flatMap((rule, index) => {
      demand(
        hasTag(rule, "rule"),
        `Item ${index + 1} of the rules is not a rule. Make it with move, fill, custom or the like.`,
      );
      return rule.compile(this);
    });
  }
}

/** Makes a rule from its name, its arguments, and the function that checks those and says what they mean. */
export function defineRule(name: string, args: object, compile: (site: Site) => Meaning): Rule {
  return { crdshift: "rule", rule: name, ...args, compile: (site) => [{ name, link: site.link, ...compile(site) }] };
}

/** A compiled rule as a rule again, for tools that try a conversion with other effects. */
export function asRule(compiled: CompiledRule): Rule {
  return defineRule(compiled.name, {}, () => compiled);
}

export function demand(valid: unknown, message: string): asserts valid {
  if (!valid) throw new DefinitionError(message);
}

export function placeOf({ version, path }: ResolvedPath): Place {
  return { version: version.name, path };
}

/** The description of a rule that concerns one place. */
export function describe(what: string, { version, path }: ResolvedPath, detail?: string): RuleDescription {
  return { what, version: version.name, path: formatPath(path), ...(detail && { detail }) };
}
