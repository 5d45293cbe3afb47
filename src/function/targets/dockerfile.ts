import { type BuiltBundle, HEADER } from "./target.ts";

const SHELL_LIBRARY = "shell_lib.sh";

/** Every image with hooks has these, since a hook can call a tool in ways that its text does not show. */
const HOOK_PACKAGES = ["bash", "jq", "python-is-python3", "python3", "python3-yaml", "tini"];
const IN_HOOK_IMAGE = ["bash", "dash", "jq", "node", "python", "python3", "sh"];
/** Interpreters whose Debian package has their name. */
const ON_DEMAND = ["gawk", "perl", "ruby", "zsh"];

/** Names what the hooks need and the image will lack. */
export function imageWarnings(programs: readonly string[]): string[] {
  return programs
    .filter((program) => !IN_HOOK_IMAGE.includes(program) && !ON_DEMAND.includes(program))
    .map((program) => `A hook needs ${program}, which the image lacks. Add it in a copy of the Dockerfile.`);
}

function installLines(programs: readonly string[], needsPip: boolean): string[] {
  const packages = [...HOOK_PACKAGES, ...programs.filter((program) => ON_DEMAND.includes(program))];
  if (needsPip) packages.push("python3-pip");
  return [
    "RUN apt-get update \\",
    ` && apt-get install --yes --no-install-recommends ${packages.join(" ")} \\`,
    " && rm -rf /var/lib/apt/lists/*",
  ];
}

function pipLine(file: string): string {
  // pip cannot remove a package that Debian installed, so it installs beside it, where Python looks first.
  const flags = ["--no-cache-dir", "--break-system-packages", "--ignore-installed"];
  return `RUN ${JSON.stringify(["python3", "-m", "pip", "install", ...flags, "--requirement", `/app/${file}`])}`;
}

function hookLines(executables: readonly string[]): string[] {
  return [
    `COPY ${JSON.stringify([SHELL_LIBRARY, `/${SHELL_LIBRARY}`])}`,
    "# Not every way to a build service keeps file modes.",
    ...executables.map((file) => `RUN ${JSON.stringify(["chmod", "755", `/app/${file}`])}`),
    "# Node would not reap the processes that a hook leaves behind.",
    'ENTRYPOINT ["tini", "--"]',
  ];
}

/** The image runs the webhook, unless it is given other arguments for `node`. */
export function dockerfile({ files, executables, programs }: BuiltBundle, command?: readonly string[]): string {
  const hasHooks = files.includes(SHELL_LIBRARY);
  // Each is named, so that a key that is kept in the same folder stays out of the image.
  const entries = [...new Set(files.map((file) => file.replace(/\/.*/, "")))].sort();
  const hasPython = programs.some((program) => program.startsWith("python"));
  const requirements = files.filter((file) => hasPython && /^hooks(-\d+)?(-|\/(.*\/)?)requirements\.txt$/.test(file));
  const lines = [
    "FROM node:24-slim",
    ...(hasHooks ? installLines(programs, requirements.length > 0) : []),
    "WORKDIR /app",
    ...entries.map((entry) => `COPY ${JSON.stringify([entry, `/app/${entry}`])}`),
    ...requirements.map(pipLine),
    ...(hasHooks ? hookLines(executables) : []),
    ...(command ? ["ENV NODE_ENV=production"] : ["ENV NODE_ENV=production PORT=8080", "EXPOSE 8080"]),
    "# A number, so that Kubernetes can verify that it is not root.",
    "USER 1000:1000",
    `CMD [${["node", ...(command ?? ["index.mjs"])].map((word) => JSON.stringify(word)).join(", ")}]`,
  ];
  return `${HEADER}${lines.join("\n")}\n`;
}
