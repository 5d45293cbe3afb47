import type { OutgoingHttpHeaders } from "node:http";
import type { RequestOptions } from "node:https";
import { getOwn, isObject, type Json, type JsonObject } from "../../core/json/value.ts";
import { readText } from "../../files/read.ts";
import { runCredentialPlugin } from "./credential-plugin.ts";
import { type Context, pemOf } from "./kubeconfig.ts";
import { providerToken } from "./oidc.ts";
import { agentFor } from "./proxy.ts";

function impersonation(user: JsonObject): OutgoingHttpHeaders {
  const extra = Object.entries(user["as-user-extra"] ?? {}).map(([key, values]) => [
    `Extra-${encodeURIComponent(key)}`,
    values,
  ]);
  const headers = [["User", user.as], ["Uid", user["as-uid"]], ["Group", user["as-groups"]], ...extra];
  return Object.fromEntries(headers.flatMap(([name, value]) => (value ? [[`Impersonate-${name}`, value]] : [])));
}

async function bearerToken(user: JsonObject, context: Context): Promise<Json | undefined> {
  if (user.token) return user.token;
  if (user.tokenFile) return readText(String(user.tokenFile)).trim();
  return user["auth-provider"] ? providerToken(context) : undefined;
}

async function requestOptions(context: Context): Promise<RequestOptions> {
  const { cluster } = context;
  const { exec } = context.user;
  const user = { ...context.user, ...(isObject(exec) && (await runCredentialPlugin(exec, cluster))) };
  const token = await bearerToken(user, context);
  return {
    agent: await agentFor(String(cluster.server), cluster["proxy-url"] as string | undefined),
    ca: pemOf(cluster, "certificate-authority"),
    cert: pemOf(user, "client-certificate"),
    key: pemOf(user, "client-key"),
    ...(cluster["tls-server-name"] ? { servername: String(cluster["tls-server-name"]) } : {}),
    ...(cluster["insecure-skip-tls-verify"] === true && { rejectUnauthorized: false }),
    auth: user.username ? `${user.username}:${user.password ?? ""}` : undefined,
    headers: { ...impersonation(user), ...(token ? { authorization: `Bearer ${token}` } : {}) },
  };
}

/** Request options that authenticate as the context's user. Each call runs its credential plugin anew. */
export function authenticate(context: Context): Promise<RequestOptions> {
  return requestOptions(context).catch((error: NodeJS.ErrnoException) => {
    const command = getOwn(context.user.exec, "command");
    const source = command ? ` from the credential plugin ${command}` : "";
    const hint = error.code === "ENOENT" && getOwn(context.user.exec, "installHint");
    throw new Error(
      `Could not get credentials for context "${context.name}"${source}: ${error.message.trim()}${hint ? `\n${hint}` : ""}`,
    );
  });
}
