import {
  apiGroup,
  codec,
  consume,
  conversion,
  copy,
  custom,
  derive,
  discard,
  durationToSeconds,
  enumMap,
  exclusive,
  fill,
  fold,
  invert,
  keep,
  link,
  listKey,
  mapToList,
  move,
  singleton,
  split,
  yamlText,
} from "crdshift";
import { boolean, int32, int64, keyedBy, list, map, object, specs, string, widgetCrd } from "./schemas.ts";

const pair = (left, right, rules = []) => conversion(specs(left, right), [link("v1", "v2", rules)]);
const choice = (...values) => ({ type: "string", enum: values });
const open = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
const named = (more) => object({ name: string, value: string, ...more });

/** Right conversions, which between them use every rule and codec. No check may find fault with them. */
export const sound = {
  "fields that each version lacks": () =>
    pair(
      { p: object({ v: string, h: int64, q: object({ w: boolean, i: map(string) }) }), old: list(string) },
      { p: object({ v: string, q: object({ w: boolean, n: open }) }), maybe: { ...string, nullable: true } },
    ),
  "lifted, nested and swapped fields": () =>
    pair(
      { checks: object({ t: string, h: string }), a: int32, b: string, flat: string },
      { t: string, a: string, b: int32, deep: object({ er: object({ flat: string, n: string }) }) },
      [
        move("spec.checks.t", "spec.t"),
        move("spec.a", "spec.b"),
        move("spec.b", "spec.a"),
        move("spec.flat", "spec.deep.er.flat"),
      ],
    ),
  "lists without keys, within each other": () =>
    pair(
      { items: list(named({ h: string, inner: list(named({ g: boolean })) })) },
      { items: list(named({ n: int32, inner: list(named({})) })) },
    ),
  "lists with keys": () =>
    pair(
      {
        declared: list(named({ h: string }), keyedBy("name")),
        ruled: list(named({ h: string })),
        byName: map(named({ h: string })),
      },
      { declared: list(named({ n: string })), ruled: list(named({})), byName: map(named({})) },
      [listKey("v1", "spec.ruled", ["name"])],
    ),
  "defaults that differ": () =>
    pair(
      {
        mode: choice("a", "b", "c"),
        size: { ...int32, default: 1 },
        items: list(named({ h: string })),
        p: object({ v: string, h: string }),
      },
      {
        mode: { ...choice("A", "B"), default: "A" },
        size: { ...int32, default: 2 },
        items: list(object({ name: string, value: { ...string, default: "z" }, n: { ...boolean, default: true } })),
        p: object({ v: { ...string, default: "a" } }, { default: {} }),
      },
      [move("spec.mode", "spec.mode", enumMap({ a: "A", b: "B" }))],
    ),
  "codecs of scalars": () =>
    pair(
      {
        timeout: string,
        cron: string,
        words: list(string),
        config: string,
        ref: string,
        size: int32,
        waits: list(string),
      },
      {
        seconds: int32,
        cron: object({ minute: string, hour: string }),
        words: string,
        config: open,
        ref: string,
        size: string,
        waits: list(int32),
      },
      [
        move("spec.timeout", "spec.seconds", durationToSeconds()),
        move("spec.cron", "spec.cron", split(" ", ["minute", "hour"])),
        move("spec.words", "spec.words", invert(split(","))),
        move("spec.config", "spec.config", yamlText()),
        move("spec.ref", "spec.ref", apiGroup()),
        move(
          "spec.size",
          "spec.size",
          codec({ up: String, down: (text) => (/^\d{1,9}$/.test(text) ? Number(text) : undefined) }),
        ),
        move("spec.waits[]", "spec.waits[]", durationToSeconds()),
      ],
    ),
  "codecs of collections": () =>
    pair(
      { one: list(named({ h: string })), args: map(string), env: list(named({ h: string })) },
      { one: named({ n: string }), args: list(named({ n: boolean })), env: map(string) },
      [
        move("spec.one", "spec.one", singleton()),
        move("spec.args", "spec.args", mapToList({ key: "name", value: "value" })),
        move("spec.env", "spec.env", invert(mapToList({ key: "name", value: "value" }))),
      ],
    ),
  "folds, copies and fills": () =>
    pair(
      {
        old: int32,
        new: int32,
        first: string,
        p: object({ second: string, v: string }),
        source: string,
        items: list(named({})),
      },
      {
        new: int32,
        p: object({ second: string, v: string }),
        source: string,
        q: object({ echo: string, n: string }),
        items: list(named({ kind: string })),
      },
      [
        fold("spec.old", "spec.new", { prefer: "old" }),
        fold("spec.first", "spec.p.second", { prefer: "new" }),
        copy("spec.source", "spec.q.echo"),
        fill("v2", "spec.items[].kind", "plain"),
        fill("v1", "spec.p.v", (source) => source.metadata?.namespace),
      ],
    ),
  "keep and exclusive": () =>
    pair(
      {
        p: object({ v: string, h: string }),
        file: object({ path: string, content: string, from: object({ secret: string }) }),
      },
      { p: object({ v: string }), file: object({ path: string, content: string }) },
      [keep("v1", "spec.p"), exclusive("v1", "spec.file", ["content", "from"])],
    ),
  "labels and annotations": () =>
    pair({ tier: string, note: string }, { other: string }, [
      move("spec.tier", 'metadata.labels["example.com/tier"]'),
      move("spec.note", 'metadata.annotations["example.com/note"]'),
    ]),
  "custom functions that lose something": () =>
    pair({ hostPort: string, tags: list(string), h: string }, { host: string, port: string, tags: list(string) }, [
      custom({
        up({ spec }, draft) {
          if (spec?.tags) draft.spec.tags = spec.tags.toSorted();
          if (spec?.hostPort === undefined) return;
          const [host, port] = spec.hostPort.split(" ");
          draft.spec = { ...draft.spec, host, ...(port && { port }) };
        },
        down({ spec }, draft) {
          if (spec?.host !== undefined)
            draft.spec = { ...draft.spec, hostPort: [spec.host, spec.port].join(" ").trim() };
        },
      }),
    ]),
  "a consumed field": () =>
    pair({ legacy: string, name: string, h: string }, { name: string }, [
      consume("v1", "spec.legacy"),
      custom({
        up({ spec }, draft) {
          if (spec?.legacy !== undefined) draft.spec = { name: spec.legacy, ...draft.spec };
        },
      }),
    ]),
  "a consumed field whose successor both versions have": () =>
    pair({ dex: named({}), sso: object({ dex: named({}), h: string }) }, { sso: object({ dex: named({}) }) }, [
      consume("v1", "spec.dex"),
      custom({
        up({ spec }, draft) {
          if (spec?.dex) draft.spec = { ...draft.spec, sso: { dex: spec.dex, ...draft.spec?.sso } };
        },
      }),
    ]),
  "a field that is computed from one that a later link discards": () =>
    conversion(specs({ pw: string, auth: string, h: string }, { pw: string, auth: string }, { auth: string }), [
      link("v1", "v2", [
        custom({ up: ({ spec }, draft) => spec?.pw !== undefined && Object.assign(draft.spec, { auth: "basic" }) }),
      ]),
      link("v2", "v3", [discard("v2", "spec.pw")]),
    ]),
  "a field that is copied before a later link discards it": () =>
    conversion(specs({ pw: string, h: string }, { pw: string, auth: string }, { auth: string }), [
      link("v1", "v2", [copy("spec.pw", "spec.auth")]),
      link("v2", "v3", [discard("v2", "spec.pw")]),
    ]),
  "a derived field, whose input is hidden": () =>
    pair({ p: object({ ready: boolean, v: string }) }, { p: object({ v: string }), checks: list(named({})) }, [
      derive("v1", "spec.p.ready", ({ spec }) => spec?.checks?.some(({ value }) => value)),
    ]),
  "folds into and out of one object": () =>
    pair(
      { a: named({}), s: object({ a: named({}), x: string, k: object({ x: string }) }) },
      { s: object({ a: named({}), k: object({ x: string }) }) },
      [fold("spec.a", "spec.s.a", { prefer: "new" }), fold("spec.s.x", "spec.s.k.x", { prefer: "new" })],
    ),
  "code that moves a field to its successor only if it is on": () => {
    const a = object({ on: boolean, url: string });
    const up = ({ spec }, draft) => {
      if (spec?.a?.on) draft.spec = { ...draft.spec, s: { ...draft.spec?.s, a: spec.a } };
    };
    return pair({ a, s: object({ a, v: string }) }, { s: object({ a, v: string }) }, [custom({ up })]);
  },
  "a chain that discards at its end": () =>
    conversion(
      specs(
        { password: string, users: list(named({ token: string, h: string })), p: object({ v: string, h: string }) },
        { pass: string, users: list(named({ token: string, m: string })), v: string, p: object({ h: string }) },
        { users: list(named({ n: string })), p: object({ v: string }) },
      ),
      [
        link("v1", "v2", [move("spec.password", "spec.pass"), move("spec.p.v", "spec.v")]),
        link("v2", "v3", [discard("v2", "spec.pass"), discard("v2", "spec.users[].token"), move("spec.v", "spec.p.v")]),
      ],
    ),
  "a discarded field that is filled on the way back": () =>
    pair({ pin: string, h: string }, { n: string }, [discard("v1", "spec.pin"), fill("v1", "spec.pin", "")]),
  "a discard inside YAML text": () =>
    conversion(specs({ c: string }, { c: object({ a: string, s: string }) }, { c: object({ a: string }) }), [
      link("v1", "v2", [move("spec.c", "spec.c", yamlText())]),
      link("v2", "v3", [discard("v2", "spec.c.s")]),
    ]),
  "a discard inside text that its own link splits": () =>
    pair({ login: string }, { login: object({ user: string, pw: string }) }, [
      move("spec.login", "spec.login", split(":", ["user", "pw"])),
      discard("v2", "spec.login.pw"),
    ]),
  "a list with two keys that becomes a map by one": () =>
    pair({ refs: list(named({ note: string })) }, { refs: map(object({ value: string })) }, [
      listKey("v1", "spec.refs", ["name", "value"]),
      move("spec.refs", "spec.refs", invert(mapToList({ key: "name" }))),
    ]),
  "types that differ with no rule, and unknown fields": () =>
    conversion(
      widgetCrd({
        v1: {
          spec: object({
            a: string,
            b: { "x-kubernetes-int-or-string": true },
            c: open,
            d: list(string),
            e: { type: "number" },
          }),
          status: open,
        },
        v2: { spec: object({ a: int32, b: int64, c: named({ n: list(int32) }), d: map(string), e: int32 }) },
      }),
      [link("v1", "v2", [])],
    ),
};

export const hiddenInList = () => pair({ items: list(named({ h: string })) }, { items: list(named({})) });
export const hiddenInKeyedList = () =>
  pair({ items: list(named({ h: string }), keyedBy("name")) }, { items: list(named({}), keyedBy("name")) });
export const hiddenInParent = () => pair({ p: object({ v: string, h: string }) }, { p: object({ v: string }) });
export { pair };
