// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are envsubst's placeholders
import { apiGroup, conversion, enumMap, fill, link, move, yamlText } from "crdshift";
import { describe, expect, test } from "vitest";
import { parseDocuments } from "../../src/files/read.ts";
import { convertText } from "../../src/manifests/convert-text.ts";
import { crd, integer, object, text } from "../scaffold/schemas.ts";
import { gadgets, head } from "./gadgets.ts";
import reports from "./repository/function/index.ts";

/** Converts as the command does without a flag. */
async function convert(source, settings = {}, found = false) {
  const result = await convertText(
    source,
    "f.yaml",
    { conversions: [gadgets, ...reports], to: "v2", ...settings },
    found,
  );
  const told = (level) => result.messages.filter((one) => one.level === level).map((one) => one.text);
  return {
    ...result,
    spec: result.values[0]?.spec,
    errors: told("error"),
    warnings: told("warning"),
    notes: told("note"),
  };
}

const report = (spec) => `${head("v1").replace("Gadget", "Report")}spec:\n${spec.replace(/^(?=.)/gm, "  ")}\n`;
const gadget = (spec, version = "v1") => `${head(version)}spec: ${spec}\n`;

test("a null in a field that is not nullable is absent before any rule sees it", async () => {
  const { spec, notes } = await convert(report("image: a\nenabled:"));
  expect(spec).toEqual({ image: "a" });
  expect(notes).toEqual([expect.stringMatching(/^f.yaml:7: .*spec.enabled has no value/)]);
});

test("a default that differs between the versions is refused, unless the manifest has the value", async () => {
  const sizes = crd({ v1: { size: integer({ default: 1 }) }, v2: { count: integer({ default: 3 }) } });
  const conversions = [conversion(sizes, [link("v1", "v2", [move("spec.size", "spec.count")])])];
  expect((await convert(gadget("{}"), { conversions })).errors).toEqual([
    expect.stringContaining("spec.count would change"),
  ]);
  expect((await convert(gadget("{size: 1}"), { conversions })).messages).toEqual([]);
});

describe("without a flag, no annotation is written", () => {
  const defaults = crd({ v1: { a: text(), tier: text({ default: "low" }) }, v2: { a: text() } });
  const conversions = [conversion(defaults, [link("v1", "v2")])];
  const codecs = conversion(
    crd({ v1: { c: text(), api: text() }, v2: { c: object({ a: text(), d: text() }), group: text() } }),
    [
      link("v1", "v2", [
        move("spec.c", "spec.c", yamlText()),
        move("spec.api", "spec.group", apiGroup()),
        fill("v2", "spec.group", "apps"),
      ]),
    ],
  );

  test.each([
    ["a spelling", gadget("{checks: [{timeout: 90m}]}"), {}],
    ["an empty text", gadget('{legacy: ""}'), {}],
    ["a field that moved to its successor", gadget("{oldImage: a}"), {}],
    ["a null in YAML text", gadget('{c: "a: b\\nd:"}'), { conversions: [codecs] }],
    ["the version in an apiVersion", gadget("{api: apps/v1}"), { conversions: [codecs] }],
    ["a default", gadget("{a: b, tier: low}"), { conversions }],
    ["the order of a map", gadget("{args: [{name: b, value: b}, {name: a, value: a}]}", "v2"), { to: "v1" }],
  ])("%s is dropped with a note", async (_, source, settings) => {
    const result = await convert(source, settings);
    expect(result).toMatchObject({ errors: [], warnings: [], text: expect.not.stringContaining("annotations") });
    expect(result.notes[0]).toContain("was dropped");
  });

  test.each([
    ["spec.legacy", "{legacy: SECRET}", {}],
    ["spec.checks[0].timeout", "{checks: [{timeout: 1500ms}]}", {}],
    ["spec.targets", "{targets: [{host: a}, {host: SECRET}]}", {}],
    ["spec.oldImage", "{oldImage: SECRET, image: b}", {}],
    ["spec.tier", "{tier: SECRET}", { conversions }],
  ])("the value of %s is refused, with the ways out", async (path, spec, settings) => {
    const { errors, text } = await convert(gadget(spec), settings);
    expect(errors).toEqual([expect.stringContaining(`f.yaml:5: Gadget g: v2 cannot hold the value of ${path}.`)]);
    expect(errors[0]).toMatch(/Stay on v1.*--field-manager.*--no-preserve.*--preserve/);
    expect(errors[0]).not.toContain("SECRET");
    expect(text).toBe(gadget(spec));
  });

  test("annotations of an earlier run go if they hold a spelling, and are refused if they hold a value", async () => {
    const earlier = async (spec) => (await convert(gadget(spec), { preserve: true })).text;
    const [spelt, held] = [await earlier("{checks: [{timeout: 90m}]}"), await earlier("{legacy: a}")];
    expect(spelt).toContain("preserved.crdshift.dev");
    expect(await convert(spelt)).toMatchObject({ errors: [], text: expect.not.stringContaining("annotations") });
    expect((await convert(held)).errors).toEqual([
      expect.stringContaining("only our annotations hold spec.legacy of v1"),
    ]);
    expect((await convert(held, { preserve: false })).text).not.toContain("annotations");
    expect((await convert(held, { to: "v1" })).spec).toEqual({ legacy: "a" });
  });
});

describe("a placeholder", () => {
  test("that is only moved keeps its text and its quotes, whatever its field's type", async () => {
    const result = await convert(
      report('schedule: "{{ .Values.s }}"\nreplicas: ${N}\nargs:\n  a: "${A}"\n  b: ${B:-x}'),
    );
    expect(result).toMatchObject({ errors: [], warnings: [] });
    for (const line of ['    schedule: "{{ .Values.s }}"', "    replicas: ${N}", 'value: "${A}"', "value: ${B:-x}"]) {
      expect(result.text).toContain(`${line}\n`);
    }
  });

  test.each([
    'timeout: "{{ .Values.t }}"',
    "timeout: ${T}",
    "timeout: ${T}s",
    "enabled: ${ON}",
    "steps: ${STEPS}",
    "args: ${ARGS}",
    "${FIELD}: 1",
  ])("is refused in %s", async (line) => {
    const { errors, text } = await convert(report(line), { preserve: false });
    expect(errors).toEqual([expect.stringMatching(/^f.yaml:6: .* holds a placeholder/)]);
    expect(text).toBe(report(line));
  });

  test("inside YAML text is carried along, unless it stands for the text or would change its quotes", async () => {
    const open = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
    const configs = crd({ v1: { c: text() }, v2: { c: open } });
    const conversions = [conversion(configs, [link("v1", "v2", [move("spec.c", "spec.c", yamlText())])])];
    const inText = (line) => convert(gadget(`\n  c: |\n    ${line}`), { conversions });
    expect(await inText("port: ${PORT}")).toMatchObject({
      errors: [],
      text: expect.stringContaining("port: ${PORT}\n"),
    });
    expect((await inText("${CONFIG}")).errors).toEqual([expect.stringContaining("holds a placeholder")]);
    expect((await inText('port: "${PORT}"')).errors).toEqual([expect.stringContaining("gain or lose its quotes")]);
  });

  test("is refused under a table that no stand-in is in, and is text with --rendered", async () => {
    const modes = crd({ v1: { mode: text(), in: object({}) }, v2: { mode: text() } });
    const conversions = [
      conversion(modes, [link("v1", "v2", [move("spec.mode", "spec.mode", enumMap({ old: "New" }))])]),
    ];
    const source = gadget('{mode: "${MODE}"}');
    expect((await convert(source, { conversions })).errors).toHaveLength(1);
    expect(await convert(source, { conversions, rendered: true })).toMatchObject({
      errors: [],
      spec: { mode: "${MODE}" },
    });
  });
});

describe("a template", () => {
  test.each([
    ["in comments", "# {{ if .Values.on }}\nschedule: a\n# {{ end }}\nimage: b", 6],
    ["of ytt", "image: b\n#@ if data.values.on:\nschedule: a\n#@ end", 7],
    ["that ends in another field", 'image: "b{{ if .Values.on }}"\nschedule: "a{{ end }}"', 6],
    ["that indents", "schedule: |\n  {{- .Values.s | nindent 4 }}", 7],
  ])("with an action %s is left alone, with the cause", async (_, spec, line) => {
    const { errors, text } = await convert(report(spec));
    expect(errors).toEqual([expect.stringContaining(`f.yaml:${line}: this is a template`)]);
    expect(text).toBe(report(spec));
  });

  test("inside one text is only text", async () => {
    const { errors, spec } = await convert(
      report("schedule: |\n  {{ range .Alerts }}\n  name: {{ .Name }}\n  {{ end }}"),
    );
    expect(errors).toEqual([]);
    expect(spec.run.schedule).toContain("{{ range .Alerts }}");
  });

  const wrapped = (body) => `{{ if .Values.on }}\n# One.\n# Two.\n# Three.\n# Four.\n${body}{{ end }}\n`;

  test("that opens with an action and a comment is called one", () => {
    expect(() => parseDocuments(wrapped(report("image: a")), "f.yaml")).toThrow(
      "f.yaml:1: this is a Helm or Go template",
    );
  });

  test("in a folder is passed over, unless it may hold an object of an old version", async () => {
    expect((await convert(wrapped("apiVersion: v1\nkind: Secret\n"), {}, true)).messages).toEqual([]);
    expect((await convert(wrapped(gadget("{}", "v2")), {}, true)).messages).toEqual([]);
    await expect(convert(wrapped(gadget("{}")), {}, true)).rejects.toThrow("template");
    await expect(convert(wrapped("apiVersion: {{ .Values.v }}\nkind: Gadget\n"), {}, true)).rejects.toThrow("template");
  });
});

test("a file that SOPS encrypted is left alone: refused if it needs converting, and warned of if nobody can tell", async () => {
  const value = "ENC[AES256_GCM,data:AAAA,iv:AAAA,tag:AAAA,type:str]";
  const encrypted = (body) => `${body}sops:\n  mac: ${value}\n`;
  expect((await convert(encrypted(report("image: a")))).errors).toEqual([
    expect.stringContaining("encrypted with SOPS"),
  ]);
  expect((await convert(encrypted(gadget(`\n  mode: ${value}`, "v2")))).messages).toEqual([]);
  expect((await convert(encrypted(`kind: ${value}\n`))).warnings).toEqual([
    expect.stringContaining("its kind is encrypted"),
  ]);
});
