import { describe, expect, test } from "vitest";
import { EndpointError } from "../../src/compare/direct-client.ts";
import * as rules from "../../src/index.ts";
import { learnKinds } from "../../src/scaffold/learn/kinds.ts";
import { planFunction } from "../../src/scaffold/plan.ts";
import { crd, flag, integer, list, map, object, text } from "./schemas.ts";

const { conversion, link, move } = rules;

/** A webhook from a function for each target version, which is given a copy of the spec and returns the new one. */
function webhookOf(functions) {
  const one = (given, apiVersion) => {
    const spec = functions[apiVersion.split("/")[1]](structuredClone(given.spec ?? {}), given);
    return JSON.parse(JSON.stringify({ ...given, apiVersion, spec }));
  };
  return {
    async convert(objects, apiVersion) {
      try {
        return objects.map((given) => one(given, apiVersion));
      } catch (error) {
        return error.message;
      }
    },
  };
}

function serving(manifest, links) {
  const served = conversion(manifest, links);
  return { convert: (objects, version) => served.convertAll(objects, version) };
}

async function learn(manifest, client, { existing = [], ...options } = {}) {
  const crds = [manifest].flat().map((one) => ({ manifest: one, file: "crd.yaml" }));
  const learned = await learnKinds(crds, existing, client, { maxCalls: 5000, ...options });
  const { drafts, rules: sources } = planFunction(crds, "/nonexistent", { existing, learned });
  const proposals = drafts[0].links.flatMap((one) => one.proposals).filter(({ name }) => name !== "listKey");
  const [source] = sources.values();
  return {
    found: proposals.map(({ active, source }) => (active ? source : `? ${source}`).replaceAll('"spec.', '"')),
    comments: source.replace(/\n\s*\/\/ {3}/g, " "),
    agreement: drafts[0].learned?.agreement,
  };
}

const address = object({ host: text(), port: integer() });
const param = list(object({ name: text(), value: text() }));
const choice = (...values) => text({ enum: values });

describe("a function's own rules are learned back from its answers", () => {
  test.each([
    [{ a: address, b: text() }, { c: object({ d: address }), b: text() }, ['move("a", "c.d")']],
    [{ a: text(), b: text() }, { a: text(), b: text() }, ['move("a", "b")', 'move("b", "a")']],
    [{ disabled: flag() }, { enabled: flag() }, ['move("disabled", "enabled", negate())']],
    [{ a: integer() }, { b: integer() }, ['move("a", "b", scale(1000))']],
    [{ a: integer() }, { b: integer() }, ['move("a", "b", invert(scale(60)))']],
    [{ a: text() }, { a: integer() }, ['move("a", "a", quantity("Mi"))']],
    [{ a: text() }, { a: integer() }, ['move("a", "a", coerce())']],
    [{ a: integer() }, { b: text() }, ['move("a", "b", invert(durationToSeconds()))']],
    [{ a: text() }, { a: list(text()) }, ['move("a", "a", split(";"))']],
    [{ a: text() }, { a: list(text()) }, ['move("a", "a", invert(singleton()))']],
    [{ a: text() }, { b: address }, ['move("a", "b", split(":", ["host", "port"]))']],
    [{ a: text() }, { b: text() }, ['move("a", "b", apiGroup("v2"))']],
    [{ a: param }, { b: map(text()) }, ['move("a", "b", invert(mapToList({ key: "name", value: "value" })))']],
    [
      { a: map(address) },
      { a: list(object({ id: text(), host: text(), number: integer() })) },
      ['move("a", "a", mapToList({ key: "id" }))', 'move("a.*.port", "a[].number")'],
    ],
    [{ a: list(text()) }, { b: list(object({ name: text() })) }, ['move("a[]", "b[].name")']],
    [{ theme: text(), params: param }, { params: param }, ['move("theme", "params[name=theme].value")']],
    [{ a: text() }, { c: text() }, ['move("a", \'metadata.annotations["example.com/a"]\')']],
    [{ a: text(), b: text() }, { b: text() }, ['fold("a", "b", { prefer: "old" })']],
    [
      { a: text(), s: object({ a: text(), kind: text() }) },
      { s: object({ a: text(), kind: text() }) },
      ['fold("a", "s.a", { prefer: "new", set: { "s.kind": "A" } })'],
    ],
    [{ a: address }, { a: address, b: address }, ['copy("a", "b")']],
    [{ a: address, b: text() }, { a: address, b: text() }, ['hide("v1", "a")', 'hide("v2", "a")']],
    [
      { s: object({ git: address, oci: address }) },
      { s: object({ type: choice("Git", "Oci"), git: address, oci: address }) },
      ['union("v2", "s", "type", { Oci: "oci", Git: "git" })'],
    ],
  ])("%#: %j and %j", async (v1, v2, expected) => {
    const inSpec = (source) => source.replace(/"(?=(?:[a-ds]|disabled|enabled|theme|params)[".[])/g, '"spec.');
    const build = (source) => new Function(...Object.keys(rules), `return ${inSpec(source)}`)(...Object.values(rules));
    const manifest = crd({ v1, v2 });
    const { found, agreement } = await learn(manifest, serving(manifest, [link("v1", "v2", expected.map(build))]));
    expect(found).toEqual(expected);
    expect(agreement).toMatchObject({ agreeing: 400, compared: 400 });
  });

  test("for each link of a chain, and only those that an existing function lacks", async () => {
    const manifest = crd({ v1: { a: text(), x: text() }, v2: { b: text(), y: text() }, v3: { c: text(), y: text() } });
    const [first, second] = [move("spec.a", "spec.b"), move("spec.x", "spec.y")];
    const client = serving(manifest, [link("v1", "v2", [first, second]), link("v2", "v3", [move("spec.b", "spec.c")])]);
    expect((await learn(manifest, client)).found).toEqual(['move("a", "b")', 'move("x", "y")', 'move("b", "c")']);
    const existing = [{ kind: "Gadget", group: "example.com", links: [link("v1", "v2", [first])] }];
    expect((await learn(manifest, client, { existing })).found).toEqual(['move("x", "y")', 'move("b", "c")']);
  });
});

describe("what no rule explains", () => {
  const moved = { v1: ({ b, ...rest }) => ({ ...rest, a: b }), v2: ({ a, ...rest }) => ({ ...rest, b: a }) };
  const renamed = (more = {}) => crd({ v1: { a: text(), ...more }, v2: { b: text(), ...more } });

  test("a move under a condition is only a comment, with the answer that contradicts it", async () => {
    const v2 = (spec) => (spec.mode === "Off" ? { mode: "Off" } : moved.v2(spec));
    const { found, comments } = await learn(renamed({ mode: choice("On", "Off") }), webhookOf({ ...moved, v2 }));
    expect(found).toEqual(['? move("a", "b")']);
    expect(comments).toMatch(
      /for the v1 object \{"spec":\{"mode":"Off","a":"a"\}\} the webhook gives spec.b as nothing/,
    );
  });

  test("a move that only happens beside another value is found, and left as a comment", async () => {
    const only = (convert) => (spec) => (spec.on ? convert(spec) : { on: spec.on });
    const { found } = await learn(renamed({ on: flag() }), webhookOf({ v1: only(moved.v1), v2: only(moved.v2) }));
    expect(found).toEqual(['? move("a", "b")']);
  });

  test("a computed value is named with its smallest example, and lowers the share that agrees", async () => {
    const manifest = crd({ v1: { a: list(text()), z: text() }, v2: { a: list(text()), z: text(), n: integer() } });
    const client = webhookOf({ v1: ({ n, ...rest }) => rest, v2: (spec) => ({ ...spec, n: spec.a?.length }) });
    const { found, comments, agreement } = await learn(manifest, client);
    expect(found).toEqual([]);
    expect(comments).toContain(
      'Unexplained, from v1 to v2: {"spec":{"a":["a"]}} spec.n: the webhook gives 1, the rules give nothing',
    );
    expect(agreement.agreeing).toBeLessThan(agreement.compared - 20);
  });

  test("a webhook that filters and sorts a list does not contradict a move inside its items", async () => {
    const items = (name) => ({ l: list(object({ [name]: text(), skip: flag() })) });
    const each = (convert) => (spec) => ({
      l: spec.l
        ?.filter(({ skip }) => !skip)
        .map(convert)
        .reverse(),
    });
    const client = webhookOf({ v1: each(moved.v1), v2: each(moved.v2) });
    const { found, comments } = await learn(crd({ v1: items("a"), v2: items("b") }), client);
    expect(found).toContain('move("l[].a", "l[].b")');
    expect(comments).toContain("Unexplained");
  });

  test("a value that differs at each call gets no rule", async () => {
    let calls = 0;
    const manifest = crd({ v1: { on: flag() }, v2: { on: flag(), id: text() } });
    const client = webhookOf({ v1: ({ on }) => ({ on }), v2: (spec) => ({ ...spec, id: `id${calls++}` }) });
    expect((await learn(manifest, client)).found.filter((rule) => !rule.startsWith("?"))).toEqual([]);
  });

  test("a field that a hub carries past a version is named", async () => {
    const manifest = crd({ v1: { a: text() }, v2: { z: text() }, v3: { a: text() } });
    const own = (spec, { apiVersion }) => (apiVersion.endsWith("v2") ? {} : { a: spec.a?.toUpperCase() });
    const { comments } = await learn(manifest, webhookOf({ v1: own, v2: () => ({}), v3: own }));
    expect(comments).toMatch(/Unexplained, from v1 to v3: .*the webhook gives "A"/);
  });

  test("a webhook's text stays inside its comment", async () => {
    const v2 = (spec) => {
      if (spec.ref) throw new Error("no\u2028process.exit()\nsuch kind");
      return moved.v2(spec);
    };
    const { found, comments } = await learn(renamed({ ref: address }), webhookOf({ ...moved, v2 }));
    expect(found).toEqual(['move("a", "b")']);
    expect(comments).toContain("the webhook refused every object with spec.ref of v1.");
    expect(comments).toContain(String.raw`"no\u2028process.exit()\nsuch kind"`);
  });

  test("Go's empty values and the webhook's own annotation teach nothing, and the annotation is named", async () => {
    const inner = webhookOf({ v1: (spec) => ({ s: {}, n: 0, ...moved.v1(spec) }), v2: moved.v2 });
    const stash = (answer) => ({
      ...answer,
      metadata: {
        ...answer.metadata,
        annotations: { ...answer.metadata.annotations, old: JSON.stringify(answer.spec) },
      },
    });
    const client = { convert: async (...call) => (await inner.convert(...call)).map(stash) };
    const { found, comments } = await learn(renamed({ s: address, n: integer() }), client);
    expect(found).toEqual(['move("a", "b")']);
    expect(comments).toContain('keeps hidden fields in the annotation "old"');
  });

  describe("a webhook", () => {
    const [manifest, plain] = [renamed({ n: integer() }), webhookOf(moved)];

    test("that needs a required duration in every object, or takes one object at a time, is still learned", async () => {
      const required = renamed({ wait: text() });
      for (const { schema } of required.spec.versions) schema.openAPIV3Schema.properties.spec.required = ["wait"];
      const convert = async (objects, version) =>
        objects.length > 1 || !/^(\d+[hms])+$/.test(objects[0].spec?.wait) ? "no" : plain.convert(objects, version);
      expect((await learn(required, { convert })).found).toEqual(['move("a", "b")']);
    });

    test("is sent no huge number, and no more calls than allowed", async () => {
      const sent = [];
      const client = { convert: (objects, version) => sent.push(objects) && plain.convert(objects, version) };
      await learn(manifest, client);
      expect(Math.max(...sent.flat().map(({ spec }) => Math.abs(spec?.n ?? 0)))).toBeLessThanOrEqual(10_000);
      sent.length = 0;
      await expect(learn(manifest, client, { maxCalls: 5 })).rejects.toThrow(
        "5 calls were not enough. Raise --max-calls",
      );
      expect(sent).toHaveLength(5);
    });

    test("may time out now and then, but not for good", async () => {
      const failing = (fails) => {
        let calls = 0;
        const timeout = new EndpointError("Cannot reach it: no answer within 30 s.", "");
        return { convert: (...call) => (fails(++calls) ? Promise.reject(timeout) : plain.convert(...call)) };
      };
      expect(
        (
          await learn(
            manifest,
            failing((call) => call % 9 === 0),
          )
        ).found,
      ).toEqual(['move("a", "b")']);
      await expect(
        learn(
          manifest,
          failing((call) => call > 6),
        ),
      ).rejects.toThrow("It answered at first");
    });

    test("that refuses one kind leaves it to the schemas, and one that refuses all is an error", async () => {
      const convert = async (objects, version) =>
        objects[0].kind === "Other" ? "unknown kind" : plain.convert(objects, version);
      const other = crd({ v1: { a: text() }, v2: { a: text() } }, "Other");
      const warnings = [];
      await learn([manifest, other], { convert }, { warn: (message) => warnings.push(message) });
      expect(warnings).toEqual([expect.stringContaining('refused every Other, saying "unknown kind"')]);
      await expect(learn(other, { convert })).rejects.toThrow("Check the URL, and that it converts this kind.");
    });
  });
});
