import { getAt } from "../../core/json/tree.ts";
import { getOwn } from "../../core/json/value.ts";
import type { Definition } from "./crds.ts";

const FROM_GIT = 'the output of "crdshift crds", or of "crdshift crds --format kustomize"';
const FOR_HELM = 'the templates of "crdshift crds --format helm"';

/** The installer that a CRD's labels and annotations name, and what it takes to keep our block. */
function namedInstaller({ metadata: { labels = {}, annotations = {} } }: Definition): [string, string] | undefined {
  const mark = (name: string): unknown => getOwn(annotations, name) ?? getOwn(labels, name);
  const release = mark("meta.helm.sh/release-name");
  const kustomization = mark("kustomize.toolkit.fluxcd.io/name");
  const application = String(mark("argocd.argoproj.io/tracking-id") ?? "").split(":")[0];
  if (release) return [`the Helm release ${release}`, FOR_HELM];
  if (kustomization) return [`the Flux Kustomization ${kustomization}`, FROM_GIT];
  if (application) return [`the Argo CD application ${application}`, FROM_GIT];
  return mark("olm.managed") ? ["OLM", 'a bundle with the CRD that "crdshift crds" prints'] : undefined;
}

/** The field managers of others that have written a part of the spec. */
function otherManagers({ metadata }: Definition): string[] {
  const entries = (metadata.managedFields ?? []).filter(({ fieldsV1 }) => getOwn(fieldsV1, "f:spec") !== undefined);
  return [...new Set(entries.map(({ manager }) => manager ?? "unknown"))].filter((manager) => manager !== "crdshift");
}

/** Says who else writes a CRD or an XRD, and would undo our write or be refused by the policy. */
export function ownerWarning(definition: Definition): string | undefined {
  const managers = otherManagers(definition);
  const named = namedInstaller(definition);
  if (!named && managers.length === 0) return undefined;
  const [owner, input] = named ?? [
    `the field manager ${managers.join(" and ")}`,
    managers.includes("helm") ? FOR_HELM : FROM_GIT,
  ];
  return `it is also written by ${owner}. Give that installer ${input}, or its next run is refused or undoes this one.`;
}

/** The installer that keeps a CRD's versions as Git or a chart has them, if there is one. */
export function installerOfVersions(definition: Definition): string | undefined {
  const keeper = (definition.metadata.managedFields ?? []).find(
    ({ manager = "", operation, fieldsV1 }) =>
      getAt(fieldsV1, ["f:spec", "f:versions"]) !== undefined &&
      (operation === "Apply" || /^(?:helm|argocd|kustomize-controller)/.test(manager)),
  );
  return namedInstaller(definition)?.[0] ?? (keeper && `the field manager ${keeper.manager}`);
}
