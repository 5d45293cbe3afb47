import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { buffer } from "node:stream/consumers";
import { makeCertificate } from "./tls.ts";

/** Lambda's limit on an event and on a result, each counted as JSON. */
export const PAYLOAD_LIMIT = 6 * 1024 * 1024;

export interface FunctionUrlResult {
  statusCode?: number;
  headers?: Record<string, string>;
  body?: string;
  isBase64Encoded?: boolean;
}

export interface FunctionUrl {
  /** The complete webhook URL: `origin` and `/convert`. */
  url: string;
  origin: string;
  ca: string;
  caFile: string;
  stop(): Promise<void>;
}

export type FunctionUrlEvent = ReturnType<typeof toEvent>;
type Invoke = (event: FunctionUrlEvent) => Promise<FunctionUrlResult>;

function toEvent(request: IncomingMessage, body: Buffer) {
  const [, rawPath = "/", rawQueryString = ""] = /^([^?]*)\??(.*)$/.exec(request.url ?? "") ?? [];
  const sourceIp = request.socket.remoteAddress ?? "";
  const headers: Record<string, string> = {
    ...Object.fromEntries(Object.entries(request.headersDistinct).map(([name, values]) => [name, String(values)])),
    "x-forwarded-for": sourceIp,
    "x-forwarded-proto": "https",
  };
  const isText = /^(text\/|application\/json)/.test(headers["content-type"] ?? "");
  const method = request.method ?? "GET";
  return {
    version: "2.0",
    routeKey: "$default",
    rawPath,
    rawQueryString,
    headers,
    ...(rawQueryString ? { queryStringParameters: Object.fromEntries(new URLSearchParams(rawQueryString)) } : {}),
    requestContext: {
      accountId: "anonymous",
      domainName: headers.host ?? "",
      http: { method, path: rawPath, protocol: "HTTP/1.1", sourceIp, userAgent: headers["user-agent"] ?? "" },
      requestId: randomUUID(),
      routeKey: "$default",
      stage: "$default",
      timeEpoch: Date.now(),
    },
    ...(body.length > 0 ? { body: body.toString(isText ? "utf8" : "base64") } : {}),
    isBase64Encoded: body.length > 0 && !isText,
  };
}

function tooLarge(payload: unknown) {
  return Buffer.byteLength(JSON.stringify(payload)) > PAYLOAD_LIMIT;
}

async function answer(request: IncomingMessage, invoke: Invoke): Promise<FunctionUrlResult> {
  const event = toEvent(request, await buffer(request));
  if (tooLarge(event)) {
    const body = JSON.stringify({ Message: `Request must be smaller than ${PAYLOAD_LIMIT} bytes` });
    return { statusCode: 413, headers: { "content-type": "application/json" }, body };
  }
  const result = await invoke(event);
  if (tooLarge(result)) throw new Error("The result is too large.");
  if (result.statusCode !== undefined) return result;
  return { statusCode: 200, headers: { "content-type": "application/json" }, body: JSON.stringify(result) };
}

/** Stands in for a Lambda Function URL on loopback: TLS, events of format 2.0, the size limits, and 502 for an error. */
export async function startFunctionUrl(invoke: Invoke): Promise<FunctionUrl> {
  const { ca, caFile, cert, key, remove } = makeCertificate();
  const server = createServer({ cert, key, keepAliveTimeout: 120_000 }, async (request, response) => {
    const result = await answer(request, invoke).catch(
      (): FunctionUrlResult => ({ statusCode: 502, body: "Internal Server Error" }),
    );
    response.writeHead(result.statusCode ?? 200, result.headers);
    response.end(Buffer.from(result.body ?? "", result.isBase64Encoded ? "base64" : "utf8"));
  });
  // closeAllConnections misses one whose handshake is under way, which the API server would then keep in use.
  const sockets = new Set<Duplex>();
  server.on("connection", (socket) => sockets.add(socket.on("close", () => sockets.delete(socket))));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  async function stop() {
    const closed = new Promise((resolve) => server.close(resolve));
    for (const socket of sockets) socket.destroy();
    await closed;
    remove();
  }
  return { url: `${origin}/convert`, origin, ca, caFile, stop };
}
