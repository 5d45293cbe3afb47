import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { CLI, ROOT } from "../support/cli.ts";
import { succeed } from "./tools.ts";

/** The one shell block of a page of the manual that holds these words, about the checkout's example instead of a new project's. */
export function shellBlock(page: string, words: string, language = "sh") {
  const text = readFileSync(join(ROOT, "docs", page), "utf8");
  const blocks = [...text.matchAll(/^```(\w+)\n(.*?)^```$/gms)].filter(
    ([, tag, block]) => tag === language && block.includes(words),
  );
  if (blocks.length !== 1) throw new Error(`${page} has ${blocks.length} shell blocks with "${words}".`);
  return blocks[0][2].replaceAll("widgets.example.com", "customusers.example.com").replaceAll("widgets", "users");
}

// npx would install the package into its cache to find its own command, and cdk asks questions of a terminal.
const PRELUDE = `npx() { "$@"; }
cdk() { if [ "$1" = deploy ]; then set -- "$@" --require-approval never; fi; command cdk "$@" --no-notices; }
`;

/** A folder that looks like the root of the checkout, in which the manual's commands can write their files. */
export function workspace(bins: string[], env: NodeJS.ProcessEnv) {
  const folder = mkdtempSync(join(tmpdir(), "crdshift-manual-"));
  for (const name of ["cdk.json", "functions", "infra", "node_modules"])
    symlinkSync(join(ROOT, name), join(folder, name));
  mkdirSync(join(folder, "bin"));
  symlinkSync(CLI, join(folder, "bin/crdshift"));
  const own = [join(folder, "bin"), join(ROOT, "node_modules/.bin"), dirname(process.execPath)];
  const PATH = [...own, ...bins, process.env.PATH].join(delimiter);
  const homes = ["CDK_HOME", "KUBECACHEDIR", "HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME"];
  const settings = { ...env, ...Object.fromEntries(homes.map((name) => [name, join(folder, ".home")])), PATH };
  return {
    folder,
    read: (name: string) => readFileSync(join(folder, name), "utf8"),
    /** Runs a script that must succeed, and gives its output. */
    sh: (script: string, more: NodeJS.ProcessEnv = {}) =>
      succeed("bash", ["-euo", "pipefail", "-c", PRELUDE + script], { cwd: folder, env: { ...settings, ...more } }),
    remove: () => rmSync(folder, { recursive: true, force: true }),
  };
}
