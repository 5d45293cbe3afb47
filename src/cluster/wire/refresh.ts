import { putAt } from "../../core/json/tree.ts";
import { REVIEW_VERSIONS } from "../../install/endpoint.ts";
import type { KubeClient } from "../api/client.ts";
import { type Definition, replaceCrd } from "../api/crds.ts";

const OFFERED = ["spec", "conversion", "webhook", "conversionReviewVersions"];

/**
 * An API server keeps the answers in a kind's caches until the CRD's spec changes. So this makes a change without
 * effect, by offering only the version of ConversionReview that is in use anyway, and then undoes it.
 */
export async function refreshCaches(client: KubeClient, crd: Definition): Promise<void> {
  const offering = (versions: string[]) => (live: Definition) => putAt(live, OFFERED, versions) as Definition;
  const changed = await replaceCrd(client, crd, offering([REVIEW_VERSIONS[0]]));
  await replaceCrd(client, changed, offering([...REVIEW_VERSIONS]));
}
