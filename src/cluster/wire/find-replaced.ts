import type { Conversion } from "../../core/convert/types.ts";
import { crdName, type Xrd } from "../../core/crd/manifest.ts";
import { xrdApiVersion } from "../../core/crd/xrd.ts";
import type { KubeClient } from "../api/client.ts";
import type { Definition, LiveXrd } from "../api/crds.ts";
import { crdNamesOf, findXrd } from "../api/xrds.ts";

/**
 * What `wire` replaces for one kind: its CRD, or its XRD if the function has one. It throws if the function and the
 * cluster disagree on which of the two defines the kind.
 */
export async function findReplaced(
  client: KubeClient,
  { crd: { name } }: Conversion,
  xrd: Xrd | undefined,
  live: Definition | undefined,
): Promise<Definition | undefined> {
  if (!xrd) {
    if (!live?.xrd) return live;
    throw new Error(
      `${name} belongs to the XRD ${live.xrd.metadata.name}, and Crossplane would undo a change of the CRD. ` +
        'Give the function that XRD in place of the CRD, and run "crdshift generate".',
    );
  }
  const apiVersion = xrdApiVersion(xrd);
  const installed = await findXrd<LiveXrd>(client, crdName(xrd), [apiVersion]);
  if (!installed && !(await client.find(`/apis/${apiVersion}`))) {
    throw new Error(
      `${crdName(xrd)} is an XRD, and the cluster does not serve ${apiVersion}. Install or upgrade Crossplane first.`,
    );
  }
  if (live && !installed) {
    throw new Error(
      `${name} is an ordinary CRD in the cluster, which no XRD can take over. Give the function that CRD.`,
    );
  }
  const claim = installed && crdNamesOf(installed).find((other) => !crdNamesOf(xrd).includes(other));
  if (claim) {
    throw new Error(
      `The cluster's XRD ${crdName(xrd)} offers the claim ${claim}, which the function lacks. Add its claimNames to the function's XRD.`,
    );
  }
  return installed as Definition | undefined;
}
