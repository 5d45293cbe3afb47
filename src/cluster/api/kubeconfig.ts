import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { getOwn, isObject, type JsonObject } from "../../core/json/value.ts";
import { suggestion } from "../../core/nearest.ts";
import { readDocuments } from "../../files/read.ts";

export interface ClusterChoice {
  readonly kubeconfig?: string;
  readonly context?: string;
}

/** Where a user's entry is written. */
export interface UserSource {
  readonly file: string;
  readonly name: string;
}

/** One context of a kubeconfig. `cluster` and `user` are spelled as there, with absolute paths. */
export interface Context {
  readonly name: string;
  readonly cluster: JsonObject;
  readonly user: JsonObject;
  readonly userSource?: UserSource;
}

const SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";
const PATH_FIELDS = ["certificate-authority", "client-certificate", "client-key", "tokenFile"];

function withAbsolutePaths(entry: JsonObject, folder: string): JsonObject {
  const copy = { ...entry };
  for (const key of PATH_FIELDS) {
    const path = entry[key];
    if (typeof path === "string" && path !== "") copy[key] = resolve(folder, path);
  }
  const command = getOwn(entry.exec, "command");
  if (typeof command === "string" && /[/\\]/.test(command)) {
    copy.exec = { ...(entry.exec as JsonObject), command: resolve(folder, command) };
  }
  return copy;
}

/** Merges as kubectl does: the first file to set a name wins. */
function merge(files: readonly string[]) {
  const table = () => new Map<string, { readonly entry: JsonObject; readonly file: string }>();
  const merged = { cluster: table(), user: table(), context: table(), current: "" };
  for (const file of files) {
    const config = readDocuments(file)[0]?.value ?? {};
    if (!isObject(config)) throw new Error(`${file} is not a kubeconfig.`);
    merged.current ||= String(config["current-context"] ?? "");
    for (const kind of ["cluster", "user", "context"] as const) {
      const entries = config[`${kind}s`];
      for (const entry of Array.isArray(entries) ? entries : []) {
        const [name, value] = [String(getOwn(entry, "name")), getOwn(entry, kind)];
        if (!merged[kind].has(name))
          merged[kind].set(name, { entry: withAbsolutePaths(isObject(value) ? value : {}, dirname(file)), file });
      }
    }
  }
  return merged;
}

function podContext({
  KUBERNETES_SERVICE_HOST: host,
  KUBERNETES_SERVICE_PORT: port,
}: NodeJS.ProcessEnv): Context | undefined {
  if (!host || !existsSync(`${SERVICE_ACCOUNT}/token`)) return undefined;
  const server = `https://${host.includes(":") ? `[${host}]` : host}:${port ?? 443}`;
  const cluster = { server, "certificate-authority": `${SERVICE_ACCOUNT}/ca.crt` };
  return { name: "in-cluster", cluster, user: { tokenFile: `${SERVICE_ACCOUNT}/token` } };
}

/** Finds the context that kubectl would use. Unlike kubectl, it never falls back on localhost:8080. */
export function findContext(choice: ClusterChoice, env: NodeJS.ProcessEnv = process.env): Context {
  const places = env.KUBECONFIG ? env.KUBECONFIG.split(delimiter).filter(Boolean) : [join(homedir(), ".kube/config")];
  const files = choice.kubeconfig === undefined ? places.filter((file) => existsSync(file)) : [choice.kubeconfig];
  if (files.length === 0) {
    const pod = choice.context === undefined ? podContext(env) : undefined;
    if (pod) return pod;
    throw new Error(`There is no kubeconfig at ${places.join(" or ")}. Name one with --kubeconfig or KUBECONFIG.`);
  }
  const config = merge(files);
  const where = `The kubeconfig ${files.join(", ")}`;
  const known = [...config.context.keys()];
  const listed = known.length > 0 ? `Its contexts: ${known.join(", ")}.` : "It has no contexts.";
  const name = choice.context ?? config.current;
  if (name === "") throw new Error(`${where} has no current context. Choose one with --context. ${listed}`);
  const context = config.context.get(name)?.entry;
  if (!context) throw new Error(`${where} has no context ${JSON.stringify(name)}.${suggestion(name, known)} ${listed}`);
  const cluster = config.cluster.get(String(context.cluster))?.entry;
  if (typeof cluster?.server !== "string" || !/^https?:/.test(cluster.server) || !URL.canParse(cluster.server)) {
    throw new Error(`${where}: context "${name}" names the cluster "${context.cluster}", which has no server URL.`);
  }
  if (!context.user) return { name, cluster, user: {} };
  const user = config.user.get(String(context.user));
  if (!user) throw new Error(`${where}: context "${name}" names the user "${context.user}", which it lacks.`);
  return { name, cluster, user: user.entry, userSource: { file: user.file, name: String(context.user) } };
}

/** A certificate or key of a kubeconfig, which has it either in base64 or in a file. */
export function pemOf(entry: JsonObject, name: string): Buffer | undefined {
  const [data, file] = [entry[`${name}-data`], entry[name]];
  return data ? Buffer.from(String(data), "base64") : file ? readFileSync(String(file)) : undefined;
}
