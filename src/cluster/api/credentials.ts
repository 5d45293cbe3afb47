import type { OutgoingHttpHeaders } from "node:http";
import type { RequestOptions } from "node:https";
import { KubeConfig } from "@kubernetes/client-node";
import { stringifyJson } from "../../core/json/text.ts";
import { getOwn, isObject } from "../../core/json/value.ts";
import { readText } from "../../files/read.ts";
import { runCredentialPlugin } from "./credential-plugin.ts";
import type { Context } from "./kubeconfig.ts";
import { environmentProxy } from "./proxy.ts";

async function libraryConfig({ cluster, user }: Context): Promise<KubeConfig> {
  const server = String(cluster.server);
  // The library takes plain HTTP, as of `kubectl proxy`, only with this flag.
  const plain = server.startsWith("http:")
    ? { "insecure-skip-tls-verify": true }
    : { "proxy-url": environmentProxy(server) };
  const token = user.token || (typeof user.tokenFile === "string" ? readText(user.tokenFile).trim() : undefined);
  const issued = isObject(user.exec) ? await runCredentialPlugin(user.exec, cluster) : {};
  const config = new KubeConfig();
  config.loadFromString(
    stringifyJson({
      clusters: [{ name: "chosen", cluster: { ...plain, ...cluster } }],
      users: [{ name: "chosen", user: { ...user, token, exec: undefined, ...issued } }],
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
    await (await libraryConfig(context)).applyToHTTPSOptions(options);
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
