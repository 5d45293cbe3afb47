import type { RequestOptions } from "node:https";
import { setTimeout as sleep } from "node:timers/promises";
import { type Answer, exchange, isCertificateError, networkCause, retryAfter } from "../../compare/exchange.ts";
import { stringifyJson } from "../../core/json/text.ts";
import type { JsonObject } from "../../core/json/value.ts";
import { authenticate } from "./credentials.ts";
import { AccessError, ApiError, ForbiddenError } from "./errors.ts";
import { type ClusterChoice, type Context, findContext } from "./kubeconfig.ts";

/** Above the API server's own limit of a minute, so that its explanation arrives first. */
const REQUEST_TIMEOUT_MS = 70_000;
const FIRST_CONTACT_TIMEOUT_MS = 15_000;
/** How long one request is repeated while the server asks for patience. */
const PATIENCE_MS = 120_000;
const RECONNECTS = 4;
const METADATA_ONLY = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";

export interface WriteOptions {
  readonly dryRun?: boolean;
  /** @default "crdshift" */
  readonly fieldManager?: string;
}

/** The 29 of `v1.29.4-eks-036c24b`. A version of another form counts as new. */
export function minorOf(version: string): number {
  return Number(/^v?1\.(\d+)/.exec(version)?.[1] ?? Number.POSITIVE_INFINITY);
}

/** The requests that crdshift makes of an API server. Bodies are plain JSON with exact integers. */
export class KubeClient {
  readonly context: Context;
  /** Such as `v1.34.3`. */
  version = "";
  #credentials: Promise<RequestOptions>;
  #metrics: Promise<Answer> | undefined;
  #pausedUntil = 0;
  #clockOffset = 0;

  private constructor(context: Context) {
    this.context = context;
    this.#credentials = authenticate(context);
  }

  /** Fails with a clear message unless the cluster answers. */
  static async connect(choice: ClusterChoice): Promise<KubeClient> {
    const client = new KubeClient(findContext(choice));
    client.version = String((await client.get("/version")).gitVersion);
    return client;
  }

  /** The server's time, to the second, for comparison with its timestamps. */
  now(): number {
    return Date.now() + this.#clockOffset;
  }

  get<T = JsonObject>(path: string): Promise<T> {
    return this.#request("GET", path);
  }

  /** Like `get`, but gives undefined for what does not exist. */
  find<T = JsonObject>(path: string): Promise<T | undefined> {
    return this.get<T>(path).catch((error) => {
      if (error instanceof ApiError && error.status === 404) return undefined;
      throw error;
    });
  }

  /** The items of a collection, read so many at a time: whole, or only their metadata. */
  async *items<T>(path: string, pageSize: number, part: "whole" | "metadata" = "whole"): AsyncGenerator<T> {
    for (let token: string | undefined = ""; token !== undefined; ) {
      const list: { items: T[] | null; metadata: { continue?: string } } = await this.#request(
        "GET",
        `${path}${path.includes("?") ? "&" : "?"}limit=${pageSize}&continue=${encodeURIComponent(token)}`,
        undefined,
        part === "metadata" ? METADATA_ONLY : undefined,
      );
      yield* list.items ?? [];
      token = list.metadata.continue || undefined;
    }
  }

  /** Whether a feature gate is on. The server's metrics tell, if we may read them. Else its version does. */
  async hasGate(gate: string, onSinceMinor: number): Promise<boolean> {
    this.#metrics ??= this.#send(await this.#credentials, "GET", "/metrics");
    const { text } = await this.#metrics;
    const state = new RegExp(`^kubernetes_feature_enabled\\{name="${gate}".*\\} (\\d)`, "m").exec(text)?.[1];
    return state === undefined ? minorOf(this.version) >= onSinceMinor : state === "1";
  }

  /** Whether a read of one object comes from the watch cache, and so tells nothing of the webhook. */
  cachesSingleReads(): Promise<boolean> {
    return this.hasGate("ConsistentGetFromCache", 38);
  }

  /** A PATCH is a JSON patch if the body is a list, and else a merge patch. APPLY is server-side apply. */
  write<T = JsonObject>(
    method: "POST" | "PUT" | "PATCH" | "APPLY",
    path: string,
    body: object,
    { dryRun, fieldManager = "crdshift" }: WriteOptions = {},
  ): Promise<T> {
    return this.#request(method, `${path}?fieldManager=${fieldManager}${dryRun ? "&dryRun=All" : ""}`, body);
  }

  /** Deletes the object with this uid, and not a successor of the same name. */
  async delete(path: string, uid: string): Promise<void> {
    await this.#request("DELETE", path, { apiVersion: "v1", kind: "DeleteOptions", preconditions: { uid } });
  }

  async #request<T>(method: string, path: string, body?: object, accept?: string): Promise<T> {
    const deadline = Date.now() + PATIENCE_MS;
    for (let renewed = false; ; ) {
      while (this.#pausedUntil > Date.now()) await sleep(this.#pausedUntil - Date.now());
      const credentials = this.#credentials;
      const answer = await this.#send(await credentials, method, path, body, accept);
      if (answer.headers.date) this.#clockOffset = Date.parse(answer.headers.date) - Date.now() || 0;
      if (answer.status < 300 && answer.json) return answer.json as T;
      const seconds = retryAfter(answer);
      if (seconds !== undefined && Date.now() + seconds * 1000 < deadline) {
        // The server is asking all of our requests to wait, not only this one.
        this.#pausedUntil = Math.max(this.#pausedUntil, Date.now() + Math.max(seconds * 1000, 50));
      } else if (answer.status === 401 && !renewed) {
        // A token can expire during a long migration.
        renewed = true;
        if (this.#credentials === credentials) this.#credentials = authenticate(this.context);
      } else throw this.#refusal(answer);
    }
  }

  /** Repeating a write whose answer was lost is safe, since each of ours has a precondition. */
  async #send(
    credentials: RequestOptions,
    method: string,
    path: string,
    body?: object,
    accept: string = "application/json",
  ): Promise<Answer> {
    const patchType = Array.isArray(body) ? "json-patch+json" : "merge-patch+json";
    const type = { PATCH: patchType, APPLY: "apply-patch+yaml" }[method] ?? "json";
    const headers = {
      ...credentials.headers,
      accept,
      "content-type": `application/${type}`,
      "user-agent": "crdshift",
    };
    const server = String(this.context.cluster.server).replace(/\/$/, "");
    const timeout = this.version ? REQUEST_TIMEOUT_MS : FIRST_CONTACT_TIMEOUT_MS;
    const options = { ...credentials, method: method === "APPLY" ? "PATCH" : method, headers };
    for (let attempt = 0; ; attempt++) {
      try {
        return await exchange(server + path, options, body && stringifyJson(body), timeout);
      } catch (error) {
        const brief = ["ECONNRESET", "ECONNREFUSED", "EPIPE"].includes((error as NodeJS.ErrnoException).code ?? "");
        if (!this.version || !brief || attempt === RECONNECTS) throw this.#unreachable(error);
        await sleep(attempt ** 2 * 500);
      }
    }
  }

  #unreachable(error: unknown): Error {
    const remedy = isCertificateError(error)
      ? "Its certificate does not match the kubeconfig's certificate authority."
      : "Check the network, and that --kubeconfig and --context name the right cluster.";
    const { name, cluster } = this.context;
    return new AccessError(
      `Cannot reach the cluster of context "${name}" at ${cluster.server}: ${networkCause(error)}. ${remedy}`,
    );
  }

  #refusal({ status, json, text }: Answer): Error {
    const { name, cluster } = this.context;
    if (status === 401) {
      return new AccessError(
        `The cluster does not accept the credentials of context "${name}" (Unauthorized). Log in again.`,
      );
    }
    const message = typeof json?.message === "string" ? json.message : `HTTP ${status}: ${text.trim().slice(0, 200)}`;
    if (status === 403 && /User ".*" cannot /.test(message)) {
      return new ForbiddenError(
        `Context "${name}" lacks an RBAC permission: ${message}. docs/security.md has the least ClusterRole for each command.`,
      );
    }
    if (!this.version)
      return new AccessError(`${cluster.server} does not answer like a Kubernetes API server: ${message}`);
    return new ApiError(status, { ...json, message });
  }
}
