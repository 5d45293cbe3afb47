import { run } from "../support/cli.ts";

/** A user's shell: without the settings that the `npm run` around these tests hands down, apart from the registry's. */
export function userEnvironment(): NodeJS.ProcessEnv {
  const inherited = Object.keys(process.env).filter((name) =>
    /^(npm_(?!config_(registry|cache|userconfig)$)|VITEST|NODE_PATH$)/.test(name),
  );
  return {
    ...Object.fromEntries(inherited.map((name) => [name, undefined])),
    PATH: process.env.PATH?.split(":")
      .filter((folder) => !folder.includes("node_modules/.bin"))
      .join(":"),
    NO_COLOR: "1",
    NODE_EXTRA_CA_CERTS: process.env.INSTALL_CA_CERTS,
    npm_config_prefer_offline: "true",
    npm_config_audit: "false",
    npm_config_fund: "false",
    npm_config_update_notifier: "false",
    // npx must find each command in the project, and never fetch a package of that name.
    npm_config_yes: "false",
  };
}

/** Runs a script as a user would, and gives its standard output. It must succeed. */
export async function shell(script: string, cwd: string, env: NodeJS.ProcessEnv = {}) {
  const { status, stdout, stderr } = await run("bash", ["-euo", "pipefail", "-c", script], {
    cwd,
    env: { ...userEnvironment(), ...env },
  });
  if (status !== 0) throw new Error(`This failed with status ${status}:\n${script}\n${stdout}\n${stderr}`);
  return stdout;
}
