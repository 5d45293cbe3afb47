import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/scratch.ts";
import { typeErrors } from "../support/typecheck.ts";

const folder = scratchFolder();

const SOURCE = `
import { conversion, custom, defineCrd, link } from "crdshift";
import * as z from "zod";
import * as mini from "zod/mini";

const names = { group: "example.com", kind: "Widget", plural: "widgets" };
const v1 = z.object({ spec: z.object({ size: z.int64(), mode: z.enum(["a", "b"]).default("a"), tags: z.array(z.string()) }) });
const v2 = mini.object({ spec: mini.object({ label: mini.string(), free: mini.unknown() }) });

const widgets = conversion(defineCrd({ ...names, storage: "v2", versions: { v1, v2: { schema: v2, served: true } } }), [
  link("v1", "v2", [
    custom({
      up(source, draft) {
        source.spec?.size satisfies number | bigint | undefined;
        draft.spec = { label: source.spec?.tags?.[0] ?? source.metadata?.name, free: 1 };
        // @ts-expect-error: v1 has no label
        source.spec?.label;
        // @ts-expect-error: a label is text
        draft.spec = { label: 1 };
      },
      down(_, draft) {
        draft.spec = { size: 1, mode: "b" };
        // @ts-expect-error: not one of the enum
        draft.spec = { mode: "c" };
      },
    }),
  ]),
]);
widgets.convert({}, "v2").spec.label satisfies string;
// @ts-expect-error: a conversion applies no defaults
widgets.convert({}, "v1").spec.mode satisfies string;
// @ts-expect-error: there is no v3
widgets.convert({}, "v3");
// @ts-expect-error: there is no v3
defineCrd({ ...names, storage: "v3", versions: { v1 } });

const listed = defineCrd({ ...names, versions: [{ name: "v1", schema: v1 }, { name: "v2", schema: v2 }] });
conversion(listed, [link("v1", "v2", [])]).convert({}, "v2").spec.label satisfies string;
listed.manifest.spec;
`;

test("a conversion of a zod-defined CRD sees the type of each version", async () => {
  writeFileSync(join(folder, "types.ts"), SOURCE);
  expect(await typeErrors(folder, ["types.ts"])).toBe("");
});
