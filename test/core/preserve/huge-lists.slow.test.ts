import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { ROOT, run } from "../../support/cli.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { integer, list, string, widget, widgetCrd } from "../widget.ts";

const scratch = scratchFolder();

/** What a process with a heap of 256 MiB says of one conversion. `rule` and `value` are source code. */
async function convertInSmallHeap(fields, rule: string, value: string): Promise<string> {
  const file = join(scratch, "convert.mjs");
  writeFileSync(
    file,
    `import { conversion, hide, link, move, split } from "${pathToFileURL(join(ROOT, "dist/src/index.js"))}";
    const widgets = conversion(${JSON.stringify(widgetCrd(fields))}, [link("a", "b", [${rule}])]);
    try {
      widgets.convert({ ...${JSON.stringify(widget("a", {}))}, spec: { l: ${value} } }, "b");
    } catch (error) {
      console.log(error.message);
    }`,
  );
  const { stdout, stderr } = await run(process.execPath, ["--max-old-space-size=256", file]);
  return stdout + stderr;
}

test("hiding half of 700,000 integers fails that object by name, and not the process (case 97)", async () => {
  const fields = { a: { l: list(integer) }, b: { l: list(integer) } };
  const rule = 'hide("a", "spec.l", (value) => value % 2)';
  expect(await convertInSmallHeap(fields, rule, "Array.from({ length: 700_000 }, (_, index) => index)")).toMatch(
    /^Widget n\/w: .*at spec\.l: .* do not fit in annotations/,
  );
});

test("so does a result of more values than the way back accepts (case 97)", async () => {
  const fields = { a: { l: string }, b: { l: list(string) } };
  expect(await convertInSmallHeap(fields, 'move("spec.l", "spec.l", split(","))', '",".repeat(1_400_000)')).toMatch(
    /^Widget n\/w: in b it would hold over 800000 JSON values/,
  );
});
