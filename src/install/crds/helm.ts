import { getOwn, type JsonObject } from "../../core/json/value.ts";
import { stringifyYaml } from "../../files/write.ts";
import { admissionEndpoint, type Endpoint, encodeCaBundle } from "../endpoint.ts";

/** Uninstalling a release would otherwise delete the CRD, and with it every object. Its admission stays with it. */
export const KEEP_ON_UNINSTALL = { "helm.sh/resource-policy": "keep" };

/** Stands for an endpoint that only the chart's values give. It is never printed. */
export const HELM_PLACEHOLDER: Endpoint = { url: "https://values.invalid/convert" };

/** A `clientConfig` with the lines below it. Its depth tells it from a field of that name in a schema. */
const CLIENT_CONFIG = /^( {2,6})clientConfig:\n((?:\1 .*\n)+)/gm;

/** The URL of `/convert` in Go's syntax, with what precedes that route and the cluster name that follows it. */
const CONVERT_URL = '"^(.*)/convert(/[^/]+)?$"';

function value(name: string, fallback?: string): string {
  return fallback === undefined ? `$values.${name}` : `$values.${name} | default ${JSON.stringify(fallback)}`;
}

function urlLines(endpoint: Endpoint | undefined, admits: boolean): string[] {
  const url = endpoint
    ? value("conversionUrl", endpoint.url)
    : `required "Set conversionUrl to the complete webhook URL." ${value("conversionUrl")}`;
  if (!admits) return [`url: {{ ${url} | quote }}`];
  const otherRoute = "conversionUrl must end with /convert, unless conversionAdmission is false.";
  return [
    `{{- if not (regexMatch ${CONVERT_URL} (${url})) }}{{ fail "${otherRoute}" }}{{ end }}`,
    `url: {{ regexReplaceAll ${CONVERT_URL} (${url}) "$1/admit$2" | quote }}`,
  ];
}

function addressLines(endpoint: Endpoint | undefined, admits: boolean): string[] {
  const url = urlLines(endpoint, admits);
  if (!endpoint?.service) return url;
  const { service } = admits ? admissionEndpoint(endpoint) : endpoint;
  const lines = stringifyYaml({ service }).trimEnd().split("\n");
  return [`{{- if ${value("conversionUrl")} }}`, ...url, "{{- else }}", ...lines, "{{- end }}"];
}

function caLines(endpoint: Endpoint | undefined, injected: boolean): string[] {
  const ca = value("conversionCaBundle", encodeCaBundle(endpoint?.ca ?? ""));
  return injected ? [`{{- with ${ca} }}`, "caBundle: {{ quote . }}", "{{- end }}"] : [`caBundle: {{ ${ca} | quote }}`];
}

function templateOf(object: JsonObject, endpoint: Endpoint | undefined): string {
  const admits = getOwn(object, "webhooks") !== undefined;
  // Descriptions and defaults often show templates of their own, which must stay text.
  const text = stringifyYaml(object).replaceAll("{{", '{{ "{{" }}');
  return text.replace(CLIENT_CONFIG, (_, margin: string, given: string) => {
    const lines = [...addressLines(endpoint, admits), ...caLines(endpoint, !given.includes("caBundle:"))];
    return `${margin}clientConfig:\n${lines.map((line) => `${margin}  ${line}\n`).join("")}`;
  });
}

/**
 * The objects with the values `conversionUrl` and `conversionCaBundle`, which default to the endpoint, and
 * `conversionAdmission`. In a chart of several functions, each has its own under `conversions.NAME`.
 */
export function helmTemplate(
  crds: readonly JsonObject[],
  admission: readonly JsonObject[],
  endpoint: Endpoint | undefined,
  functionName: string,
): string {
  const own = `get (.Values.conversions | default dict) ${JSON.stringify(functionName)} | default dict`;
  const values = `{{- $values := mergeOverwrite (pick .Values "conversionUrl" "conversionCaBundle" "conversionAdmission") (${own}) }}\n`;
  const text = values + crds.map((crd) => templateOf(crd, endpoint)).join("---\n");
  if (admission.length === 0) return text;
  const optional = admission.map((object) => `---\n${templateOf(object, endpoint)}`).join("");
  return `${text}{{- if ne (toString ${value("conversionAdmission")}) "false" }}\n${optional}{{- end }}\n`;
}
