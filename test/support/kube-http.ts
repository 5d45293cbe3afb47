import type { IncomingMessage } from "node:http";
import { Agent, request } from "node:https";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import type { Untyped } from "../../src/core/crd/crd.ts";
import { parseJson, stringifyJson } from "../../src/core/json/text.ts";

export interface Answer {
  status: number;
  /** Parsed with exact int64 if it is JSON. */
  body: Untyped;
  text: string;
}

type Headers = Record<string, string>;

/** Content types of a PATCH. A merge patch is the default, and a list is taken for a JSON patch. */
export const APPLY = { "content-type": "application/apply-patch+yaml" };

function contentType(method: string, body: unknown) {
  if (method !== "PATCH") return "application/json";
  return Array.isArray(body) ? "application/json-patch+json" : "application/merge-patch+json";
}

/** A small client of the API server that shares no code with the product's. */
export function kubeHttp(server: string, ca: string, token: string) {
  const agent = new Agent({ ca, keepAlive: true, timeout: 60_000 });

  function open(method: string, path: string, body?: unknown, extra: Headers = {}) {
    const headers: Headers = { authorization: `Bearer ${token}`, "content-type": contentType(method, body) };
    for (const [name, value] of Object.entries(extra)) headers[name.toLowerCase()] = value;
    const payload = body === undefined || typeof body === "string" ? body : stringifyJson(body);
    if (payload !== undefined) headers["content-length"] = String(Buffer.byteLength(payload));
    return new Promise<IncomingMessage>((resolve, reject) => {
      request(server + path, { method, agent, headers }, resolve)
        .on("error", reject)
        .end(payload);
    });
  }

  /** Resolves for every HTTP status. */
  async function send(method: string, path: string, body?: unknown, headers?: Headers): Promise<Answer> {
    const response = await open(method, path, body, headers);
    const content = await text(response);
    const json = response.headers["content-type"]?.includes("json");
    return { status: response.statusCode as number, body: (json ? parseJson(content) : {}) as Untyped, text: content };
  }

  /** Gives the body, and throws unless the status is 2xx. It waits out the 429 of a cache that is filling. */
  async function ok(method: string, path: string, body?: unknown, headers?: Headers): Promise<Untyped> {
    for (const deadline = Date.now() + 120_000; ; ) {
      const answer = await send(method, path, body, headers);
      if (answer.status < 300) return answer.body;
      // A changed CRD gets new storage, and the old one turns away a request that reaches it at that moment.
      const isReplaced = answer.status === 503 && answer.body.message === "apiserver is shutting down";
      if ((answer.status !== 429 && !isReplaced) || Date.now() > deadline) {
        throw new Error(`${method} ${path}: ${answer.status} ${answer.body.message ?? answer.text}`);
      }
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
  }

  /** Collects the events of a watch until it is stopped. `path` may hold a query. */
  async function watch(path: string) {
    const response = await open("GET", `${path}${path.includes("?") ? "&" : "?"}watch=true`);
    if (response.statusCode !== 200) throw new Error(`WATCH ${path}: ${response.statusCode} ${await text(response)}`);
    const events: { type: string; object: Untyped }[] = [];
    createInterface(response)
      .on("line", (line) => events.push(parseJson(line) as (typeof events)[number]))
      .on("error", () => {});
    return { events, stop: () => void response.destroy() };
  }

  return { request: send, ok, watch, disconnect: () => agent.destroy() };
}
