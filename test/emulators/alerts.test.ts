import { join } from "node:path";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { ROOT, run, tempFolder } from "../support/cli.ts";
import { installed } from "../support/tools.ts";

// test/e2e/admission-install.test.ts shows that a real outage makes these series.
const CALLS = "apiserver_crd_conversion_webhook_duration_seconds";
const CRD = 'crd_name="widgets.example.com"';
const REFUSED = (name, type) => `apiserver_admission_webhook_rejection_count{name="${name}", error_type="${type}"}`;

/** The series, with a value for each minute, and the alerts that fire after half an hour. */
const CASES: [Record<string, string>, string[]][] = [
  [{ [`${CALLS}_count{${CRD}, succeeded="false"}`]: "3x25 4x5" }, ["CrdshiftConversionFailing"]],
  [{ [`${CALLS}_count{${CRD}, succeeded="false"}`]: "_x27 1x3" }, ["CrdshiftConversionFailing"]],
  [{ [`${CALLS}_count{${CRD}, succeeded="false"}`]: "3x31" }, []],
  [{ [`${CALLS}_count{${CRD}, succeeded="true"}`]: "0+10x31", [`${CALLS}_sum{${CRD}}`]: "0+1x31" }, []],
  [
    { [`${CALLS}_count{${CRD}, succeeded="true"}`]: "0+10x31", [`${CALLS}_sum{${CRD}}`]: "0+5x31" },
    ["CrdshiftConversionSlow"],
  ],
  [{ [REFUSED("keep.crdshift.dev", "calling_webhook_error")]: "_x27 1x3" }, ["CrdshiftWritesRefused"]],
  [{ [REFUSED("check.crdshift.dev", "calling_webhook_error")]: "0+1x31" }, ["CrdshiftWritesRefused"]],
  [
    { [REFUSED("keep.crdshift.dev", "no_error")]: "0+1x31", [REFUSED("other.io", "calling_webhook_error")]: "0+1x31" },
    [],
  ],
  [{ 'apiserver_admission_webhook_fail_open_count{name="check.crdshift.dev"}': "0+1x31" }, ["CrdshiftWritesUnchecked"]],
];

/** conda-forge's Prometheus lacks promtool, so it is unpacked from the distribution's package. That needs no root. */
async function promtoolPath() {
  const script = `mkdir -p "$0/lists/partial" && cd "$0"
    apt="apt-get -q -o Dir::State::lists=$0/lists -o Dir::Cache=$0/cache"
    $apt update && { $apt download promtool || $apt download prometheus; } && dpkg-deb -x ./*.deb . && rm -rf lists cache ./*.deb`;
  const folder = await installed("promtool", [script], async (folder) => {
    const { status, stderr } = await run("sh", ["-c", script, folder]);
    if (status !== 0) throw new Error(`This test needs promtool from Debian or Ubuntu:\n${stderr}`);
  });
  return join(folder, "usr/bin/promtool");
}

test("promtool finds that each alert fires on an outage, also at its first failure, and on nothing else", async () => {
  const tests = CASES.map(([series, firing]) => ({
    interval: "1m",
    input_series: Object.entries(series).map(([series, values]) => ({ series, values })),
    promql_expr_test: [
      {
        expr: 'count by (alertname) (ALERTS{alertstate="firing"})',
        eval_time: "30m",
        exp_samples: firing.map((name) => ({ labels: `{alertname="${name}"}`, value: 1 })),
      },
    ],
  }));
  const cwd = tempFolder({
    "test.yaml": stringify({ rule_files: [join(ROOT, "assets/prometheus-rules.yaml")], tests }),
  });
  const promtool = await promtoolPath();
  const outcome = await run(promtool, ["test", "rules", "test.yaml"], { cwd });
  expect(outcome, outcome.stdout + outcome.stderr).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("SUCCESS"),
  });
});
