import { randomUUID, X509Certificate } from "node:crypto";
import { Agent, type RequestOptions } from "node:https";
import { isIP } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { checkServerIdentity } from "node:tls";
import { withManagedFields } from "../core/convert/field-managers.ts";
import { stringifyJson } from "../core/json/text.ts";
import { getOwn, isObject, type JsonObject } from "../core/json/value.ts";
import { type Endpoint, splitClusterName } from "../install/endpoint.ts";
import type { Info } from "../webhook/kinds.ts";
import { PROBE_GROUP } from "../webhook/probe.ts";
import { type Answer, exchange, hideSecretPaths, isCertificateError, networkCause, retryAfter } from "./exchange.ts";

/** How this machine gets to an endpoint. */
export interface DirectOptions {
  /** Connect here instead, as to a port-forward. The certificate must still be valid for the endpoint's own name. */
  readonly via?: { readonly host: string; readonly port: number };
  /** Only the API server can reach the endpoint. */
  readonly skipDirect?: boolean;
}

/** The endpoint does not do what the API server will ask of it. */
export class EndpointError extends Error {
  readonly remedy: string;
  /** Whether the endpoint was reached and may well convert another object. */
  readonly aboutTheObject: boolean;

  constructor(message: string, remedy: string, aboutTheObject: boolean = false) {
    super(message);
    this.remedy = remedy;
    this.aboutTheObject = aboutTheObject;
  }
}

/** The API server's limit on a call. */
const TIMEOUT_MS = 30_000;
const ONLY_CLUSTER = "If only the API server can reach it, pass --skip-direct.";

function webhookUrl({ url, service }: Endpoint): string {
  return service ? `https://${service.name}.${service.namespace}.svc:${service.port}${service.path ?? "/"}` : url;
}

/** The endpoint as it may be printed. */
export function describeEndpoint(endpoint: Endpoint): string {
  const { service } = endpoint;
  return service ? `the Service ${service.namespace}/${service.name}:${service.port}` : hideSecretPaths(endpoint.url);
}

/** Why this machine will not call the endpoint, if it will not. */
export function whyNotDirect(endpoint: Endpoint, { via, skipDirect }: DirectOptions): string | undefined {
  if (skipDirect) return "--skip-direct is set";
  return endpoint.service && !via
    ? 'a Service is reached only from inside its cluster (run "kubectl port-forward" and pass its address as --via)'
    : undefined;
}

/** Calls an endpoint from this machine as the API server would, trusting only the endpoint's own CA. */
export class DirectClient {
  /** The certificates that the endpoint's own was verified with, up to the trusted one. */
  chain: X509Certificate[] = [];
  readonly #url: URL;
  readonly #shown: string;
  readonly #options: RequestOptions;
  readonly #infoUrl: URL;
  readonly #admitUrl: URL;
  #answered = false;
  #admits: Promise<boolean> | undefined;
  #info: Promise<Info> | undefined;

  constructor(endpoint: Endpoint, { via }: DirectOptions) {
    this.#url = new URL(webhookUrl(endpoint));
    this.#infoUrl = new URL("info", webhookUrl(splitClusterName(endpoint).endpoint));
    this.#admitUrl = new URL("admit", this.#infoUrl);
    this.#shown = describeEndpoint(endpoint);
    const name = this.#url.hostname.replace(/^\[|\]$/g, "");
    const agent = new Agent({
      keepAlive: true,
      maxCachedSessions: 0,
      ca: endpoint.ca,
      rejectUnauthorized: true,
      // Go trusts any certificate of the bundle, also one that is not a root. Without a bundle, this option would make
      // Node 20 ignore NODE_EXTRA_CA_CERTS.
      ...{ allowPartialTrustChain: endpoint.ca !== undefined },
      servername: isIP(name) ? "" : name,
      checkServerIdentity: (_, peer) => {
        this.chain = [];
        for (
          let link = peer as typeof peer & { issuerCertificate?: typeof peer };
          link?.raw && this.chain.length < 10;
        ) {
          this.chain.push(new X509Certificate(link.raw));
          if (link.issuerCertificate === link) break;
          link = link.issuerCertificate as typeof link;
        }
        return checkServerIdentity(name, peer);
      },
    });
    const headers = { host: this.#url.host, "content-type": "application/json", accept: "application/json" };
    const plain = this.#url.protocol === "http:";
    this.#options = { agent: plain ? undefined : agent, headers, ...(via && { hostname: via.host, port: via.port }) };
  }

  /** Asks once, however many kinds want to know. */
  info(): Promise<Info> {
    this.#info ??= this.#readInfo();
    return this.#info;
  }

  async #readInfo(): Promise<Info> {
    const { json } = await this.#call("GET", this.#infoUrl);
    const kinds = json?.kinds;
    if (Array.isArray(kinds) && kinds.every((kind) => Array.isArray(getOwn(kind, "versions")))) {
      return json as unknown as Info;
    }
    throw new EndpointError(`${this.#shown} is not a crdshift function: its /info lists no kinds.`, "Check the URL.");
  }

  /** Whether the function serves `/admit`. It is asked once, about an object of the probe kind. */
  admits(): Promise<boolean> {
    const object = { apiVersion: `${PROBE_GROUP}/v1`, kind: "Probe", metadata: { name: "probe" } };
    const request = { uid: randomUUID(), operation: "CREATE", object };
    const review = stringifyJson({ apiVersion: "admission.k8s.io/v1", kind: "AdmissionReview", request });
    this.#admits ??= this.#call("POST", this.#admitUrl, review, [200, 404]).then(
      ({ json }) => getOwn(json?.response, "patch") !== undefined,
    );
    return this.#admits;
  }

  /**
   * Gives the converted objects, or the reason why there are none. As in the API server, each keeps the `managedFields`
   * that it was sent with: our webhook leaves them out of its answers, while release 0.1.0 and others send them back.
   */
  async convert(objects: readonly JsonObject[], desiredAPIVersion: string): Promise<JsonObject[] | string> {
    const request = { uid: randomUUID(), desiredAPIVersion, objects };
    const review = { apiVersion: "apiextensions.k8s.io/v1", kind: "ConversionReview", request };
    const response = (await this.#call("POST", this.#url, stringifyJson(review))).json?.response;
    if (getOwn(response, "uid") !== request.uid) return "its answer is not a ConversionReview of the request";
    const result = getOwn(response, "result");
    if (getOwn(result, "status") !== "Success") return String(getOwn(result, "message") ?? "it gave no reason");
    const converted = getOwn(response, "convertedObjects");
    const whole = Array.isArray(converted) && converted.length === objects.length;
    return whole && converted.every((object) => isObject(object) && object.apiVersion === desiredAPIVersion)
      ? (converted as JsonObject[]).map((object, index) =>
          withManagedFields(object, getOwn(objects[index]?.metadata, "managedFields")),
        )
      : "its answer does not hold the objects in that version";
  }

  async #call(method: string, url: URL, body?: string, expected: readonly number[] = [200]): Promise<Answer> {
    for (let attempt = 1; ; attempt++) {
      const answer = await exchange(url.href, { ...this.#options, method }, body, TIMEOUT_MS).catch((error) => {
        // The endpoint may have closed a connection that we kept.
        if (error.code !== "ECONNRESET" || attempt > 1) throw this.#unreachable(error);
      });
      this.#answered ||= answer !== undefined;
      if (answer && expected.includes(answer.status)) return answer;
      const seconds = answer ? retryAfter(answer) : 0;
      if (answer && (seconds === undefined || attempt === 5)) throw this.#refused(url, answer);
      await sleep(Math.min(seconds ?? 0, 5) * 1000);
    }
  }

  #unreachable(error: unknown): EndpointError {
    const cause = networkCause(error);
    return isCertificateError(error)
      ? new EndpointError(
          `The TLS certificate of ${this.#shown} is not valid for that name under that CA: ${cause}.`,
          "Pass the CA that signed it as --ca-file, and use a name that it was issued for.",
        )
      : new EndpointError(
          `Cannot reach ${this.#shown}: ${cause}.`,
          `Check the URL, and that the function is deployed. ${ONLY_CLUSTER}`,
          // Go's server closes the connection when a handler panics.
          this.#answered && (error as NodeJS.ErrnoException).code === "ECONNRESET",
        );
  }

  #refused(url: URL, { status, text }: Answer): EndpointError {
    const asked = url === this.#infoUrl ? "GET /info" : url === this.#url ? "a ConversionReview" : "an AdmissionReview";
    const words = text
      .replace(/[\s\p{C}]+/gu, " ")
      .trim()
      .slice(0, 200);
    return new EndpointError(
      `${this.#shown} answered ${asked} with HTTP ${status}${words && ` (${words})`}.`,
      status === 403
        ? `Check the function's permissions and its list of allowed callers. ${ONLY_CLUSTER}`
        : "Check that this is the complete URL of a crdshift function, with its secret path and /convert.",
      status === 400 || status === 413 || status === 500,
    );
  }
}

/** One client for each endpoint, which the CRDs of a function mostly share. */
export class DirectClients {
  readonly #options: DirectOptions;
  readonly #clients = new Map<string, DirectClient>();

  constructor(options: DirectOptions) {
    this.#options = options;
  }

  to(endpoint: Endpoint): DirectClient {
    const key = stringifyJson(endpoint);
    if (!this.#clients.has(key)) this.#clients.set(key, new DirectClient(endpoint, this.#options));
    return this.#clients.get(key) as DirectClient;
  }
}
