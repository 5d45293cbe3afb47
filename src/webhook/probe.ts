import { conversion } from "../core/convert/conversion.ts";
import type { Conversion } from "../core/convert/types.ts";
import { putAt } from "../core/json/tree.ts";
import type { JsonObject } from "../core/json/value.ts";
import { move } from "../core/rules/builders/move.ts";
import { link } from "../core/rules/links.ts";

export const PROBE_GROUP = "probe.crdshift.dev";

function version(name: string, field: string, storage: boolean): JsonObject {
  const spec = { type: "object", properties: { [field]: { type: "string" } } };
  return { name, served: true, storage, schema: { openAPIV3Schema: { type: "object", properties: { spec } } } };
}

/** The CRD of the kind that every function converts. Functions of every release must agree on it. */
export const probeManifest: JsonObject = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: `probes.${PROBE_GROUP}` },
  spec: {
    group: PROBE_GROUP,
    scope: "Cluster",
    names: { kind: "Probe", listKind: "ProbeList", plural: "probes", singular: "probe" },
    versions: [version("v1", "ping", false), version("v2", "pong", true)],
  },
};

/** A webhook calls this when it first meets a probe, so that a cold start does not pay for it. */
export function defineProbe(): Conversion {
  return conversion(probeManifest, [link("v1", "v2", [move("spec.ping", "spec.pong")])]);
}

/** `/admit` gives a probe this annotation, by which `wire` sees that the API server has called that route. */
export const PROBE_ADMITTED = `${PROBE_GROUP}/admitted`;

export function admitProbe(probe: JsonObject): JsonObject {
  return putAt(probe, ["metadata", "annotations", PROBE_ADMITTED], "true") as JsonObject;
}
