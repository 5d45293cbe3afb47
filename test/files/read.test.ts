import { symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { describe, expect, test } from "vitest";
import { readCrds } from "../../src/files/crds.ts";
import { listFiles, MAX_FILE_BYTES, parseDocuments, readDocuments, readEncodedText } from "../../src/files/read.ts";
import { tempFolder } from "../support/cli.ts";
import { KUBECTL_CASES } from "./kubectl-cases.ts";

const values = (text) => parseDocuments(text, "f.yaml").map(({ value }) => value);
const saved = (content) => join(tempFolder({ "f.yaml": content }), "f.yaml");

describe("YAML is read as kubectl reads it", () => {
  test.each(KUBECTL_CASES)("%s", (_, yaml, value) => expect(values(yaml)).toEqual([value]));
});

describe("files as people save them", () => {
  const clean = "a: é 日本 \uFFFD\nb: |\n  one\n  two\n---\nc: 1\n";
  const crlf = clean.replaceAll("\n", "\r\n");
  const forms = {
    CRLF: Buffer.from(crlf),
    "a byte-order mark": Buffer.from(`\uFEFF${clean}`),
    "UTF-16 from PowerShell": Buffer.from(`\uFEFF${crlf}`, "utf16le"),
    "big-endian UTF-16": Buffer.from(`\uFEFF${clean}`, "utf16le").swap16(),
  };

  test.each(Object.entries(forms))("%s reads like a clean file, and can be saved in the same form", (_, bytes) => {
    const { text, encode } = readEncodedText(saved(bytes));
    expect(text).toBe(clean);
    expect(encode(text)).toEqual(bytes);
  });

  test("a mark in the middle of joined files is not taken for part of a key", () => {
    expect(readDocuments(saved("a: 1\n---\n\uFEFFb: 2\n"))[1].value).toEqual({ b: 2 });
  });

  test("empty documents are skipped, and each other one knows its line", () => {
    expect(parseDocuments("---\n---\n# nothing\n---\n\na: 1\n...\n---\nnull\n--- # more\nb: 2\n---\n", "f")).toEqual([
      { value: { a: 1 }, line: 6 },
      { value: { b: 2 }, line: 11 },
    ]);
  });

  test("JSON may be indented with tabs and hold several values", () => {
    expect(parseDocuments('{\n\t"a": 9007199254740993, "b": "\\/\\"}"\n}\n{"a": "yes"}', "f")).toEqual([
      { value: { a: 9007199254740993n, b: '/"}' }, line: 1 },
      { value: { a: "yes" }, line: 4 },
    ]);
  });

  test.each(["__proto__: {a: 1}", '{"__proto__": {"a": 1}}', "<<: {__proto__: {a: 1}}"])("%s is an own key", (text) => {
    const [value] = values(text);
    expect(Object.entries(value)).toEqual([["__proto__", { a: 1 }]]);
    expect(Object.getPrototypeOf(value)).toBe(Object.prototype);
  });

  test("braces inside quotes and descriptions are text, not a template", () => {
    expect(values("a: '{{ .A }}'\nb: |\n  {{ .B }}\nc: x {{ .C }}")).toEqual([
      { a: "{{ .A }}", b: "{{ .B }}\n", c: "x {{ .C }}" },
    ]);
  });
});

describe("a file that cannot be read gets its place and cause", () => {
  const levels = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`);
  test.each([
    ["a template value", "a: 1\nb: {{ .Values.b }}", /f.yaml:2: .*Helm/],
    ["a template condition", "{{- if .Values.on }}\na: 1\n{{- end }}", /f.yaml:1: .*Helm/],
    ["a template include", 'a:\n  b: 1\n  {{- include "x" . | nindent 2 }}\nc: 1', /f.yaml:3: .*Helm/],
    ["a template in a name", "a: 1\nname: {{ .Release.Name }}-x", /f.yaml:2: .*Helm/],
    ["a template with quotes in quotes", 'a: "{{ include "x" . }}"', /f.yaml:1: .*Helm/],
    ["a template inside a block scalar", "a: |\n  x\n{{ .Files.Get 1 | indent 2 }}\nb: 1", /f.yaml:3: .*Helm/],
    ["a duplicate key", "a: 1\nb:\n  c: 1\n  'c': 2", /f.yaml:4: duplicate key "c"/],
    ["a duplicate key in JSON", '{"a": {"b": 1,\n"\\u0062": 2}}', /f.yaml:2: duplicate key "b"/],
    ["an alias bomb", ["a0: &a0 x", ...levels].join("\n"), /f.yaml:\d+: .*alias bomb/],
    ["a bomb of long text", `a: &a ${"x".repeat(1e6)}\nb: [${Array(99).fill("*a")}]`, /f.yaml:2: .*alias bomb/],
    ["an alias inside its anchor", "a: &a\n  b: *a", /f.yaml:2: .*inside its own anchor/],
    ["an alias without an anchor", "host: *.example.com", /f.yaml:1: .*in quotes/],
    ["a no-break space", "a: 1\nb:\u00a0c\nd: 1", /f.yaml:2: .*no-break space/],
    ["a tab", "a:\n\tb: 1", /f.yaml:2: .*tab/],
    ["a merge conflict", "a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> other", /f.yaml:2: .*merge conflict/],
    ["infinity", "a: .inf", /f.yaml:1: JSON has no infinity/],
    ["deep YAML", `a: ${"[".repeat(1e5)}`, /f.yaml:1: .*500 levels/],
    ["deep JSON", "[".repeat(1e5) + "]".repeat(1e5), /f.yaml:1: .*500 levels/],
    ["cut-off JSON", '{"a": {\n"b": 1', /f.yaml:2: this is not valid YAML/],
    ["Latin-1", Buffer.from("a: 1\nb: caf\xe9\n", "latin1"), /f.yaml:2: .*not valid UTF-8/],
    ["UTF-16 without a mark", Buffer.from("a: 1\n", "utf16le"), /f.yaml:1: .*UTF-16 without a byte-order mark/],
    ["cut-off UTF-16", Buffer.from("\uFEFFa: 1\nb: 2", "utf16le").subarray(0, -1), /f.yaml:2: .*not valid UTF-16LE/],
    ["a Markdown fence", "Apply this:\n\n```yaml\na: 1\n```\n", /f.yaml:3: .*Markdown/],
    ["a Markdown fence of tildes", "~~~yaml\na: 1\n~~~\n", /f.yaml:1: .*Markdown/],
    ["a fault beside a description with a fence", "a: |\n  ```\n  x\n  ```\nb: 'c", /f.yaml:5: this is not valid YAML/],
    ["a binary file", Buffer.from([0x1f, 0x8b, 8, 0, 0, 0]), /f.yaml:1: .*not valid UTF-8/],
    ["an oversized file", Buffer.alloc(MAX_FILE_BYTES + 1, "#"), /f.yaml: too large.* 16 MiB/],
  ])("%s", (_, content, message) => expect(() => readDocuments(saved(content))).toThrow(message));

  test("a missing file", () => {
    expect(() => readCrds(["no/such.yaml"])).toThrow("no/such.yaml: no such file or folder.");
  });

  test("the message holds no value of the file", () => {
    const secrets = ["|hunter2\n  x", '"x" hunter2', "!!int hunter2", "*hunter2", "!h!hunter2 x", "!hunter2!"];
    for (const secret of [...secrets, '"\\Uhunter2x"', '"\\hunter2"', "!<hunter2", "@hunter2", "x: hunter2"]) {
      expect(() => values(`a: ${secret}`)).toThrow(/^f.yaml:1: (?!.*(?:hunter2|\\h|@))/);
    }
  });
});

test("a folder gives its YAML and JSON files once each and sorted, also through a loop of links", () => {
  const names = ["b.yml", "a/z.JSON", "a.yaml", "notes.md", ".git/x.yaml", "node_modules/x.json"];
  const folder = tempFolder(Object.fromEntries(names.map((name) => [name, ""])));
  symlinkSync(folder, join(folder, "loop"));
  const listed = listFiles([folder, join(folder, "b.yml"), join(folder, "notes.md")]);
  expect(listed.map((file) => relative(folder, file))).toEqual(["a/z.JSON", "a.yaml", "b.yml", "notes.md"]);
});

test("CRDs are found among other documents and in lists, beside files that are not YAML", () => {
  const crd = (name) =>
    `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: ${name}}}`;
  const folder = tempFolder({
    "all.yaml": `kind: Namespace\n---\n${crd("a")}\n---\n{apiVersion: v1, kind: List, items: [${crd("b")}, 3]}\n`,
    "deployment.yaml": "{{- if .Values.on }}",
  });
  const file = join(folder, "all.yaml");
  expect(readCrds([folder])).toMatchObject(["a", "b"].map((name) => ({ manifest: { metadata: { name } }, file })));
});
