import { setTimeout as sleep } from "node:timers/promises";
import type { JsonObject } from "../../core/json/value.ts";
import { probeManifest } from "../../webhook/probe.ts";
import type { KubeClient } from "../api/client.ts";
import { CRDS, crdPath, type Definition, findCrd, poll, untilEstablished, untilGone, withSpec } from "../api/crds.ts";
import { ApiError, hasStatus } from "../api/errors.ts";

const PROBE = probeManifest as Definition;
const { name: NAME } = PROBE.metadata;
/** A cluster holds one probe at a time. One that is older than this was left by a run that was killed. */
const ABANDONED_MS = 15_000;
const SIGNALS = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 };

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
async function convertOne(client: KubeClient): Promise<void> {
  const { group, names } = PROBE.spec;
  const object = {
    apiVersion: `${group}/v1`,
    kind: names.kind,
    metadata: { name: "probe" },
    spec: { ping: "crdshift" },
  };
  await untilEstablished(client, NAME);
  for (let attempt = 1; ; attempt++) {
    try {
      const answer = await client.write<typeof object>("POST", `/apis/${group}/v1/${names.plural}`, object, {
        dryRun: true,
      });
      if (answer.spec?.ping === object.spec.ping) return;
      throw new ApiError(500, { message: "the probe came back changed" });
    } catch (error) {
      // Another API server of the cluster may not know the CRD yet.
      if (!hasStatus(error, 404) || attempt === 10) throw error;
      await sleep(300);
    }
  }
}

/** Gives false if another run took the probe's place meanwhile, since the answer may then be about its endpoint. */
async function attempt(client: KubeClient, mine: Definition): Promise<boolean> {
  const failure = await convertOne(client).catch((error: Error) => error);
  const now = await findCrd(client, NAME);
  if (now?.metadata.uid !== mine.metadata.uid || now.metadata.deletionTimestamp) return false;
  if (!failure) return true;
  if (!(failure instanceof ApiError)) throw failure;
  throw new Error(
    `The API server cannot convert through the endpoint: ${failure.message}\n` +
      "Check the control plane's DNS and egress, the function's list of allowed callers, and the CA.",
  );
}

/** Proves the way from the API server with a temporary CRD, which is deleted whatever happens, a signal included. */
export async function probeFromCluster(client: KubeClient, block: JsonObject): Promise<void> {
  // No object has this uid, so this only finds out about the right to delete, before there is anything to leave behind.
  await client.delete(crdPath(NAME), "none").catch((error) => {
    if (!hasStatus(error, 404, 409)) throw error;
  });
  let creating: Promise<Definition | undefined> | undefined;
  let removing: Promise<void> | undefined;
  const cleanUp = async (): Promise<void> => {
    const mine = await creating?.catch(() => undefined);
    if (!mine) return;
    await remove(client, mine).catch((error) => {
      throw new Error(`${error.message}\nThe temporary CRD is still there. Delete it: kubectl delete crd ${NAME}`);
    });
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
      creating = tryToCreate(client, block);
      const mine = await creating;
      return (mine && (await attempt(client, mine).finally(cleanUp))) || undefined;
    });
    if (!proved) throw new Error(`${NAME} stays in use by another run. If there is none: kubectl delete crd ${NAME}`);
  } finally {
    // After a signal the process ends here, and never goes on to write.
    await removing;
    for (const signal of Object.keys(SIGNALS)) process.off(signal, onSignal);
  }
}
