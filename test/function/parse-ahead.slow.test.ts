import { availableParallelism } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
// Threads run only the built code.
import { parsedAhead } from "../../dist/src/function/parse-ahead.js";
import { crdSources } from "../../src/files/crds.ts";
import { crdshift, tempFolder } from "../support/cli.ts";

const crdText = (letter) => `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: ${letter}s.example.com }
spec:
  group: example.com
  scope: Namespaced
  names: { kind: ${letter.toUpperCase()}, plural: ${letter}s }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: ${"word ".repeat(450_000)}
          properties: { __proto__: { type: integer, default: 9007199254740993 } }
`;
const large = () => Object.fromEntries([..."abcd"].map((letter) => [`crds/${letter}.yaml`, crdText(letter)]));

test("what is parsed ahead equals what is parsed on demand, and an unwanted file is left alone", async () => {
  const sources = crdSources([join(tempFolder(large()), "crds")]);
  const steps = [];
  const ahead = await parsedAhead(
    sources,
    (text) => steps.push(text),
    (source) => !source.mayDefine("bs"),
  );
  expect(steps).toEqual(availableParallelism() > 1 ? [1, 2, 3].map((done) => `reading CRDs: ${done} of 3`) : []);
  expect(ahead[1]).toBe(sources[1]);
  expect(ahead.map((source) => source.crds())).toEqual(sources.map((source) => source.crds()));
});

test("a fault in one of many large files is named with its line", async () => {
  const cwd = tempFolder({ ...large(), "crds/c.yaml": crdText("c").replace("  scope", "\tscope") });
  expect(await crdshift(["generate", "crds", "--out", "."], { cwd })).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/crds\/c.yaml:6.*tab/),
  });
});
