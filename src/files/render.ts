import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";

// Only kustomize and helm know what a kustomization or a chart comes to, so they are asked.

const KUSTOMIZATION_NAMES = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
const LIMITS = { encoding: "utf8", maxBuffer: 256 * 1024 * 1024, timeout: 120_000 } as const;

/** What a renderer printed, or why it printed nothing. */
export type Rendered = { readonly text: string } | { readonly failure: string; readonly isMissing: boolean };

export function kustomizationIn(folder: string): string | undefined {
  return KUSTOMIZATION_NAMES.map((name) => join(folder, name)).find(existsSync);
}

function render(program: string, args: readonly string[]): Rendered {
  const { error, status, stdout, stderr } = spawnSync(program, args, LIMITS);
  if (status === 0) return { text: stdout };
  const isMissing = (error as NodeJS.ErrnoException | undefined)?.code === "ENOENT";
  const cause = error?.message ?? stderr.replace(/^#.*/gm, "").replace(/\s+/g, " ").trim().slice(0, 400);
  return { failure: isMissing ? `${program} is not installed` : `${program} says: ${cause}`, isMissing };
}

/** Takes an absolute path. kubectl has kustomize built in. */
export function kustomizeBuild(folder: string, flags: readonly string[] = []): Rendered {
  const own = render("kustomize", ["build", ...flags, folder]);
  if (!("failure" in own && own.isMissing)) return own;
  const builtIn = render("kubectl", ["kustomize", ...flags, folder]);
  return "failure" in builtIn && builtIn.isMissing ? own : builtIn;
}

/** Takes an absolute path, and the chart's default values. */
export function helmTemplate(folder: string): Rendered {
  return render("helm", ["template", "--include-crds", folder]);
}
