import type { Context } from "hono";
import { encodeBase64 } from "hono/utils/encode";
import * as z from "zod/mini";
import { differences } from "../core/json/diff.ts";
import { stringifyJson } from "../core/json/text.ts";
import { isObject, type JsonObject } from "../core/json/value.ts";
import { answerWith, timeLeft, type Webhook, type WebhookEnv } from "./answer.ts";
import { clip, placeOf, versionIn } from "./kinds.ts";
import { checkLimits } from "./limits.ts";
import { admitProbe, PROBE_GROUP } from "./probe.ts";
import { envelopeOf, parseReview, type ReviewFormat, responseTo } from "./review.ts";

const optionalObject = z.nullish(z.custom<JsonObject>(isObject, "an object"));
const optionalString = z.nullish(z.string("a string"));

const envelope = envelopeOf("admission.k8s.io", "AdmissionReview", {
  operation: z.string("a string"),
  subResource: optionalString,
  object: optionalObject,
  oldObject: optionalObject,
  options: z.nullish(z.object({ fieldManager: optionalString }, "an object")),
});
type AdmissionRequest = z.infer<typeof envelope>["request"];

const ADMISSION_REVIEW: ReviewFormat<AdmissionRequest> = {
  name: "an AdmissionReview",
  envelope,
  nameDepth: 4,
  states: ({ oldObject }) => (oldObject ? 2 : 1),
};

/** The members of a response that turn `before` into `after`: a JSON patch in base64, or none. */
function patchBetween(before: JsonObject, after: JsonObject): JsonObject {
  const operations = differences(before, after, "byIndex").map((change) => ({
    op: change.after === undefined ? "remove" : change.before === undefined ? "add" : "replace",
    path: change.path.map((step) => `/${String(step).replaceAll("~", "~0").replaceAll("/", "~1")}`).join(""),
    value: change.after,
  }));
  if (operations.length === 0) return {};
  return { patchType: "JSONPatch", patch: encodeBase64(new TextEncoder().encode(stringifyJson(operations)).buffer) };
}

/** The handler of `POST /admit`, once the body has been read. What is admitted, and how, the conversion decides. */
export async function answerAdmission(webhook: Webhook, context: Context<WebhookEnv>): Promise<Response> {
  const review = parseReview(context.get("body"), ADMISSION_REVIEW);
  const { uid, operation, subResource, object, oldObject, options: writeOptions } = review.request;
  const conversion = object ? webhook.kinds.find(object) : undefined;
  function decided(allowed: boolean, more: JsonObject = {}): JsonObject {
    webhook.observer?.admitted(conversion, allowed);
    return responseTo(review, { allowed, ...more });
  }
  // The server's default status of 400 stays: on a 409 or a 422, `kubectl apply --force` would delete the object.
  const refused = (message: string, more?: JsonObject): JsonObject => decided(false, { status: { message }, ...more });
  const fields = { operation: clip(operation) };
  context.set("call", { uid, objects: object ? [object] : [], fields, failed: (message) => refused(message) });

  if (!object || !conversion || !versionIn(conversion, object.apiVersion)) return answerWith(context, decided(true));
  if (conversion.group === PROBE_GROUP) {
    return answerWith(context, decided(true, patchBetween(object, admitProbe(object))));
  }
  if (review.failure) throw review.failure;
  checkLimits(object);

  const write = {
    object,
    oldObject: oldObject ?? undefined,
    subresource: subResource || undefined,
    fieldManager: writeOptions?.fieldManager || undefined,
  };
  // Hooks get as long as in a conversion. Stopping them at the caller's short timeout would refuse a sound write, where the
  // API server, which stops waiting by itself, would admit it.
  const request = { uid, timeoutMs: timeLeft(context) };
  const verdict = await conversion.admitAsync(write, { request });
  const warnings: JsonObject = verdict.warnings.length > 0 ? { warnings: [...verdict.warnings] } : {};
  if (verdict.allowed)
    return answerWith(context, decided(true, { ...patchBetween(object, verdict.object), ...warnings }));
  // The message is for the client alone, since it may quote the object.
  const place = { ...placeOf(object), apiVersion: clip(object.apiVersion), ...fields, uid: clip(uid) };
  webhook.log(context, { level: "warn", event: "denied", message: "The write was refused.", ...place });
  return answerWith(context, refused(verdict.message, warnings));
}
