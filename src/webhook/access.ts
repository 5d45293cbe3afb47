import type { Context, MiddlewareHandler } from "hono";
import { HTTPException } from "hono/http-exception";
import { ipRestriction } from "hono/ip-restriction";
import { DefinitionError } from "../core/errors.ts";
import { clip } from "./kinds.ts";

/** The start of the guarded routes: `/<secret>`, or nothing. */
export function secretPrefix(secret: string | undefined): string {
  if (secret === undefined || secret === "") return "";
  const segment = /^\/?((?!\.\.?\/?$)[\w.~-]+)\/?$/.exec(secret)?.[1];
  if (segment) return `/${segment}`;
  throw new DefinitionError('The secret path must be one segment of letters, digits, "-", "_", "." and "~".');
}

/** Compares in a time that does not tell how much of a guess was right. */
function sameSecret(guess: string, secret: string): boolean {
  let difference = guess.length ^ secret.length;
  for (let at = 0; at < secret.length; at++) difference |= guess.charCodeAt(at) ^ secret.charCodeAt(at);
  return difference === 0;
}

/** The router takes any first segment as `:secret`. This answers a wrong one as if the route did not exist. */
export function requireSecret(prefix: string, notFound: (context: Context) => Response): MiddlewareHandler {
  return async (context, next) => (sameSecret(`/${context.req.param("secret")}`, prefix) ? next() : notFound(context));
}

/**
 * Each proxy appends the address that it saw to `X-Forwarded-For`; what stands before those, the caller wrote.
 * Without proxies it is the other end of the connection, where Hono's adapters for Node and Lambda put it.
 */
export function callerAddress({ req, env }: Context, trustedProxies: number): string | undefined {
  if (trustedProxies > 0) return req.header("x-forwarded-for")?.split(",").at(-trustedProxies)?.trim() || undefined;
  return env?.incoming?.socket?.remoteAddress ?? env?.requestContext?.http?.sourceIp;
}

/** Hono checks a range when it makes the middleware. It also takes "*", which would let everyone in. */
function isCidr(range: string): boolean {
  try {
    ipRestriction(() => "", { allowList: [range] });
    return range !== "*";
  } catch {
    return false;
  }
}

function readCidr(cidr: string): string {
  const range = String(cidr).trim();
  if (isCidr(range)) return range;
  throw new DefinitionError(`${JSON.stringify(cidr)} is not a CIDR. Write one like 203.0.113.0/24 or 2001:db8::/32.`);
}

/** Refuses a caller whose address is unknown, malformed or in none of the ranges. */
export function allowList(cidrs: readonly string[], trustedProxies: number = 0): MiddlewareHandler {
  if (!Array.isArray(cidrs)) throw new DefinitionError('allowedCidrs must be a list, such as ["203.0.113.0/24"].');
  const addressOf = (context: Context): string => callerAddress(context, trustedProxies) ?? "";
  const restrict = ipRestriction(addressOf, { allowList: cidrs.map(readCidr) });
  return (context, next) =>
    restrict(context, next).catch(() => {
      const message = `The caller's address (${clip(addressOf(context)) || "unknown"}) is not in the allowed CIDRs.`;
      throw new HTTPException(403, { message });
    });
}
