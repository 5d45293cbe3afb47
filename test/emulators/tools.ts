import { existsSync, mkdtempSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type RunOptions, run } from "../support/cli.ts";
import { condaBin } from "../support/tools.ts";

const RUNTIME_CLIENT = "aws-lambda-ric@4.0.2";
const CFN_LINT = "cfn-lint==1.64.0";

/** Runs a program that must succeed, and gives what it printed. */
export async function succeed(program: string, args: string[], options?: RunOptions) {
  const { status, stdout, stderr } = await run(program, args, options);
  if (status !== 0) throw new Error(`${program} ${args.join(" ")} failed:\n${`${stdout}${stderr}`.slice(-6000)}`);
  return stdout;
}

/** A folder inside a cached conda environment, filled once. It appears only when it is whole. */
async function addOnce(bin: string, name: string, fill: (folder: string) => Promise<unknown>) {
  const folder = join(realpathSync(bin), "..", name.replace(/[^\w.]+/g, "-"));
  if (existsSync(folder)) return folder;
  const attempt = mkdtempSync(`${folder}.`);
  try {
    await fill(attempt);
    renameSync(attempt, folder);
  } catch (error) {
    rmSync(attempt, { recursive: true, force: true });
    if (!existsSync(folder)) throw error;
  }
  return folder;
}

/** Node 24 with AWS's runtime client, which is compiled with cmake, make and g++, and AWS's emulator. */
export async function lambdaRuntime() {
  const bin = await condaBin("lambda-runtime", ["nodejs=24", "aws-lambda-runtime-interface-emulator"]);
  const folder = await addOnce(bin, RUNTIME_CLIENT, (cwd) => {
    writeFileSync(join(cwd, "package.json"), JSON.stringify({ allowScripts: { [RUNTIME_CLIENT]: true } }));
    const env = {
      PATH: `${bin}${delimiter}${process.env.PATH}`,
      NODE_EXTRA_CA_CERTS: process.env.INSTALL_CA_CERTS,
      // node-gyp would download the headers. This build of Node keeps libuv's one level above its own.
      npm_config_nodedir: join(bin, ".."),
      CXXFLAGS: `-O0 -I${join(bin, "../include")}`,
      CFLAGS: "-O0",
    };
    return succeed(join(bin, "npm"), ["install", "--no-audit", "--no-fund", RUNTIME_CLIENT], { cwd, env });
  });
  return {
    node: join(bin, "node"),
    emulator: join(bin, "aws-lambda-rie"),
    client: join(folder, "node_modules/aws-lambda-ric/index.mjs"),
  };
}

export async function motoPython() {
  return join(await condaBin("moto", ["moto=5.1.22", "flask", "flask-cors"]), "python");
}

/** Runs PyPI's cfn-lint: the launcher of conda-forge's is broken. */
export async function cfnLint(args: string[], env: NodeJS.ProcessEnv) {
  const bin = await condaBin("python", ["python=3.12", "pip"]);
  const python = join(bin, "python");
  const folder = await addOnce(bin, CFN_LINT, (target) =>
    succeed(python, ["-m", "pip", "install", "--disable-pip-version-check", "--no-compile", "-t", target, CFN_LINT]),
  );
  return run(python, [join(folder, "bin/cfn-lint"), ...args], { env: { ...env, PYTHONPATH: folder } });
}

/** The folder that holds kustomize and helm. */
export function renderersBin() {
  return condaBin("renderers", ["kustomize", "kubernetes-helm"]);
}

/** The folder that holds jq and unzip. */
export function shellToolsBin() {
  return condaBin("shell-tools", ["jq", "unzip"]);
}
