import { servedVersions } from "../core/crd/manifest.ts";
import type { KubeClient } from "./api/client.ts";
import { type Definition, findCrd, replaceCrd, storedVersions, withSpec } from "./api/crds.ts";

export interface Unwired {
  readonly name: string;
  readonly action: "unwired" | "not wired" | "not installed";
}

export interface UnwireOptions {
  readonly force?: boolean;
  readonly dryRun?: boolean;
  readonly warn: (message: string) => void;
}

function isWired(crd: Definition | undefined): crd is Definition {
  return crd?.spec.conversion?.strategy === "Webhook";
}

/** Without a webhook the API server only relabels an object, and prunes what the other version's schema lacks. */
function needsWebhook(crd: Definition): string | undefined {
  const [served, stored] = [servedVersions(crd), storedVersions(crd)];
  if (new Set([...served, ...stored]).size <= 1) return undefined;
  return (
    `${crd.metadata.name} serves ${served.join(", ") || "no version"} and has stored ${stored.join(", ")}. ` +
    "Without conversion, objects lose every field in which those versions differ."
  );
}

/** Takes the conversion block out of each CRD. If one must be refused, none is changed. */
export async function* unwire(
  client: KubeClient,
  names: readonly string[],
  options: UnwireOptions,
): AsyncGenerator<Unwired> {
  const crds = await Promise.all(names.map((name) => findCrd(client, name)));
  const dangers = crds.filter(isWired).flatMap((crd) => needsWebhook(crd) ?? []);
  if (dangers.length > 0 && !options.force) {
    throw new Error(
      `${dangers.join("\n")}\nRetire all versions but one with "crdshift migrate --retire VERSION", or pass --force.`,
    );
  }
  for (const danger of dangers) options.warn(danger);
  for (const [index, name] of names.entries()) {
    const crd = crds[index];
    const action = isWired(crd) ? "unwired" : crd ? "not wired" : "not installed";
    if (isWired(crd) && !options.dryRun)
      await replaceCrd(client, crd, (live) => withSpec(live, { conversion: { strategy: "None" } }));
    yield { name, action };
  }
}
