import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { run } from "./cli.ts";

const TOOLS = resolve(process.env.CRDSHIFT_TOOLS || join(homedir(), ".cache/crdshift-tools"));

async function install(prefix: string, specs: string[]) {
  const args = ["create", "-y", "-q", "-p", prefix, "--override-channels", "-c", "conda-forge", ...specs];
  const { status, stdout, stderr } = await run("micromamba", args).catch((error) => {
    throw new Error(
      `These tests need ${specs.join(", ")} from conda-forge, and micromamba did not start (${error.code}). ` +
        "Install it: https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html",
    );
  });
  if (status !== 0) throw new Error(`micromamba could not install ${specs.join(", ")}:\n${stdout}${stderr}`);
}

/**
 * The folder that `fill` makes, on first use. It is published by a symbolic link once it is whole, so neither a killed
 * nor a concurrent install leaves anything half done in use. Another `recipe` gets another folder.
 */
export async function installed(name: string, recipe: string[], fill: (folder: string) => Promise<void>) {
  const link = join(TOOLS, `${name}-${createHash("sha256").update(recipe.join(" ")).digest("hex").slice(0, 8)}`);
  if (!existsSync(link)) {
    mkdirSync(TOOLS, { recursive: true });
    const attempt = mkdtempSync(`${link}.`);
    try {
      await fill(join(attempt, "env"));
      symlinkSync(join(attempt, "env"), link);
    } catch (error) {
      rmSync(attempt, { recursive: true, force: true });
      if (!existsSync(link)) throw error;
    }
  }
  return link;
}

/** The bin folder of these conda-forge packages. */
export async function condaBin(name: string, specs: string[]): Promise<string> {
  return join(await installed(name, specs, (prefix) => install(prefix, specs)), "bin");
}
