import type { Command, Flag } from "./command.ts";

function columns(rows: readonly (readonly [string, string])[]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`).join("\n");
}

function spell(name: string, flag: Flag): string {
  return flag.value === undefined ? `--${name}` : `--${name} ${flag.choices?.join("|") ?? flag.value}`;
}

export function commandHelp(name: string, command: Command): string {
  const flags = Object.entries(command.flags);
  const required = flags.filter(([, flag]) => flag.required).map(([flagName, flag]) => spell(flagName, flag));
  const rows = flags.map(
    ([flagName, flag]) => [`${flag.short ? `-${flag.short}, ` : ""}${spell(flagName, flag)}`, flag.help] as const,
  );
  return [
    `Usage: crdshift ${[name, ...command.args, ...required].join(" ")} [flags]`,
    command.summary,
    `Flags:\n${columns([...rows, ["-h, --help", "print this help"]])}`,
    `Example:\n  ${command.example}`,
  ].join("\n\n");
}

export function overview(commands: readonly (readonly [string, Command])[]): string {
  return [
    "Usage: crdshift COMMAND [arguments] [flags]",
    "A conversion webhook for Kubernetes CRDs. FUNCTION is a function's folder or its index file.",
    `Commands:\n${columns(commands.map(([name, command]) => [name, command.summary]))}`,
    "Example:\n  crdshift convert functions/users user.yaml --to v3",
    'Run "crdshift COMMAND --help" for its flags.',
  ].join("\n\n");
}
