import http from "node:http";
import https from "node:https";
import { withManagedFields } from "../src/core/convert/field-managers.ts";
import type { Untyped } from "../src/core/crd/crd.ts";
import type { Contestant } from "./contestants.ts";

export interface Client {
  post(body: string): Promise<string>;
  /** Gives the one object of a successful answer. As in the API server, it keeps the `managedFields` that it was sent with. */
  convert(body: string): Promise<Untyped>;
  close(): void;
}

const HEADERS = {
  "user-agent": "kube-apiserver-admission",
  accept: "application/json, */*",
  "content-type": "application/json",
  "accept-encoding": "gzip",
};

/** Calls as the API server does: one review after another, on one connection that is kept alive. */
export function connect({ url, ca }: Contestant): Client {
  const transport = url.startsWith("https:") ? https : http;
  const agent = new transport.Agent({ keepAlive: true, maxSockets: 1, ca });
  const target = new URL(`${url}?timeout=30s`);

  function post(body: string): Promise<string> {
    return new Promise((resolve, reject) => {
      const request = transport.request(target, { method: "POST", agent, headers: HEADERS }, (response) => {
        let text = "";
        response.setEncoding("utf8").on("data", (part) => {
          text += part;
        });
        response.on("end", () => resolve(text)).on("error", reject);
      });
      request.on("error", reject).end(body);
    });
  }

  async function convert(body: string): Promise<Untyped> {
    const text = await post(body);
    if (!text.includes('"status":"Success"')) throw new Error(`${url} answered: ${text.slice(0, 500)}`);
    const [{ metadata }] = JSON.parse(body).request.objects;
    return withManagedFields(JSON.parse(text).response.convertedObjects[0], metadata.managedFields);
  }

  return { post, convert, close: () => agent.destroy() };
}

/** Makes so many calls, with these reviews in turn. */
export async function repeat(client: Client, bodies: readonly string[], calls: number): Promise<void> {
  for (let call = 0; call < calls; call++) {
    const answer = await client.post(bodies[call % bodies.length] as string);
    if (!answer.includes('"status":"Success"')) throw new Error(`A call failed: ${answer.slice(0, 500)}`);
  }
}
