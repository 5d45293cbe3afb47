import { expect, test } from "vitest";
import { backups } from "../../../functions/backups/index.ts";
import { stringifyYaml } from "../../../src/files/write.ts";
import { crdshift } from "../../support/cli.ts";

const explain = (input, ...flags) => crdshift(["explain", "functions/backups", "-", ...flags], { input });
const backup = (name) => ({
  apiVersion: "example.com/v1",
  kind: "Backup",
  metadata: { name, namespace: "default", managedFields: [{ manager: "kubectl", apiVersion: "example.com/v1" }] },
  spec: { policy: { schedule: "@daily", keepLast: 7 } },
});

test("it reads a list as kubectl prints it, passes over other kinds, and says what would be restored", async () => {
  const items = [backups.convert(backup("nightly"), "v1beta1"), { apiVersion: "v1", kind: "Secret" }, backup("weekly")];
  const { status, stdout } = await explain(stringifyYaml({ apiVersion: "v1", kind: "List", items }), "--to", "v1");
  expect(status).toBe(0);
  expect(stdout.match(/^(?:Backup|In) .*/gm)).toEqual([
    "Backup default/nightly, in v1beta1:",
    "In v1:",
    "Backup default/weekly, in v1:",
  ]);
  expect(stdout).toContain("would be restored in v1: spec.policy.keepLast: 7");
  expect(stdout).not.toContain("managedFields");
});

test.each([
  ["no object of its kinds", "kind: Secret", [], 1, "has no object of the function's kinds: Backup.example.com"],
  [
    "an unknown version",
    "apiVersion: example.com/v9\nkind: Backup",
    [],
    1,
    '<stdin>:1: "example.com/v9" is not a version',
  ],
  ["an unknown --to", "", ["--to", "v7"], 2, "--to v7: the function has no such version"],
])("%s is refused", async (_, input, flags, status, said) => {
  expect(await explain(input, ...flags)).toMatchObject({ status, stdout: "", stderr: expect.stringContaining(said) });
});
