import { join } from "node:path";
import { stringifyYaml } from "../../files/write.ts";
import { certManagerObjects, type Issuer } from "./cert-manager.ts";
import { dockerfile } from "./dockerfile.ts";
import { type BuiltBundle, HEADER, type Wrapping } from "./target.ts";
import { workloadObjects } from "./workload.ts";

export interface KubernetesOptions {
  /** Without a tag it gets the bundle's digest as one, so that new code rolls the pods. */
  readonly image?: string;
  readonly namespace?: string;
  readonly certManager?: boolean;
  /** Implies `certManager`. */
  readonly issuer?: Issuer;
}

export function kubernetes(bundle: BuiltBundle, options: KubernetesOptions): Wrapping {
  const { name, outDir, functionPath, digest } = bundle;
  const { image: repository = name, namespace = "default", issuer } = options;
  const certManager = options.certManager || issuer !== undefined;
  const image = /[:@][^/]*$/.test(repository) ? repository : `${repository}:${digest}`;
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
      // A digest names an image that has been pushed already.
      ...(image.includes("@") ? [] : [["docker", "build", "--tag", image, outDir]]),
      ...(options.image && !image.includes("@") ? [["docker", "push", image]] : []),
      ...(certManager ? [] : [kubectl("create", "secret", "tls", secretName, "--cert", "tls.crt", "--key", "tls.key")]),
      kubectl("apply", "--filename", join(outDir, "manifests.yaml")),
    ],
    next: ["crdshift", "crds", functionPath, "--service", service, ...trust],
    notes,
  };
}
