import { usageOf } from "../../src/cli/arguments.ts";
import { JOBS } from "../../src/cli/main.ts";
import { COMMANDS } from "../support/commands.ts";

const cell = (text) => text.replace(/[|<]/g, "\\$&");

function row([name, { short, value, choices, help }]) {
  const flag = [short && `-${short},`, `--${name}`, choices?.join("|") ?? value].filter(Boolean).join(" ");
  return `| \`${cell(flag)}\` | ${cell(help)} |\n`;
}

function section([name, summary]) {
  const command = COMMANDS.get(name);
  return `### ${name}

\`crdshift ${name} ${usageOf(command)}\`

${summary}.

\`\`\`sh
${command.example.replace("crdshift ", "npx crdshift ")}
\`\`\`

| Option | Meaning |
| --- | --- |
${Object.entries(command.flags).map(row).join("")}`;
}

/** The text of docs/cli.md. */
export const CLI_PAGE = [
  `<!-- "npm run docs" writes this page from src/cli. -->

# Commands

\`FUNCTION\` is a function's folder or its index file. A command exits with 0 when it is done, with 1 on a failure or a finding, and with 2
on wrong usage. \`crdshift COMMAND --help\` prints what this page says of it.
`,
  ...Object.entries(JOBS).flatMap(([job, commands]) => [`## ${job}\n`, ...Object.entries(commands).map(section)]),
].join("\n");
