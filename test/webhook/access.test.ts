import { BlockList } from "node:net";
import { createApp } from "crdshift/webhook";
import fc from "fast-check";
import { afterEach, describe, expect, test, vi } from "vitest";
import { open, TRANSPORTS } from "./transports.ts";
import { review, widget, widgets } from "./widget.ts";

const body = JSON.stringify(review([widget("v1", {})]));
afterEach(() => void vi.unstubAllEnvs());

async function allows(cidr, remoteAddress) {
  const app = createApp([widgets], { allowedCidrs: [cidr], log() {} });
  const { status } = await app.request("/info", {}, { incoming: { socket: { remoteAddress } } });
  expect([200, 403]).toContain(status);
  return status === 200;
}

describe.each(TRANSPORTS)("through %s", (transport) => {
  test("with a secret path, only /healthz answers without it, and no answer or log holds it", async () => {
    const { call, logs } = await open(transport, [widgets], { secretPath: "s3cret" });
    expect((await call({ path: "/s3cret/convert?timeout=30s", body })).status).toBe(200);
    expect((await call({ method: "GET", path: "/s3cret/info" })).status).toBe(200);
    expect((await call({ method: "GET", path: "/healthz" })).status).toBe(200);
    expect((await call({ method: "GET", path: "/s3cret/convert" })).status).toBe(405);
    const unknown = await call({ path: "/nothing", body });
    for (const path of ["/convert", "/info", "/s3cre/convert", "/s3crets/convert", "/S3CRET/info", "//convert"]) {
      expect(await call({ path, body: "{" })).toMatchObject({ status: 404, text: unknown.text });
    }
    expect(JSON.stringify([unknown, logs])).not.toContain("s3cret");
  });

  test("a secret is the same however its characters are escaped", async () => {
    const { call } = await open(transport, [widgets], { secretPath: "a~b" });
    expect((await call({ path: "/a%7Eb/convert", body })).status).toBe(200);
  });

  test.each([
    ["s3cret", "/former/convert/prod"],
    ["s3cret", "/convert/prod"],
    [undefined, "/former/convert/prod"],
  ])("with the secret %s, a review sent to %s is logged as refused, without the secret", async (secretPath, path) => {
    const { call, logs } = await open(transport, [widgets], { secretPath });
    expect((await call({ path, body })).status).toBe(404);
    expect(logs).toMatchObject([{ event: "refused", status: 404, cluster: "prod", caller: "127.0.0.1" }]);
    expect(JSON.stringify(logs)).not.toMatch(/former|s3cret/);
  });

  test("the guards also stand before the route with a cluster's name", async () => {
    const { call } = await open(transport, [widgets], { secretPath: "s3cret", allowedCidrs: ["203.0.113.0/24"] });
    expect((await call({ path: "/s3cret/convert/prod", body })).status).toBe(403);
  });

  test("a caller outside the allowed CIDRs is refused before the body is parsed, whatever it claims", async () => {
    const { call, logs } = await open(transport, [widgets], { allowedCidrs: ["203.0.113.0/24"] });
    const headers = { "x-forwarded-for": "203.0.113.5" };
    expect(await call({ headers, body: "{" })).toMatchObject({ status: 403, text: expect.stringMatching("127.0.0.1") });
    expect((await call({ method: "GET", path: "/info", headers })).status).toBe(403);
    expect((await call({ method: "GET", path: "/healthz" })).status).toBe(200);
    expect(logs).toMatchObject([{ event: "refused", status: 403 }, { status: 403 }]);
  });

  test("a caller inside them is served", async () => {
    const { call } = await open(transport, [widgets], { allowedCidrs: ["2001:db8::/32", "127.0.0.0/8"] });
    expect((await call({ body })).status).toBe(200);
    expect((await call({ method: "GET", path: "/info" })).status).toBe(200);
  });

  test("behind a proxy, the address is the one that the proxy appended", async () => {
    const { call } = await open(transport, [widgets], { allowedCidrs: ["203.0.113.0/24"], trustedProxies: 1 });
    const status = async (chain) => (await call({ headers: { "x-forwarded-for": chain }, body })).status;
    expect(await status("198.51.100.1, 203.0.113.5")).toBe(200);
    expect(await status("203.0.113.5, 198.51.100.1")).toBe(403);
    expect((await call({ body })).status).toBe(403);
  });
});

test.each(["the Node server", "a plain Lambda event"])("%s takes its guards from the environment", async (way) => {
  vi.stubEnv("CRDSHIFT_SECRET_PATH", "s3cret");
  vi.stubEnv("CRDSHIFT_ALLOWED_CIDRS", "203.0.113.0/24, 2001:db8::/32,");
  const { call } = await open(way);
  expect((await call({ body })).status).toBe(404);
  expect((await call({ path: "/s3cret/convert", body })).status).toBe(403);
  vi.stubEnv("CRDSHIFT_ALLOWED_CIDRS", ",");
  await expect(open(way)).rejects.toThrow("is not a CIDR");
});

test("on Cloud Run the Node server trusts Google's proxy, and only that", async () => {
  vi.stubEnv("K_SERVICE", "users");
  const { call } = await open("the Node server", [widgets], { allowedCidrs: ["203.0.113.0/24", "127.0.0.1"] });
  expect((await call({ headers: { "x-forwarded-for": "203.0.113.5" }, body })).status).toBe(200);
  expect((await call({ headers: { "x-forwarded-for": "203.0.113.5,198.51.100.1" }, body })).status).toBe(403);
});

test("an app that cannot tell the caller's address lets nobody in", async () => {
  const app = createApp([widgets], { allowedCidrs: ["0.0.0.0/0", "::/0"], log() {} });
  expect((await app.request("/convert", { method: "POST", body })).status).toBe(403);
});

test.each([
  ["10.0.0.0/8", "::ffff:10.1.2.3", true],
  ["10.1.2.3/8", "10.255.0.0", true],
  ["10.0.0.1", "10.0.0.2", false],
  ["0.0.0.0/0", "::1", false],
  ["::/0", "10.0.0.1", false],
  ["::/0", "2001:DB8::1", true],
  ["2001:db8::/33", "2001:db8:7fff::", true],
  ["2001:db8::/33", "2001:db8:8000::", false],
  ["1::2", "1:0:0:0:0:0:0:2", true],
  ["::/0", "::1]/[", false],
  ["::ffff:10.0.0.0/104", "10.1.1.1", true],
  ["10.0.0.0/8", "010.0.0.1", false],
  ["10.0.0.0/8", "10.0.0.1.example.com", false],
])("whether %s holds %s: %s", async (cidr, address, expected) => {
  expect(await allows(cidr, address)).toBe(expected);
});

test.each([
  ["ipv4", 4, 8, (parts) => parts.join(".")],
  ["ipv6", 8, 16, (parts) => parts.map((part) => part.toString(16)).join(":")],
] as const)("%s ranges agree with Node's own, for addresses one bit away", async (family, count, bits, spell) => {
  const parts = fc.array(fc.integer({ min: 2, max: 2 ** bits - 1 }), { minLength: count, maxLength: count });
  const agree = fc.asyncProperty(
    parts,
    fc.nat(count * bits),
    fc.nat(count * bits - 1),
    async (network, length, flip) => {
      const near = network.map((part, at) => (at === Math.floor(flip / bits) ? part ^ (1 << (flip % bits)) : part));
      const reference = new BlockList();
      reference.addSubnet(spell(network), length, family);
      expect(await allows(`${spell(network)}/${length}`, spell(near))).toBe(reference.check(spell(near), family));
    },
  );
  await fc.assert(agree, { seed: 1, numRuns: 300 });
});

test("a malformed guard is refused when the app is made, without repeating the secret", () => {
  for (const cidr of ["10.0.0.0/33", "::/129", "10.0.0/8", "10.0.0.0/", "example.com", "*", ""]) {
    expect(() => createApp([widgets], { allowedCidrs: [cidr] })).toThrow("is not a CIDR");
  }
  expect(() => createApp([widgets], { allowedCidrs: "10.0.0.0/8" })).toThrow("must be a list");
  for (const secretPath of ["xyz/b", "xyz b", "..", "/", "xyz?", ":xyz"]) {
    expect(() => createApp([widgets], { secretPath })).toThrow(/^(?!.*xyz)The secret path must be one segment/);
  }
});
