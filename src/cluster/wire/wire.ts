import { concurrently } from "../../compare/concurrently.ts";
import { EndpointError } from "../../compare/direct-client.ts";
import { hideSecretPaths } from "../../compare/exchange.ts";
import type { Conversion } from "../../core/convert/types.ts";
import type { CrdManifest } from "../../core/crd/manifest.ts";
import { putAt } from "../../core/json/tree.ts";
import { isObject, type Json, mapFields } from "../../core/json/value.ts";
import { admissionEndpoint, type Endpoint, REVIEW_VERSIONS } from "../../install/endpoint.ts";
import { type KubeClient, minorOf } from "../api/client.ts";
import { type Definition, findCrd, replaceCrd, untilCrossplaneFollows } from "../api/crds.ts";
import { type AdmissionOptions, type AdmissionPlan, findInstalled, planAdmission } from "./admission.ts";
import { OLDEST_MINOR } from "./features.ts";
import { type Plan, type PlanOptions, planCrd } from "./plan.ts";
import { probeFromCluster } from "./probe.ts";
import { type ProofOptions, proveEndpoint, proveObjects } from "./prove.ts";
import { untilServed } from "./until-served.ts";

export interface WireOptions extends PlanOptions, ProofOptions, AdmissionOptions {
  /** Have the API server rebuild its caches, also of CRDs that do not change. */
  readonly refresh?: boolean;
}

export interface Wired {
  readonly name: string;
  readonly action: "created" | "updated" | "refreshed" | "unchanged";
  /** For printing: secret paths are masked. */
  readonly changes: readonly { readonly path: string; readonly before?: Json; readonly after?: Json }[];
}

/** The kinds to wire, and their full CRDs. */
export interface Kinds {
  readonly conversions: readonly Conversion[];
  manifestOf(conversion: Conversion): CrdManifest;
}

async function prepare(
  client: KubeClient,
  kinds: Kinds,
  endpoint: Endpoint,
  options: WireOptions,
): Promise<{ plans: Plan[]; admission: AdmissionPlan }> {
  if (minorOf(client.version) < OLDEST_MINOR) {
    throw new Error(`Kubernetes ${client.version} is too old: apiextensions.k8s.io/v1 needs 1.${OLDEST_MINOR}.`);
  }
  const admits = options.admission !== false;
  // This refuses a URL from which that of /admit does not follow.
  if (admits) admissionEndpoint(endpoint);
  const installed = await findInstalled(client, kinds.conversions.map(kinds.manifestOf), options);
  const plan = (conversion: Conversion): Promise<Plan> =>
    planCrd(
      client,
      conversion,
      kinds.manifestOf(conversion),
      endpoint,
      installed.get(conversion.crd.name) ?? [],
      options,
    );
  const plans = await concurrently(kinds.conversions, plan, options.step("checking CRDs"));
  const results = plans.map(({ result }) => result);
  const admission = await planAdmission(client, results, endpoint, installed, options);
  await proveObjects(client, plans, await proveEndpoint(plans, endpoint, options), options);
  if (options.dryRun) options.evidence.unproved("the way from the API server, which a dry run skips");
  else {
    await probeFromCluster(client, endpoint, admits);
    const does = admits ? "converts and admits" : "converts";
    options.evidence.proved(`the API server reaches the endpoint, trusts it and ${does} through it`);
  }
  return { plans, admission };
}

function masked(value: Json | undefined): Json | undefined {
  if (Array.isArray(value)) return value.map((item) => masked(item) as Json);
  return isObject(value) ? mapFields(value, masked) : typeof value === "string" ? hideSecretPaths(value) : value;
}

const OFFERED = ["spec", "conversion", "webhook", "conversionReviewVersions"];

/**
 * An API server keeps the answers in a kind's caches until the CRD's spec changes. So this makes a change without
 * effect, by offering only the version of ConversionReview that is in use anyway, and then undoes it.
 */
async function refreshCaches(client: KubeClient, crd: Definition): Promise<void> {
  const offering = (versions: string[]) => (live: Definition) => putAt(live, OFFERED, versions) as Definition;
  const changed = await replaceCrd(client, crd, offering([REVIEW_VERSIONS[0]]));
  await replaceCrd(client, changed, offering([...REVIEW_VERSIONS]));
}

async function carryOut(client: KubeClient, plan: Plan, { dryRun, refresh }: WireOptions): Promise<Wired> {
  const { conversion, manifest, live, changes, write } = plan;
  if (write && !dryRun) {
    if (changes.length > 0) await write();
    if (manifest.xrd) await untilCrossplaneFollows(client, manifest.xrd);
    const written = refresh ? await findCrd(client, conversion.crd.name) : undefined;
    // A change of the spec has emptied the caches already.
    if (written && written.metadata.generation === live?.metadata.generation) await refreshCaches(client, written);
  }
  const action = !live ? "created" : changes.length > 0 ? "updated" : refresh ? "refreshed" : "unchanged";
  return {
    name: conversion.crd.name,
    action,
    changes: (write ? changes : []).map(({ place, before, after }) => ({
      path: place,
      before: masked(before),
      after: masked(after),
    })),
  };
}

/** Proves everything for every CRD first, and only then writes each, once. If one fails, it still yields those that are done. */
export async function* wire(
  client: KubeClient,
  kinds: Kinds,
  endpoint: Endpoint,
  options: WireOptions,
): AsyncGenerator<Wired> {
  const { plans, admission } = await prepare(client, kinds, endpoint, options).catch((error) => {
    error.message += `${error instanceof EndpointError ? `\n${error.remedy}` : ""}\nNo CRD of the function was changed.`;
    throw error;
  });
  await admission.install();
  const done = new Map<Plan, Wired>();
  try {
    const write = async (plan: Plan) => done.set(plan, await carryOut(client, plan, options));
    await concurrently(plans, write, options.step("writing CRDs"));
    const results = plans.map(({ result }) => result);
    if (!options.dryRun) await untilServed(client, results, options.step("waiting until they are served"));
  } finally {
    yield* plans.flatMap((plan) => done.get(plan) ?? []);
  }
  await admission.removeOutdated();
}
