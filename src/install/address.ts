import type { ServiceReference } from "../core/crd/manifest.ts";

/** The options that name an endpoint are malformed or contradict each other. */
export class EndpointOptionError extends Error {}

export function isDnsLabel(text: string): boolean {
  return /^[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?$/.test(text);
}

/** Why the API server would refuse this URL, or could never call it. The reason holds no part of it: it may be secret. */
export function urlProblem(url: string): string | undefined {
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

export function parseService(text: string, path = "/convert"): ServiceReference {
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
