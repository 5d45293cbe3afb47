import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { canonicalJson, parseJson } from "../../src/core/json/text.ts";
import { parseDocuments } from "../../src/files/read.ts";
import { stringifyYaml } from "../../src/files/write.ts";
import { AWKWARD_STRINGS, KUBECTL_CASES } from "../files/kubectl-cases.ts";
import { convert, gadgets, head } from "../manifests/gadgets.ts";
import { styledGadgets } from "../manifests/styled.ts";
import { run, tempFolder } from "../support/cli.ts";
import { kubernetesBin } from "../support/cluster.ts";

const HEAD = "apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: thing}\n";

/** What kubectl makes of these documents, less their heads. It asks no server. */
async function kubectlReads(bodies: string[], prefix = HEAD) {
  const kubeconfig = join(tempFolder({ config: "" }), "config");
  const args = [
    "--kubeconfig",
    kubeconfig,
    "--server=https://127.0.0.1:1",
    "label",
    "--local",
    "-f-",
    "read=yes",
    "-ojson",
  ];
  const input = bodies.map((body) => `${prefix}${body}\n`).join("---\n");
  const { stdout, stderr } = await run(join(await kubernetesBin(), "kubectl"), args, { input });
  expect(stderr).toBe("");
  return stdout.split(/^(?=\{)/m).map((text) => {
    const { apiVersion, kind, metadata, ...body } = parseJson(text);
    return canonicalJson(body);
  });
}

test("kubectl reads each case of our reader's tests as those tests expect", async () => {
  const read = await kubectlReads(KUBECTL_CASES.map(([, yaml]) => yaml));
  expect(read).toEqual(KUBECTL_CASES.map(([, , value]) => canonicalJson(value)));
});

test("kubectl reads back what we write", async () => {
  const values = [
    ...KUBECTL_CASES.map(([, yaml]) => parseDocuments(yaml, "case")[0].value),
    ...AWKWARD_STRINGS.map((text) => ({ spec: Object.fromEntries([[text, [text, { text }]]]) })),
  ];
  expect(await kubectlReads(values.map(stringifyYaml))).toEqual(values.map(canonicalJson));
});

test("kubectl reads a converted manifest as the conversion of what it read before", async () => {
  const quirks = `${head("v1")}spec:\n  mode: 0644\n  enabled: yes\n  script: "no"\n  args: {matchType: =, "y": "0644"}\n`;
  // kubectl takes an unescaped line separator for a line break and our reader does not, as the manual says.
  const styles = styledGadgets("v1").filter((text) => !/[\u0085\u2028\u2029]/.test(text));
  const sources = [quirks, ...fc.sample(styles, { seed: 2, numRuns: 150 })];
  const converted = await Promise.all(sources.map(async (source) => (await convert(source)).text));
  const expected = (await kubectlReads(sources, "")).map((text) => {
    const { apiVersion, kind, metadata, ...body } = gadgets.convert(
      { apiVersion: "example.com/v1", kind: "Gadget", ...parseJson(text) },
      "v2",
    );
    return canonicalJson(body);
  });
  expect(await kubectlReads(converted, "")).toEqual(expected);
  expect(parseJson(expected[0]).spec).toMatchObject({ mode: 420, enabled: true, run: { script: "no" } });
});
