import type { OutgoingHttpHeaders } from "node:http";
import type { RequestOptions } from "node:https";
import { KubeConfig } from "@kubernetes/client-node";
import { stringifyJson } from "../../core/json/text.ts";
import { getOwn, isObject, type JsonObject } from "../../core/json/value.ts";
import { readText } from "../../files/read.ts";
import type { Context } from "./kubeconfig.ts";

/** The proxy that kubectl would take from the environment. `NO_PROXY` may hold hosts and domains. */
export function environmentProxy(server: string, env: NodeJS.ProcessEnv = process.env): string | undefined {
  const { hostname, host } = new URL(server);
  const proxy = env.HTTPS_PROXY || env.https_proxy;
  if (!proxy || /^(localhost|127\.[\d.]+|\[::1\])$/.test(hostname)) return undefined;
  const exempt = (env.NO_PROXY || env.no_proxy || "").split(",").map((entry) => entry.trim().replace(/^\*?\./, ""));
  if (exempt.some((entry) => ["*", hostname, host].includes(entry) || hostname.endsWith(`.${entry}`))) return undefined;
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}

/** Credential plugins read this variable to learn which version to answer in. The library does not set it. */
function withExecInfo(exec: JsonObject, cluster: JsonObject): JsonObject {
  const spec = { interactive: false, cluster: exec.provideClusterInfo === true ? cluster : undefined };
  const value = stringifyJson({ apiVersion: exec.apiVersion, kind: "ExecCredential", spec });
  return { ...exec, env: [...(Array.isArray(exec.env) ? exec.env : []), { name: "KUBERNETES_EXEC_INFO", value }] };
}

function libraryConfig({ cluster, user }: Context): KubeConfig {
  const server = String(cluster.server);
  // The library takes plain HTTP, as of `kubectl proxy`, only with this flag.
  const plain = server.startsWith("http:")
    ? { "insecure-skip-tls-verify": true }
    : { "proxy-url": environmentProxy(server) };
  const token = user.token || (typeof user.tokenFile === "string" ? readText(user.tokenFile).trim() : undefined);
  const exec = isObject(user.exec) ? withExecInfo(user.exec, cluster) : undefined;
  const config = new KubeConfig();
  config.loadFromString(
    stringifyJson({
      clusters: [{ name: "chosen", cluster: { ...plain, ...cluster } }],
      users: [{ name: "chosen", user: { ...user, token, exec } }],
      contexts: [{ name: "chosen", context: { cluster: "chosen", user: "chosen" } }],
      "current-context": "chosen",
    }),
  );
  return config;
}

/** Request options that authenticate as the context's user. Each call runs its credential plugin anew. */
export async function authenticate(context: Context): Promise<RequestOptions> {
  const headers: OutgoingHttpHeaders = {};
  const options: RequestOptions = { headers };
  try {
    await libraryConfig(context).applyToHTTPSOptions(options);
  } catch (error) {
    const command = getOwn(context.user.exec, "command");
    const source = command ? ` from the credential plugin ${command}` : "";
    const hint = (error as NodeJS.ErrnoException).code === "ENOENT" && getOwn(context.user.exec, "installHint");
    // A parser quotes its input, which here may be a token.
    const cause = error instanceof SyntaxError ? "it printed no JSON" : (error as Error).message.trim();
    throw new Error(
      `Could not get credentials for context "${context.name}"${source}: ${cause}${hint ? `\n${hint}` : ""}`,
    );
  }
  const { "as-groups": groups, "as-uid": uid } = context.user;
  if (Array.isArray(groups)) headers["Impersonate-Group"] = groups.map(String);
  if (uid) headers["Impersonate-Uid"] = String(uid);
  Object.assign(options.agent as object, { keepAlive: true });
  return options;
}
