import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { installed } from "../hooks/fixtures.ts";
import { awsEnvironment } from "../support/aws.ts";
import { ROOT, run } from "../support/cli.ts";
import { newProject } from "../support/new-project.ts";
import { scratchFolder } from "../support/scratch.ts";
import { typeErrors } from "../support/typecheck.ts";
import { PAGES } from "./pages.ts";

const scratch = scratchFolder();

/**
 * Each ```ts block is a whole module, in a new project of its page's own. A first line `// path/name.ts` says where.
 * The tutorial has its own test, which follows it in a fresh project.
 */
const EXAMPLES = PAGES.filter(({ file }) => file !== "docs/tutorial.md").flatMap(({ file, blocks }) => {
  const modules = blocks.filter(({ language }) => language === "ts" || language === "typescript");
  const folder = join(scratch, basename(file, ".md"));
  if (modules.length > 0) newProject(folder);
  // That page begins by copying this example.
  if (file === "docs/hooks.md")
    cpSync(join(ROOT, "functions/crontabs"), join(folder, "functions/crontabs"), { recursive: true });
  return modules.map(({ code, line }) => {
    const path = join(folder, /^\/\/ ([\w./-]+\.ts)\b/.exec(code)?.[1] ?? `line-${line}.ts`);
    if (code.startsWith("// src/core/")) cpSync(join(ROOT, "src/core"), join(folder, "src/core"), { recursive: true });
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, code);
    return { place: `${file}:${line}`, folder, path, code };
  });
});

async function execute({ folder, path, code }) {
  const env = {
    ...awsEnvironment(),
    HOST: "127.0.0.1",
    PORT: "0",
    CDK_OUTDIR: join(folder, "cdk.out"),
    CDK_CONTEXT_JSON: '{"function":"widgets"}',
  };
  if (code.includes('from "vitest"')) {
    writeFileSync(join(folder, "vitest.config.js"), "export default { test: { testTimeout: 100_000 } };\n");
    return run(process.execPath, [join(ROOT, "node_modules/vitest/vitest.mjs"), "run", path], { cwd: folder, env });
  }
  const outfile = path.replace(/\.ts$/, ".mjs");
  // An example that starts a server would not end by itself.
  const footer = { js: "process.exit();" };
  await build({
    entryPoints: [path],
    outfile,
    bundle: true,
    packages: "external",
    format: "esm",
    platform: "node",
    footer,
  });
  return run(process.execPath, [outfile], { cwd: folder, env });
}

test("no two examples of a page claim the same file", () => {
  expect(EXAMPLES.length).toBeGreaterThan(3);
  expect(new Set(EXAMPLES.map(({ path }) => path)).size).toBe(EXAMPLES.length);
});

test("the examples have no type error", async () => {
  const files = EXAMPLES.map(({ path }) => path);
  expect(await typeErrors(scratch, files)).toBe("");
});

test.for(EXAMPLES)("the example at $place runs", async (example, { skip }) => {
  skip(example.code.includes("crdshift/hooks") && !installed("bash", "python3"), "needs bash and python3");
  const { status, stdout, stderr } = await execute(example);
  expect(status, stdout + stderr).toBe(0);
});
