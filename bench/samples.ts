import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Untyped } from "../src/core/crd/crd.ts";
import { isObject } from "../src/core/json/value.ts";
import { CORPUS_DIR, corpusSamples } from "../test/support/corpus.ts";
import { ENTRY } from "./contestants.ts";

export const GROUP = "bootstrap.cluster.x-k8s.io";

/** A short and a long one of the corpus's real samples. */
export const SAMPLES = {
  small: "managedcluster-join-vmss",
  large: "cluster-template-prow-machine-pool-ci-version-windows",
} as const;

/** A v1beta1 sample as its author wrote it, under a name that a server accepts. */
export function sample(size: keyof typeof SAMPLES, name: string = "bench"): Untyped {
  const found = corpusSamples(ENTRY).find((each) => each.name === SAMPLES[size] && each.version === "v1beta1");
  if (!found) throw new Error(`The corpus lacks the sample ${SAMPLES[size]}.`);
  return { ...found.object, metadata: { name, namespace: "default" } };
}

/** Generated objects of both versions that set many of the fields which move. */
export function upstreamInputs(): Untyped[] {
  const lines = readFileSync(join(CORPUS_DIR, ENTRY, "upstream.jsonl"), "utf8")
    .trim()
    .split("\n");
  return lines.map((line) => JSON.parse(line).input);
}

export function otherVersion({ apiVersion }: Untyped): string {
  return `${GROUP}/${apiVersion.endsWith("/v1beta1") ? "v1beta2" : "v1beta1"}`;
}

/** The object with two fields that the other version cannot hold. */
export function withHiddenFields(object: Untyped): Untyped {
  const copy = structuredClone(object);
  if (copy.apiVersion === `${GROUP}/v1beta1`) {
    copy.spec.useExperimentalRetryJoin = true;
    copy.spec.joinConfiguration.kind = "JoinConfiguration";
  } else {
    copy.spec.joinConfiguration.timeouts = { discoverySeconds: 120, kubeletHealthCheckSeconds: 240 };
  }
  return copy;
}

/** A review of one object that asks for its other version, as the API server writes it. */
export function reviewOf(object: Untyped): string {
  const desiredAPIVersion = otherVersion(object);
  const request = { uid: "7d4b1c1e-98f3-4c0b-8a57-5e2f6f0f6b11", desiredAPIVersion, objects: [object] };
  const response = { uid: "", convertedObjects: null, result: { metadata: {} } };
  return JSON.stringify({ kind: "ConversionReview", apiVersion: "apiextensions.k8s.io/v1", request, response });
}

/** What two converters must agree on: the object less annotations, and less the zero values that Go adds or omits. */
export function essence(value: unknown): unknown {
  if (Array.isArray(value)) return value.length > 0 ? value.map(essence) : undefined;
  if (!isObject(value)) return value === "0" ? undefined : value || undefined;
  const kept = Object.entries(value)
    .map(([key, child]) => [key, key === "annotations" ? undefined : essence(child)])
    .filter(([, child]) => child !== undefined);
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}
