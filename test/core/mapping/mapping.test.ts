import {
  codec,
  conversion,
  copy,
  custom,
  durationToSeconds,
  fill,
  invert,
  link,
  mapToList,
  move,
  parseJson,
  singleton,
  split,
  stringifyJson,
  under,
  yamlText,
} from "crdshift";
import { describe, expect, test } from "vitest";
import { formatPath, parsePath } from "../../../src/core/json/path.ts";
import {
  anything,
  boolean,
  integer,
  list,
  lossless,
  map,
  object,
  ours,
  pair,
  quietly,
  string,
  widget,
  widgetCrd,
} from "../widget.ts";

describe("rules", () => {
  test("apply at once, so fields can swap", () => {
    const { up } = pair({ x: string, y: integer }, { x: integer, y: string }, [
      move("spec.x", "spec.y"),
      move("spec.y", "spec.x"),
    ]);
    expect(quietly(up({ x: "x", y: 1 }))).toEqual({ x: 1, y: "x" });
  });

  test("nest a field under its own name, and remove the parents that they empty", () => {
    const { up, down } = pair({ s: map(string) }, { s: object({ labels: map(string) }) }, [
      move("spec.s", "spec.s.labels"),
    ]);
    expect(quietly(up({ s: { labels: "x" } }))).toEqual({ s: { labels: { labels: "x" } } });
    expect(down({ s: {} }).spec).toEqual({});
  });

  test("leave the other fields of a parent that an object is lifted into", () => {
    const { up, down } = pair({ t: object({ x: string }), c: string }, { x: string, c: string }, [
      move("spec.t", "spec"),
    ]);
    expect(quietly(up({ t: { x: "x" }, c: "c" }))).toEqual({ x: "x", c: "c" });
    expect(quietly(down({ c: "c" }))).toEqual({ c: "c" });
  });

  describe("leave the other fields of an object that a codec spreads a value over", () => {
    const address = split(":", ["host", "port"]);
    const [joined, parted] = [
      { addr: string, x: string },
      { host: string, port: integer, x: string },
    ];

    test("in both directions, whichever version has the parts", () => {
      const forward = pair(joined, parted, [move("spec.addr", "spec", address)]);
      const backward = pair(parted, joined, [move("spec", "spec.addr", invert(address))]);
      for (const [toParts, toText] of [
        [forward.up, forward.down],
        [backward.down, backward.up],
      ]) {
        expect(quietly(toParts({ addr: "db:80", x: "x" }))).toEqual({ host: "db", port: 80, x: "x" });
        expect(quietly(toText({ host: "db", port: 80, x: "x" }))).toEqual({ addr: "db:80", x: "x" });
        expect([quietly(toParts({ x: "x" })), quietly(toText({ x: "x" }))]).toEqual([{ x: "x" }, { x: "x" }]);
      }
    });

    test("also beside a hidden field, which makes no text by itself", () => {
      const { down, converter } = pair(joined, { ...parted, h: string }, [move("spec.addr", "spec", address)]);
      expect(down({ x: "x", h: "h" }).spec).toEqual({ x: "x" });
      expect(converter.translate("b", "a", ["spec", "h"])).toEqual([]);
    });

    test("also in the items of a renamed list, and in an object that is not the parent", () => {
      const items = pair({ l: list(object(joined)) }, { m: list(object(parted)) }, [
        move("spec.l[].addr", "spec.m[]", address),
      ]);
      expect(quietly(items.up({ l: [{ addr: "db:80", x: "x" }] }))).toEqual({ m: [{ host: "db", port: 80, x: "x" }] });
      const beside = pair({ addr: string, server: object({ x: string }) }, { server: object(parted) }, [
        move("spec.addr", "spec.server", address),
      ]);
      expect(quietly(beside.up({ addr: "db:80", server: { x: "x" } }))).toEqual({
        server: { host: "db", port: 80, x: "x" },
      });
    });

    test("also below a renamed parent and inside a singleton", () => {
      const [inner, wide] = [object({ s: object(joined) }), object({ s: object(parted) })];
      const { up } = pair({ p: inner, l: list(inner) }, { q: wide, o: wide }, [
        move("spec.p", "spec.q"),
        move("spec.l", "spec.o", singleton()),
        under(
          [
            ["spec.p", "spec.q"],
            ["spec.l[]", "spec.o"],
          ],
          [move("s.addr", "s", address)],
        ),
      ]);
      const [before, after] = [{ s: { addr: "db:80", x: "x" } }, { s: { host: "db", port: 80, x: "x" } }];
      expect(quietly(up({ p: before, l: [before] }))).toEqual({ q: after, o: after });
    });

    test("also if the value is a list's only item", () => {
      const { up, down } = pair({ l: list(object({ host: string })), x: string }, parted, [
        move("spec.l", "spec", singleton()),
      ]);
      expect(quietly(up({ l: [{ host: "db" }], x: "x" }))).toEqual({ host: "db", x: "x" });
      expect(quietly(up({ x: "x" }))).toEqual(quietly(down({ x: "x" })));
    });

    test("also where a rule refines such a field", () => {
      const { up } = pair(
        { ...joined, p: object({ a: string, c: string }) },
        { ...parted, p: object({ b: string, c: string }) },
        [move("spec.addr", "spec", address), move("spec.p.a", "spec.p.b")],
      );
      expect(quietly(up({ p: { a: "a", c: "c" } }))).toEqual({ p: { b: "a", c: "c" } });
    });

    test.for([
      ["YAML text", yamlText(), "host: db\n"],
      ["the author's own", codec({ up: (host) => ({ host }), down: ({ host }) => host }), "db"],
    ])("also if the codec is %s", ([, spread, addr]) => {
      const { up } = pair(joined, parted, [move("spec.addr", "spec", spread)]);
      expect(quietly(up({ addr, x: "x" }))).toEqual({ host: "db", x: "x" });
    });
  });

  test("refine one another through lists and maps, and imply the move of their list", () => {
    const { up } = pair(
      { l: list(object({ m: map(object({ t: string, v: string })) })) },
      { deep: object({ k: list(object({ n: map(object({ s: integer, v: string })) })) }) },
      [move("spec.l[].m.*.t", "spec.deep.k[].n.*.s", durationToSeconds())],
    );
    expect(quietly(up({ l: [{ m: { x: { t: "5s", v: "v" } } }, {}] }))).toEqual({
      deep: { k: [{ n: { x: { s: 5, v: "v" } } }, {}] },
    });
  });

  test("leave the hidden fields of an object in a list item when a client first sets a field that moves into it", () => {
    const [nested, flat] = [
      object({ name: string, in: object({ x: string, h: string }) }),
      object({ name: string, x: string }),
    ];
    const { edited } = pair({ l: list(nested) }, { l: list(flat) }, [move("spec.l[].in.x", "spec.l[].x")]);
    const written = edited({ l: [{ name: "a", in: { h: "h" } }] }, (spec) => Object.assign(spec.l[0], { x: "x" }));
    expect(written).toEqual({ l: [{ name: "a", in: { x: "x", h: "h" } }] });
  });

  test("turn scalar items into objects", () => {
    const { up } = pair({ p: list(integer) }, { p: list(object({ port: integer, name: string })) }, [
      move("spec.p[]", "spec.p[].port"),
    ]);
    expect(quietly(up({ p: [80, 443] }))).toEqual({ p: [{ port: 80 }, { port: 443 }] });
  });

  test("reach into and out of a singleton, from either side", () => {
    const [many, one] = [
      { l: list(object({ x: string, y: string, z: string })) },
      { o: object({ x: string, w: string }), z: string },
    ];
    const moves = [
      ["spec.l[].y", "spec.o.w"],
      ["spec.l[].z", "spec.z"],
    ];
    const forward = pair(many, one, [move("spec.l", "spec.o", singleton()), ...moves.map(([a, b]) => move(a, b))]);
    const backward = pair(one, many, [
      move("spec.o", "spec.l", invert(singleton())),
      ...moves.map(([a, b]) => move(b, a)),
    ]);
    for (const convert of [forward.up, backward.down]) {
      expect(quietly(convert({ l: [{ x: "x", y: "y", z: "z" }] }))).toEqual({ o: { x: "x", w: "y" }, z: "z" });
      expect(convert({ l: [] }).spec).toEqual({});
    }
  });

  test("keep the fields of a singleton's item out of the resource's root", () => {
    const { up } = pair(
      { l: list(object({ x: string, status: object({ v: string }) })) },
      { o: object({ x: string }) },
      [move("spec.l", "spec.o", singleton()), move("spec.l[]", "spec.o")],
    );
    expect(up({ l: [{ x: "x", status: {} }] })).not.toHaveProperty("status");
  });

  test("reach into the values of a map that becomes a list", () => {
    const { up } = pair(
      { m: map(object({ t: string, v: string })) },
      { l: list(object({ id: string, s: integer, v: string })) },
      [move("spec.m", "spec.l", mapToList({ key: "id" })), move("spec.m.*.t", "spec.l[].s", durationToSeconds())],
    );
    expect(quietly(up({ m: { b: { t: "1s" }, a: { v: "v" } } }))).toEqual({
      l: [
        { id: "a", v: "v" },
        { id: "b", s: 1 },
      ],
    });
  });

  test("repeat under prefixes, and copy to a second place", () => {
    const [a, b] = [object({ x: string }), object({ y: string, z: string })];
    const { up } = pair({ p: a, q: a }, { p: b, r: b }, [
      under(["spec.p", ["spec.q", "spec.r"]], [move("x", "y"), copy("x", "z")]),
    ]);
    expect(quietly(up({ p: { x: "1" }, q: { x: "2" } }))).toEqual({ p: { y: "1", z: "1" }, r: { y: "2", z: "2" } });
  });

  test("move a field to a label only if it is a valid label value", () => {
    const { up } = pair({ tier: string }, {}, [move("spec.tier", 'metadata.labels["example.com/tier"]')]);
    expect(up({ tier: "gold" }).metadata).toEqual({
      name: "w",
      namespace: "n",
      labels: { "example.com/tier": "gold" },
    });
    expect(up({ tier: "two words" }).metadata.labels).toBeUndefined();
    expect(up({ tier: "gold" }, { labels: { "example.com/tier": "own", other: "x" } }).metadata.labels.other).toBe("x");
  });

  test("fill only where the field is absent and its parent exists", () => {
    const fields = { p: object({ ns: string }) };
    const { up } = pair(fields, fields, [fill("b", "spec.p.ns", (source) => source.metadata.namespace)]);
    expect([up({ p: {} }).spec, up({ p: { ns: "" } }).spec, up({}).spec]).toEqual([
      { p: { ns: "n" } },
      { p: { ns: "" } },
      {},
    ]);
  });
});

describe("custom code", () => {
  test("cannot change the input, write what the schema cannot hold, or touch other metadata", () => {
    const up = (source, draft) => {
      source.spec.p.v = "changed";
      Object.assign(draft.spec, { junk: 1, n: "text", s: new Date(0), any: { nan: Number.NaN, kept: 1 } });
      Object.assign(draft.metadata, { name: "other", labels: { added: "yes" } });
    };
    const converted = pair({ p: object({ v: string }) }, { n: integer, s: string, any: anything }, [custom({ up })]).up(
      { p: { v: "v" } },
    );
    expect(converted.spec).toEqual({ any: { kept: 1 } });
    expect(converted.metadata).toMatchObject({ name: "w", labels: { added: "yes" } });
  });

  test("cannot write a label or annotation whose key the API server refuses", () => {
    const up = (_, draft) =>
      Object.assign(draft.metadata, { labels: { "a b": "x", ok: "x" }, annotations: { "a/b/c": "x" } });
    const { metadata } = pair({}, {}, [custom({ up })]).converter.convert(widget("a", {}), "b", { preserve: false });
    expect([metadata.labels, metadata.annotations ?? {}]).toEqual([{ ok: "x" }, {}]);
  });

  test("is lossless even if it is nonsense", () => {
    const scramble = (source, draft) => {
      draft.spec = { l: [...(source.spec.l ?? []), "x"].reverse().slice(0, 3), n: (source.spec.n ?? 0) + 1 };
    };
    const fields = { l: list(string), n: integer };
    const { up, down } = pair(fields, fields, [custom({ up: scramble, down: scramble })]);
    for (const spec of [{}, { l: [] }, { l: ["a", "a", "x", "b"], n: 3 }])
      expect(up(spec).spec).toEqual(down(spec).spec);
  });

  test("that throws fails the object by name and link, without any of its values", () => {
    const fails = (up) => () => pair({ pass: string }, {}, [custom({ up })]).up({ pass: "hunter2-marker p@ss" });
    const caught = (run) => {
      try {
        run();
      } catch (error) {
        return error;
      }
    };
    const plain = caught(
      fails((source) => {
        throw new Error(`cannot take ${source.spec.pass}`);
      }),
    );
    expect(plain.message).toBe("Widget n/w: link a -> b: custom threw: cannot take ***");
    expect(plain.stack).toContain("mapping.test.ts");
    const quoted = caught(fails((source) => JSON.parse(source.spec.pass)));
    for (const error of [plain, quoted])
      expect(`${error.stack}${error.cause}${JSON.stringify(error)}`).not.toMatch(/hunter|marker/);
  });
});

describe("objects", () => {
  const versions = [
    { x: anything, h: anything, same: object({ v: string }) },
    { y: anything, same: object({ v: string }) },
  ];
  const { converter, up } = pair(...versions, [move("spec.x", "spec.y")]);

  test.for([{ spec: {} }, { spec: null }, {}])("convert without metadata, and get it: %j", (part) => {
    const converted = converter.convert({ apiVersion: "example.com/a", kind: "Widget", ...part }, "b");
    expect(converted).toEqual({ apiVersion: "example.com/b", kind: "Widget", metadata: {}, ...part });
  });

  test("carry the null that apply leaves of a singleton as a field, never as an item", () => {
    const item = object({ v: string });
    const { up, down } = pair({ l: list(item) }, { o: item }, [move("spec.l", "spec.o", singleton())]);
    expect(quietly(down({ o: null }))).toEqual({ l: null });
    expect(quietly(up({ l: null }))).toEqual({ o: null });
  });

  test("keep awkward values exactly, whether moved or hidden", () => {
    const text =
      '{"__proto__":{"constructor":[false,0,[],{},null,"","no","日本語",9007199254740993,-9223372036854775808,1e+21]}}';
    const back = converter.convert(parseJson(stringifyJson(up({ x: parseJson(text), h: parseJson(text) }))), "a");
    expect([stringifyJson(back.spec.x), stringifyJson(back.spec.h)]).toEqual([text, text]);
  });

  test("keep an empty map of annotations", () => {
    expect(ours(up({ h: 1 }, { annotations: {} }))).not.toEqual({});
  });

  test("share what did not change", () => {
    const source = widget("a", { x: { big: [] }, same: { v: "v" } });
    const converted = converter.convert(source, "b");
    expect(converted.spec.same).toBe(source.spec.same);
    expect(converted.spec.y).toBe(source.spec.x);
  });

  test("pass on a field that neither of our schemas has, and report it", () => {
    const source = widget("a", { added: { v: 1 }, y: "a rule writes here" });
    const unknown = [];
    const converted = converter.convert(source, "b", { onUnknownField: (path) => unknown.push(formatPath(path)) });
    expect(quietly(converted)).toEqual({ added: { v: 1 } });
    expect(converter.convert(converted, "a").spec).toEqual({ added: { v: 1 } });
    expect(unknown).toEqual(["spec.added", "spec.y"]);
  });

  test("hide a value of a type that the target does not allow, null included", () => {
    const { up } = pair(
      { n: { type: "number" }, b: { ...boolean, nullable: true }, s: string },
      { n: integer, b: boolean, s: integer },
    );
    expect(up({ n: 1.5, b: null, s: "1" }).spec).toEqual({});
    expect(quietly(up({ n: 2, b: false }))).toEqual({ n: 2, b: false });
  });

  test("give the same list and annotations in whatever order their keys arrive", () => {
    const { up } = pair(
      { m: map(string), h: map(string), l: list(object({ v: string, w: string, h: string })) },
      { m: list(object({ k: string, v: string })), l: list(object({ v: string, w: string })) },
      [move("spec.m", "spec.m", mapToList({ key: "k", value: "v" }))],
    );
    const one = up({ m: { a: "1", b: "2" }, h: { x: "1", y: "2" }, l: [{ v: "v", w: "w", h: "h" }] });
    const other = up({ l: [{ h: "h", w: "w", v: "v" }], h: { y: "2", x: "1" }, m: { b: "2", a: "1" } });
    expect(JSON.stringify([one.spec.m, one.metadata])).toBe(JSON.stringify([other.spec.m, other.metadata]));
  });

  test("say what they hid, and with preserve off drop it", () => {
    const hidden = [];
    const converted = converter.convert(widget("a", { h: 1 }), "b", {
      preserve: false,
      onHidden: (field) => hidden.push(field),
    });
    expect(quietly(converted)).toEqual({});
    expect(hidden).toEqual([{ link: "a -> b", version: "a", path: "spec.h" }]);
  });
});

describe("routes", () => {
  const names = ["a", "b", "c", "d"];
  const crd = widgetCrd(Object.fromEntries(names.map((name) => [name, { [name]: string, [`only-${name}`]: string }])));
  const joined = ([from, to]) => link(from, to, [move(`spec.${from}`, `spec.${to}`)]);

  test.for([[["ab", "bc", "cd"]], [["ab", "cb", "bd"]]])("lead from every version to every other over %j", ([ends]) => {
    const converter = conversion(crd, ends.map(joined));
    for (const from of names) {
      for (const to of names.filter((name) => name !== from)) {
        expect(lossless(converter, widget(from, { [from]: "v", [`only-${from}`]: "h" }), to).spec).toEqual({
          [to]: "v",
        });
        expect(converter.translate(from, to, parsePath(`spec.${from}`))).toMatchObject([
          { path: ["spec", to], exact: true },
        ]);
      }
    }
  });

  test("keep the hidden fields of several versions side by side", () => {
    const converter = conversion(crd, ["ab", "cb", "bd"].map(joined));
    let current = widget("a", {});
    for (const name of names) {
      current = converter.convert(current, name);
      current = { ...current, spec: { ...current.spec, [`only-${name}`]: name } };
    }
    for (const name of names) expect(converter.convert(current, name).spec).toEqual({ [`only-${name}`]: name });
  });
});
