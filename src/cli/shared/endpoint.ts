import { type Endpoint, EndpointOptionError } from "../../install/endpoint.ts";
import { type Flags, type FlagValues, UsageError } from "../command.ts";
import { say } from "../output.ts";

export const awsFlags = {
  region: { value: "REGION", help: "the AWS region of --lambda" },
  profile: { value: "NAME", help: "the AWS profile for --lambda" },
} as const satisfies Flags;

export const endpointFlags = {
  url: { value: "URL", help: "the complete webhook URL, written as given" },
  "ca-file": { value: "F", help: "the CA to trust, as PEM (default: Amazon's roots for Lambda, else the system's)" },
  trust: {
    value: "WHAT",
    choices: ["system", "google"],
    help: "write no CA, so that the API server uses its system's roots; or write Google's",
  },
  "outputs-file": { value: "F", help: 'take the endpoint from the file of "cdk deploy --outputs-file"' },
  stack: { value: "NAME", help: "the stack in the outputs file (default: the function's own)" },
  lambda: {
    value: "NAME",
    help: "take the endpoint from this Lambda function (a name, NAME:RELEASE, NAME:ALIAS or an ARN)",
  },
  ...awsFlags,
  "no-pin": { help: "with --outputs-file or --lambda: the URL that follows every deploy, not that of the release" },
  pin: { help: "with --outputs-file or --lambda: refuse a function that has no release" },
  service: { value: "NAMESPACE/NAME[:PORT]", help: "a Service in the cluster instead of a URL" },
  "service-path": { value: "PATH", help: "the path on that Service (default: /convert)" },
} as const satisfies Flags;

export const clusterNameFlag = {
  "cluster-name": { value: "NAME", help: "end the URL in /convert/NAME, so that the function's log names the cluster" },
} as const satisfies Flags;

export const admissionFlags = {
  "no-admission": {
    help: "do without the admission webhook and the policy, although writes can then lose hidden fields",
  },
  guard: { help: "refuse writes that the function cannot check, as when it is down; wire remembers it" },
} as const satisfies Flags;

type AdmissionFlagValues = FlagValues<typeof admissionFlags> & { readonly "no-guard"?: boolean };

/** `guard` is undefined where the flags say nothing of it. */
export function admissionChoice(flags: AdmissionFlagValues): { admission: boolean; guard?: boolean } {
  const { guard, "no-guard": unguard, "no-admission": without } = flags;
  if (guard && without) throw new UsageError("--guard works through the admission webhook. Leave out --no-admission.");
  if (guard && unguard) throw new UsageError("Give --guard or --no-guard, not both.");
  return { admission: !without, guard: unguard ? false : guard || undefined };
}

type EndpointFlagValues = FlagValues<typeof endpointFlags> & { readonly "cluster-name"?: string };

/** Whether any flag says something about the endpoint. */
export function namesEndpoint(flags: EndpointFlagValues): boolean {
  return Object.keys({ ...endpointFlags, ...clusterNameFlag }).some((name) => Reflect.get(flags, name));
}

/** Throws the error again, as wrong usage if it is about these flags. */
export function rethrowAsUsage(error: unknown): never {
  throw error instanceof EndpointOptionError ? new UsageError(error.message) : error;
}

/** Resolves `endpointFlags` and `clusterNameFlag` for the function of that name, and prints the warnings. */
export async function openEndpoint(flags: EndpointFlagValues, functionName: string): Promise<Endpoint> {
  const { resolveEndpoint } = await import("../../install/resolve-endpoint.ts");
  const { url, trust, stack, lambda, region, profile, service } = flags;
  if (flags.pin && flags["no-pin"]) throw new UsageError("Give --pin or --no-pin, not both.");
  const pin = flags["no-pin"] ? false : flags.pin || undefined;
  try {
    return await resolveEndpoint({
      ...{ url, trust, stack, lambda, region, profile, pin, service, functionName },
      clusterName: flags["cluster-name"],
      caFile: flags["ca-file"],
      outputsFile: flags["outputs-file"],
      servicePath: flags["service-path"],
      onWarning: (message) => say(`warning: ${message}`),
    });
  } catch (error) {
    rethrowAsUsage(error);
  }
}
