import { hash } from "../core/json/hash.ts";
import { secretPrefix } from "../webhook/access.ts";

/** The Lambda alias that carries the Function URL. Another name would give every deployment another URL. */
export const LAMBDA_ALIAS = "live";

/** Before a version's number, it names the alias that carries the URL of that release. */
export const RELEASE_PREFIX = "release-";

export const NAME_PREFIX = "crdshift-";

/** In a job's folder: the command line, and the file that marks such a folder. */
export const JOB_PROGRAM = "crdshift.mjs";
export const PACKED_FILE = "crdshift-packed.json";

/** Cloud Run's limit for a service, the shortest among the targets. */
const MAX_LENGTH = 49;

/**
 * What a function is called on every target: its stack, Lambda function, Cloud Run service and Deployment. A name that
 * they would not all accept is reduced, and gains a hash so that two functions never share one.
 */
export function deployedName(functionName: string): string {
  const name = NAME_PREFIX + functionName;
  if (/^[a-z0-9-]*[a-z0-9]$/.test(name) && name.length <= MAX_LENGTH) return name;
  const suffix = hash(functionName, 6);
  const reduced = name.toLowerCase().replace(/[^a-z0-9]+/g, "-");
  return `${reduced.slice(0, MAX_LENGTH - suffix.length - 1).replace(/-$/, "")}-${suffix}`;
}

/** The path of the conversion route, without the leading slash. */
export function convertPath(secretPath?: string): string {
  return `${secretPrefix(secretPath)}/convert`.slice(1);
}
