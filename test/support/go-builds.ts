// Programs that conda-forge lacks, built from their Go modules. Each takes minutes, once.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "./cli.ts";
import { installed } from "./tools.ts";

export const CROSSPLANE_RELEASE = "2.3.4";

// Without optimisation and debugging data, the build takes a fraction of the time.
const QUICKLY = "-gcflags=all=-N -l -dwarf=false";

async function go(folder: string, args: string[]): Promise<string> {
  const env = { CGO_ENABLED: "0", GOFLAGS: "-mod=mod -buildvcs=false", GOTOOLCHAIN: "local" };
  const { status, stdout, stderr } = await run("go", args, { cwd: folder, env }).catch((error) => {
    throw new Error(`These tests need Go 1.26 or later, and go did not start (${error.code}): https://go.dev/dl`);
  });
  if (status !== 0) throw new Error(`go ${args.join(" ")} failed:\n${stdout}${stderr}`);
  return stdout;
}

/** `go install` refuses modules that replace others, so each is built from an empty module that requires it. */
async function moduleRequiring(folder: string, module: string): Promise<{ Dir: string; GoMod: string }> {
  mkdirSync(folder);
  await go(folder, ["mod", "init", "build"]);
  await go(folder, ["mod", "edit", `-require=${module}`]);
  return JSON.parse(await go(folder, ["mod", "download", "-json", module]));
}

/** The path of kube-apiserver of a release such as 1.37.3. */
export async function builtApiserver(release: string): Promise<string> {
  const folder = await installed("kube-apiserver", [release], async (folder) => {
    const [major, minor, patch] = release.split(".");
    const { GoMod } = await moduleRequiring(folder, `k8s.io/kubernetes@v${release}`);
    const { Replace }: { Replace: { Old: { Path: string } }[] } = JSON.parse(
      await go(folder, ["mod", "edit", "-json", GoMod]),
    );
    const published = Replace.map(({ Old }) => `-replace=${Old.Path}=${Old.Path}@v0.${minor}.${patch}`);
    await go(folder, ["mod", "edit", ...published]);
    const stamps = Object.entries({ gitVersion: `v${release}`, gitMajor: major, gitMinor: minor });
    const stamped = stamps.map(([name, value]) => `-X k8s.io/component-base/version.${name}=${value}`).join(" ");
    await go(folder, ["build", QUICKLY, `-ldflags=-s -w ${stamped}`, "k8s.io/kubernetes/cmd/kube-apiserver"]);
  });
  return join(folder, "kube-apiserver");
}

/** A folder with the program `crossplane` and, in `crds`, the CRDs that it needs. */
export function builtCrossplane(release: string): Promise<string> {
  const module = "github.com/crossplane/crossplane/v2";
  return installed("crossplane", [release], async (folder) => {
    const { Dir } = await moduleRequiring(folder, `${module}@v${release}`);
    await go(folder, ["build", QUICKLY, "-ldflags=-s -w", `${module}/cmd/crossplane`]);
    mkdirSync(join(folder, "crds"));
    // Go's own copies are read-only, and cpSync would keep them so.
    for (const name of readdirSync(join(Dir, "cluster/crds"))) {
      writeFileSync(join(folder, "crds", name), readFileSync(join(Dir, "cluster/crds", name)));
    }
  });
}
