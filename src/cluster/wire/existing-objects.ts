import { concurrently } from "../../compare/concurrently.ts";
import type { Converter } from "../../compare/converter.ts";
import { counted } from "../../compare/tally.ts";
import { storageVersion, versionNames } from "../../core/crd/manifest.ts";
import type { KubeClient } from "../api/client.ts";
import { type Definition, storedVersions } from "../api/crds.ts";
import { ListError } from "../api/objects.ts";
import { sameAddress, wiredEndpoint } from "../api/wired-endpoint.ts";
import { asDeclared } from "../api/xrds.ts";
import { type Comparison, compareWithCluster } from "../diff/cluster.ts";
import { describeSection, type Section, sectionsOf } from "../diff/report.ts";
import { fieldsRemoved } from "../schema-drift.ts";
import type { WireOptions } from "./options.ts";
import type { Plan } from "./plan.ts";

function droppedVersions(live: Definition, { result }: Plan): string[] {
  return versionNames(live).filter((version) => !versionNames(result).includes(version));
}

/** Whether the write takes the CRD from one webhook to another. Otherwise no answer is ours to keep. */
function replacesWebhook({ live, result }: Plan): boolean {
  return live !== undefined && wiredEndpoint(live) !== undefined && !sameAddress(live, result);
}

/** Throws for what no flag overrides. */
function checkSurvey(live: Definition, plan: Plan, { survey }: Comparison): void {
  const { name } = live.metadata;
  const { objects, unconvertible, managers } = survey;
  if (unconvertible.count > 0) {
    throw new Error(
      `${name}: the function does not convert ${unconvertible.count} of ${counted(objects, "existing object")}, ` +
        `and one is enough to stall every list and watch of a version:${unconvertible.lines()}\n` +
        `Fix the function, or edit them in the version in which they are stored (${storedVersions(live).join(" or ")}).`,
    );
  }
  for (const version of droppedVersions(live, plan)) {
    const left = managers.get(version);
    if (!left) continue;
    throw new Error(
      `${name}: this would drop ${version}, at which ${counted(left.count, "object")} still ${left.count === 1 ? "has" : "have"} ` +
        `field managers (${left.examples.join(", ")}). Server-side apply would fail on them. Run "crdshift migrate --retire ` +
        `${version}" with a function that still has it, to move them to ${storageVersion(live)}.`,
    );
  }
}

async function compare(
  client: KubeClient,
  plan: Plan,
  deployed: Converter | undefined,
  options: WireOptions,
): Promise<Comparison | undefined> {
  const { conversion, live, result: next } = plan;
  if (!live) return undefined;
  try {
    const upgrade = { live, next, conversion, deployed: replacesWebhook(plan) ? deployed : undefined };
    const comparison = await compareWithCluster(client, upgrade, options);
    checkSurvey(live, plan, comparison);
    return comparison;
  } catch (error) {
    // Wiring is how a broken webhook gets replaced, so what that webhook makes unreadable must not prevent it.
    if (!(error instanceof ListError) || droppedVersions(live, plan).length > 0) throw error;
    const lacking = fieldsRemoved(asDeclared(live), next);
    if (lacking.count > 0 && !options.allowLoss) {
      throw new Error(
        `${error.message}\nSo they may have values that the new CRD would prune, at:${lacking.lines()}\n` +
          "Repair the webhook first with --conversion-only, or pass --allow-loss.",
      );
    }
    options.evidence.unproved(
      `that the existing objects convert and keep their answers. ${error.message}\nRun "crdshift doctor" afterwards`,
    );
    return undefined;
  }
}

/** Makes each claim only if it holds for every object that was read. */
function recordEvidence(comparisons: readonly Comparison[], { evidence }: WireOptions): void {
  const [first] = comparisons;
  if (!first) return;
  const objects = comparisons.reduce((sum, { survey }) => sum + survey.objects, 0);
  const crds = comparisons.length === 1 ? first.upgrade.live.metadata.name : counted(comparisons.length, "CRD");
  evidence.proved(
    `${counted(objects, "existing object")} of ${crds} convert${objects === 1 ? "s" : ""} to every version, locally`,
  );
  if (objects === 0) return;
  const none = (...keys: Section["key"][]): boolean =>
    comparisons.every((comparison) => !sectionsOf(comparison).some(({ key }) => keys.includes(key)));
  if (none("lost", "unanswered")) evidence.proved("no value of theirs is pruned");
  if (none("lost", "unanswered", "changed")) {
    const except = none("empty", "ignoredAnnotations") ? "" : ", apart from what the warnings name";
    evidence.proved(`they read as they do today in each version that stays served${except}`);
  }
  const skipped = comparisons.reduce((sum, { validity }) => sum + validity.cel.notEvaluated, 0);
  if (skipped > 0)
    evidence.unproved(`that they keep ${counted(skipped, "CEL rule")} that only the API server evaluates`);
}

/** Compares what the cluster holds and answers with what it would, and refuses a write that its objects would not survive. */
export async function proveObjects(
  client: KubeClient,
  plans: readonly Plan[],
  deployed: ReadonlyMap<Plan, Converter>,
  options: WireOptions,
): Promise<void> {
  const comparisons = await concurrently(
    plans,
    (plan) => compare(client, plan, deployed.get(plan), options),
    options.step("comparing objects"),
  );
  const refusals: string[] = [];
  const remedies = new Set<string>();
  for (const [index, plan] of plans.entries()) {
    const comparison = comparisons[index];
    for (const section of comparison ? sectionsOf(comparison) : []) {
      const text = `${plan.conversion.crd.name}: ${describeSection(section)}`;
      if (section.key === "lost" && !options.allowLoss) {
        refusals.push(text);
        remedies.add("Keep these fields in the CRD, or pass --allow-loss to lose their values for good.");
      } else if (section.key === "changed" && replacesWebhook(plan) && !options.allowChanges) {
        refusals.push(text);
        remedies.add('See them with "crdshift diff --show-values". If they are intended, pass --allow-changes.');
      } else if (section.key === "unanswered") options.evidence.unproved(`that no answer changes. ${text}`);
      else options.warn(text);
    }
  }
  if (refusals.length > 0) throw new Error([...refusals, ...remedies].join("\n"));
  recordEvidence(
    comparisons.filter((comparison) => comparison !== undefined),
    options,
  );
}
