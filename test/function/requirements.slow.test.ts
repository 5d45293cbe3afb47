import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { binding, configOf, crdOf, folderWithHooks } from "../hooks/fixtures.ts";
import { crdshift, tempFolder } from "../support/cli.ts";

async function bundle(files) {
  const hook = `#!/usr/bin/env python3\nprint('${configOf([binding(["v1>v2"])])}')\n`;
  const crd = JSON.stringify(crdOf(["v1", "v2"]));
  const [folder, out] = [folderWithHooks({ "crds/widgets.json": crd, "hooks/up.py": hook, ...files }), tempFolder()];
  expect(await crdshift(["bundle", folder, "--target", "cloudrun", "--out", out, "--skip-check"])).toMatchObject({
    status: 0,
  });
  return (name) => readFileSync(join(out, name), "utf8");
}

test.each([
  ["hooks/requirements.txt", "hooks/requirements.txt"],
  ["requirements.txt", "hooks-requirements.txt"],
])("a Python hook has its %s installed in the image", async (given, bundled) => {
  const read = await bundle({ [given]: "some-package==1\n" });
  expect(read(bundled)).toBe("some-package==1\n");
  const installing = `python3-pip.*COPY \\["${bundled.split("/")[0]}".*"pip","install".*"/app/${bundled}"]\n.*USER`;
  expect(read("Dockerfile")).toMatch(new RegExp(installing, "s"));
});

test("without requirements the image has no pip", async () => {
  expect((await bundle({}))("Dockerfile")).not.toContain("pip");
});
