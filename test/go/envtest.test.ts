import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { int32, list, object, short, specs } from "../check/schemas.ts";
import { CLI, ROOT, run } from "../support/cli.ts";
import { kubernetesBin } from "../support/cluster.ts";
import { scratchFolder } from "../support/scratch.ts";

const project = scratchFolder();
const page = readFileSync(join(ROOT, "docs/kubebuilder.md"), "utf8");
const block = (language: string) => new RegExp(`\`\`\`${language}\\n(.*?)\`\`\``, "s").exec(page)[1];

async function succeeds(program: string, args: string[], cwd: string, env = {}) {
  const { status, stdout, stderr } = await run(program, args, { cwd, env });
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

test("the manual's commands, Makefile targets and Go make envtest convert through the function", async () => {
  cpSync(join(ROOT, "test/go/operator"), project, { recursive: true });
  const [bases, conversion] = [join(project, "config/crd/bases"), join(project, "conversion")];
  const target = object({ host: short });
  const widgets = specs({ target: list(target, { maxItems: 1 }) }, { target, retries: int32 });
  // Most projects also have a kind with one version.
  const gadgets = JSON.parse(
    JSON.stringify(specs({}))
      .replaceAll("idget", "adget")
      .replaceAll(/[wW]adget/g, (word) => (word[0] === "w" ? "gadget" : "Gadget")),
  );
  mkdirSync(bases, { recursive: true });
  for (const crd of [widgets, gadgets])
    writeFileSync(join(bases, `example.com_${crd.spec.names.plural}.yaml`), stringify(crd));

  // This checkout stands in for what npm would install.
  mkdirSync(join(conversion, "node_modules/.bin"), { recursive: true });
  symlinkSync(ROOT, join(conversion, "node_modules/crdshift"));
  symlinkSync(CLI, join(conversion, "node_modules/.bin/crdshift"));
  const commands = block("sh")
    .split("\n")
    .filter((line) => !/^(?:mkdir|npm install)/.test(line));
  await succeeds("sh", ["-ec", commands.join("\n")], conversion);

  writeFileSync(join(project, "internal/controller/conversion_test.go"), block("go"));
  writeFileSync(join(project, "Makefile"), `manifests:\ntest: manifests\n\tgo test -count=1 ./...\n\n${block("make")}`);
  const env = { KUBEBUILDER_ASSETS: await kubernetesBin(), GOTOOLCHAIN: "local", USE_EXISTING_CLUSTER: "false" };
  expect(await succeeds("make", ["test"], project, env)).toMatch(/^Passed: 0 errors.*^ok\s+example.com\/operator/ms);
});
