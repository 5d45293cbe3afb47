import { type DirectClient, EndpointError } from "../../compare/direct-client.ts";
import { canonicalJson } from "../../core/json/text.ts";
import type { JsonObject } from "../../core/json/value.ts";

export interface WebhookOptions {
  readonly maxCalls: number;
  readonly onCall?: () => void;
}

/** The webhook may be serving a cluster meanwhile. */
const AT_ONCE = 4;
const LARGEST_BATCH = 64;
/** Batches are sized to take this long, far below the 30 s after which a call fails. */
const BATCH_MS = 3000;
/** So many calls may time out or break off, as when a lookup hangs, before the webhook counts as gone. */
const TOLERATED_FAILURES = 12;

/** The webhook that is learned from. It is asked about each object once, in as few calls as its speed allows. */
export class Webhook {
  calls = 0;
  readonly #client: Pick<DirectClient, "convert">;
  readonly #options: WebhookOptions;
  readonly #known = new Map<string, JsonObject | Error>();
  #batch = 1;
  #reached = false;
  #failures = 0;

  constructor(client: Pick<DirectClient, "convert">, options: WebhookOptions) {
    this.#client = client;
    this.#options = options;
  }

  /** Gives each object in that version, or the reason why the webhook refuses it. */
  async ask(objects: readonly JsonObject[], apiVersion: string): Promise<(JsonObject | Error)[]> {
    const asked = objects.map((object): [string, JsonObject] => [apiVersion + canonicalJson(object), object]);
    const waiting = [...new Map(asked)].filter(([key]) => !this.#known.has(key));
    const work = async (): Promise<void> => {
      while (waiting.length > 0) await this.#settle(waiting.splice(0, this.#batch), apiVersion);
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work)).finally(() => waiting.splice(0));
    return asked.map(([key]) => this.#known.get(key) as JsonObject | Error);
  }

  /** Frees the answers, once their kind is done. */
  forget(): void {
    this.#known.clear();
  }

  /** One refused object fails its whole review, so a failed batch is sent again in parts. */
  async #settle(batch: readonly [key: string, object: JsonObject][], apiVersion: string): Promise<void> {
    const objects = batch.map(([, object]) => object);
    const answer = await this.#call(objects, apiVersion);
    if (typeof answer === "string" && batch.length > 1) {
      const size = Math.ceil(batch.length / 8);
      for (let at = 0; at < batch.length; at += size) await this.#settle(batch.slice(at, at + size), apiVersion);
      return;
    }
    for (const [index, [key]] of batch.entries()) {
      this.#known.set(key, typeof answer === "string" ? new Error(answer) : (answer[index] as JsonObject));
    }
  }

  async #call(objects: readonly JsonObject[], apiVersion: string): Promise<JsonObject[] | string> {
    const { maxCalls, onCall } = this.#options;
    if (this.calls >= maxCalls) {
      throw new Error(`${maxCalls} calls were not enough. Raise --max-calls, or give fewer CRDs at a time.`);
    }
    this.calls++;
    onCall?.();
    const start = performance.now();
    try {
      const answer = await this.#client.convert(objects, apiVersion);
      this.#reached = true;
      const fitting = Math.floor((objects.length * BATCH_MS) / (performance.now() - start));
      if (typeof answer !== "string") this.#batch = Math.max(1, Math.min(fitting, LARGEST_BATCH));
      return answer;
    } catch (error) {
      if (!(error instanceof EndpointError)) throw error;
      if (error.aboutTheObject || (this.#reached && this.#failures++ < TOLERATED_FAILURES)) return error.message;
      if (this.#reached)
        throw new Error(`${error.message} It answered at first, so see in its log whether a probe broke it.`);
      const remedy = /certificate/.test(error.message)
        ? error.remedy
        : "Check that the webhook is running, and that the URL has its whole path, such as /convert.";
      throw new Error(`${error.message} ${remedy}`);
    }
  }
}
