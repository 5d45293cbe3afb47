import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseDocuments } from "../../src/files/read.ts";
import { crdshift, ROOT, tempFolder } from "../support/cli.ts";
import { callsIn } from "../support/commands.ts";

const page = readFileSync(join(ROOT, "docs/zod.md"), "utf8");
const block = (language) => new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "ms").exec(page)[1];

test("the manual's function is one file, and the command beside it prints its CRD", async () => {
  const cwd = tempFolder({ "functions/queues/index.ts": block("ts") });
  const { status, stdout, stderr } = await crdshift(callsIn(block("sh"))[0], { cwd });
  expect(status, stderr).toBe(0);
  expect(parseDocuments(stdout, "stdout")[0].value).toMatchObject({
    metadata: { name: "queues.example.com" },
    spec: {
      conversion: { strategy: "Webhook" },
      versions: [
        { name: "v1alpha1", storage: false },
        { name: "v1", storage: true, additionalPrinterColumns: [{ name: "Depth", type: "integer" }] },
      ],
    },
  });
});
