import type { ServiceReference } from "../core/crd/manifest.ts";
import { readText } from "../files/read.ts";
import { type Certificates, parseCertificates, rootsForUrl, rootsOf } from "./certificates.ts";
import { type Endpoint, EndpointOptionError, hasConvertRoute, isDnsLabel, withClusterName } from "./endpoint.ts";
import { readDeployment } from "./outputs-file.ts";

/** Exactly one of `url`, `outputsFile`, `lambda` and `service` names the endpoint. */
export interface EndpointFlags {
  readonly url?: string;
  readonly outputsFile?: string;
  /** Chooses among the stacks of `outputsFile`. By default it is the stack of `functionName`. */
  readonly stack?: string;
  readonly functionName?: string;
  readonly lambda?: string;
  readonly region?: string;
  readonly profile?: string;
  /**
   * With `outputsFile` or `lambda`, the URL is that of the release, which no deploy changes, wherever there is one.
   * `true` insists on a release, and `false` takes the URL that follows every deploy.
   */
  readonly pin?: boolean;
  /** `NAMESPACE/NAME[:PORT]` */
  readonly service?: string;
  readonly servicePath?: string;
  readonly caFile?: string;
  /** `system` writes no CA, not even for a Function URL. `google` writes the roots of Google Trust Services. */
  readonly trust?: "system" | "google";
  readonly clusterName?: string;
  readonly onWarning?: (message: string) => void;
}

/** Why the API server would refuse this URL, or could never call it. The reason never quotes the URL, which may be secret. */
function urlProblem(url: string): string | undefined {
  // JavaScript's parser repairs much that Go's refuses, so the text itself is examined first.
  const [, scheme, authority] = /^([a-z][a-z0-9+.-]*):\/\/([^/?#]*)/i.exec(url) ?? [];
  if (/[\s\p{Cc}\\]/u.test(url)) return "it holds a space, a backslash or a control character";
  if (scheme?.toLowerCase() !== "https") return "it must start with https://";
  if (!authority || authority.startsWith(":")) return "it has no host";
  if (authority.includes("@")) return "it may hold no user name or password; use a secret path instead";
  if (url.includes("#")) return "it may hold no fragment (#...)";
  if (url.includes("?")) return "it may hold no query (?...); use a secret path instead";
  if (/%(?![0-9a-f]{2})/i.test(url)) return "it holds a % that two hexadecimal digits do not follow";
  if (/[%`{}|^<>"]/.test(authority) || !URL.canParse(url)) return "its host or its port is not valid";
  return undefined;
}

function parseService(text: string, path = "/convert"): ServiceReference {
  const [, namespace = "", name = "", port = "443"] = /^([^/:]+)\/([^/:]+)(?::(\d+))?$/.exec(text) ?? [];
  if (!isDnsLabel(namespace) || !isDnsLabel(name) || Number(port) < 1 || Number(port) > 65535) {
    throw new EndpointOptionError(
      `--service takes NAMESPACE/NAME[:PORT], in lower case and with a port from 1 to 65535, not ${JSON.stringify(text)}.`,
    );
  }
  const [first, ...segments] = path.split("/");
  if (first !== "" || !segments.every((segment) => segment.split(".").every(isDnsLabel))) {
    throw new EndpointOptionError(
      "The API server would refuse this --service-path: it must start with a slash, and each segment may hold " +
        "only lower-case letters, digits, and inner hyphens and dots.",
    );
  }
  return { namespace, name, port: Number(port), path };
}

function checkCombination(options: EndpointFlags): void {
  const { url, outputsFile, lambda, service } = options;
  const sources = Object.entries({ url, "outputs-file": outputsFile, lambda, service });
  const given = sources.filter(([, value]) => value !== undefined).map(([flag]) => `--${flag}`);
  if (given.length === 0) {
    throw new EndpointOptionError("Name the endpoint with one of --url, --outputs-file, --lambda and --service.");
  }
  if (given.length > 1) throw new EndpointOptionError(`${given.join(" and ")} each name an endpoint. Give one.`);
  if (options.trust && options.caFile) throw new EndpointOptionError("Give --trust or --ca-file, not both.");
  if (options.pin !== undefined && outputsFile === undefined && lambda === undefined) {
    throw new EndpointOptionError(`--${options.pin ? "" : "no-"}pin goes only with --outputs-file or --lambda.`);
  }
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

type Address = Endpoint & { readonly url: string };

async function locate(options: EndpointFlags): Promise<Endpoint> {
  const { outputsFile, lambda, pin, caFile, trust, onWarning } = options;
  const trusting = ({ pem, warnings }: Certificates): string => {
    for (const warning of warnings) onWarning?.(warning);
    return pem;
  };
  const roots = trust === "google" ? rootsOf(trust) : undefined;
  const ownCa = caFile === undefined ? roots : trusting(parseCertificates(readText(caFile), caFile));
  if (options.service !== undefined) return { service: parseService(options.service, options.servicePath), ca: ownCa };

  const deployment = outputsFile === undefined ? undefined : readDeployment(outputsFile, options);
  if (pin && deployment && !deployment.releaseUrl) {
    throw new Error(
      `${outputsFile} has no ReleaseUrl for ${deployment.name}. Deploy it again, without "releases: false".`,
    );
  }
  let address: Address = { url: deployment?.url ?? options.url ?? "" };
  if (deployment?.releaseUrl && pin !== false) address = { url: deployment.releaseUrl, pinned: true };
  if (lambda !== undefined) address = await (await import("./lambda/lookup.ts")).findLambdaUrl({ ...options, lambda });
  const { url } = address;
  const problem = urlProblem(url);
  if (problem) {
    const Failure = options.url === undefined ? Error : EndpointOptionError;
    throw new Failure(`The API server would refuse the URL${outputsFile ? ` in ${outputsFile}` : ""}: ${problem}.`);
  }
  if (!hasConvertRoute({ url })) onWarning?.("The URL does not end with /convert, the route that a function serves.");

  if (ownCa || trust || deployment?.systemTrust) return { ...address, ca: ownCa };
  if (!deployment?.caBundle) return { ...address, ca: rootsForUrl(url) };
  return { ...address, ca: trusting(parseCertificates(deployment.caBundle, `The CaBundle in ${outputsFile}`)) };
}

/** Finds out where a function is and which CA to trust, and refuses what the API server would. It calls no webhook. */
export async function resolveEndpoint(options: EndpointFlags): Promise<Endpoint> {
  checkCombination(options);
  return withClusterName(await locate(options), options.clusterName);
}
