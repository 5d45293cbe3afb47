import { stringify } from "yaml";

/** Text that a template engine or a careless YAML writer would change. */
export const AWKWARD_TEXT = 'Such as {{ .Values.size }}, {{{x}}} or "}}".\n---\nno: 0644\n';

function version(name: string, field: string, storage: boolean) {
  const spec = { type: "object", properties: { [field]: { type: "integer", description: AWKWARD_TEXT } } };
  return { name, served: true, storage, schema: { openAPIV3Schema: { type: "object", properties: { spec } } } };
}

export function widgetCrd(kind = "Widget") {
  const plural = `${kind.toLowerCase()}s`;
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.example.com` },
    spec: {
      group: "example.com",
      scope: "Namespaced",
      names: { kind, plural },
      versions: [version("v1", "size", false), version("v2", "replicas", true)],
    },
  };
}

/** As a kubebuilder project has it once it is exported from a cluster: with a service, a junk CA and an injector. */
export function exportedCrd() {
  const crd = widgetCrd();
  const clientConfig = { service: { namespace: "system", name: "webhook-service" }, caBundle: "Cg==" };
  const annotations = { "cert-manager.io/inject-ca-from": "system/serving-cert", "example.com/team": "a" };
  return {
    ...crd,
    metadata: { ...crd.metadata, annotations, creationTimestamp: null, resourceVersion: "7" },
    spec: {
      conversion: { strategy: "Webhook", webhook: { conversionReviewVersions: ["v1beta1"], clientConfig } },
      ...crd.spec,
    },
    status: { storedVersions: ["v1"] },
  };
}

/** The files of a function in `folder` that moves `from` to `spec.replicas` for each of these CRDs. */
export function widgetFiles({ folder = "widgets", crds = [widgetCrd()] as object[], from = "spec.size" } = {}) {
  const index = `import { conversion, link, move } from "crdshift";
export default ${JSON.stringify(crds)}.map((crd) => conversion(crd, [link("v1", "v2", [move("${from}", "spec.replicas")])]));
`;
  return {
    [`${folder}/index.ts`]: index,
    [`${folder}/crds/all.yaml`]: crds.map((crd) => stringify(crd)).join("---\n"),
  };
}

export const WIDGET_REVIEW = JSON.stringify({
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "ConversionReview",
  request: {
    uid: "1",
    desiredAPIVersion: "example.com/v2",
    objects: [{ apiVersion: "example.com/v1", kind: "Widget", metadata: { name: "a" }, spec: { size: 3 } }],
  },
});
