import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createHandler } from "crdshift/lambda";
import type { TestContext } from "vitest";
import type { Untyped } from "../../src/core/crd/crd.ts";
import { loadFunction } from "../../src/function/load.ts";
import { APPLY, CRDS, resourcePath, until } from "./cluster.ts";
import { type FunctionUrlEvent, type FunctionUrlResult, startFunctionUrl } from "./function-url.ts";
import type { ManagedCluster } from "./operator.ts";
import { type WidgetOptions, widget, widgetCrd, widgetSource, writeWidgets } from "./widgets.ts";

type Interceptor = (event: FunctionUrlEvent) => Promise<FunctionUrlResult | undefined> | FunctionUrlResult | undefined;

type ReleaseOptions = { edit?: (source: string) => string; spoil?: Interceptor; id?: string };

let count = 0;

/**
 * One test's own part of a shared cluster: a group of widgets, and an endpoint whose function can be replaced and
 * whose answers can be delayed or spoiled.
 */
export async function widgetSite(cluster: ManagedCluster, { onTestFinished }: TestContext) {
  const group = `site-${++count}.example.com`;
  const crdPath = `${CRDS}/widgets.${group}`;
  await cluster.grant("widgets", group);
  let handler: (event: Untyped) => Promise<FunctionUrlResult>;
  const endpoint = await startFunctionUrl(async (event) => (await site.intercept?.(event)) ?? handler(event));
  onTestFinished(endpoint.stop);
  const path = (version: string, name = "") => resourcePath(widgetCrd(group), version, name);

  const site = {
    ...{ group, crdPath, endpoint, path },
    flags: ["--url", endpoint.url, "--ca-file", endpoint.caFile],
    intercept: undefined as Interceptor | undefined,
    crd: (options?: WidgetOptions) => widgetCrd(group, options),
    live: () => cluster.ok("GET", crdPath),
    /** Writes a function's source, and gives its folder. */
    write: (crd: Untyped = widgetCrd(group), rules?: string) =>
      writeWidgets(join(cluster.folder, `function-${++count}`), [crd], rules),
    async deploy(folder: string) {
      handler = createHandler((await loadFunction(folder)).conversions, { log: () => {} }) as typeof handler;
      return folder;
    },
    /** A release with a URL of its own. `edit` changes its source, `spoil` may answer in its place, and `id` is in `/info`. */
    async release(
      crd: Untyped = widgetCrd(group),
      { edit = (source: string) => source, spoil, id }: ReleaseOptions = {},
    ) {
      const folder = site.write(crd);
      writeFileSync(join(folder, "index.ts"), edit(widgetSource([crd])));
      const loaded = await loadFunction(folder);
      const logged: Untyped[] = [];
      const options = { log: (line: Untyped) => logged.push(line), release: id };
      const answer = createHandler(loaded.conversions, options) as typeof handler;
      const own = await startFunctionUrl(async (event) => (await spoil?.(event)) ?? answer(event));
      onTestFinished(own.stop);
      const flags = ["--url", own.url, "--ca-file", own.caFile];
      return { ...own, folder, logged, flags, args: [folder, ...flags] };
    },
    /** Installs a CRD with the endpoint, as an administrator, and waits until new objects are stored as it says. */
    async install(options: WidgetOptions = {}) {
      const crd = widgetCrd(group, options);
      await cluster.installCrd(crd, endpoint);
      await until("the storage version to apply", async () => {
        await site.create(options.storage ?? "v2", "trial");
        const { apiVersion } = JSON.parse(await cluster.stored(crd, "trial"));
        await cluster.ok("DELETE", path(options.storage ?? "v2", "trial"));
        return apiVersion === `${group}/${options.storage ?? "v2"}`;
      });
    },
    create: (version: string, name: string, spec?: object) =>
      cluster.ok("POST", path(version), widget(group, version, name, spec)),
    get: (version: string, name: string) => cluster.ok("GET", path(version, name)),
    /** Server-side apply, which resolves also for a conflict. */
    apply: (manager: string, version: string, name: string, spec: object) =>
      cluster.request(
        "PATCH",
        `${path(version, name)}?fieldManager=${manager}`,
        widget(group, version, name, spec),
        APPLY,
      ),
    stored: async (name: string): Promise<Untyped> => JSON.parse(await cluster.stored(widgetCrd(group), name)),
  };
  return site;
}
