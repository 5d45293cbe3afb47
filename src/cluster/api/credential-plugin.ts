import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { stringifyJson } from "../../core/json/text.ts";
import { getOwn, type Json, type JsonObject } from "../../core/json/value.ts";
import { pemOf } from "./kubeconfig.ts";

const PLUGIN_EXTENSION = "client.authentication.k8s.io/exec";

function listOf(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

/** The cluster as kubectl describes it to a plugin: the CA as data, and the plugin's own extension as `config`. */
function clusterInfo(cluster: JsonObject): object {
  const extension = listOf(cluster.extensions).find((each) => getOwn(each, "name") === PLUGIN_EXTENSION);
  return {
    server: cluster.server,
    "tls-server-name": cluster["tls-server-name"] || undefined,
    "insecure-skip-tls-verify": cluster["insecure-skip-tls-verify"] || undefined,
    "certificate-authority-data": pemOf(cluster, "certificate-authority")?.toString("base64"),
    "proxy-url": cluster["proxy-url"] || undefined,
    "disable-compression": cluster["disable-compression"] || undefined,
    config: getOwn(extension, "extension") ?? null,
  };
}

/** The credentials in a plugin's output, under the names that they have in a kubeconfig's user. */
function readCredential(output: string): JsonObject {
  let status: Json | undefined;
  try {
    status = getOwn(JSON.parse(output), "status");
  } catch {
    // The parser's message quotes its input, which here may be a token.
    throw new Error("it printed no JSON");
  }
  const [token, certificate, key] = ["token", "clientCertificateData", "clientKeyData"].map((name) =>
    getOwn(status, name),
  );
  if (!token && !(certificate && key)) throw new Error("it gave neither a token nor a certificate with its key");
  const base64 = (pem: Json): string => Buffer.from(String(pem)).toString("base64");
  return {
    ...(token ? { token } : {}),
    ...(certificate && key ? { "client-certificate-data": base64(certificate), "client-key-data": base64(key) } : {}),
  };
}

/** Runs the `exec` entry of a kubeconfig's user. Its standard error passes through, since it may show a code to enter. */
export async function runCredentialPlugin(exec: JsonObject, cluster: JsonObject): Promise<JsonObject> {
  const interactive = exec.interactiveMode !== "Never" && process.stdin.isTTY === true;
  if (exec.interactiveMode === "Always" && !interactive)
    throw new Error("it needs a terminal (interactiveMode: Always)");
  const spec = { cluster: exec.provideClusterInfo === true ? clusterInfo(cluster) : undefined, interactive };
  const env = {
    ...process.env,
    ...Object.fromEntries(listOf(exec.env).map((each) => [getOwn(each, "name"), getOwn(each, "value")])),
    KUBERNETES_EXEC_INFO: stringifyJson({ kind: "ExecCredential", apiVersion: exec.apiVersion, spec }),
  };
  const plugin = spawn(String(exec.command), listOf(exec.args).map(String), {
    env,
    stdio: [interactive ? "inherit" : "ignore", "pipe", "inherit"],
  });
  const [output, [status, signal]] = await Promise.all([text(plugin.stdout), once(plugin, "close")]);
  if (status !== 0) throw new Error(`it ended with ${signal ?? `status ${status}`}`);
  return readCredential(output);
}
