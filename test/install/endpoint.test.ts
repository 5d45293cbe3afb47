import { createHash, X509Certificate } from "node:crypto";
import { join } from "node:path";
import { rootCertificates } from "node:tls";
import { describe, expect, test } from "vitest";
import { deployedName } from "../../src/function/names.ts";
import { rootsOf } from "../../src/install/certificates.ts";
import { conversionBlock, EndpointOptionError, splitClusterName } from "../../src/install/endpoint.ts";
import { resolveEndpoint } from "../../src/install/resolve-endpoint.ts";
import { tempFolder } from "../support/cli.ts";

const LAMBDA = "https://abc.lambda-url.eu-west-1.on.aws/convert";
const OTHER = "https://hooks.example.com:8443/a/convert";
const CA = String(new X509Certificate(rootCertificates[0]));
const file = (content) => join(tempFolder({ file: content }), "file");

describe("the providers' roots", () => {
  test.each([
    ["amazon", [1, 2, 3, 4].map((n) => `Amazon Root CA ${n}`), "dfaa39c0350288de"],
    ["google", [1, 2, 3, 4].map((n) => `GTS Root R${n}`), "6ba8f2f19e161f29"],
  ])("of %s are self-signed authorities whose bytes never change", (provider, names, digest) => {
    const roots = rootsOf(provider)
      .split(/(?<=END CERTIFICATE-----\n)/)
      .map((pem) => new X509Certificate(pem));
    const starfield = provider === "amazon" ? ["Starfield Services Root Certificate Authority - G2"] : [];
    expect(roots.map((root) => root.subject.split("CN=")[1])).toEqual([...names, ...starfield]);
    expect(roots.every((root) => root.ca && root.verify(root.publicKey))).toBe(true);
    expect(createHash("sha256").update(rootsOf(provider)).digest("hex").slice(0, 16)).toBe(digest);
  });

  test.each([
    [LAMBDA, rootsOf("amazon")],
    ["https://crdshift-users-123.europe-west1.run.app/convert", undefined],
    ["https://abc.lambda-url.eu-west-1.on.aws.example.com/convert", undefined],
    ["https://example.com/a.lambda-url.eu-west-1.on.aws/convert", undefined],
  ])("are chosen by the host of %s", async (url, ca) => {
    expect(await resolveEndpoint({ url })).toEqual({ url, ca });
  });

  test("of Google are written on request", async () => {
    const url = "https://crdshift-users-123.europe-west1.run.app/convert";
    expect(await resolveEndpoint({ url, trust: "google" })).toEqual({ url, ca: rootsOf("google") });
  });

  test("give way to a CA file and to the system's trust", async () => {
    expect((await resolveEndpoint({ url: LAMBDA, caFile: file(CA) })).ca).toBe(CA);
    const { webhook } = conversionBlock(await resolveEndpoint({ url: LAMBDA, trust: "system" }));
    expect(webhook.clientConfig).toStrictEqual({ url: LAMBDA });
  });
});

describe("a URL", () => {
  test.each([
    ["http://example.com/convert", "https://"],
    ["example.com/convert", "https://"],
    ["https:example.com/convert", "https://"],
    ["https:///convert", "no host"],
    ["https://me:hunter2@example.com/convert", "user name"],
    ["https://example.com/convert?key=hunter2", "query"],
    ["https://example.com/convert#hunter2", "fragment"],
    ["https://example.com/%zz/convert", "hexadecimal"],
    ["https://example.com:port/convert", "port"],
    ["https://example.com/convert\n", "control character"],
  ])("such as %j is refused with the reason, and is not repeated", async (url, reason) => {
    const error = await resolveEndpoint({ url }).catch((caught) => caught);
    expect(error).toBeInstanceOf(EndpointOptionError);
    expect(error.message).toContain(reason);
    expect(error.message).not.toContain("hunter2");
  });

  test("is written as given, with a warning if it names no route of ours", async () => {
    const warnings = [];
    const url = "https://Example.com:443";
    expect((await resolveEndpoint({ url, onWarning: (text) => warnings.push(text) })).url).toBe(url);
    expect(warnings).toEqual([expect.stringContaining("/convert")]);
  });
});

describe("a CA file", () => {
  test.each([
    ["CRLF and a byte-order mark", `\uFEFF${CA.replaceAll("\n", "\r\n")}`],
    ["UTF-16", Buffer.from(`\uFEFF${CA}`, "utf16le")],
    ["base64, as in a caBundle", btoa(CA)],
    ["a comment and no last line feed", `# ours\n${CA.trim()}`],
    ["a private key", `-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----\n${CA}`],
  ])("with %s gives the certificate alone", async (_, content) => {
    expect((await resolveEndpoint({ url: OTHER, caFile: file(content) })).ca).toBe(CA);
  });

  test.each([
    ["", "holds no PEM certificate"],
    [CA + CA.slice(0, 200), "cut off"],
    [CA.replace(/\n.{64}/, ""), "certificate 1 is damaged"],
  ])("that is unusable is refused (%#)", async (content, reason) => {
    await expect(resolveEndpoint({ url: OTHER, caFile: file(content) })).rejects.toThrow(reason);
  });
});

describe("an outputs file", () => {
  const outputs = (url, prefix = "") => ({
    [`${prefix}Url`]: url,
    [`${prefix}CaBundle`]: btoa(CA),
    [`${prefix}Conversion`]: "{}",
  });
  const resolve = (stacks, options = {}) =>
    resolveEndpoint({ outputsFile: file(JSON.stringify(stacks)), functionName: "users", ...options });

  test("gives the URL and the CA of the function's own stack", async () => {
    const stacks = { "crdshift-a": outputs(LAMBDA), "crdshift-users": outputs(OTHER) };
    expect(await resolve(stacks)).toEqual({ url: OTHER, ca: CA });
  });

  test("of another function's deployment is taken only on request", async () => {
    const stacks = { "crdshift-backups": outputs(OTHER) };
    await expect(resolve(stacks)).rejects.toThrow(/no outputs of the stack crdshift-users.*--stack: crdshift-backups/);
    expect((await resolve(stacks, { stack: "crdshift-backups" })).url).toBe(OTHER);
  });

  test("of a user's own stack is searched for the construct's outputs", async () => {
    const one = { SiteUrl: "https://example.com", ...outputs(OTHER, "Users") };
    expect((await resolve({ platform: one })).url).toBe(OTHER);
    const two = { platform: { ...one, ...outputs(LAMBDA, "Jobs") } };
    await expect(resolve(two)).rejects.toThrow("--stack: platform/Users, platform/Jobs");
    expect((await resolve(two, { stack: "platform/Jobs" })).url).toBe(LAMBDA);
  });

  test.each(["", "Users"])(
    "with releases and the prefix %j gives the release's URL, and live's only if asked",
    async (prefix) => {
      const release = { [`${prefix}ReleaseUrl`]: LAMBDA, [`${prefix}ReleaseConversion`]: "{}" };
      const stacks = { "crdshift-users": { ...outputs(OTHER, prefix), ...release } };
      expect(await resolve(stacks, { pin: false })).toEqual({ url: OTHER, ca: CA });
      for (const options of [{}, { pin: true }])
        expect(await resolve(stacks, options)).toEqual({ url: LAMBDA, ca: CA, pinned: true });
    },
  );

  test("without releases cannot be pinned, not even to a construct whose id ends in Release", async () => {
    const stacks = { platform: { ...outputs(OTHER, "Users"), ...outputs(LAMBDA, "UsersRelease") } };
    await expect(resolve(stacks, { stack: "platform/Users", pin: true })).rejects.toThrow('without "releases: false"');
    expect((await resolve(stacks, { stack: "platform/UsersRelease" })).url).toBe(LAMBDA);
  });

  test("of a deployment that trusts the system gives no CA", async () => {
    expect(await resolve({ "crdshift-users": { Url: LAMBDA, Conversion: "{}" } })).toEqual({ url: LAMBDA });
  });

  test("that is empty, not JSON or has a bad URL is refused", async () => {
    await expect(resolve({ "crdshift-users": {} })).rejects.toThrow("no stack with a Url output");
    await expect(resolveEndpoint({ outputsFile: file("Url = x") })).rejects.toThrow("is not JSON");
    await expect(resolve({ "crdshift-users": outputs("http://a/convert") })).rejects.toThrow("https://");
  });
});

test("a service becomes a reference, with port 443 unless one is given", async () => {
  const reference = async (service) => conversionBlock(await resolveEndpoint({ service })).webhook.clientConfig;
  expect(await reference("ops/hook")).toEqual({
    service: { namespace: "ops", name: "hook", port: 443, path: "/convert" },
  });
  expect((await reference("ops/hook:8443")).service.port).toBe(8443);
});

test.each([
  [{ url: OTHER }, { url: `${OTHER}/eu-1.prod` }],
  [{ url: `${OTHER}/staging` }, { url: `${OTHER}/eu-1.prod` }],
  [{ url: "https://example.com/convert/convert" }, { url: "https://example.com/convert/convert/eu-1.prod" }],
  [{ service: "ops/hook" }, { service: { namespace: "ops", name: "hook", port: 443, path: "/convert/eu-1.prod" } }],
])("a cluster's name ends the address of %j, and can be read back", async (options, expected) => {
  const warnings = [];
  const named = await resolveEndpoint({
    ...options,
    clusterName: "eu-1.prod",
    onWarning: (text) => warnings.push(text),
  });
  expect([named, warnings]).toEqual([expected, []]);
  const { endpoint, clusterName } = splitClusterName(named);
  expect([endpoint.url ?? endpoint.service.path, clusterName]).toEqual([
    expect.stringMatching(/\/convert$/),
    "eu-1.prod",
  ]);
});

test.each([
  [{ url: OTHER, pin: false }, "--no-pin goes only with --outputs-file or --lambda"],
  [{ url: OTHER, pin: true }, "--pin goes only with --outputs-file or --lambda"],
  [{ url: OTHER, clusterName: "a/b" }, "--cluster-name takes"],
  [{ url: "https://example.com/hook", clusterName: "a" }, "ends with /convert"],
  [{}, "Name the endpoint"],
  [{ url: OTHER, service: "a/b" }, "--url and --service"],
  [{ url: OTHER, region: "us-east-1" }, "--region goes only with --lambda"],
  [{ url: OTHER, trust: "system", caFile: "ca.crt" }, "not both"],
  [{ service: "hook" }, "NAMESPACE/NAME"],
  [{ service: "a/b:0" }, "port from 1"],
  [{ service: "a/b", servicePath: "/Secret/convert" }, "lower-case"],
])("the options %j are wrong usage", async (options, reason) => {
  const error = await resolveEndpoint(options).catch((caught) => caught);
  expect(error).toBeInstanceOf(EndpointOptionError);
  expect(error.message).toContain(reason);
});

test("every folder name gives a name of its own that all targets accept", () => {
  const names = ["health-checks", "health_checks", "Health Checks", "日本", "a-", "x".repeat(80), "x".repeat(81)];
  const deployed = names.map(deployedName);
  expect(deployed[0]).toBe("crdshift-health-checks");
  expect(new Set(deployed).size).toBe(names.length);
  for (const name of deployed) expect(name).toMatch(/^crdshift-[a-z0-9-]{0,39}[a-z0-9]$/);
});
