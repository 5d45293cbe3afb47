import { join } from "node:path";
import type { JsonObject } from "../../core/json/value.ts";
import { stringifyYaml } from "../../files/write.ts";
import { dockerfile } from "./dockerfile.ts";
import { type BuiltBundle, HEADER, type Wrapping } from "./target.ts";
import { metadata, type Workload, workloadObjects } from "./workload.ts";

export interface Issuer {
  readonly kind: "Issuer" | "ClusterIssuer";
  readonly name: string;
}

/**
 * The Certificate of the Service. Without an issuer it gets a CA of its own: a self-signed server certificate would
 * change every CRD's `caBundle` at each renewal.
 */
function certManagerObjects(workload: Workload & { namespace: string }, issuer?: Issuer): JsonObject[] {
  const { name, namespace, secretName } = workload;
  const object = (kind: string, suffix: string, spec: JsonObject): JsonObject => ({
    apiVersion: "cert-manager.io/v1",
    kind,
    metadata: metadata(workload, suffix),
    spec,
  });
  const certificate = object("Certificate", "", {
    secretName,
    dnsNames: [`${name}.${namespace}.svc`],
    privateKey: { algorithm: "ECDSA", rotationPolicy: "Always" },
    issuerRef: { ...(issuer ?? { kind: "Issuer", name: `${name}-ca` }) },
  });
  if (issuer) return [certificate];
  return [
    object("Issuer", "-self-signed", { selfSigned: {} }),
    object("Certificate", "-ca", {
      isCA: true,
      commonName: `${name}-ca`,
      secretName: `${name}-ca`,
      duration: "87600h",
      // A renewed CA with the same key still vouches for the certificate in use.
      privateKey: { algorithm: "ECDSA", rotationPolicy: "Never" },
      issuerRef: { kind: "Issuer", name: `${name}-self-signed` },
    }),
    object("Issuer", "-ca", { ca: { secretName: `${name}-ca` } }),
    certificate,
  ];
}

export interface KubernetesOptions {
  /** Without a tag it gets the bundle's digest as one, so that new code rolls the pods. */
  readonly image?: string;
  readonly namespace?: string;
  readonly certManager?: boolean;
  /** Implies `certManager`. */
  readonly issuer?: Issuer;
}

export function imageOf({ name, digest }: BuiltBundle, { image = name }: KubernetesOptions): string {
  return /[:@][^/]*$/.test(image) ? image : `${image}:${digest}`;
}

/** The commands that build the image and push it. */
export function imageCommands(bundle: BuiltBundle, options: KubernetesOptions): string[][] {
  const image = imageOf(bundle, options);
  // A digest names an image that has been pushed already.
  if (image.includes("@")) return [];
  return [["docker", "build", "--tag", image, bundle.outDir], ...(options.image ? [["docker", "push", image]] : [])];
}

export function kubernetes(bundle: BuiltBundle, options: KubernetesOptions): Wrapping {
  const { name, outDir, functionPath } = bundle;
  const { namespace = "default", issuer } = options;
  const certManager = options.certManager || issuer !== undefined;
  const image = imageOf(bundle, options);
  const secretName = `${name}-tls`;
  // A certificate names the namespace, so with one the objects cannot go anywhere else.
  const workload = { name, image, secretName, namespace: certManager ? namespace : options.namespace };
  const objects = workloadObjects(workload);
  if (certManager) objects.push(...certManagerObjects({ ...workload, namespace }, issuer));

  const kubectl = (...words: string[]): string[] => ["kubectl", "--namespace", namespace, ...words];
  const service = `${namespace}/${name}`;
  const trust = certManager ? ["--inject-ca-from", service] : ["--ca-file", "ca.crt"];
  const notes = [
    ...(options.image ? [] : ["The image has no registry: give --image REGISTRY/NAME unless your nodes have it."]),
    ...(certManager ? [] : [`The Secret ${secretName} must hold a certificate for ${name}.${namespace}.svc.`]),
  ];
  return {
    files: new Map([
      ["Dockerfile", dockerfile(bundle)],
      ["manifests.yaml", HEADER + objects.map(stringifyYaml).join("---\n")],
    ]),
    commands: [
      ...imageCommands(bundle, options),
      ...(certManager ? [] : [kubectl("create", "secret", "tls", secretName, "--cert", "tls.crt", "--key", "tls.key")]),
      kubectl("apply", "--filename", join(outDir, "manifests.yaml")),
    ],
    next: ["crdshift", "crds", functionPath, "--service", service, ...trust],
    notes,
  };
}
