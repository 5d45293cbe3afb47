import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Untyped } from "../../src/core/crd/crd.ts";

// A two-version kind with one of everything that matters to a cluster. Tests that share a cluster each take a group.

const [string, integer, boolean] = ["string", "integer", "boolean"].map((type) => ({ type }));
const object = (properties: object, more = {}) => ({ type: "object", properties, ...more });
const listMap = (properties: object) => ({
  type: "array",
  "x-kubernetes-list-type": "map",
  "x-kubernetes-list-map-keys": ["name"],
  items: object({ name: string, ...properties }, { required: ["name"] }),
});
const OPEN = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
const SHARED = { counter: integer, tags: { type: "array", items: string }, extra: OPEN };

export interface WidgetOptions {
  /** By default v2. */
  storage?: string;
  /** The versions that the CRD lists; by default both. */
  versions?: string[];
  /** Whether there is a status subresource; by default there is. */
  status?: boolean;
  /** More fields of `spec`, by version. */
  fields?: Record<string, object>;
}

export function widgetCrd(group: string, options: WidgetOptions = {}): Untyped {
  const { storage = "v2", versions = ["v1", "v2"], status = true, fields = {} } = options;
  const env = { type: "object", additionalProperties: string };
  const schemas: Untyped = {
    v1: {
      spec: object({
        ...{ size: integer, timeout: string, enabled: boolean, env, ports: listMap({ port: integer }) },
        ...{ legacy: string, note: string, archive: OPEN, ...SHARED, ...fields.v1 },
      }),
      status: object({ phase: string }),
    },
    v2: {
      spec: object({
        ...{ replicas: integer, timeoutSeconds: integer, suspend: boolean, env: listMap({ value: string }) },
        ...{ network: object({ ports: listMap({ number: integer }) }), mode: { ...string, default: "Auto" } },
        ...{ ...SHARED, ...fields.v2 },
      }),
      status: object({ state: string, readySince: string }),
    },
  };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `widgets.${group}` },
    spec: {
      group,
      scope: "Namespaced",
      names: { kind: "Widget", plural: "widgets" },
      versions: versions.map((name) => ({
        ...{ name, served: true, storage: name === storage },
        ...(status && { subresources: { status: {} } }),
        schema: { openAPIV3Schema: object(structuredClone(schemas[name])) },
      })),
    },
  };
}

export function widget(group: string, version: string, name: string, spec: object = {}): Untyped {
  return { apiVersion: `${group}/${version}`, kind: "Widget", metadata: { name }, spec };
}

/** The source of a function for these CRDs. `rules` is code for more rules of the link. */
export function widgetSource(crds: Untyped[], rules = "") {
  return `import { conversion, custom, discard, durationToSeconds, link, mapToList, move } from "crdshift";
const rules = [
  move("spec.size", "spec.replicas"),
  move("spec.timeout", "spec.timeoutSeconds", durationToSeconds()),
  move("spec.env", "spec.env", mapToList({ key: "name", value: "value" })),
  move("spec.ports", "spec.network.ports"),
  move("spec.ports[].port", "spec.network.ports[].number"),
  move("status.phase", "status.state"),
  custom({
    up(source, draft) {
      if (source.spec?.note === "poison") throw new Error("poisoned");
      if (source.spec?.enabled !== undefined) draft.spec = { ...draft.spec, suspend: !source.spec.enabled };
    },
    down(source, draft) {
      if (source.spec?.suspend !== undefined) draft.spec = { ...draft.spec, enabled: !source.spec.suspend };
    },
  }),
  ${rules}
];
export default ${JSON.stringify(crds)}.map((crd) => conversion(crd, crd.spec.versions.length > 1 ? [link("v1", "v2", rules)] : []));
`;
}

/** That source less one rule, as in a release that forgot it. */
export function withoutSizeRule(source: string) {
  return source.replace('move("spec.size", "spec.replicas"),', "");
}

/** Writes such a function into a folder, and gives the folder. */
export function writeWidgets(folder: string, crds: Untyped[], rules?: string) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "index.ts"), widgetSource(crds, rules));
  return folder;
}
