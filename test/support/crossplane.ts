import { setTimeout as sleep } from "node:timers/promises";
import { deriveCrds, XRD_GROUP, XRD_KIND } from "../../src/core/crd/xrd.ts";
import { type Cluster, CRDS } from "./cluster.ts";

export const XRDS = `/apis/${XRD_GROUP}/v1/compositeresourcedefinitions`;

const open = (properties = {}, more = {}) => ({
  type: "object",
  "x-kubernetes-preserve-unknown-fields": true,
  properties,
  ...more,
});

/** The XRD kind, with the defaults and the refusals of Crossplane's own that matter to us. */
function xrdKind() {
  const version = (name, scopes, conversion = open()) => ({
    ...{ name, served: true, storage: name === "v1" },
    schema: {
      openAPIV3Schema: open({
        spec: open({ conversion, scope: { type: "string", enum: scopes, default: scopes[0] } }),
      }),
    },
  });
  const onlyWebhooks = open({ strategy: { type: "string", enum: ["Webhook"] } });
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `compositeresourcedefinitions.${XRD_GROUP}` },
    spec: {
      ...{ group: XRD_GROUP, scope: "Cluster", names: { kind: XRD_KIND, plural: "compositeresourcedefinitions" } },
      versions: [
        version("v1", ["LegacyCluster", "Namespaced", "Cluster"], onlyWebhooks),
        version("v2", ["Namespaced", "Cluster"]),
      ],
    },
  };
}

/** The CRDs of another release of Crossplane than ours: with one field that we do not know, and without one that we do. */
function crdsOf(xrd) {
  const owner = {
    apiVersion: xrd.apiVersion,
    kind: XRD_KIND,
    name: xrd.metadata.name,
    uid: xrd.metadata.uid,
    controller: true,
  };
  return deriveCrds(xrd).map(({ xrd: _, ...crd }) => {
    for (const { schema } of crd.spec.versions) {
      const { spec, status } = schema.openAPIV3Schema.properties;
      spec.properties.publishConnectionDetailsTo = open();
      delete status.properties.claimConditionTypes;
    }
    return { ...crd, metadata: { ...crd.metadata, ownerReferences: [owner] } };
  });
}

/** A stand-in for Crossplane's definition controller. It takes its time, so that a command must wait for it. */
export async function startCrossplane(cluster: Cluster) {
  await cluster.installCrd(xrdKind());
  const written = new Map<string, number>();
  const state = { paused: false, stopped: false };

  async function reconcile(xrd) {
    if (written.get(xrd.metadata.uid) === xrd.metadata.generation) return;
    await sleep(300);
    for (const crd of crdsOf(xrd)) {
      const path = `${CRDS}/${crd.metadata.name}`;
      const { resourceVersion } = (await cluster.request("GET", path)).body.metadata;
      const body = { ...crd, metadata: { ...crd.metadata, resourceVersion } };
      const answer = await cluster.request(resourceVersion ? "PUT" : "POST", resourceVersion ? path : CRDS, body);
      if (answer.status === 409) return;
      if (answer.status >= 300) throw new Error(answer.body.message);
    }
    written.set(xrd.metadata.uid, xrd.metadata.generation);
  }

  const running = (async () => {
    for (; !state.stopped; await sleep(200)) {
      if (!state.paused) await Promise.all((await cluster.ok("GET", XRDS)).items.map(reconcile));
    }
  })();
  return {
    pause: (paused: boolean) => void Object.assign(state, { paused }),
    stop: () => Object.assign(state, { stopped: true }) && running,
  };
}
