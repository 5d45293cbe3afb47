import { type Crd, compactCrd } from "../core/crd/crd.ts";
import { DefinitionError, defining } from "../core/errors.ts";
import { parseJson, stringifyJson } from "../core/json/text.ts";
import type { JsonObject } from "../core/json/value.ts";
import { suggestion } from "../core/nearest.ts";
import {
  type CrdOptions,
  type ObjectsOf,
  refuseUnknown,
  SHARED_OPTIONS,
  type VersionOptions,
  type VersionsOption,
} from "./options.ts";
import { versionEntry } from "./version.ts";
import { isZodSchema } from "./zod-node.ts";

/** A CRD that carries its whole CustomResourceDefinition. */
export type DefinedCrd<Versions> = Crd<Versions> & { readonly manifest: JsonObject };

type Versions = readonly (readonly [name: string, VersionOptions])[];

const LABEL = /^[a-z](?:[a-z0-9-]{0,61}[a-z0-9])?$/;
const DOMAIN = /^[a-z0-9](?:[a-z0-9-]*[a-z0-9])?(?:\.[a-z0-9](?:[a-z0-9-]*[a-z0-9])?)+$/;
const OPTIONS = "group kind plural scope versions storage singular shortNames categories labels annotations";

function demand(valid: unknown, message: string): void {
  if (!valid) throw new DefinitionError(message);
}

function checkNames(options: CrdOptions): void {
  const { group, kind, plural, scope = "Namespaced", singular, shortNames = [], categories = [] } = options;
  demand(DOMAIN.test(group ?? ""), 'group must be a domain in lower case with a dot, such as "example.com".');
  demand(LABEL.test(String(kind ?? "").toLowerCase()), 'kind must be letters and digits, such as "CronTab".');
  demand(LABEL.test(plural ?? ""), 'plural must be a word in lower case, such as "crontabs".');
  demand(scope === "Namespaced" || scope === "Cluster", 'scope must be "Namespaced" or "Cluster".');
  for (const name of [singular ?? plural, ...shortNames, ...categories]) {
    demand(LABEL.test(name), `${JSON.stringify(name)} must be a word in lower case.`);
  }
}

function listVersions({ versions }: CrdOptions): Versions {
  const listed: Versions = Array.isArray(versions)
    ? versions.map(({ name, ...options }) => [name, options])
    : Object.entries(versions ?? {}).map(([name, given]) => [name, isZodSchema(given) ? { schema: given } : given]);
  demand(listed.length > 0, "versions must name at least one, such as { v1: z.object({ spec }) }.");
  for (const [name, options] of listed) {
    demand(isZodSchema(options?.schema), `version ${name}: give a zod 4 schema, or { schema } with further options.`);
  }
  return listed;
}

/** Kubernetes' order: stable before beta before alpha before other names, and then the higher number. */
function rank(version: string): number {
  const [, major, stage, minor = 0] = /^v(\d+)(?:(alpha|beta)(\d+))?$/.exec(version) ?? [];
  return major ? (stage === "alpha" ? 1 : stage ? 2 : 3) * 1e12 + Number(major) * 1e6 + Number(minor) : 0;
}

function storageVersion(versions: Versions, named: string | undefined): string {
  const names = versions.map(([name]) => name);
  if (named !== undefined) demand(names.includes(named), `storage: there is no ${named}.${suggestion(named, names)}`);
  const marked = versions.filter(([name, { storage }]) => storage || name === named).map(([name]) => name);
  demand(marked.length <= 1, `only one version can be the storage version, not ${marked.join(" and ")}.`);
  const open = versions.filter(([, { storage }]) => storage !== false).map(([name]) => name);
  const chosen = marked[0] ?? open.sort((a, b) => rank(b) - rank(a))[0];
  demand(chosen, "one version must be the storage version.");
  return chosen as string;
}

function manifestOf(options: CrdOptions): JsonObject {
  refuseUnknown(options, [...OPTIONS.split(" "), ...SHARED_OPTIONS]);
  checkNames(options);
  const { group, kind, plural, scope = "Namespaced", shortNames, categories, labels, annotations } = options;
  const versions = listVersions(options);
  const storage = storageVersion(versions, options.storage);
  const { subresources, selectableFields, printerColumns = options.additionalPrinterColumns } = options;
  const shared = { subresources, selectableFields, additionalPrinterColumns: printerColumns };
  const manifest = {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}`, labels, annotations },
    spec: {
      group,
      names: {
        kind,
        listKind: `${kind}List`,
        plural,
        singular: options.singular ?? kind.toLowerCase(),
        shortNames,
        categories,
      },
      scope,
      versions: versions.map(([name, own]) =>
        defining(`version ${name}`, () => versionEntry(name, { ...shared, ...own }, name === storage)),
      ),
    },
  };
  // The copy has no undefined fields, and shares nothing with the author's options.
  return parseJson(stringifyJson(manifest)) as JsonObject;
}

/**
 * Defines a CRD by a zod schema for each version. The result is typed for `conversion`, and its `manifest` is the
 * structural CustomResourceDefinition. What a CRD cannot express is a `DefinitionError` with its path.
 *
 * @example
 * const widget = defineCrd({
 *   group: "example.com",
 *   kind: "Widget",
 *   plural: "widgets",
 *   versions: {
 *     v1: z.object({ spec: z.object({ size: z.int() }) }),
 *     v2: z.object({ spec: z.object({ replicas: z.int() }) }),
 *   },
 * });
 */
export function defineCrd<const Given extends VersionsOption>(
  options: CrdOptions<Given>,
): DefinedCrd<ObjectsOf<Given>> {
  const manifest = defining(`defineCrd ${options?.kind ?? ""}`.trim(), () => manifestOf((options ?? {}) as CrdOptions));
  return compactCrd(manifest) as DefinedCrd<ObjectsOf<Given>>;
}
