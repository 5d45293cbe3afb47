import type { Untyped } from "../../src/core/crd/crd.ts";
import type { FunctionUrlEvent, FunctionUrlResult } from "./function-url.ts";

export type LambdaHandler = (event: Untyped) => Promise<FunctionUrlResult>;

/** The objects of the ConversionReview that an event brings. */
export function objectsOf({ body = "", isBase64Encoded }: FunctionUrlEvent): Untyped[] {
  return JSON.parse(Buffer.from(body, isBase64Encoded ? "base64" : "utf8").toString()).request.objects;
}

/** A handler whose converted objects have the `managedFields` that they came with, as in release 0.1.0. */
export function sendingManagedFieldsBack(handler: LambdaHandler): LambdaHandler {
  return async (event) => {
    const result = await handler(event);
    if (!event.rawPath.endsWith("/convert")) return result;
    const [objects, review] = [objectsOf(event), JSON.parse(result.body as string)];
    for (const [index, { metadata }] of review.response.convertedObjects.entries()) {
      metadata.managedFields = objects[index].metadata.managedFields;
    }
    return { ...result, body: JSON.stringify(review) };
  };
}
