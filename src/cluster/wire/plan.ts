import type { Conversion } from "../../core/convert/types.ts";
import { type CrdManifest, servedVersions, storageVersion, versionNames, type Xrd } from "../../core/crd/manifest.ts";
import { type Difference, differences } from "../../core/json/diff.ts";
import { equal, isEmptyObject, type JsonObject, mapFields, withField } from "../../core/json/value.ts";
import { type AdmissionObject, ALLOW_UNWIRE } from "../../install/admission.ts";
import { rivalInjectors, wiredCrd } from "../../install/crds/wired-crd.ts";
import { conversionBlock, type Endpoint } from "../../install/endpoint.ts";
import { admitsThrough } from "../api/admission.ts";
import type { KubeClient } from "../api/client.ts";
import {
  collectionOf,
  type Definition,
  findCrd,
  replaceDefinition,
  storedVersions,
  wiredEndpoint,
  withSpec,
} from "../api/crds.ts";
import { ApiError, ForbiddenError } from "../api/errors.ts";
import { ownerWarning } from "../api/owners.ts";
import { derivedCrd } from "../api/xrds.ts";
import { refuse } from "../inspect/report.ts";
import { storedVersionFindings } from "../inspect/versions.ts";
import { asStored } from "./as-stored.ts";
import { ignoredFeatures } from "./features.ts";
import { findReplaced } from "./find-replaced.ts";
import { recordingReplaced } from "./replaced-block.ts";

export interface PlanOptions {
  readonly dryRun?: boolean;
  /** Change only `spec.conversion`, of CRDs that exist. */
  readonly conversionOnly?: boolean;
  readonly allowIgnoredFeatures?: boolean;
  readonly warn: (message: string) => void;
}

/** One CRD's write, which the API server has accepted as a dry run. */
export interface Plan {
  readonly conversion: Conversion;
  readonly manifest: CrdManifest;
  readonly live: Definition | undefined;
  /** The CRD as it will be. */
  readonly result: Definition;
  /** To the CRD, or to its XRD. */
  readonly changes: readonly Difference[];
  /** Absent for a claim, whose XRD is written for its composite. */
  readonly write?: () => Promise<unknown>;
}

/**
 * The manifest with our block, and its labels and annotations laid over those that others have set. An annotation that
 * has a controller overwrite our CA is left out, whoever set it.
 */
function overlaid(manifest: CrdManifest, live: Definition | undefined, endpoint: Endpoint): Definition {
  const wired = wiredCrd(manifest, { endpoint }) as Definition;
  const rivals = live ? rivalInjectors(live, { endpoint }) : [];
  const theirs = mapFields(live?.metadata.annotations ?? {}, (value, name) =>
    rivals.includes(name) || name === ALLOW_UNWIRE ? undefined : value,
  );
  const labels = { ...live?.metadata.labels, ...wired.metadata.labels };
  const annotations = { ...theirs, ...wired.metadata.annotations };
  let metadata: JsonObject = { ...live?.metadata, name: wired.metadata.name };
  for (const [key, map] of Object.entries({ labels, annotations })) {
    metadata = withField(metadata, key, isEmptyObject(map) ? undefined : map);
  }
  return { ...wired, metadata } as Definition;
}

function compared(crd: Definition | undefined): JsonObject {
  const metadata = mapFields(crd?.metadata ?? {}, (value, key) =>
    ["labels", "annotations"].includes(key) ? value : undefined,
  );
  return { metadata, spec: crd?.spec ?? {} };
}

function checkVersions(conversion: Conversion, live: Definition, wanted: Definition, { warn }: PlanOptions): void {
  const { name } = live.metadata;
  refuse([{ name, findings: storedVersionFindings(live, wanted) }]);
  const unknown = versionNames(wanted).filter((version) => !conversion.versions.includes(version));
  if (unknown.length > 0) {
    throw new Error(
      `${name} has version ${unknown.join(", ")} in the cluster, which the function lacks. Add a link to it.`,
    );
  }
  for (const version of servedVersions(wanted)) {
    if (versionNames(live).includes(version) && !servedVersions(live).includes(version)) {
      warn(
        `${name}: ${version} is not served now, and will be again. If it is retired, set served: false in the CRD's file.`,
      );
    }
  }
  if (!storedVersions(live).includes(storageVersion(wanted))) {
    warn(
      `${name}: ${storageVersion(wanted)} becomes the storage version, and then cannot be dropped without "crdshift migrate".`,
    );
  }
}

/** Works out what to write for one kind, and refuses what would strand objects or what the server cannot do. */
export async function planCrd(
  client: KubeClient,
  conversion: Conversion,
  manifest: CrdManifest,
  endpoint: Endpoint,
  admission: readonly AdmissionObject[],
  options: PlanOptions,
): Promise<Plan> {
  const { name } = conversion.crd;
  const live = await findCrd(client, name);
  const { xrd } = manifest;
  const replaced = await findReplaced(client, conversion, xrd, live);
  if (replaced?.metadata.deletionTimestamp) throw new Error(`${name} is being deleted. Wait until it is gone.`);
  if (!live && options.conversionOnly) {
    throw new Error(`${name} is not installed, and --conversion-only changes only CRDs that are. Install it first.`);
  }
  const change = (current?: Definition): Definition =>
    recordingReplaced(
      current,
      current && options.conversionOnly
        ? withSpec(current, { conversion: conversionBlock(endpoint) })
        : overlaid(manifest, current, endpoint),
      admitsThrough(admission, live && wiredEndpoint(live)),
    );
  const write = (dryRun = false): Promise<Definition> =>
    replaced
      ? replaceDefinition(client, replaced, change, dryRun)
      : client.write<Definition>("POST", collectionOf(change()), change(), { dryRun });
  const crdOf = (definition: Definition): Definition =>
    xrd ? (derivedCrd(definition as Definition & Xrd, conversion.kind) as Definition) : definition;
  const wanted = crdOf(change(replaced));
  if (live) checkVersions(conversion, live, wanted, options);
  for (const annotation of replaced ? rivalInjectors(replaced, { endpoint }) : []) {
    const remedy = options.conversionOnly ? "Remove it where the CRD is defined." : "It is removed with this write.";
    options.warn(`${name}: its annotation ${annotation} has a controller overwrite the caBundle. ${remedy}`);
  }

  // What the server holds already, it has accepted.
  const unchanged = replaced && equal(compared(replaced), compared(change(replaced)));
  const accepted = await (unchanged ? Promise.resolve(replaced) : write(true)).catch((error) => {
    if (error instanceof ForbiddenError && options.dryRun) {
      return void options.warn(`${name}: the API server has not checked it, since this dry run may only read.`);
    }
    if (!(error instanceof ApiError)) throw error;
    const lacks = ignoredFeatures(wanted, client.version).join(", ");
    const old = lacks ? `\nThe cluster is too old for ${lacks}.` : "";
    const cel = /undeclared reference/.test(error.message)
      ? "\nThe cluster may be too old for a CEL function that a rule uses."
      : "";
    throw new Error(`Kubernetes ${client.version} refuses ${name}: ${error.message}${old}${cel}`);
  });
  // The API server does not look into an XRD's schemas, so that dry run tells nothing of their features.
  const ignored = ignoredFeatures(wanted, client.version, xrd ? undefined : (accepted ?? undefined)).join(", ");
  if (ignored) {
    const finding = `Kubernetes ${client.version} is too old for ${name}, and would ignore ${ignored}.`;
    if (!options.allowIgnoredFeatures) throw new Error(`${finding} Upgrade it, or pass --allow-ignored-features.`);
    options.warn(finding);
  }
  const next = accepted ?? change(replaced);
  // Without the answer of the server, its defaults must not count as changes.
  const comparable = (definition?: Definition) => compared(definition && !accepted ? asStored(definition) : definition);
  const changes = differences(comparable(replaced), comparable(next), "byName");
  const owner = replaced && changes.length > 0 && ownerWarning(replaced);
  if (owner) options.warn(`${name}: ${owner}`);
  return {
    conversion,
    manifest,
    live,
    result: crdOf(next),
    changes,
    write: conversion.crd.crossplane === "Claim" ? undefined : () => write(),
  };
}
