import { expect, test } from "vitest";
import { commandHelp, parseArguments } from "../../src/cli/arguments.ts";
import { crdshift } from "../support/cli.ts";
import { COMMANDS, callsIn, checkUsage } from "../support/commands.ts";

test("the overview lists every command under the heading of a job", async () => {
  const { stdout } = await crdshift(["--help"]);
  expect(stdout.match(/(?<=^ {2})\w+/gm).sort()).toEqual([...COMMANDS.keys()]);
  expect(stdout).toMatch(/\nShip it:\n {2}bundle +Write/);
});

test("--help prints a command's help, although its arguments are missing", async () => {
  expect(await crdshift(["convert", "--help"])).toEqual({
    status: 0,
    stdout: expect.stringMatching(/^Usage: crdshift convert FUNCTION FILE\.\.\. --to VERSION .*\n\nConvert manifests/),
    stderr: "",
  });
});

test.each([...COMMANDS])("the help of %s names every flag, and its example is right usage", (name, command) => {
  const help = commandHelp(name, "", command);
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

test.each([
  ["convert f a --too v1", "unknown option '--too'. Did you mean --to?"],
  ["convert f --to v1", "missing required argument 'FILE'"],
  ["convert f a", "--to VERSION is required."],
  ["convert f a --to", "option '--to <VERSION>' argument missing"],
  ["convert f a --to=", "--to needs a value: VERSION."],
  ["convert f a --to --write", "--to needs a value: VERSION."],
  ["convert f a --to v1 --to v2", "--to is given more than once."],
  ["convert f a --to v1 -o xml", '--output takes one of yaml, json, not "xml".'],
  ["convert f a --to v1 --write=false", "unknown option '--write=false'"],
  ["check f g", '"g" is one argument too many.'],
])("crdshift %s is wrong usage", (line, message) => {
  expect(() => checkUsage(line.split(" "))).toThrow(message);
});

test("flags may stand anywhere, a repeated one gives a list, and an absent switch is false", () => {
  const line = "--kind A f --no-preserve - -ojson --to=v1 --kind B -- --odd.yaml";
  const [args, flags] = parseArguments(COMMANDS.get("convert"), line.split(" "));
  expect(args).toEqual(["f", "-", "--odd.yaml"]);
  expect(flags).toMatchObject({ kind: ["A", "B"], crds: [], output: "json", "no-preserve": true, write: false });
});
