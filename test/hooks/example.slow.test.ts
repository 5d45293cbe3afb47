import { join } from "node:path";
import { withoutPreserved } from "crdshift";
import { describe, expect, test } from "vitest";
import { loadFunction } from "../../src/function/load.ts";
import { documentedCommand, movedBundle } from "../function/fixtures.ts";
import { crdshift, ROOT } from "../support/cli.ts";
import { installed } from "./fixtures.ts";

const EXAMPLE = join(ROOT, "functions/crontabs");
const cronTab = (version, spec) => ({
  apiVersion: `example.crdshift.dev/${version}`,
  kind: "CronTab",
  metadata: { name: "nightly" },
  spec,
});

describe.skipIf(!installed("bash", "jq", "python3"))("the crontabs example", () => {
  test("chains its Python hook and its bash hook, and loses nothing", async () => {
    const [cronTabs] = (await loadFunction(EXAMPLE)).conversions;
    const schedule = { minute: "30", hour: "2", dayOfMonth: "*", month: "*", dayOfWeek: "1-5" };
    const original = cronTab("v1", {
      schedule,
      container: { image: "report:1" },
      timeZone: "Asia/Tokyo",
      suspend: false,
    });
    const old = await cronTabs.convertAsync(original, "v1alpha1");
    expect(withoutPreserved(old)).toEqual(cronTab("v1alpha1", { cronSpec: "30 2 * * 1-5", image: "report:1" }));
    expect(await cronTabs.convertAsync(old, "v1")).toEqual(original);
  });

  test("passes check, as the docs run it", async () => {
    const { status, stdout, stderr } = await crdshift(documentedCommand("hooks.md", "check"));
    expect(status, stdout + stderr).toBe(0);
  });

  test("is warned that Lambda lacks jq and Python", async () => {
    const { programs, warnings } = await movedBundle(EXAMPLE);
    expect(programs).toEqual(["bash", "jq", "python3"]);
    expect(warnings).toEqual([
      expect.stringMatching(/alpha-beta.sh needs jq.*layer/),
      expect.stringMatching(/beta-v1.py needs python3.*layer/),
    ]);
  });
});
