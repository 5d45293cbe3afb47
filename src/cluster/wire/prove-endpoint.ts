import { concurrently } from "../../compare/concurrently.ts";
import { type Converter, remoteConverter } from "../../compare/converter.ts";
import { DirectClient, describeEndpoint, EndpointError, whyNotDirect } from "../../compare/direct-client.ts";
import { counted } from "../../compare/tally.ts";
import { versionNames } from "../../core/crd/manifest.ts";
import type { Endpoint } from "../../install/endpoint.ts";
import { findDrift, isOtherBundle } from "../proof/deployment.ts";
import { provePairs } from "../proof/pairs.ts";
import type { WireOptions } from "./options.ts";
import type { Plan } from "./plan.ts";

function kindsOf(plans: readonly Plan[]): string {
  return plans.length === 1 ? (plans[0] as Plan).conversion.kind : counted(plans.length, "kind");
}

/** Calls the endpoint from this machine. Gives a way to ask it about each kind that it may convert otherwise than we do. */
export async function proveEndpoint(
  plans: readonly Plan[],
  endpoint: Endpoint,
  options: WireOptions,
): Promise<Map<Plan, Converter>> {
  const { evidence } = options;
  const obstacle = whyNotDirect(endpoint, options);
  if (obstacle) {
    evidence.unproved(
      `from here, that the deployed function has these kinds, converts every pair of versions, and was built from these schemas and rules: ${obstacle}`,
    );
    return new Map();
  }
  const direct = new DirectClient(endpoint, options);
  const otherBundle = await isOtherBundle(direct, options.localRelease);
  evidence.proved(
    `${describeEndpoint(endpoint)} answers over TLS, under ${endpoint.ca ? "the CA that will be written" : "this machine's roots"}`,
  );
  const tolerate = (drift: string | undefined): void => {
    if (drift && !options.allowDrift) {
      throw new EndpointError(drift, "Deploy this function first. Where the CRD must go first, pass --allow-drift.");
    }
  };
  const prove = async (plan: Plan) => {
    const { conversion, manifest, result } = plan;
    const versions = versionNames(result);
    const drift = await findDrift(direct, conversion, versions);
    tolerate(drift);
    const pairs = await provePairs(direct, conversion, manifest, { versions, drifted: drift !== undefined });
    tolerate(pairs.drift);
    return { ...pairs, plan, drift: drift ?? pairs.drift };
  };
  const proofs = await concurrently(plans, prove, options.step("calling the function"));

  const [drift, ...more] = proofs.flatMap((proof) => proof.drift ?? []);
  if (drift) options.warn(more.length > 0 ? `${drift} So it has for ${counted(more.length, "more kind")}.` : drift);
  const same = proofs.filter((proof) => !proof.drift).map(({ plan }) => plan);
  if (same.length > 0)
    evidence.proved(`the deployed function was built from these schemas and rules of ${kindsOf(same)}`);
  if (otherBundle && same.length > 0) {
    evidence.unproved(
      "that it has the same custom code and the same crdshift: it is another bundle than this source gives",
    );
  }
  const directions = proofs.reduce((sum, { proved }) => sum + proved, 0);
  evidence.proved(`it converts ${kindsOf(plans)} in ${counted(directions, "direction")}`);
  for (const pair of proofs.flatMap(({ untried }) => untried)) evidence.unproved(`that it converts ${pair}`);
  const doubtful = proofs.filter((proof) => proof.drift || otherBundle);
  return new Map(doubtful.map(({ plan }) => [plan, remoteConverter(direct, plan.conversion.group)]));
}
