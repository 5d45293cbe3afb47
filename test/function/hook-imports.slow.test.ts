import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { binding, configOf, crdOf, folderWithHooks, installed } from "../hooks/fixtures.ts";
import { crdshift, tempFolder } from "../support/cli.ts";

const CONFIG = configOf([binding(["v1>v2"])]);
afterEach(() => void vi.unstubAllEnvs());

async function bundle(target, files) {
  const folder = folderWithHooks({ "crds/widgets.json": JSON.stringify(crdOf(["v1", "v2"])), ...files });
  const out = tempFolder();
  const { status, stderr } = await crdshift(["bundle", folder, "--target", target, "--out", out]);
  expect([status, stderr]).toEqual([0, expect.anything()]);
  return { out, lacking: [...stderr.matchAll(/hook \S+ imports (\S+), which/g)].map(([, name]) => name).sort() };
}

describe.skipIf(!installed("python3"))("a Python hook", () => {
  const hook = `#!/usr/bin/env python3
import json, os.path
def convert():
    import yaml, renamed, brought_along, absent.part
    from lib import shared
    try:
        import optional
    except ImportError:
        pass
print('${CONFIG}')
`;
  const files = { "hooks/up.py": hook, "hooks/lib/shared.py": "import re, of_the_library\n" };

  /** Installs Some_Package, whose module has another name and which depends on a second package. */
  function install() {
    const site = tempFolder({
      "some_package-1.dist-info/METADATA": "Name: Some_Package\nVersion: 1\nRequires-Dist: brought-along>=1\n",
      "some_package-1.dist-info/top_level.txt": "renamed\n",
    });
    vi.stubEnv("PYTHONPATH", site);
  }

  test.each([
    ["hooks/requirements.txt", "hooks/requirements.txt", "utf8"],
    ["requirements.txt", "hooks-requirements.txt", "utf16le"],
  ])(
    "has its %s installed in the image, and what that does not bring is reported",
    async (given, bundled, encoding) => {
      install();
      const text = "\uFEFF# Ours.\r\n--no-binary :all:\r\nsome-package==1  # pinned\r\n";
      const { out, lacking } = await bundle("kubernetes", { ...files, [given]: Buffer.from(text, encoding) });
      expect(lacking).toEqual(["absent", "of_the_library"]);
      expect(readFileSync(join(out, bundled), encoding)).toBe(text);
      const installing = new RegExp(
        `python3-pip.*COPY \\["${bundled.split("/")[0]}".*"pip","install".*"/app/${bundled}"]\n.*USER`,
        "s",
      );
      expect(readFileSync(join(out, "Dockerfile"), "utf8")).toMatch(installing);
    },
  );

  test("without requirements has only yaml in a container, and on Lambda nothing", async () => {
    const others = ["absent", "brought_along", "of_the_library", "renamed"];
    const { out, lacking } = await bundle("cloudrun", files);
    expect(lacking).toEqual(others);
    expect(readFileSync(join(out, "Dockerfile"), "utf8")).not.toContain("pip");
    expect((await bundle("lambda", files)).lacking).toEqual([...others, "yaml"]);
  });
});

test("a Node hook's packages are reported unless they lie in the folder of hooks", async () => {
  const hook = `#!/usr/bin/env node
const fs = require("node:fs"), path = require("path"), inside = require("inside");
const later = () => [require("./lib/own.js"), require("@scope/outside/part"), import("elsewhere")];
console.log('${CONFIG}');
`;
  const { lacking } = await bundle("lambda", { "hooks/up.cjs": hook, "hooks/node_modules/inside/index.js": "" });
  expect(lacking).toEqual(["@scope/outside", "elsewhere"]);
});
