import { setTimeout as sleep } from "node:timers/promises";
import type { KubeObject } from "../../compare/kube-object.ts";
import { equal, type JsonObject } from "../../core/json/value.ts";
import { admissionName, webhookConfiguration } from "../../install/admission.ts";
import { conversionBlock, type Endpoint } from "../../install/endpoint.ts";
import { PROBE_ADMITTED, PROBE_GROUP, probeManifest } from "../../webhook/probe.ts";
import { admissionPath, CONFIGURATION, deleteObject, type InstalledObject } from "../api/admission.ts";
import type { KubeClient } from "../api/client.ts";
import { CRDS, crdPath, type Definition, findCrd, poll, untilEstablished, untilGone, withSpec } from "../api/crds.ts";
import { ApiError, hasStatus } from "../api/errors.ts";
import { listPath } from "../api/objects.ts";
import { explainForbidden } from "./admission.ts";

const PROBE = probeManifest as Definition;
const { name: NAME } = PROBE.metadata;
/** A cluster holds one probe at a time. One that is older than this was left by a run that was killed. */
const ABANDONED_MS = 15_000;
const SIGNALS = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 };
const CONFIGURATION_PATH = admissionPath(CONFIGURATION, admissionName(NAME));
const RUN_LABEL = `${PROBE_GROUP}/run`;

export const WITHOUT_ROUTE =
  "Deploy it again with this crdshift. Or pass --no-admission, although writes can then lose hidden fields.";

/** Finds out about the right to delete, before there is anything to leave behind. No object has this uid. */
async function requireDeletion(client: KubeClient, path: string): Promise<void> {
  await client.delete(path, "none").catch((error) => {
    if (!hasStatus(error, 404, 409)) throw error;
  });
}

async function remove(client: KubeClient, crd: Definition): Promise<void> {
  await client.delete(crdPath(NAME), crd.metadata.uid).catch((error) => {
    if (!hasStatus(error, 404, 409)) throw error;
  });
  await untilGone(client, crd, 10_000);
}

/** Gives undefined while another run's probe is there. */
async function tryToCreate(client: KubeClient, block: JsonObject): Promise<Definition | undefined> {
  try {
    return await client.write<Definition>("POST", CRDS, withSpec(PROBE, { conversion: block }));
  } catch (error) {
    if (!hasStatus(error, 409)) throw error;
    const other = await findCrd(client, NAME);
    if (other && client.now() - Date.parse(other.metadata.creationTimestamp ?? "") > ABANDONED_MS)
      await remove(client, other);
    return undefined;
  }
}

/** A create in the version that is not stored goes to the webhook and back, also as a dry run. */
async function createOne(client: KubeClient, labels: JsonObject = {}): Promise<KubeObject> {
  const object = {
    apiVersion: `${PROBE_GROUP}/v1`,
    kind: PROBE.spec.names.kind,
    metadata: { name: "probe", labels },
    spec: { ping: "crdshift" },
  };
  // Admission skips the field manager `crdshift`.
  const options = { dryRun: true, fieldManager: "crdshift-probe" };
  for (let attempt = 1; ; attempt++) {
    try {
      const answer = await client.write<KubeObject>("POST", listPath(PROBE, "v1"), object, options);
      if (equal(answer.spec, object.spec)) return answer;
      throw new ApiError(500, { message: "the probe came back changed" });
    } catch (error) {
      // Another API server of the cluster may not know the CRD yet.
      if (!hasStatus(error, 404) || attempt === 10) throw error;
      await sleep(300);
    }
  }
}

async function proveConversion(client: KubeClient): Promise<void> {
  await createOne(client).catch((error) => {
    if (!(error instanceof ApiError)) throw error;
    throw new Error(
      `The API server cannot convert through the endpoint: ${error.message}\n` +
        "Check the control plane's DNS and egress, the function's list of allowed callers, and the CA.",
    );
  });
}

/** The configuration matches only this run's probe, since the API server may still hold that of an earlier run. */
function probeConfiguration({ metadata: { uid } }: Definition, endpoint: Endpoint): JsonObject {
  const { metadata, webhooks, ...configuration } = webhookConfiguration(PROBE, endpoint, true);
  const objectSelector = { matchLabels: { [RUN_LABEL]: uid } };
  const owner = { apiVersion: PROBE.apiVersion, kind: PROBE.kind, name: NAME, uid };
  return {
    ...configuration,
    metadata: { ...metadata, ownerReferences: [owner] },
    webhooks: (webhooks as JsonObject[]).map((entry) => ({ ...entry, objectSelector })),
  } as JsonObject;
}

/** One create proves both routes, since the API server delays each create of a new kind by two seconds. */
async function proveBoth(client: KubeClient, { metadata }: Definition): Promise<void> {
  const admitted = async () =>
    (await createOne(client, { [RUN_LABEL]: metadata.uid })).metadata.annotations?.[PROBE_ADMITTED];
  const called = await poll(10_000, admitted).catch(async (error) => {
    if (!(error instanceof ApiError)) throw error;
    await proveConversion(client);
    throw new Error(
      `The API server converts through the endpoint, but cannot call its /admit: ${error.message}\n${WITHOUT_ROUTE}`,
    );
  });
  if (!called) {
    throw new Error(
      "The API server does not call mutating webhooks. Enable its admission plugin MutatingAdmissionWebhook, or pass --no-admission.",
    );
  }
}

/**
 * Proves the way from the API server with a temporary CRD and, for `admission`, its webhook configuration. They are
 * deleted whatever happens, a signal included.
 */
export async function probeFromCluster(client: KubeClient, endpoint: Endpoint, admission: boolean): Promise<void> {
  await requireDeletion(client, crdPath(NAME));
  if (admission) await requireDeletion(client, CONFIGURATION_PATH).catch(explainForbidden);
  let configuring: Promise<InstalledObject> | undefined;
  let creating: Promise<Definition | undefined> | undefined;
  let removing: Promise<void> | undefined;
  const cleanUp = async (): Promise<void> => {
    const mine = await creating?.catch(() => undefined);
    if (!mine) return;
    try {
      const configuration = await configuring?.catch(() => undefined);
      if (configuration) await deleteObject(client, configuration);
      await remove(client, mine);
    } catch (error) {
      const { message } = error as Error;
      throw new Error(`${message}\nThe temporary CRD is still there. Delete it: kubectl delete crd ${NAME}`);
    }
  };
  const prove = async (mine: Definition): Promise<void> => {
    await untilEstablished(client, NAME);
    if (!admission || removing) return proveConversion(client);
    configuring = client.write("APPLY", CONFIGURATION_PATH, probeConfiguration(mine, endpoint));
    await configuring.catch(explainForbidden);
    await proveBoth(client, mine);
  };
  /** Gives false if another run took the probe's place meanwhile, since the answer may then be about its endpoint. */
  const attempt = async (mine: Definition): Promise<boolean> => {
    const failure = await prove(mine).catch((error: Error) => error);
    const now = await findCrd(client, NAME);
    if (now?.metadata.uid !== mine.metadata.uid || now.metadata.deletionTimestamp) return false;
    if (failure) throw failure;
    return true;
  };
  const onSignal = (signal: keyof typeof SIGNALS): void => {
    removing = cleanUp()
      .catch((error) => console.error(error.message))
      .finally(() => process.exit(SIGNALS[signal]));
  };
  for (const signal of Object.keys(SIGNALS)) process.once(signal, onSignal);
  try {
    const proved = await poll(120_000, async () => {
      await removing;
      creating = tryToCreate(client, conversionBlock(endpoint));
      const mine = await creating;
      return (mine && (await attempt(mine).finally(cleanUp))) || undefined;
    });
    if (!proved) throw new Error(`${NAME} stays in use by another run. If there is none: kubectl delete crd ${NAME}`);
  } finally {
    // After a signal the process ends here, and never goes on to write.
    await removing;
    for (const signal of Object.keys(SIGNALS)) process.off(signal, onSignal);
  }
}
