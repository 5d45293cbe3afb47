import { readText } from "../files/read.ts";
import { EndpointOptionError, parseService, urlProblem } from "./address.ts";
import { type Certificates, parseCertificates } from "./certificates.ts";
import type { Endpoint } from "./conversion-block.ts";
import { readDeployment } from "./outputs-file.ts";
import { rootsForUrl } from "./roots.ts";

export { EndpointOptionError } from "./address.ts";
export { conversionBlock, type Endpoint } from "./conversion-block.ts";

/** Exactly one of `url`, `outputsFile`, `lambda` and `service` names the endpoint. */
export interface EndpointOptions {
  readonly url?: string;
  readonly outputsFile?: string;
  /** Chooses among the stacks of `outputsFile`. By default it is the stack of `functionName`. */
  readonly stack?: string;
  readonly functionName?: string;
  readonly lambda?: string;
  readonly region?: string;
  readonly profile?: string;
  /** `NAMESPACE/NAME[:PORT]` */
  readonly service?: string;
  readonly servicePath?: string;
  readonly caFile?: string;
  /** `system` writes no CA, not even for a host whose roots we know. */
  readonly trust?: "system";
  readonly onWarning?: (message: string) => void;
}

function checkCombination(options: EndpointOptions): void {
  const { url, outputsFile, lambda, service } = options;
  const sources = Object.entries({ url, "outputs-file": outputsFile, lambda, service });
  const given = sources.filter(([, value]) => value !== undefined).map(([flag]) => `--${flag}`);
  if (given.length === 0) {
    throw new EndpointOptionError("Name the endpoint with one of --url, --outputs-file, --lambda and --service.");
  }
  if (given.length > 1) throw new EndpointOptionError(`${given.join(" and ")} each name an endpoint. Give one.`);
  if (options.trust && options.caFile) throw new EndpointOptionError("Give --trust system or --ca-file, not both.");
  const refinements = [
    ["--stack", options.stack, "--outputs-file"],
    ["--region", options.region, "--lambda"],
    ["--profile", options.profile, "--lambda"],
    ["--service-path", options.servicePath, "--service"],
  ];
  for (const [flag, value, source] of refinements) {
    if (value !== undefined && source !== given[0]) throw new EndpointOptionError(`${flag} goes only with ${source}.`);
  }
}

/** Finds out where a function is and which CA to trust, and refuses what the API server would. It calls no webhook. */
export async function resolveEndpoint(options: EndpointOptions): Promise<Endpoint> {
  checkCombination(options);
  const { outputsFile, lambda, caFile, onWarning } = options;
  const trusting = ({ pem, warnings }: Certificates): string => {
    for (const warning of warnings) onWarning?.(warning);
    return pem;
  };
  const ownCa = caFile === undefined ? undefined : trusting(parseCertificates(readText(caFile), caFile));
  if (options.service !== undefined) return { service: parseService(options.service, options.servicePath), ca: ownCa };

  const deployment = outputsFile === undefined ? undefined : readDeployment(outputsFile, options);
  let url = deployment?.url ?? options.url ?? "";
  if (lambda !== undefined) url = await (await import("./lambda-lookup.ts")).findLambdaUrl(lambda, options);
  const problem = urlProblem(url);
  if (problem) {
    const Failure = options.url === undefined ? Error : EndpointOptionError;
    throw new Failure(`The API server would refuse the URL${outputsFile ? ` in ${outputsFile}` : ""}: ${problem}.`);
  }
  if (!url.endsWith("/convert")) onWarning?.("The URL does not end with /convert, the route that a function serves.");

  if (ownCa || options.trust || deployment?.systemTrust) return { url, ca: ownCa };
  if (!deployment?.caBundle) return { url, ca: rootsForUrl(url) };
  return { url, ca: trusting(parseCertificates(deployment.caBundle, `The CaBundle in ${outputsFile}`)) };
}
