import { type CrdManifest, crdName } from "../core/crd/manifest.ts";
import { XRD_GROUP } from "../core/crd/xrd.ts";
import type { JsonObject } from "../core/json/value.ts";
import { stringifyYaml } from "../files/write.ts";
import { deployedName, JOB_PROGRAM, NAME_PREFIX } from "../function/names.ts";
import { dockerfile } from "../function/targets/dockerfile.ts";
import { imageCommands, imageOf, type KubernetesOptions } from "../function/targets/kubernetes.ts";
import { type BuiltBundle, HEADER, type Wrapping } from "../function/targets/target.ts";
import { RESTRICTED_CONTAINER, RESTRICTED_POD } from "../function/targets/workload.ts";
import { ADMISSION_GROUP, ADMISSION_RESOURCES, admissionName } from "./admission.ts";
import type { Endpoint } from "./endpoint.ts";

/** The endpoint's CA, in the image. */
export const JOB_CA_FILE = "crdshift-ca.crt";

export interface JobOptions extends Pick<KubernetesOptions, "image" | "namespace"> {
  /** The one that the CRDs of the same commit name. */
  readonly endpoint: Endpoint;
  readonly crds: readonly CrdManifest[];
  /** Whether the pods may not call the function. */
  readonly skipDirect?: boolean;
  /** Whether the check may look in every kind for what still names a version that goes. */
  readonly mayListAll?: boolean;
  /** More flags for `wire`, such as `--allow-changes`. */
  readonly overrides: readonly string[];
}

type Task = "check" | "migrate" | "doctor";

/** When Argo CD and Helm run each Job. */
const HOOKS = {
  check: { argo: "PreSync", helm: "pre-install,pre-upgrade,pre-rollback" },
  migrate: { argo: "PostSync", helm: "post-install,post-upgrade" },
};

function hookAnnotations(task: Task, order: number): JsonObject {
  if (task === "doctor") return {};
  return {
    "argocd.argoproj.io/hook": HOOKS[task].argo,
    "argocd.argoproj.io/hook-delete-policy": "BeforeHookCreation",
    "argocd.argoproj.io/sync-wave": String(order),
    "helm.sh/hook": HOOKS[task].helm,
    "helm.sh/hook-delete-policy": "before-hook-creation",
    "helm.sh/hook-weight": String(order),
    // Flux has no hooks. With this it replaces a Job that has changed, and so runs it again.
    "kustomize.toolkit.fluxcd.io/force": "enabled",
  };
}

/** The least rights of a task. Only `migrate` can change anything. */
function rulesOf(task: Task, { crds, mayListAll }: JobOptions): JsonObject[] {
  const rule = (group: string, resources: string[], verbs: string[], resourceNames?: string[]): JsonObject[] =>
    resourceNames?.length === 0
      ? []
      : [{ apiGroups: [group], resources, ...(resourceNames && { resourceNames }), verbs }];
  const names = crds.map(crdName);
  const xrds = [...new Set(crds.flatMap(({ xrd }) => (xrd ? crdName(xrd) : [])))];
  const onCrds = (suffix: string, verb: string, resourceNames: string[]): JsonObject[] =>
    rule("apiextensions.k8s.io", [`customresourcedefinitions${suffix}`], [verb], resourceNames);
  const onXrds = (verb: string): JsonObject[] => rule(XRD_GROUP, ["compositeresourcedefinitions"], [verb], xrds);
  const onObjects = (suffix: string, verbs: string[]): JsonObject[] =>
    [...new Set(crds.map(({ spec }) => spec.group))].flatMap((group) => {
      const plurals = crds.flatMap(({ spec }) => (spec.group === group ? spec.names.plural + suffix : []));
      return rule(group, plurals, verbs);
    });
  const compositions = xrds.length > 0 ? rule(XRD_GROUP, ["compositions", "compositionrevisions"], ["get"]) : [];
  const definitions = [...onCrds("", "get", names), ...onXrds("get"), ...compositions];
  if (task !== "migrate") {
    const admission = rule(ADMISSION_GROUP, Object.values(ADMISSION_RESOURCES), ["get"], names.map(admissionName));
    const listing = mayListAll ? rule("*", ["*"], ["list"]) : onObjects("", ["list"]);
    return [...definitions, ...admission, ...(task === "check" ? listing : onObjects("", ["get", "list"]))];
  }
  return [
    ...definitions,
    // Admission lets the writes of `migrate` pass only if it may update the definition.
    ...onCrds("", "update", crds.filter(({ xrd }) => !xrd).map(crdName)),
    ...onXrds("update"),
    ...onCrds("/status", "patch", names),
    ...onObjects("", ["get", "list", "patch"]),
    ...onObjects("/status", ["patch"]),
  ];
}

function argumentsOf(task: Task, { endpoint, skipDirect, overrides }: JobOptions): string[] {
  const { url, service, ca } = endpoint;
  const address = service
    ? ["--service", `${service.namespace}/${service.name}:${service.port}`, "--service-path", service.path]
    : ["--url", url];
  const named = [...address, ...(ca ? ["--ca-file", JOB_CA_FILE] : ["--trust", "system"])];
  // A pod reaches a Service under its own name.
  const via = service ? ["--via", `${service.name}.${service.namespace}.svc:${service.port}`] : [];
  const direct = skipDirect ? ["--skip-direct"] : via;
  if (task === "migrate") return ["migrate", ".", ...direct];
  return task === "check"
    ? ["wire", ".", "--dry-run", ...named, ...direct, ...overrides]
    : ["doctor", ".", ...named, ...direct];
}

function taskObjects(task: Task, bundle: BuiltBundle, options: JobOptions): JsonObject[] {
  const { namespace = "default" } = options;
  const name = deployedName(`${bundle.name.slice(NAME_PREFIX.length)}-${task}`);
  const labels = { "app.kubernetes.io/name": name };
  const metadata = (order: number, where: JsonObject = {}): JsonObject => ({
    ...{ name, ...where, labels },
    ...(task !== "doctor" && { annotations: hookAnnotations(task, order) }),
  });
  const container = {
    name: task,
    image: imageOf(bundle, options),
    // Kubernetes would expand $(NAME).
    args: ["node", JOB_PROGRAM, ...argumentsOf(task, options)].map((word) => word.replaceAll("$(", "$$$(")),
    resources: { requests: { cpu: "100m", memory: "256Mi" }, limits: { memory: "1Gi" } },
    securityContext: RESTRICTED_CONTAINER,
    terminationMessagePolicy: "FallbackToLogsOnError",
    volumeMounts: [{ name: "tmp", mountPath: "/tmp" }],
  };
  const pod = {
    ...{ serviceAccountName: name, restartPolicy: "Never", ...RESTRICTED_POD },
    ...{ containers: [container], volumes: [{ name: "tmp", emptyDir: {} }] },
  };
  const job = {
    // A refusal is final, but a migration can go on where it was interrupted. The deadline also ends a failing image pull.
    ...(task === "migrate" ? { backoffLimit: 3 } : { backoffLimit: 0, activeDeadlineSeconds: 1800 }),
    template: { metadata: { labels }, spec: pod },
  } as JsonObject;
  const cron = { schedule: "17 * * * *", concurrencyPolicy: "Forbid", jobTemplate: { spec: job } };
  const rbac = "rbac.authorization.k8s.io";
  return [
    { apiVersion: "v1", kind: "ServiceAccount", metadata: metadata(-1, { namespace }) },
    { apiVersion: `${rbac}/v1`, kind: "ClusterRole", metadata: metadata(-1), rules: rulesOf(task, options) },
    {
      ...{ apiVersion: `${rbac}/v1`, kind: "ClusterRoleBinding", metadata: metadata(-1) },
      roleRef: { apiGroup: rbac, kind: "ClusterRole", name },
      subjects: [{ kind: "ServiceAccount", name, namespace }],
    },
    {
      ...{ apiVersion: "batch/v1", kind: task === "doctor" ? "CronJob" : "Job", metadata: metadata(0, { namespace }) },
      spec: task === "doctor" ? cron : job,
    },
  ];
}

/** The image and the manifests that run `wire --dry-run`, `migrate` and `doctor` inside a cluster. */
export function job(bundle: BuiltBundle, options: JobOptions): Wrapping {
  // Flux orders folders, so each task has its own.
  const manifests = (["check", "migrate", "doctor"] as const).map((task): [string, string] => [
    `manifests/${task}/${task}.yaml`,
    HEADER + taskObjects(task, bundle, options).map(stringifyYaml).join("---\n"),
  ]);
  return {
    files: new Map([["Dockerfile", dockerfile(bundle, [JOB_PROGRAM, ...argumentsOf("check", options)])], ...manifests]),
    commands: imageCommands(bundle, options),
    next: ["crdshift", "crds", bundle.functionPath],
    notes: ["Give crds the same endpoint, and commit its output together with these manifests."],
  };
}
