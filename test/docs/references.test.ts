import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/cli.ts";
import { callsIn, checkUsage } from "../support/commands.ts";
import { CLI_PAGE } from "./cli-page.ts";
import { PAGES } from "./pages.ts";

const { scripts } = await import("../../package.json");
const shellOf = ({ blocks }) =>
  blocks.filter(({ language }) => /^(?:sh|bash|console)$/.test(language)).map(({ code }) => code);

/** As GitHub makes them. */
function anchorsOf({ prose }) {
  return prose.match(/(?<=^#+ ).*/gm).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

function linksOf({ file, prose }) {
  return [...prose.replace(/`[^`\n]*`/g, "").matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)/g)].map(
    ([, path, anchor]) => ({
      target: path ? join(dirname(file), path) : file,
      anchor,
    }),
  );
}

test("calls are found in pipes, substitutions and continued lines, and wrong ones are refused", () => {
  const script = 'A=1 npx crdshift crds f \\\n  --url "$(cat url)" | kubectl apply -f - && crdshift check f # done\n';
  expect(callsIn(script)).toEqual([
    ["crds", "f", "--url", "$(cat url)"],
    ["check", "f"],
  ]);
  expect(() => checkUsage(["convert", "f", "a.yaml", "--too", "v1"])).toThrow("unknown option '--too'");
});

test.each(PAGES)("$file calls only commands, flags and scripts that exist", (page) => {
  for (const script of shellOf(page)) {
    for (const call of callsIn(script)) expect(() => checkUsage(call), call.join(" ")).not.toThrow();
    // The tutorial runs in a project of its own.
    if (page.file === "docs/tutorial.md") continue;
    for (const [, name] of script.matchAll(/\bnpm run (?:-\S+ )*([\w:-]+)/g))
      expect(Object.keys(scripts)).toContain(name);
  }
});

test.each(PAGES)("the links of $file lead somewhere", (page) => {
  const broken = linksOf(page).filter(({ target, anchor }) => {
    const linked = PAGES.find(({ file }) => file === target);
    return !existsSync(join(ROOT, target)) || (anchor && linked && !anchorsOf(linked).includes(anchor));
  });
  expect(broken).toEqual([]);
});

test("the README links to every page of the manual", () => {
  const linked = linksOf(PAGES[0]).map(({ target }) => target);
  expect(
    PAGES.slice(1)
      .map(({ file }) => file)
      .filter((file) => !linked.includes(file)),
  ).toEqual([]);
});

test.each(PAGES.filter(({ file }) => !/performance|development/.test(file)))(
  "the commands of $file name only functions that a new project has, or that the page makes",
  (page) => {
    const text = page.blocks.map(({ code }) => code).join("\n");
    const made = [...text.matchAll(/(?:--out|^cp .*|^\/\/) (functions\/\w+)/gm)].map(([, folder]) => folder);
    const named = [
      ...shellOf(page)
        .join("\n")
        .matchAll(/ (functions\/\w+)/g),
    ].map(([, folder]) => folder);
    expect(named.filter((folder) => !made.includes(folder) && !existsSync(join(ROOT, "assets/init", folder)))).toEqual(
      [],
    );
  },
);

test('the page of commands is what "npm run docs" writes', () => {
  expect(readFileSync(join(ROOT, "docs/cli.md"), "utf8")).toBe(CLI_PAGE);
});
