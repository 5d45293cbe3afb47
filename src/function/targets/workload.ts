import type { JsonObject } from "../../core/json/value.ts";

export interface Workload {
  readonly name: string;
  /** Without one, the objects go wherever they are applied. */
  readonly namespace?: string;
  readonly image: string;
  readonly secretName: string;
}

const PORT = 8443;
const METRICS_PORT = 9090;
const TLS_FOLDER = "/var/run/tls";

/** What the `restricted` Pod Security Standard asks of a pod and of its container. */
export const RESTRICTED_POD = { securityContext: { runAsNonRoot: true, seccompProfile: { type: "RuntimeDefault" } } };
export const RESTRICTED_CONTAINER = {
  ...{ allowPrivilegeEscalation: false, readOnlyRootFilesystem: true },
  capabilities: { drop: ["ALL"] },
};

export function metadata({ name, namespace }: Workload, suffix = ""): JsonObject {
  return { name: name + suffix, ...(namespace ? { namespace } : {}), labels: { "app.kubernetes.io/name": name } };
}

function container({ image }: Workload): JsonObject {
  const httpGet = { path: "/healthz", port: "https", scheme: "HTTPS" };
  const env = {
    PORT,
    CRDSHIFT_METRICS_PORT: METRICS_PORT,
    CRDSHIFT_TLS_CERT: `${TLS_FOLDER}/tls.crt`,
    CRDSHIFT_TLS_KEY: `${TLS_FOLDER}/tls.key`,
    // New connections arrive until every API server has seen the pod leave the Service.
    CRDSHIFT_SHUTDOWN_DELAY_MS: 5000,
  };
  return {
    name: "webhook",
    image,
    env: Object.entries(env).map(([name, value]) => ({ name, value: String(value) })),
    ports: [
      { name: "https", containerPort: PORT },
      { name: "metrics", containerPort: METRICS_PORT },
    ],
    readinessProbe: { httpGet, periodSeconds: 5, timeoutSeconds: 3 },
    livenessProbe: { httpGet, periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 6 },
    // Serving lists of large objects takes about 150 MiB, and a pod above its request is the first to be evicted.
    resources: { requests: { cpu: "100m", memory: "256Mi" }, limits: { memory: "512Mi" } },
    securityContext: RESTRICTED_CONTAINER,
    volumeMounts: [
      { name: "tls", mountPath: TLS_FOLDER, readOnly: true },
      { name: "tmp", mountPath: "/tmp" },
    ],
  };
}

/** The Deployment, its Service and its disruption budget. */
export function workloadObjects(workload: Workload): JsonObject[] {
  const labels = { "app.kubernetes.io/name": workload.name };
  const selector = { matchLabels: labels };
  const pod = {
    automountServiceAccountToken: false,
    // A Service named crdshift-metrics would otherwise set variables that the server reads.
    enableServiceLinks: false,
    terminationGracePeriodSeconds: 40,
    ...RESTRICTED_POD,
    topologySpreadConstraints: ["kubernetes.io/hostname", "topology.kubernetes.io/zone"].map((topologyKey) => ({
      topologyKey,
      maxSkew: 1,
      whenUnsatisfiable: "ScheduleAnyway",
      labelSelector: selector,
    })),
    containers: [container(workload)],
    volumes: [
      { name: "tls", secret: { secretName: workload.secretName } },
      { name: "tmp", emptyDir: {} },
    ] as JsonObject[],
  };
  const annotations = { "prometheus.io/scrape": "true", "prometheus.io/port": String(METRICS_PORT) };
  return [
    {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: metadata(workload),
      spec: {
        replicas: 2,
        strategy: { type: "RollingUpdate", rollingUpdate: { maxUnavailable: 0, maxSurge: 1 } },
        selector,
        template: { metadata: { labels, annotations }, spec: pod },
      },
    },
    {
      apiVersion: "v1",
      kind: "Service",
      metadata: metadata(workload),
      spec: { selector: labels, ports: [{ name: "https", port: 443, targetPort: PORT }] },
    },
    {
      apiVersion: "policy/v1",
      kind: "PodDisruptionBudget",
      metadata: metadata(workload),
      spec: { minAvailable: 1, selector },
    },
  ];
}
