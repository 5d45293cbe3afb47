import { parseDocument, type YAMLMap, type YAMLSeq } from "yaml";
import { exchange } from "../../compare/exchange.ts";
import { isObject, type Json, type JsonObject } from "../../core/json/value.ts";
import { readText } from "../../files/read.ts";
import { writeAtomically } from "../../files/write.ts";
import { type Context, pemOf, type UserSource } from "./kubeconfig.ts";
import { agentFor } from "./proxy.ts";

const TIMEOUT_MS = 30_000;
/** A token that expires sooner than this is renewed. */
const MARGIN_MS = 10_000;

function isFresh(token: Json | undefined): boolean {
  try {
    const { exp } = JSON.parse(Buffer.from(String(token).split(".")[1] ?? "", "base64url").toString());
    return exp * 1000 > Date.now() + MARGIN_MS;
  } catch {
    return false;
  }
}

/** Trades the refresh token for new tokens, and gives them under their names in a kubeconfig. */
async function renew(config: JsonObject): Promise<JsonObject> {
  const [issuer, id, secret, refresh] = ["idp-issuer-url", "client-id", "client-secret", "refresh-token"].map((key) =>
    String(config[key] ?? ""),
  ) as [string, string, string, string];
  if (!issuer || !refresh) throw new Error("its OIDC token has expired, and there is no refresh token. Log in again.");
  const ca = pemOf(config, "idp-certificate-authority");
  const ask = async (url: string, member: string, form?: URLSearchParams): Promise<JsonObject> => {
    const post = form && {
      method: "POST",
      headers: { "content-type": "application/x-www-form-urlencoded" },
      auth: secret ? `${encodeURIComponent(id)}:${encodeURIComponent(secret)}` : undefined,
    };
    const { status, json } = await exchange(
      url,
      { agent: await agentFor(url), ca, ...post },
      form?.toString(),
      TIMEOUT_MS,
    );
    if (json?.[member]) return json;
    throw new Error(`${url} gave no ${member} (${json?.error ?? `HTTP ${status}`}). Log in again.`);
  };
  const discovery = await ask(`${issuer.replace(/\/$/, "")}/.well-known/openid-configuration`, "token_endpoint");
  const form = new URLSearchParams({ grant_type: "refresh_token", refresh_token: refresh, client_id: id });
  const tokens = await ask(String(discovery.token_endpoint), "id_token", form);
  return { "id-token": String(tokens.id_token), "refresh-token": tokens.refresh_token ?? refresh };
}

/** An issuer may revoke the old refresh token, so kubectl could not log in again unless the new one is saved. */
function save({ file, name }: UserSource, tokens: JsonObject): void {
  const document = parseDocument(readText(file));
  const entry = (document.get("users") as YAMLSeq<YAMLMap>).items.find((each) => String(each.get("name")) === name);
  for (const [key, token] of Object.entries(tokens)) entry?.setIn(["user", "auth-provider", "config", key], token);
  writeAtomically(new Map([[file, document.toString({ lineWidth: 0 })]]));
}

/** The token of a user's `auth-provider`. kubectl has only `oidc` left, and renews its tokens like this. */
export async function providerToken({ user, userSource }: Context): Promise<Json | undefined> {
  const { name, config } = user["auth-provider"] as JsonObject;
  if (name !== "oidc" || !isObject(config)) {
    throw new Error(
      `its auth-provider "${name}" is one that kubectl no longer has. Use that cloud's credential plugin.`,
    );
  }
  if (!isFresh(config["id-token"])) {
    const tokens = await renew(config);
    Object.assign(config, tokens);
    if (userSource) save(userSource, tokens);
  }
  return config["id-token"];
}
