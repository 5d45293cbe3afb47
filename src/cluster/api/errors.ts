import { hideSecretPaths } from "../../compare/exchange.ts";
import { getOwn, type JsonObject } from "../../core/json/value.ts";

/** The cluster cannot be reached, or does not let us in. Other objects would fare no better. */
export class AccessError extends Error {}

/** The caller lacks an RBAC right. */
export class ForbiddenError extends AccessError {}

/** The API server refused one request. */
export class ApiError extends Error {
  readonly status: number;
  readonly body: JsonObject;

  constructor(status: number, body: JsonObject) {
    super(hideSecretPaths(String(body.message)));
    this.status = status;
    this.body = body;
  }
}

export function hasStatus<S extends number>(error: unknown, ...statuses: S[]): error is ApiError & { status: S } {
  return error instanceof ApiError && statuses.includes(error.status as S);
}

/** Why a request about an object failed. The server's own words for an invalid object quote its values. */
export function causeWithoutValues(error: unknown): string {
  if (!hasStatus(error, 422)) return (error as Error).message;
  // A policy refuses with 422 too, in its author's words.
  const denial = /(?:ValidatingAdmissionPolicy|admission webhook) .*denied.*/s.exec(error.message)?.[0];
  if (denial) return denial;
  const causes = getOwn(error.body.details, "causes");
  const fields = new Set((Array.isArray(causes) ? causes : []).map((cause) => getOwn(cause, "field")));
  fields.delete("<nil>");
  return `the API server finds it invalid${fields.size > 0 ? ` at ${[...fields].join(", ")}` : ""}`;
}
