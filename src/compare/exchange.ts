import http, { type IncomingHttpHeaders } from "node:http";
import https, { type RequestOptions } from "node:https";
import { buffer } from "node:stream/consumers";
import { parseJson } from "../core/json/text.ts";
import { isObject, type JsonObject } from "../core/json/value.ts";

export interface Answer {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly text: string;
  /** The body, if it is a JSON object. Its integers are exact. */
  readonly json: JsonObject | undefined;
}

function jsonObject(text: string): JsonObject | undefined {
  try {
    const value = parseJson(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** One HTTP request and its whole answer. It fails with the code `ETIMEDOUT` once `timeoutMs` have passed. */
export function exchange(
  url: string,
  options: RequestOptions,
  body: string | undefined,
  timeoutMs: number,
): Promise<Answer> {
  let timer: NodeJS.Timeout;
  return new Promise<Answer>((resolve, reject) => {
    const request = (url.startsWith("http:") ? http : https).request(url, options, (response) => {
      buffer(response).then((bytes) => {
        const text = bytes.toString();
        resolve({ status: response.statusCode ?? 0, headers: response.headers, text, json: jsonObject(text) });
      }, reject);
    });
    timer = setTimeout(() => {
      reject(Object.assign(new Error(`no answer within ${timeoutMs / 1000} s`), { code: "ETIMEDOUT" }));
      request.destroy();
    }, timeoutMs);
    if (body !== undefined) request.setHeader("content-length", Buffer.byteLength(body));
    request.on("error", reject).end(body);
  }).finally(() => clearTimeout(timer));
}

/** The seconds after which the answer invites another try, if it does. */
export function retryAfter({ status, headers }: Answer): number | undefined {
  const header = headers["retry-after"] ?? "";
  if (/^\d+$/.test(header) && (status === 429 || status >= 500)) return Number(header);
  return status === 429 ? 1 : undefined;
}

/** Whether a request failed because the server's certificate was not accepted. */
export function isCertificateError(error: unknown): boolean {
  return /CERT|UNABLE_TO_|INVALID_CA|INVALID_PURPOSE/.test((error as NodeJS.ErrnoException).code ?? "");
}

/** A failure to connect to a host with several addresses has a code and no message. */
export function networkCause(error: unknown): string {
  const { message, code } = error as NodeJS.ErrnoException;
  return code === "ECONNREFUSED" ? "connection refused" : message.trim() || String(code);
}

/** What precedes `/convert` or `/admit` in a webhook's URL may be a secret, and our output ends up in logs. */
export function hideSecretPaths(text: string): string {
  // The second form is the path of a service reference, alone or in JSON.
  return text.replace(/(https?:\/\/[^/\s"]+|^|"path":")\/[^\s"?]+(\/(?:convert|admit))/g, "$1/***$2");
}
