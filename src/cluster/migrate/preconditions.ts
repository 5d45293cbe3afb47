import { type DirectClients, type DirectOptions, EndpointError, whyNotDirect } from "../../compare/direct-client.ts";
import type { Conversion } from "../../core/convert/types.ts";
import { servedVersions, storageVersion, versionNames } from "../../core/crd/manifest.ts";
import { type Definition, isEstablished, objections, wiredEndpoint } from "../api/crds.ts";
import { prunedFields } from "../api/schemas.ts";
import { examineFunction } from "../inspect/deployed.ts";

export interface PreconditionOptions extends DirectOptions {
  readonly retire?: string;
  readonly allowDrift?: boolean;
  readonly warn: (message: string) => void;
}

function obstacle(crd: Definition, conversion: Conversion, retire: string | undefined): string | undefined {
  const storage = storageVersion(crd);
  const unknown = versionNames(crd).filter((version) => !conversion.versions.includes(version));
  if (crd.metadata.deletionTimestamp) return "it is being deleted.";
  if (!isEstablished(crd)) return `the cluster does not serve it (${objections(crd)}). Run "crdshift wire".`;
  if (retire === storage)
    return `${storage} is its storage version. Make another one that, with "crdshift wire", first.`;
  if (!servedVersions(crd).includes(storage)) return `its storage version, ${storage}, is not served. Serve it first.`;
  if (unknown.length > 0)
    return `the function lacks its version ${unknown.join(", ")}. Use the function that is deployed.`;
  if (crd.spec.versions.length > 1 && !wiredEndpoint(crd)) {
    return 'it has no conversion webhook, so rewriting would drop fields for good. Run "crdshift wire" first.';
  }
  return undefined;
}

/** Refuses a migration that could lose data, or that would move ownership by other rules than the cluster converts by. */
export async function checkPreconditions(
  crd: Definition,
  conversion: Conversion,
  directs: DirectClients,
  options: PreconditionOptions,
): Promise<void> {
  const { name } = crd.metadata;
  const reason = obstacle(crd, conversion, options.retire);
  if (reason) throw new Error(`Cannot migrate ${name}: ${reason}`);
  const drifted = (finding: string, remedy: string): void => {
    if (!options.allowDrift) throw new Error(`Cannot migrate ${name}. ${finding}\n${remedy}, or pass --allow-drift.`);
    options.warn(finding);
  };
  const pruned = prunedFields(conversion, crd);
  if (pruned.count > 0) {
    drifted(
      `Its schema lacks fields that the function has, which a rewrite would prune:${pruned.lines()}`,
      'Run "crdshift wire" first',
    );
  }
  const endpoint = wiredEndpoint(crd);
  if (!endpoint) return;
  let unchecked = whyNotDirect(endpoint, options);
  try {
    const drift = unchecked ? undefined : (await examineFunction(directs.to(endpoint), conversion, crd)).drift;
    if (drift) drifted(`The deployed function has drifted: it ${drift}.`, "Use the function that is deployed");
  } catch (error) {
    if (!(error instanceof EndpointError)) throw error;
    // What counts is whether the API server reaches it, and each write finds that out.
    unchecked = error.message;
  }
  if (unchecked) options.warn(`${name}: not checked that the deployed function is this one: ${unchecked}`);
}
