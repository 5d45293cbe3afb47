import { codec, conversion, custom, discard, fold, link, mapToList, move, withoutDiscarded, yamlText } from "crdshift";
import { describe, expect, test } from "vitest";
import { anything, list, map, object, string, widget, widgetCrd } from "../widget.ts";

const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";
const shout = codec({ up: (text) => text.toUpperCase(), down: (text) => text.toLowerCase() });

/** Each has the versions a, b and c, of which c discards the password; `kept` is what must come back without it. */
const chains = {
  "a lossy codec": {
    specs: { a: { password: string, h: string }, b: { pass: string }, c: {} },
    rules: [move("spec.password", "spec.pass", shout)],
    secret: "spec.pass",
    spec: (password) => ({ password, h: "h" }),
    kept: { h: "h" },
  },
  "an item of a list without keys": {
    specs: {
      a: { l: list(object({ user: string, pass: string, h: string })) },
      b: { l: list(object({ user: string, pass: string })) },
      c: { l: list(object({ user: string })) },
    },
    rules: [],
    secret: "spec.l[].pass",
    spec: (pass) => ({ l: [{ user: "u", pass, h: "h" }] }),
    kept: { l: [{ user: "u", h: "h" }] },
  },
  "a fold": {
    specs: { a: { legacy: string, pass: string, h: string }, b: { pass: string }, c: {} },
    rules: [fold("spec.legacy", "spec.pass", { prefer: "new" })],
    secret: "spec.pass",
    spec: (legacy) => ({ legacy, pass: "other", h: "h" }),
    kept: { h: "h" },
  },
  "an object that fields move in and out of": {
    specs: {
      a: { password: string, auth: object({ user: string, token: string }) },
      b: { user: string, auth: object({ password: string, token: string }) },
      c: { user: string },
    },
    rules: [move("spec.password", "spec.auth.password", shout), move("spec.auth.user", "spec.user")],
    secret: "spec.auth",
    spec: (password) => ({ password, auth: { user: "u", token: password } }),
    kept: { auth: { user: "u" } },
  },
  "YAML text": {
    specs: { a: { config: string }, b: { config: anything }, c: { config: anything } },
    rules: [move("spec.config", "spec.config", yamlText())],
    secret: "spec.config.pass",
    spec: (pass) => ({ config: `# note\nuser: u\npass: ${pass}\n` }),
    kept: { config: "user: u\n" },
  },
  "custom code": {
    specs: { a: { login: string }, b: { user: string, pass: string }, c: { user: string } },
    rules: [
      custom({
        up(source, draft) {
          [draft.spec.user, draft.spec.pass] = source.spec.login.trim().split(":");
        },
        down(source, draft) {
          draft.spec.login = [source.spec.user, source.spec.pass].filter(Boolean).join(":");
        },
      }),
    ],
    secret: "spec.pass",
    spec: (pass) => ({ login: ` u:${pass}` }),
    kept: { login: "u" },
  },
};

describe.for(Object.entries(chains))("a password that comes through %s", ([, { specs, rules, secret, spec, kept }]) => {
  const converter = conversion(widgetCrd(specs), [link("a", "b", rules), link("b", "c", [discard("b", secret)])]);
  const [one, other] = ["First-Secret", "Second-Secret"].map((password) => widget("a", spec(password)));

  test("leaves no trace, not even a fingerprint, and takes nothing else along", () => {
    const stored = converter.convert(one, "c");
    expect(JSON.stringify(stored)).toBe(JSON.stringify(converter.convert(other, "c")));
    expect(converter.convert(stored, "a").spec).toEqual(kept);
  });

  test("leaves none in the manifest that kubectl apply keeps", () => {
    const applied = { ...one, metadata: { annotations: { [LAST_APPLIED]: JSON.stringify(one) } } };
    expect(JSON.parse(converter.convert(applied, "c").metadata.annotations[LAST_APPLIED]).spec).toEqual(kept);
  });

  test("leaves none either when the object stops at the version between", () => {
    expect(converter.convert(converter.convert(one, "b"), "a")).toEqual(one);
    const [first, second] = [one, other].map((source) => converter.convert(converter.convert(source, "b"), "c"));
    expect(JSON.stringify(first)).toBe(JSON.stringify(second));
    expect(converter.convert(first, "a").spec).toEqual(kept);
  });
});

test("a discarded key of a map that becomes a list takes no other key along", () => {
  const items = { args: list(object({ name: string, value: string })) };
  const converter = conversion(widgetCrd({ a: items, b: { args: map(string) }, c: { args: map(string) } }), [
    link("b", "a", [move("spec.args", "spec.args", mapToList({ key: "name", value: "value" }))]),
    link("b", "c", [discard("b", "spec.args.token")]),
  ]);
  const source = (token) =>
    widget("a", {
      args: [
        { name: "z", value: "1" },
        { name: "token", value: token },
        { name: "a", value: "2" },
      ],
    });
  const stored = converter.convert(source("one"), "c");
  expect(stored).toEqual(converter.convert(source("two"), "c"));
  expect(converter.convert(stored, "a").spec.args.map(({ name }) => name)).toEqual(["z", "a"]);
});

describe("the manifest that kubectl apply keeps", () => {
  const { specs, rules, secret, spec } = chains["a lossy codec"];
  const converter = conversion(widgetCrd(specs), [link("a", "b", rules), link("b", "c", [discard("b", secret)])]);
  const applied = `${JSON.stringify(widget("a", spec("Secret")))}\n`;
  const source = widget("b", { pass: "SECRET" }, { annotations: { [LAST_APPLIED]: applied } });

  test("loses the password in the version that it names", () => {
    expect(converter.convert(source, "c").metadata.annotations[LAST_APPLIED]).toBe(
      `${JSON.stringify(widget("a", { h: "h" }))}\n`,
    );
    expect(converter.convert(converter.convert(source, "c"), "b")).toEqual(withoutDiscarded(converter, source, "c"));
  });

  test("stays as it is on a way that discards nothing", () => {
    expect(converter.convert(source, "a").metadata.annotations[LAST_APPLIED]).toBe(applied);
  });
});

test("a later version's hidden field stays on a list item whose password the version between has", () => {
  const item = (more) => ({ l: list(object({ user: string, pass: string, ...more })) });
  const converter = conversion(
    widgetCrd({
      a: item({}),
      b: item({}),
      c: item({ h: string }),
      d: { l: list(object({ user: string, h: string })) },
    }),
    [link("a", "b"), link("b", "c"), link("c", "d", [discard("c", "spec.l[].pass")])],
  );
  const old = converter.convert(widget("c", { l: [{ user: "u", pass: "secret", h: "h" }] }), "a");
  expect(converter.convert(old, "d")).toEqual(widget("d", { l: [{ user: "u", h: "h" }] }));
});
