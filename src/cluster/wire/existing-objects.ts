import { storageVersion, versionNames } from "../../core/crd/manifest.ts";
import type { KubeClient } from "../api/client.ts";
import { storedVersions } from "../api/crds.ts";
import { ListError } from "../api/objects.ts";
import { surveyObjects } from "../survey.ts";
import { counted } from "../tally.ts";
import type { Plan } from "./plan.ts";
import type { Evidence } from "./wire.ts";

/** Refuses a write that the cluster's objects would not survive. */
export async function proveObjects(
  client: KubeClient,
  { conversion, live, result }: Plan,
  evidence: Evidence,
): Promise<void> {
  if (!live) return;
  const { name } = live.metadata;
  const dropped = versionNames(live).filter((version) => !versionNames(result).includes(version));
  const survey = await surveyObjects(client, live, conversion).catch((error) => {
    // Wiring is how a broken webhook gets replaced, so what that webhook makes unreadable must not prevent it.
    if (!(error instanceof ListError) || dropped.length > 0) throw error;
    evidence.unproved(`that the existing objects convert. ${error.message}\nRun "crdshift doctor" afterwards`);
  });
  if (!survey) return;
  const { objects, unconvertible, managers } = survey;
  if (unconvertible.count > 0) {
    throw new Error(
      `${name}: the function does not convert ${unconvertible.count} of ${counted(objects, "existing object")}, ` +
        `and one is enough to stall every list and watch of a version:${unconvertible.lines()}\n` +
        `Fix the function, or edit them in the version in which they are stored (${storedVersions(live).join(" or ")}).`,
    );
  }
  for (const version of dropped) {
    const left = managers.get(version);
    if (!left) continue;
    throw new Error(
      `${name}: this would drop ${version}, at which ${counted(left.count, "object")} still ${left.count === 1 ? "has" : "have"} ` +
        `field managers (${left.examples.join(", ")}). Server-side apply would fail on them. Run "crdshift migrate --retire ` +
        `${version}" with a function that still has it, to move them to ${storageVersion(live)}.`,
    );
  }
  evidence.proved(
    `${counted(objects, "existing object")} of ${name} convert${objects === 1 ? "s" : ""} to every version, locally`,
  );
}
