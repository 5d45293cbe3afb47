import { Hono } from "hono/tiny";

/** The floor of the benchmark: a Hono app that parses a review and prints its objects, like ours without `managedFields`. */
export const app = new Hono().post("/convert", async (context) => {
  const { apiVersion, kind, request } = await context.req.json();
  for (const { metadata } of request.objects) metadata.managedFields = undefined;
  const response = { uid: request.uid, convertedObjects: request.objects, result: { status: "Success" } };
  return context.json({ apiVersion, kind, response });
});
