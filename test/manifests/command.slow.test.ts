import { chmodSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseJson } from "../../src/core/json/text.ts";
import { crdshift, ROOT, tempFolder } from "../support/cli.ts";
import { newProject } from "../support/new-project.ts";

const USERS = join(ROOT, "functions/users");
const user = (version, spec) =>
  `apiVersion: example.com/${version}\nkind: CustomUser\nmetadata:\n  name: a\nspec:\n${spec}`;
const V1 = user("v1", "  username: 'é' # login\n");
const V3 = user("v3", "  user: 'é' # login\n");
const OTHER = "apiVersion: v1\nkind:   ConfigMap # mine\ndata: {big: 9007199254740993}\n";
const convert = (folder, args, input?) => crdshift(["convert", USERS, ...args], { cwd: folder, input });
const utf16 = (text) => Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`, "utf16le");

test("files, folders and standard input print as one stream, without empty documents", async () => {
  const json =
    '{"apiVersion": "example.com/v2", "kind": "CustomUser", "metadata": {"name": "a"}, "spec": {"user": "no"}}';
  const folder = tempFolder({
    "a.yaml": `---\n---\n# note\n---\n${V1}---\n`,
    "more/b.json": json,
    "more/c.yml": OTHER.trim(),
  });
  expect(await convert(folder, ["a.yaml", "more", "-", "--to", "v3"], utf16(V1))).toEqual({
    status: 0,
    stdout: [`# note\n${V3}`, user("v3", '  user: "no"\n'), OTHER, V3].join("---\n"),
    stderr: "",
  });
});

test("in JSON one object prints as itself, and several as a List with exact integers", async () => {
  const print = async (input) =>
    parseJson((await convert(ROOT, ["-", "--to=example.com/v3", "-o", "json"], input)).stdout);
  const one = { apiVersion: "example.com/v3", kind: "CustomUser", metadata: { name: "a" }, spec: { user: "é" } };
  expect(await print(V1)).toEqual(one);
  expect(await print(`${V1}---\n${OTHER}`)).toEqual({
    apiVersion: "v1",
    kind: "List",
    items: [one, { apiVersion: "v1", kind: "ConfigMap", data: { big: 9007199254740993n } }],
  });
});

test("--write keeps each file's encoding, and does not touch one that needs no change", async () => {
  const folder = tempFolder({ "a.yaml": utf16(`---\n${V1}---\n---\n${OTHER}`), "b.yaml": OTHER });
  const before = statSync(join(folder, "b.yaml")).ino;
  expect(await convert(folder, [".", "--to", "v3", "--write"])).toEqual({
    status: 0,
    stdout: "",
    stderr: "Wrote a.yaml\n",
  });
  expect(readFileSync(join(folder, "a.yaml"))).toEqual(utf16(`---\n${V3}---\n---\n${OTHER}`));
  expect(statSync(join(folder, "b.yaml")).ino).toBe(before);
});

test("--write changes no file if any fails, and names every fault", async () => {
  const folder = tempFolder({ "a.yaml": V1, "b.yaml": user("v7", "  user: a\n"), "c.yaml": "a: {{ .Values.a }}\n" });
  const { status, stderr } = await convert(folder, [".", "--to", "v3", "--write"]);
  expect(status).toBe(1);
  expect(stderr).toMatch(/^b.yaml:1: .*v7.*\nc.yaml:1: .*Helm.*\nNo file was changed. --skip-refused .*\n$/);
  expect(readFileSync(join(folder, "a.yaml"), "utf8")).toBe(V1);
  expect(readdirSync(folder)).toHaveLength(3);
});

test("--strict fails on an unknown field", async () => {
  const outcome = await convert(ROOT, ["-", "--to", "v3", "--strict"], user("v1", "  usrname: a\n"));
  expect(outcome).toMatchObject({ status: 1, stdout: "", stderr: expect.stringMatching(/^<stdin>:6: .*usrname/) });
});

test("--strict fails on a result that the version refuses, and a function without its CRDs still converts", async () => {
  const backup = "apiVersion: example.com/v1beta1\nkind: Backup\nspec:\n  volumes:\n  - path: /data\n";
  const args = ["convert", join(ROOT, "functions/backups"), "-", "--to", "v1", "--strict"];
  expect(await crdshift(args, { input: backup })).toEqual({
    status: 1,
    stdout: "",
    stderr:
      "<stdin>:5: warning: Backup: spec.volumes[0].name is required, so v1 would refuse the object.\nNothing was converted.\n",
  });
  expect(await crdshift([...args, "--crds", tempFolder()], { input: backup })).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/^The results are not validated. The CRD backups.example.com is not in/),
  });
});

test.each([
  [["-", "--to", "v4"], "only v1, v2, v3"],
  [["-", "--to", "v3", "--write"], "cannot replace standard input"],
])("wrong usage exits with 2: %j", async (args, message) => {
  expect(await convert(ROOT, args, V1)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});

test("comments follow the values that an external hook moves", async () => {
  const hook = `#!/usr/bin/env node
    const fs = require("node:fs");
    const kubernetesCustomResourceConversion = [
      { name: "up", crdName: "customusers.example.com", conversions: [{ fromVersion: "v1", toVersion: "v2" }, { fromVersion: "v2", toVersion: "v3" }] },
    ];
    if (process.argv[2] === "--config") console.log(JSON.stringify({ configVersion: "v1", kubernetesCustomResourceConversion }));
    else {
      const [{ toVersion, review }] = JSON.parse(fs.readFileSync(process.env.BINDING_CONTEXT_PATH, "utf8"));
      const convertedObjects = review.request.objects.map(({ spec, ...rest }) => (
        { ...rest, apiVersion: "example.com/" + toVersion.split("/").pop(), spec: { user: spec.username ?? spec.user } }
      ));
      fs.writeFileSync(process.env.CONVERSION_RESPONSE_PATH, JSON.stringify({ convertedObjects }));
    }`;
  const folder = tempFolder({
    "crds/users.yaml": readFileSync(join(USERS, "crds/customusers.yaml")),
    "hooks/up.cjs": hook,
  });
  chmodSync(join(folder, "hooks/up.cjs"), 0o755);
  expect(await crdshift(["convert", folder, "-", "--to", "v3"], { input: V1 })).toMatchObject({
    status: 0,
    stdout: V3,
  });
});

test("the example of the manual gives the output that it shows", async () => {
  const page = readFileSync(join(ROOT, "docs/manifests.md"), "utf8");
  const [input, stdout] = [...page.matchAll(/^```yaml\n(.*?)^```/gms)].map(([, block]) => block);
  const [, stderr] = /^```text\n(.*?)^```/ms.exec(page);
  const args = /^npx crdshift (convert .*widget.yaml.*)/m.exec(page)[1].split(" ");
  const cwd = newProject(tempFolder({ "widget.yaml": input }));
  expect(await crdshift(args, { cwd })).toEqual({ status: 0, stdout, stderr });
});
