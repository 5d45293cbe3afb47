import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { crdshift } from "../support/cli.ts";
import { until } from "../support/cluster.ts";
import { callsIn } from "../support/commands.ts";
import { docBlocks } from "../support/doc-blocks.ts";
import { startFunctionUrl } from "../support/function-url.ts";
import { type ManagedCluster, runInFleet, startManagedCluster } from "../support/operator.ts";
import { widgetSite } from "../support/widget-site.ts";
import { widget, withoutSizeRule } from "../support/widgets.ts";

const string = { type: "string" };
const ok = { status: 0 };
const refusal = (pattern) => ({ status: 1, stderr: expect.stringMatching(pattern) });
const printing = (status, pattern) => ({ status, stdout: expect.stringMatching(pattern) });
const warning = (pattern) => ({ status: 0, stderr: expect.stringMatching(pattern) });

let canary: ManagedCluster;
/** Its API server fills caches with concurrent calls. */
let production: ManagedCluster;

beforeAll(async () => {
  const flags = ["--feature-gates=WatchListClient=true,ConcurrentWatchObjectDecode=true"];
  [canary, production] = await Promise.all([startManagedCluster(), startManagedCluster({ flags })]);
});
afterAll(() => Promise.all([canary?.stop(), production?.stop()]));

/** A site in the canary whose group also exists in production, and a way to run a command on both. */
async function fleetSite(context) {
  const site = await widgetSite(canary, context);
  await production.grant("widgets", site.group);
  const both = (command, ...args) =>
    runInFleet({ canary, production }, command, ...args, "--context", "canary", "--context", "production");
  return { site, both };
}

/** The words of each crdshift command on a page, with this function and endpoint in place of the example's. */
function documented(page, folder, { url, ca }) {
  const outputs = join(folder, "outputs.json");
  writeFileSync(outputs, JSON.stringify({ stack: { Url: url, ReleaseUrl: url, CaBundle: btoa(ca) } }));
  const fill = (word) => (word.startsWith("functions/") ? folder : word === "outputs.json" ? outputs : word);
  return callsIn(docBlocks(page, "sh").join("")).map((words) => words.map(fill));
}

describe.concurrent("releases with URLs of their own", () => {
  test("one cluster moves and goes back, while the other is untouched and is told that it runs another release", async (context) => {
    const { site, both } = await fleetSite(context);
    const [first, second] = await Promise.all([
      site.release(),
      site.release(site.crd({ fields: { v1: { tier: string }, v2: { tier: string } } })),
    ]);
    for (const each of [canary, production]) {
      await each.installCrd(site.crd(), first);
      await each.ok("POST", site.path("v1"), widget(site.group, "v1", "one", { size: 7, legacy: "kept" }));
    }
    const before = await production.ok("GET", site.crdPath);
    const [diff, wireCanary, doctor, wireRest] = documented("releases.md", second.folder, second);
    const run = (words) => runInFleet({ canary, eu: production, us: production }, ...words);

    expect(await run(diff)).toMatchObject(printing(0, /^3 clusters.*1 object of 1 kind.*no difference/s));
    expect(await run(wireCanary)).toMatchObject(warning(/proved: they read as they do today/));
    expect(await run(doctor)).toMatchObject(printing(0, /Healthy, as far as it was examined: see the notes\.\n$/));
    expect((await site.live()).spec.conversion.webhook.clientConfig.url).toBe(`${second.url}/canary`);
    expect(await production.ok("GET", site.crdPath)).toEqual(before);

    const { status, stdout } = await both("doctor", ...second.args, "--json");
    const [moved, behind] = JSON.parse(stdout).clusters.map(({ crds }) => crds[0]);
    const notes = ({ findings }) => findings.filter(({ check }) => check === "release").map(({ message }) => message);
    expect({ status, notes: notes(moved) }, stdout).toEqual({ status: 0, notes: [] });
    expect(behind).toMatchObject({ objects: 1, roundTripMs: expect.any(Number) });
    expect(notes(behind)).toContainEqual(expect.stringMatching(/runs another release/));
    expect(JSON.stringify(behind.findings.filter(({ check }) => check !== "admission"))).not.toMatch(/deploy|wire/i);

    // Nothing uses the new field yet, so the canary can go back, with its schemas.
    const shown = await site.get("v1", "one");
    expect(await canary.run("unwire", first.folder, "--restore")).toMatchObject(
      refusal(/other versions or fields.*--force/s),
    );
    expect(await canary.run("wire", ...first.args)).toMatchObject(warning(/proved: no value of theirs is pruned/));
    expect(await site.get("v1", "one")).toEqual(shown);

    expect(await run(wireRest)).toMatchObject(printing(0, /== eu\n.* updated\n== us\n.* updated/));
    await production.request("POST", site.path("v1"), widget(site.group, "v1", "bad", { note: "poison" }));
    expect(second.logged).toContainEqual(expect.objectContaining({ name: "bad", cluster: "us", caller: "127.0.0.1" }));
  });

  test("a release that lacks a rule is refused before any write, and the fleet stops there", async (context) => {
    const { site, both } = await fleetSite(context);
    const [good, bad] = await Promise.all([site.release(), site.release(site.crd(), { edit: withoutSizeRule })]);
    await Promise.all([canary, production].map((each) => each.installCrd(site.crd(), good)));
    await site.create("v1", "one", { size: 31337 });
    const crds = () => Promise.all([canary, production].map((each) => each.ok("GET", site.crdPath)));
    const before = await crds();

    const refused = await both("wire", ...bad.args);
    expect(refused).toMatchObject(
      refusal(
        /"canary".*v2 -> v1 spec.size is missing: 1 object, such as default\/one.*--allow-changes.*Not tried: production/s,
      ),
    );
    expect(refused.stderr).not.toContain("31337");
    expect(await both("diff", bad.folder, "--show-values")).toMatchObject(printing(1, /look at: canary\..*31337/s));
    // What counts is what is deployed there, and not the source at hand.
    expect(await canary.run("wire", good.folder, ...bad.flags, "--allow-drift")).toMatchObject(
      refusal(/spec.size is missing/),
    );
    expect(
      await runInFleet({ canary }, "wire", ...good.args, "--context", "canary", "--context", "prod"),
    ).toMatchObject(refusal(/^crdshift: .*no context "prod"/));
    expect(await crds()).toEqual(before);

    const allowed = await both("wire", ...bad.args, "--allow-changes", "--dry-run");
    expect(allowed).toMatchObject(warning(/warning: .*spec.size is missing/s));
    expect(allowed.stderr).not.toContain("read as they do today");
  });

  test.for([
    ["stored", { v1: { tier: string }, v2: { tier: string } }, "v2", { tier: "gold" }, {}, "v2 spec.tier"],
    ["renamed in place", { v2: { tier: string } }, "v2", { tier: "gold" }, { v2: { level: string } }, "v2 spec.tier"],
    ["hidden in an annotation", { v1: { tier: string } }, "v1", { tier: "gold" }, {}, "v1 spec.tier"],
    [
      "inside a hidden object",
      { v1: { plan: { type: "object", properties: { name: string, tier: string } } } },
      "v1",
      { plan: { name: "a", tier: "gold" } },
      { v1: { plan: { type: "object", properties: { name: string } } } },
      "v1 spec.plan.tier",
    ],
  ])(
    "a rollback is refused once a value is %s that the earlier release lacks",
    async ([, fields, version, spec, earlier, place], context) => {
      const site = await widgetSite(canary, context);
      const [first, second] = await Promise.all(
        [earlier, fields].map((each) => site.release(site.crd({ fields: each }))),
      );
      await canary.installCrd(site.crd({ fields }), second);
      await site.create(version, "golden", spec);
      const before = await site.live();
      const named = `pruned from 1 object:\n +${place}: 1 object, such as default/golden`;
      expect(await canary.run("diff", first.folder)).toMatchObject(printing(1, named));
      expect(await canary.run("wire", ...first.args, "--allow-changes")).toMatchObject(
        refusal(`${named}\n.*--allow-loss`),
      );
      expect(await site.live()).toEqual(before);
      const allowed = await canary.run("wire", ...first.args, "--allow-loss", "--dry-run");
      expect(allowed).toMatchObject(warning(named));
      expect(allowed.stderr).not.toContain("no value of theirs");
    },
  );

  test("every page of objects is compared, also around one that today's webhook refuses", async (context) => {
    const site = await widgetSite(canary, context);
    let refuse = false;
    const spoil = ({ body }) => (refuse && body?.includes('"w117"') ? { statusCode: 400, body: "No." } : undefined);
    const [good, bad] = await Promise.all([
      site.release(site.crd(), { spoil }),
      site.release(site.crd(), { edit: withoutSizeRule }),
    ]);
    await canary.installCrd(site.crd(), good);
    await Promise.all(
      Array.from({ length: 130 }, (_, index) => site.create("v2", `w${index}`, { replicas: index + 1 })),
    );
    refuse = true;
    const { stdout, stderr } = await canary.run("diff", bad.folder, "--json");
    expect(stderr).toContain("130 of 130 objects");
    expect(JSON.parse(stdout).crds[0].findings).toMatchObject([
      { check: "changed", objects: 129 },
      { check: "unanswered", groups: [{ examples: ["default/w117"] }] },
    ]);
    expect(await canary.run("doctor", bad.folder)).toMatchObject(printing(1, /not convert 1 object.*default\/w117/s));
  });

  test("no flag wires a release whose own code fails on an existing object", async (context) => {
    const site = await widgetSite(canary, context);
    const [good, touchy] = await Promise.all([
      site.release(),
      site.release(site.crd(), {
        id: "other",
        edit: (source) =>
          source.replace("down(source, draft) {", '$& if (source.spec?.counter === 31337) throw new Error("no");'),
      }),
    ]);
    await canary.installCrd(site.crd(), good);
    await site.create("v2", "rare", { counter: 31337 });
    expect(await canary.run("wire", good.folder, ...touchy.flags, "--allow-changes")).toMatchObject(
      refusal(/not proved: that it has the same custom code.*does not convert 1 of 1.*default\/rare/s),
    );
  });

  test("a takeover from a webhook that answers differently is refused, then allowed and undone", async (context) => {
    const site = await widgetSite(canary, context);
    // It keeps the whole object in an annotation, as Cluster API does, adds an empty list, and counts from zero.
    const former = await startFunctionUrl(async ({ body }) => {
      const { request, ...review } = JSON.parse(body);
      const convertedObjects = request.objects.map(({ metadata, kind, spec }) => ({
        ...{ apiVersion: request.desiredAPIVersion, kind },
        metadata: { ...metadata, annotations: { "example.com/stash": JSON.stringify(spec) } },
        spec: { size: spec.replicas - 1, tags: [] },
      }));
      return { ...review, response: { uid: request.uid, convertedObjects, result: { status: "Success" } } };
    });
    context.onTestFinished(former.stop);
    const theirs = site.crd();
    theirs.metadata.annotations = { "cert-manager.io/inject-ca-from": "system/webhook" };
    await canary.installCrd(theirs, former);
    await site.create("v2", "one", { replicas: 3 });
    const before = await site.live();
    const ours = await site.release();
    const [diff, wire, restore] = documented("adoption.md", ours.folder, ours).slice(-3);
    expect(await canary.run(...restore)).toMatchObject(refusal(/nothing to restore/));

    const { stdout } = await canary.run(...diff, "--json");
    expect(JSON.parse(stdout).crds[0].findings).toMatchObject([
      { check: "changed", groups: [{ what: "v2 -> v1 spec.size differs" }] },
      { check: "empty", groups: [{ what: "v2 -> v1 spec.tags is missing" }] },
      { check: "ignored-annotations", groups: [{ what: "example.com/stash" }] },
    ]);
    expect(await canary.run(...wire)).toMatchObject(refusal(/spec.size differs.*--allow-changes/s));
    expect(await site.live()).toEqual(before);

    expect(await canary.run("wire", ...ours.args, "--allow-changes")).toMatchObject(ok);
    await until("our answers", async () => (await site.get("v1", "one")).spec.size === 3);
    expect(await canary.run(...wire, "--cluster-name", "eu")).toMatchObject(ok);
    expect(await canary.run(...restore)).toMatchObject(printing(0, /restored/));
    const after = await site.live();
    expect([after.spec, after.metadata.annotations]).toEqual([before.spec, before.metadata.annotations]);
    await until("its answers", async () => (await site.get("v1", "one")).spec.size === 2);
  });

  test("an object that lacks a field which the new version requires is named by each command", async (context) => {
    const site = await widgetSite(canary, context);
    await canary.installCrd(site.crd({ storage: "v1", versions: ["v1"] }));
    await Promise.all([
      site.create("v1", "fine", { size: 1 }),
      site.create("v1", "lacking"),
      site.create("v1", "huge", { size: 99 }),
    ]);
    const crd = site.crd();
    const rules = ["!has(self.replicas) || self.replicas < 10", "self.mode == oldSelf.mode"].map((rule) => ({ rule }));
    const { spec } = crd.spec.versions[1].schema.openAPIV3Schema.properties;
    Object.assign(spec, { required: ["replicas"], "x-kubernetes-validations": rules });
    const { args, folder } = await site.release(crd);
    const named =
      /v2 spec breaks the rule .*such as default\/huge\n +v2 spec.replicas is required: 1 object, such as default\/lacking/;

    const diff = await canary.run("diff", folder);
    expect(diff).toMatchObject(printing(1, named));
    expect(diff.stdout).toContain("1 CEL rule evaluated; not evaluated: 1");
    expect(await canary.run("wire", ...args)).toMatchObject(warning(named));
    expect(await canary.run("doctor", folder)).toMatchObject(printing(1, named));
    expect(await canary.retiring("migrate", folder, "--retire", "v1", "--dry-run", "--force")).toMatchObject(
      printing(0, named),
    );
    for (const [name, status] of Object.entries({ fine: 201, lacking: 422, huge: 422 })) {
      const copy = widget(site.group, "v2", "copy", (await site.get("v2", name)).spec);
      expect((await canary.request("POST", `${site.path("v2")}?dryRun=All`, copy)).status).toBe(status);
    }
  });
});

describe.concurrent("releases behind one URL", () => {
  test("what a release without a rule left in annotations and caches is found and repaired", async (context) => {
    const site = await widgetSite(canary, context);
    const [good, bad] = await Promise.all([site.release(), site.release(site.crd(), { edit: withoutSizeRule })]);
    await site.deploy(good.folder);
    await site.install();
    await site.deploy(bad.folder);
    await site.apply("gitops", "v1", "stranded", { size: 7, legacy: "kept" });
    await site.create("v2", "cached", { replicas: 5 });
    const cachedSize = async () =>
      (await canary.ok("GET", `${site.path("v1")}?resourceVersion=0`)).items.find(
        ({ metadata }) => metadata.name === "cached",
      );
    await until("the cache to catch up", cachedSize);
    await site.deploy(good.folder);

    const stale = /error: .*caches hold.*\n +v1 spec.size: 1 object, such as default\/cached\n.*wire --refresh/;
    const [doctor, migrate, refresh] = documented("releases.md", good.folder, site.endpoint).slice(5);
    const found = await canary.run(...doctor);
    expect(found).toMatchObject(
      printing(1, /stranded.*\n +spec.replicas: 1 object, such as default\/stranded\n.*migrate/),
    );
    expect(found.stdout).toMatch(stale);
    expect(await canary.run("doctor", bad.folder)).toMatchObject(printing(1, stale));

    const { spec } = await site.live();
    expect(await canary.run(...refresh)).toMatchObject(printing(0, /refreshed/));
    expect((await site.live()).spec).toEqual(spec);
    expect((await cachedSize()).spec.size).toBe(5);

    expect(await canary.run("migrate", good.folder, "--dry-run")).toMatchObject(
      printing(0, /would be freed on 1 object/),
    );
    expect((await site.stored("stranded")).spec.replicas).toBeUndefined();
    expect(await canary.run(...migrate)).toMatchObject(printing(0, /freed on 1 object/));
    expect((await site.stored("stranded")).spec.replicas).toBe(7);
    expect(await canary.run("doctor", good.folder)).toMatchObject(
      printing(0, /Healthy, as far as it was examined: see the notes\.\n$/),
    );
    expect((await site.apply("rival", "v2", "stranded", { replicas: 1 })).status).toBe(409);
    expect((await site.apply("gitops", "v1", "stranded", { size: 8, legacy: "kept" })).body.spec).toEqual({
      size: 8,
      legacy: "kept",
    });
  });

  test("after a deploy, wire only reports changed answers, and still refuses a loss", async (context) => {
    const site = await widgetSite(canary, context);
    await site.deploy(site.write());
    await site.install({ storage: "v1" });
    await site.create("v1", "one", { legacy: "shown", counter: 1 });
    const gained = site.crd({ storage: "v1", fields: { v2: { legacy: string } } });
    const folder = await site.deploy(site.write(gained));
    expect(await canary.run("wire", folder, ...site.flags, "--dry-run")).toMatchObject(
      warning(/warning: .*v1 -> v2 spec.legacy is added/s),
    );

    for (const { schema } of gained.spec.versions) delete schema.openAPIV3Schema.properties.spec.properties.counter;
    expect(await canary.run("wire", await site.deploy(site.write(gained)), ...site.flags)).toMatchObject(
      refusal(/v1 spec.counter: 1 object.*--allow-loss/s),
    );
  });

  test("objects that may be stored in either version show no difference with the function that they run on", async (context) => {
    const site = await widgetSite(canary, context);
    const folder = await site.deploy(site.write(site.crd(), 'discard("v1", "spec.archive"),'));
    const spec = { size: 1, timeout: "90m", legacy: "x", env: { b: "1", a: "2" }, archive: { secret: "x" } };
    await site.install({ storage: "v1" });
    await site.create("v1", "old", spec);
    await site.install();
    await Promise.all([site.create("v1", "new", spec), site.create("v2", "newer", { mode: "Manual" })]);
    expect(await canary.run("diff", folder)).toMatchObject(printing(0, /^Compared 3 objects .*no difference/));
  });

  test("retiring a version shows real losses apart from mere spellings", async (context) => {
    const site = await widgetSite(canary, context);
    const folder = await site.deploy(site.write());
    await site.install();
    await site.create("v1", "spelt", { timeout: "90m" });
    await site.create("v1", "lossy", { timeout: "1500ms", legacy: "x" });
    const { stdout } = await canary.retiring("migrate", folder, "--retire", "v1", "--dry-run", "--force", "--json");
    const { fields, spellings } = JSON.parse(stdout).crds[0].hidden;
    expect(fields.map(({ path, examples }) => `${path} ${examples}`).sort()).toEqual([
      "spec.legacy default/lossy",
      "spec.timeout default/lossy",
    ]);
    expect(spellings).toEqual([{ path: "spec.timeout", count: 1, examples: ["default/spelt"] }]);
  });

  test("wire, diff and doctor name the objects that break the webhook's limits, in the webhook's words", async (context) => {
    const site = await widgetSite(canary, context);
    await canary.installCrd(site.crd({ storage: "v1", versions: ["v1"] }));
    const nested = (depth) => `${'{"a":'.repeat(depth)}1${"}".repeat(depth)}`;
    const create = (name, extra) =>
      canary.ok(
        "POST",
        site.path("v1"),
        JSON.stringify(widget(site.group, "v1", name, { extra: 0 })).replace(":0}", `:${extra}}`),
      );
    await Promise.all([
      create("deep", nested(600)),
      create("shallow", nested(400)),
      create("wide", `{"a":[${Array(700_000).fill(0)}]}`),
    ]);
    await site.create("v1", "full", { legacy: randomBytes(280_000).toString("base64") });
    const { args, folder, ...endpoint } = await site.release(site.crd({ storage: "v1" }));
    const wire = await canary.run("wire", ...args);
    expect(wire).toMatchObject(refusal(/does not convert 2 of 4 existing objects/));
    const diff = await canary.run("diff", folder);

    await canary.installCrd(site.crd({ storage: "v1" }), endpoint);
    const doctor = await canary.run("doctor", folder);
    for (const name of ["deep", "full"]) {
      const { message } = (await canary.request("GET", site.path("v2", name))).body;
      const words = message.slice(message.indexOf(`Widget default/${name}`));
      expect(words).toMatch(/^Widget default.{40}/);
      for (const output of [wire.stderr, diff.stdout, doctor.stdout]) expect(output).toContain(words);
    }
    for (const name of ["shallow", "wide"])
      expect((await canary.request("GET", site.path("v2", name))).status).toBe(200);
    await canary.ok("DELETE", site.path("v1"));
  });

  test("a dry run masks secret paths, and the documented command hands the CRD over to kubectl", async (context) => {
    const site = await widgetSite(canary, context);
    const folder = await site.deploy(site.write());
    await canary.installCrd(site.crd(), { url: `${site.endpoint.origin}/old-s3cret/convert`, ca: site.endpoint.ca });
    for (const endpoint of [
      ["--url", `${site.endpoint.origin}/new-s3cret/convert/eu`],
      ["--service", "default/widgets", "--service-path", "/new-s3cret/convert"],
    ]) {
      for (const format of [[], ["--json"]]) {
        const outcome = await canary.run("wire", folder, ...endpoint, "--skip-direct", "--dry-run", ...format);
        expect(outcome).toMatchObject(printing(0, /\/\*\*\*\/convert/));
        expect(outcome.stdout + outcome.stderr).not.toContain("s3cret");
      }
    }

    expect(await canary.run("wire", folder, ...site.flags)).toMatchObject(ok);
    const next = await site.release(site.crd({ fields: { v2: { tier: string } } }));
    const { stdout } = await crdshift(["crds", ...next.args, "--skip-check"]);
    const [, handOver] = /\| kubectl (apply .*)/.exec(docBlocks("gitops.md", "sh").join(""));
    const plain = ["apply", "--server-side", "-f", "-"];
    expect(await canary.kubectl(plain, stdout)).toMatchObject(refusal(/conflict/));
    expect(await canary.kubectl(handOver.split(" "), stdout)).toMatchObject(ok);
    expect(await canary.run("doctor", ...next.args)).toMatchObject(ok);
    expect(
      await canary.kubectl(plain, (await crdshift(["crds", folder, ...site.flags, "--skip-check"])).stdout),
    ).toMatchObject(ok);
  });
});

// Both figures are times, so a burst of other work on the machine can spoil one attempt.
test("where the API server makes concurrent calls, the estimate of a cache fill is within a factor of two", {
  retry: 2,
}, async (context) => {
  const site = await widgetSite(production, context);
  const folder = await site.deploy(site.write());
  await production.installCrd(site.crd(), site.endpoint);
  const count = 150;
  await Promise.all(Array.from({ length: count }, (_, index) => site.create("v2", `w${index}`)));
  const listed = async () =>
    (await production.ok("GET", `${site.path("v1")}?resourceVersion=0`)).items.length === count;
  await until("the cache to catch up", listed);
  let calls: number[] = [];
  site.intercept = () => {
    calls.push(performance.now());
    return sleep(100, undefined);
  };
  await production.request("POST", "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings", {
    metadata: { name: "doctor-metrics" },
    roleRef: { kind: "ClusterRole", name: "system:monitoring" },
    subjects: [{ kind: "ServiceAccount", name: "doctor", namespace: "default" }],
  });
  const [report] = JSON.parse((await production.run("doctor", folder, "--json")).stdout).crds;
  expect(report).toMatchObject({ objects: count, concurrentCalls: 10 });

  calls = [];
  await production.ok("PATCH", site.crdPath, { spec: { names: { categories: ["emptied-caches"] } } });
  await until("the cache to fill again", async () => (await listed()) && calls.length >= count);
  const measured = (calls[count - 1] + 100 - calls[0]) / 1000;
  console.log(
    `concurrent fill of ${count} objects: estimated ${report.cacheFillSeconds} s, measured ${measured.toFixed(3)} s`,
  );
  expect(report.cacheFillSeconds / measured).toBeGreaterThan(0.5);
  expect(report.cacheFillSeconds / measured).toBeLessThan(2);
});
