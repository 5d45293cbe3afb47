import type { CrdManifest } from "../../core/crd/manifest.ts";
import { withField } from "../../core/json/value.ts";
import { stringifyYaml } from "../../files/write.ts";
import { encodeCaBundle, REVIEW_VERSIONS } from "../endpoint.ts";
import { type Wiring, wiredCrd } from "./wired-crd.ts";

/** Uninstalling a release would otherwise delete the CRD, and with it every object. */
const KEEP = { "helm.sh/resource-policy": "keep" };

function withDefault(name: string, value: string | undefined): string {
  return value === undefined ? `.Values.${name}` : `.Values.${name} | default ${JSON.stringify(value)}`;
}

function addressLines({ endpoint }: Wiring): string[] {
  if (!endpoint) {
    return ['url: {{ required "Set conversionUrl to the complete webhook URL." .Values.conversionUrl | quote }}'];
  }
  const url = `url: {{ ${withDefault("conversionUrl", endpoint.url)} | quote }}`;
  if (!endpoint.service) return [url];
  const service = stringifyYaml({ service: endpoint.service }).trimEnd().split("\n");
  return ["{{- if .Values.conversionUrl }}", url, "{{- else }}", ...service, "{{- end }}"];
}

/** A template of the CRD with the values `conversionUrl` and `conversionCaBundle`, which default to the endpoint. */
export function helmTemplate(manifest: CrdManifest, wiring: Wiring): string {
  const crd = wiredCrd(manifest, wiring, KEEP);
  const text = stringifyYaml({ ...crd, spec: withField(crd.spec, "conversion", undefined) });
  const ca = wiring.endpoint?.ca;
  const clientConfig = [
    ...addressLines(wiring),
    `{{- with ${withDefault("conversionCaBundle", ca && encodeCaBundle(ca))} }}`,
    "caBundle: {{ quote . }}",
    "{{- end }}",
  ];
  const block = [
    "conversion:",
    "  strategy: Webhook",
    "  webhook:",
    `    conversionReviewVersions: [${REVIEW_VERSIONS.join(", ")}]`,
    "    clientConfig:",
    ...clientConfig.map((line) => `      ${line}`),
  ];
  // Descriptions and defaults often show templates of their own, which must stay text.
  return text.replaceAll("{{", '{{ "{{" }}') + block.map((line) => `  ${line}\n`).join("");
}
