import { concurrently } from "../../compare/concurrently.ts";
import { compactCrd } from "../../core/crd/crd.ts";
import { servedVersions } from "../../core/crd/manifest.ts";
import { putAt } from "../../core/json/tree.ts";
import { ALLOW_UNWIRE } from "../../install/admission.ts";
import type { Endpoint } from "../../install/endpoint.ts";
import type { KubeClient } from "../api/client.ts";
import { type Definition, definitionOf, findCrd, replaceCrd, storedVersions, wiredEndpoint } from "../api/crds.ts";
import { isClaim, requireWholeXrds } from "../api/xrds.ts";
import { type AdmissionOptions, findInstalled, planAdmission, removeInstalled } from "../wire/admission.ts";
import { readReplaced, withReplaced } from "../wire/replaced-block.ts";

export interface Unwired {
  readonly name: string;
  readonly action: "unwired" | "restored" | "not wired" | "left alone" | "not installed";
}

export interface UnwireOptions extends Pick<AdmissionOptions, "dryRun" | "warn" | "say"> {
  /** Put back the webhook that `wire` replaced, instead of leaving none. */
  readonly restore?: boolean;
  readonly force?: boolean;
}

/** What is to happen to one CRD. */
interface Step {
  readonly action: Unwired["action"];
  readonly change?: (live: Definition) => Definition;
  /** Why the change could lose data. */
  readonly danger?: string;
  /** The earlier release that is to admit the writes again. Otherwise admission goes with the block. */
  readonly admitter?: Endpoint;
}

/** Without a webhook the API server only relabels an object, and prunes what the other version's schema lacks. */
function removal(crd: Definition): Step {
  if (definitionOf(crd).spec.conversion?.strategy !== "Webhook") return { action: "not wired" };
  const [served, stored] = [servedVersions(crd), storedVersions(crd)];
  const danger =
    `${crd.metadata.name} serves ${served.join(", ") || "no version"} and has stored ${stored.join(", ")}. ` +
    "Without conversion, objects lose every field in which those versions differ.";
  // An XRD refuses the strategy None, and means it by having no block.
  const block = crd.xrd ? undefined : { strategy: "None" };
  const allowed = (live: Definition) =>
    putAt(live, ["metadata", "annotations", ALLOW_UNWIRE], String(live.metadata.generation));
  return {
    action: "unwired",
    change: (live) => putAt(allowed(live), ["spec", "conversion"], block) as Definition,
    danger: new Set([...served, ...stored]).size > 1 ? danger : undefined,
  };
}

function restoration(crd: Definition): Step {
  const replaced = readReplaced(definitionOf(crd));
  if (!replaced) return { action: "left alone" };
  const danger =
    `${crd.metadata.name} has other versions or fields than when its former webhook was replaced. ` +
    "That webhook may fail on them, or drop them.";
  return {
    action: "restored",
    change: (live) => withReplaced(live, replaced),
    admitter: replaced.admitted && wiredEndpoint(withReplaced(crd, replaced)),
    danger: replaced.schemaDigest === compactCrd(definitionOf(crd)).digest ? undefined : danger,
  };
}

/**
 * Takes the conversion block out of each CRD, or puts the former one back. If one must be refused, none is changed.
 * Admission is removed last, so that a run that is interrupted leaves no CRD converting without it.
 */
export async function* unwire(
  client: KubeClient,
  names: readonly string[],
  options: UnwireOptions,
): AsyncGenerator<Unwired> {
  const { restore, force, dryRun, warn } = options;
  const crds = await concurrently(names, (name) => findCrd(client, name));
  requireWholeXrds(crds);
  const steps = crds.map((crd): Step => (!crd ? { action: "not installed" } : (restore ? restoration : removal)(crd)));
  if (restore && !steps.some(({ change }) => change)) {
    throw new Error("There is nothing to restore: wire has replaced no webhook of these CRDs, or it is back already.");
  }
  const dangers = steps.flatMap(({ danger }) => danger ?? []);
  if (dangers.length > 0 && !force) {
    const remedy = restore
      ? 'To go back to an earlier release with its schemas, run "crdshift wire" from its source'
      : 'Retire all versions but one with "crdshift migrate --retire VERSION"';
    throw new Error(`${dangers.join("\n")}\n${remedy}, or pass --force.`);
  }
  for (const danger of dangers) warn(danger);
  if (restore) {
    warn(
      "The former webhook must be running, which is not checked. Unless it is a crdshift function, " +
        "it cannot show the fields that are hidden in crdshift's annotations.",
    );
  }
  const installed = await findInstalled(client, names, { warn, admission: false });
  const leaving = new Map(installed);
  for (const [index, name] of names.entries()) {
    const [crd, { action, change, admitter }] = [crds[index], steps[index] as Step];
    if (admitter || action === "left alone") leaving.delete(name);
    if (crd && admitter) await (await planAdmission(client, [crd], admitter, installed, options)).install();
    if (crd && change && !dryRun && !isClaim(crd)) await replaceCrd(client, crd, change);
    yield { name, action };
  }
  await removeInstalled(client, leaving, options);
}
