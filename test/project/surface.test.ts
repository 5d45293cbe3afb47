import { dirname, join } from "node:path";
import { createApp } from "crdshift/webhook";
import { expect, test } from "vitest";
import { users } from "../../functions/users/index.ts";
import { PRESERVED_PREFIX } from "../../src/index.ts";
import { COMMANDS } from "../support/commands.ts";
import { read, sourceFiles } from "./sources.ts";

/** Read from the source, since types leave no trace in a loaded module. */
function exportsOf(file: string): string[] {
  const source = read(file);
  const declared = [...source.matchAll(/^export (?:async |abstract )?(function|const|class|interface|type) (\w+)/gm)];
  const listed = [...source.matchAll(/^export (type )?\{([^}]*)\}/gm)];
  const starred = [...source.matchAll(/^export (?:type )?\* from "(.*)"/gm)];
  return [
    ...declared.map(([, kind, name]) => (kind === "interface" || kind === "type" ? `type ${name}` : name)),
    ...listed.flatMap(([, type = "", names]) =>
      names.split(",").flatMap((name) => (name.trim() ? type + name.trim().replace(/\w+ as /, "") : [])),
    ),
    ...starred.flatMap(([, path]) => exportsOf(join(dirname(file), path))),
  ];
}

function entryPoints(): string[] {
  return Object.entries<string>(JSON.parse(read("package.json")).exports)
    .filter(([, file]) => file.endsWith(".js"))
    .flatMap(([name, file]) =>
      exportsOf(file.replace("./dist/", "").replace(/\.js$/, ".ts")).map(
        (each) => `export crdshift${name.slice(1)}: ${each}`,
      ),
    );
}

/** The flag as a whole, and each way to give it once, so that a flag that comes to accept more keeps those lines. */
function flagLines(start, { short, value, choices, required, multiple }): string[] {
  const line = (given, repeats) =>
    [start, given, short && `(-${short})`, required && "(required)", repeats && "(repeats)"].filter(Boolean).join(" ");
  return [line(choices?.join("|") ?? value, multiple), ...(choices ?? [value]).map((one) => line(one, false))];
}

function commands(): string[] {
  return [...COMMANDS].flatMap(([name, { args, flags }]) => [
    `command ${[name, ...args].join(" ")}`,
    ...Object.entries(flags).flatMap(([flag, definition]) => flagLines(`flag ${name} --${flag}`, definition)),
  ]);
}

function routes(): string[] {
  return [{}, { secretPath: "s".repeat(32) }].flatMap((options) =>
    createApp([users], options).routes.map(({ path }) => `route ${path}`),
  );
}

function variables(): string[] {
  return sourceFiles("src/webhook/adapters")
    .flatMap((file) => read(file).match(/\bCRDSHIFT_[A-Z_]*[A-Z]\b/g) ?? [])
    .map((name) => `variable ${name}`);
}

// Users' programs depend on every line. Add lines with `vitest run test/project/surface --update`; never drop or change one.
test("the public surface is the recorded one", async () => {
  const lines = new Set([
    ...entryPoints(),
    ...commands(),
    ...routes(),
    ...variables(),
    `annotation ${PRESERVED_PREFIX}`,
  ]);
  await expect(`${[...lines].sort().join("\n")}\n`).toMatchFileSnapshot("surface.txt");
});
