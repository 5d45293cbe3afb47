import { expect, test } from "vitest";
import { environmentProxy } from "../../../src/cluster/api/proxy.ts";

const proxyFor = (server, NO_PROXY) =>
  environmentProxy(`https://${server}`, { HTTPS_PROXY: "127.0.0.1:3128", NO_PROXY });

test.each([
  ["127.0.0.1:6443", ""],
  ["[::1]:6443", ""],
  ["api.test", "*"],
  ["api.internal.test:6443", "other.test, .internal.test"],
  ["api.internal.test", "*.internal.test"],
  ["api.internal.test", "Internal.Test"],
  ["api.test", "api.test:443"],
  ["192.0.2.7:6443", "192.0.2.7"],
  ["192.0.2.7:6443", "nonsense/8, 192.0.2.0/99, 192.0.2.0/24"],
  ["[2001:db8::7]:6443", "2001:db8::/32"],
  ["[2001:db8::7]:6443", "2001:db8::7"],
  ["[2001:db8::7]:6443", "[2001:db8::7]:6443"],
])("%s is called directly with NO_PROXY=%j", (server, exempt) => {
  expect(proxyFor(server, exempt)).toBeUndefined();
});

test.each([
  ["api.test", ""],
  ["api.test", "other.test, .internal.test,"],
  ["notinternal.test", "internal.test"],
  ["internal.test", ".internal.test"],
  ["api.test:6443", "api.test:443"],
  ["api.test", "0.0.0.0/0"],
  ["198.51.100.7", "192.0.2.0/24, ::/0, 100.7"],
])("%s is called through the proxy with NO_PROXY=%j", (server, exempt) => {
  expect(proxyFor(server, exempt)).toBe("http://127.0.0.1:3128");
});
