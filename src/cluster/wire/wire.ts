import type { Conversion } from "../../core/convert/types.ts";
import { type CrdManifest, servedVersions, versionNames } from "../../core/crd/manifest.ts";
import type { Difference } from "../../core/json/diff.ts";
import { conversionBlock, type Endpoint } from "../../deploy/conversion-block.ts";
import type { KubeClient } from "../api/client.ts";
import { poll, untilEstablished } from "../api/crds.ts";
import { ApiError } from "../api/errors.ts";
import { findDrift } from "../proof/deployment.ts";
import {
  DirectClient,
  type DirectOptions,
  describeEndpoint,
  EndpointError,
  whyNotDirect,
} from "../proof/direct-client.ts";
import { provePairs } from "../proof/pairs.ts";
import { probeFromCluster } from "../proof/probe.ts";
import { counted } from "../tally.ts";
import { proveObjects } from "./existing-objects.ts";
import { minorOf, OLDEST_MINOR } from "./features.ts";
import { type Plan, type PlanOptions, planCrd } from "./plan.ts";

/** Hears of each claim that was proved, and of each that could not be. */
export interface Evidence {
  proved(claim: string): void;
  unproved(claim: string): void;
}

export interface WireOptions extends PlanOptions, DirectOptions {
  readonly allowDrift?: boolean;
  readonly evidence: Evidence;
}

export interface Wired {
  readonly name: string;
  readonly action: "created" | "updated" | "unchanged";
  readonly changes: readonly Difference[];
}

async function proveEndpoint(plans: readonly Plan[], endpoint: Endpoint, options: WireOptions): Promise<void> {
  const { evidence } = options;
  const obstacle = whyNotDirect(endpoint, options);
  if (obstacle) {
    return evidence.unproved(
      `from here, that the deployed function has these kinds, converts every pair of versions, and was built from these schemas and rules: ${obstacle}`,
    );
  }
  const direct = new DirectClient(endpoint, options);
  await direct.kinds();
  evidence.proved(
    `${describeEndpoint(endpoint)} answers over TLS, under ${endpoint.ca ? "the CA that will be written" : "this machine's roots"}`,
  );
  const tolerate = (drift: string | undefined): void => {
    if (drift && !options.allowDrift) {
      throw new EndpointError(drift, "Deploy this function first. Where the CRD must go first, pass --allow-drift.");
    }
    if (drift) options.warn(drift);
  };
  for (const { conversion, manifest, result } of plans) {
    const versions = versionNames(result);
    const drift = await findDrift(direct, conversion, versions);
    tolerate(drift);
    const pairs = await provePairs(direct, conversion, manifest, { versions, drifted: drift !== undefined });
    tolerate(pairs.drift);
    if (!drift && !pairs.drift)
      evidence.proved(`the deployed function was built from these schemas and rules of ${conversion.kind}`);
    evidence.proved(`it converts ${conversion.kind} in ${counted(pairs.proved, "direction")}`);
    for (const pair of pairs.untried) evidence.unproved(`that it converts ${pair}`);
  }
}

/** Waits until clients can find each served version, so that a script may go straight on. */
async function untilServed(client: KubeClient, name: string): Promise<void> {
  const crd = await untilEstablished(client, name);
  for (const version of servedVersions(crd)) {
    await poll(10_000, async () => {
      const list = await client
        .get<{ resources: { name: string }[] }>(`/apis/${crd.spec.group}/${version}`)
        .catch((error) => {
          if (!(error instanceof ApiError)) throw error;
        });
      return list?.resources.find((resource) => resource.name === crd.spec.names.plural);
    });
  }
}

async function prepare(
  client: KubeClient,
  kinds: readonly (readonly [Conversion, CrdManifest])[],
  endpoint: Endpoint,
  options: WireOptions,
): Promise<Plan[]> {
  if (minorOf(client.version) < OLDEST_MINOR) {
    throw new Error(`Kubernetes ${client.version} is too old: apiextensions.k8s.io/v1 needs 1.${OLDEST_MINOR}.`);
  }
  const plans: Plan[] = [];
  for (const [conversion, manifest] of kinds)
    plans.push(await planCrd(client, conversion, manifest, endpoint, options));
  await proveEndpoint(plans, endpoint, options);
  for (const plan of plans) await proveObjects(client, plan, options.evidence);
  if (options.dryRun) options.evidence.unproved("the way from the API server, which a dry run skips");
  else {
    await probeFromCluster(client, conversionBlock(endpoint));
    options.evidence.proved("the API server reaches the endpoint, trusts it and converts through it");
  }
  return plans;
}

/** Proves everything for every CRD first, and only then writes each, once. It yields each CRD when it is done. */
export async function* wire(
  client: KubeClient,
  kinds: readonly (readonly [conversion: Conversion, manifest: CrdManifest])[],
  endpoint: Endpoint,
  options: WireOptions,
): AsyncGenerator<Wired> {
  const plans = await prepare(client, kinds, endpoint, options).catch((error) => {
    error.message += `${error instanceof EndpointError ? `\n${error.remedy}` : ""}\nNo CRD of the function was changed.`;
    throw error;
  });
  for (const { conversion, live, changes, write } of plans) {
    const { name } = conversion.crd;
    if (!options.dryRun) {
      if (changes.length > 0) await write();
      await untilServed(client, name);
    }
    yield { name, action: !live ? "created" : changes.length > 0 ? "updated" : "unchanged", changes };
  }
}
