import { DefinitionError } from "../../core/errors.ts";
import type { WebhookOptions } from "../app.ts";

/** A variable's value. An empty one counts as unset, as templates often leave them. */
export function textVariable(name: string): string | undefined {
  return process.env[name] || undefined;
}

export function integerVariable(name: string, max: number): number | undefined {
  const text = textVariable(name);
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text) && Number(text) <= max) return Number(text);
  throw new DefinitionError(`${name} must be a whole number from 0 to ${max}, not ${JSON.stringify(text)}.`);
}

/** Takes the secret path and the allowed CIDRs from the environment, unless the options set them. */
export function withGuardsFromEnvironment<Options extends WebhookOptions>(options: Options): Options {
  // Commas alone give one empty CIDR, which is refused, instead of an empty list, which would let everyone in.
  const cidrs = textVariable("CRDSHIFT_ALLOWED_CIDRS")?.match(/[^\s,]+|^[\s,]+$/g) ?? undefined;
  return {
    ...options,
    secretPath: options.secretPath ?? textVariable("CRDSHIFT_SECRET_PATH"),
    allowedCidrs: options.allowedCidrs ?? cidrs,
  };
}
