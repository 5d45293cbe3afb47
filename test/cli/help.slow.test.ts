import { expect, test } from "vitest";
import { commandHelp } from "../../src/cli/help.ts";
import { crdshift } from "../support/cli.ts";
import { COMMANDS, callsIn, checkUsage } from "../support/commands.ts";

test("the overview lists every command", async () => {
  const { stdout } = await crdshift(["--help"]);
  const [, listed] = /Commands:\n(.*?)\n\n/s.exec(stdout);
  expect(listed.match(/(?<=^ {2})\w+/gm).sort()).toEqual([...COMMANDS.keys()]);
});

test("--help prints a command's help, although its arguments are missing", async () => {
  const stdout = `${commandHelp("convert", COMMANDS.get("convert"))}\n`;
  expect(await crdshift(["convert", "--help"])).toEqual({ status: 0, stdout, stderr: "" });
});

test.each([...COMMANDS])("the help of %s names every flag, and its example is right usage", (name, command) => {
  const help = commandHelp(name, command);
  for (const flag of Object.keys(command.flags)) expect(help).toContain(`--${flag}`);
  const calls = callsIn(help.split("Example:\n")[1]);
  expect(calls.map(([called]) => called)).toContain(name);
  calls.forEach(checkUsage);
});

test.each([
  ["chekc", ' Did you mean "check"?'],
  ["gen", ' Did you mean "generate"?'],
  ["zzzzzzzz", ""],
])("the unknown command %s gets a suggestion only if one is like it", async (name, hint) => {
  const { status, stderr } = await crdshift([name]);
  expect([status, stderr.split("\n")[0]]).toEqual([2, `crdshift: "${name}" is not a command.${hint}`]);
});
