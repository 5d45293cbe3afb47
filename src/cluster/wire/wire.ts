import { concurrently } from "../../compare/concurrently.ts";
import { EndpointError } from "../../compare/direct-client.ts";
import { hideSecretPaths } from "../../compare/exchange.ts";
import type { Conversion } from "../../core/convert/types.ts";
import type { CrdManifest } from "../../core/crd/manifest.ts";
import { putAt } from "../../core/json/tree.ts";
import { isObject, type Json, mapFields } from "../../core/json/value.ts";
import { conversionBlock, type Endpoint, REVIEW_VERSIONS } from "../../install/endpoint.ts";
import { type KubeClient, minorOf } from "../api/client.ts";
import { type Definition, findCrd, replaceCrd, untilCrossplaneFollows } from "../api/crds.ts";
import { OLDEST_MINOR } from "./features.ts";
import { type GuardOptions, type GuardPlan, planGuards } from "./guard.ts";
import { type Plan, type PlanOptions, planCrd } from "./plan.ts";
import { probeFromCluster } from "./probe.ts";
import { type ProofOptions, proveEndpoint, proveObjects } from "./prove.ts";
import { untilServed } from "./until-served.ts";

export interface WireOptions extends PlanOptions, ProofOptions, GuardOptions {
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
): Promise<{ plans: Plan[]; guards: GuardPlan }> {
  if (minorOf(client.version) < OLDEST_MINOR) {
    throw new Error(`Kubernetes ${client.version} is too old: apiextensions.k8s.io/v1 needs 1.${OLDEST_MINOR}.`);
  }
  const plans = await concurrently(
    kinds.conversions,
    (conversion) => planCrd(client, conversion, kinds.manifestOf(conversion), endpoint, options),
    options.step("checking CRDs"),
  );
  const guards = await planGuards(
    client,
    plans.map(({ result }) => result),
    options,
  );
  await proveObjects(client, plans, await proveEndpoint(plans, endpoint, options), options);
  if (options.dryRun) options.evidence.unproved("the way from the API server, which a dry run skips");
  else {
    await probeFromCluster(client, conversionBlock(endpoint));
    options.evidence.proved("the API server reaches the endpoint, trusts it and converts through it");
  }
  return { plans, guards };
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
  const { plans, guards } = await prepare(client, kinds, endpoint, options).catch((error) => {
    error.message += `${error instanceof EndpointError ? `\n${error.remedy}` : ""}\nNo CRD of the function was changed.`;
    throw error;
  });
  await guards.install();
  const done = new Map<Plan, Wired>();
  try {
    const write = async (plan: Plan) => done.set(plan, await carryOut(client, plan, options));
    await concurrently(plans, write, options.step("writing CRDs"));
    const results = plans.map(({ result }) => result);
    if (!options.dryRun) await untilServed(client, results, options.step("waiting until they are served"));
  } finally {
    yield* plans.flatMap((plan) => done.get(plan) ?? []);
  }
  await guards.removeOutdated();
}
