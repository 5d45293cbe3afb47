import type { Metadata } from "../../compare/kube-object.ts";
import type { KubeClient } from "../api/client.ts";
import type { Definition } from "../api/crds.ts";
import type { Scan } from "./owner-references.ts";

// An admission rule that names one version sees the writes of the others only for as long as that version exists.

interface Rule {
  readonly apiGroups?: readonly string[];
  readonly apiVersions?: readonly string[];
  readonly resources?: readonly string[];
  readonly operations?: readonly string[];
}

interface Match {
  readonly resourceRules?: readonly Rule[];
}

interface Configuration {
  readonly metadata: Metadata;
  readonly webhooks?: readonly { readonly name: string; readonly rules?: readonly Rule[] }[];
  readonly spec?: {
    readonly matchConstraints?: Match;
    readonly matchResources?: Match;
    readonly paramKind?: { readonly apiVersion?: string; readonly kind?: string };
  };
}

/** A webhook, a policy or a policy's binding. */
export interface Admitter {
  readonly name: string;
  readonly rules: readonly Rule[];
  readonly parameters?: NonNullable<Configuration["spec"]>["paramKind"];
}

const GROUP = ".admissionregistration.k8s.io";
const OPERATIONS = ["CREATE", "UPDATE", "DELETE"];

export async function listAdmitters(client: KubeClient, { resources, unexamined }: Scan): Promise<Admitter[]> {
  const admitters: Admitter[] = [];
  for (const { name: resource, plural, root } of resources.filter(({ name }) => name.endsWith(GROUP))) {
    await unexamined.unless(resource, async () => {
      for await (const { metadata, webhooks, spec } of client.items<Configuration>(`${root}/${plural}`, 100)) {
        const name = `${plural} ${metadata.name}`;
        for (const { name: entry, rules = [] } of webhooks ?? []) admitters.push({ name: `${name} (${entry})`, rules });
        const rules = (spec?.matchConstraints ?? spec?.matchResources)?.resourceRules ?? [];
        if (spec) admitters.push({ name, rules, parameters: spec.paramKind });
      }
    });
  }
  return admitters;
}

function names(list: readonly string[] | undefined, name: string): boolean {
  return list?.some((entry) => entry === name || entry === "*") ?? false;
}

/** The writes of a kind in one version that the rules match, such as `UPDATE status`. */
function matchedWrites(rules: readonly Rule[], { spec }: Definition, version: string): string[] {
  return rules
    .filter(({ apiGroups, apiVersions }) => names(apiGroups, spec.group) && names(apiVersions, version))
    .flatMap(({ resources = [], operations }) =>
      resources.flatMap((resource) => {
        const [plural = "", part = ""] = resource.split("/");
        const parts = !names([plural], spec.names.plural) ? [] : part === "*" ? ["", "status", "scale"] : [part];
        return parts.flatMap((one) => OPERATIONS.flatMap((verb) => (names(operations, verb) ? `${verb} ${one}` : [])));
      }),
    );
}

/** The versions that it names for this very kind, which include any that the CRD has lost. */
export function versionsNamedBy({ rules, parameters }: Admitter, { spec }: Definition): string[] {
  const own = rules.filter(
    ({ apiGroups, resources }) =>
      apiGroups?.includes(spec.group) && resources?.some((name) => name.split("/")[0] === spec.names.plural),
  );
  const [group, version = ""] = parameters?.apiVersion?.split("/") ?? [];
  const ofParameters = group === spec.group && parameters?.kind === spec.names.kind ? [version] : [];
  return [...own.flatMap(({ apiVersions = [] }) => apiVersions).filter((name) => name !== "*"), ...ofParameters];
}

/** Whether it takes its parameters in this version, or sees some write only through it. */
export function needsVersion(admitter: Admitter, crd: Definition, version: string, others: readonly string[]): boolean {
  if (versionsNamedBy({ ...admitter, rules: [] }, crd).includes(version)) return true;
  const rules = admitter.rules.filter(({ apiVersions }) => !apiVersions?.includes("*"));
  const elsewhere = others.flatMap((other) => matchedWrites(admitter.rules, crd, other));
  return matchedWrites(rules, crd, version).some((write) => !elsewhere.includes(write));
}
