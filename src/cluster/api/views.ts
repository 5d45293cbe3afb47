import { setTimeout as sleep } from "node:timers/promises";
import { type KubeObject, type Views, versionOf } from "../../compare/kube-object.ts";
import { servedVersions } from "../../core/crd/manifest.ts";
import type { KubeClient } from "./client.ts";
import type { Definition } from "./crds.ts";
import { ApiError } from "./errors.ts";
import { type List, listObjects, listPath, type Page } from "./objects.ts";

export interface ViewsPage {
  readonly objects: readonly (readonly [listed: KubeObject, views: Views])[];
  readonly done: number;
  readonly total: number | undefined;
}

/** Once so many objects in a row have failed in a version, the rest are taken to fail too. */
const HOPELESS = 20;

/** Go's words for a call that got no answer, which says nothing about the object. */
const UNANSWERED_CALL = /Post "https:/;
const ATTEMPTS = 3;

/**
 * Every object, listed in the first of `versions` that can be read, and as the cluster gave it at that same moment in
 * each served version. One object that the webhook refuses fails a whole page, so pages shrink until it comes alone.
 */
export async function* listViews(
  client: KubeClient,
  crd: Definition,
  versions: readonly string[],
): AsyncGenerator<ViewsPage> {
  const streaks = new Map<string, number>();
  const givenUp = new Map<string, Error>();

  async function read(page: Page, version: string, attempt = 1): Promise<readonly KubeObject[] | Error> {
    const { objects, query } = page;
    if (objects.length === 0 || versionOf(objects[0] as KubeObject) === version) return objects;
    const known = givenUp.get(version);
    if (known) return known;
    try {
      const { items } = await client.get<List>(`${listPath(crd, version)}?${query}`);
      streaks.delete(version);
      return items;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      const unanswered = UNANSWERED_CALL.test(error.message);
      if (unanswered && attempt < ATTEMPTS) return sleep(attempt * 250).then(() => read(page, version, attempt + 1));
      if (objects.length === 1) streaks.set(version, (streaks.get(version) ?? 0) + 1);
      if (unanswered || streaks.get(version) === HOPELESS) givenUp.set(version, error);
      return error;
    }
  }

  const pages = listObjects(client, crd, versions);
  for (let step = await pages.next(); !step.done; ) {
    const page = step.value;
    const lists = await Promise.all(
      servedVersions(crd).map(async (version) => [version, await read(page, version)] as const),
    );
    if (page.objects.length > 1 && lists.some(([version, list]) => list instanceof Error && !givenUp.has(version))) {
      step = await pages.next("smaller");
      continue;
    }
    const objects = page.objects.map((listed, index) => {
      const views = lists.map(([version, list]) => [version, list instanceof Error ? list : list[index]]);
      return [listed, new Map(views as [string, KubeObject | Error][])] as const;
    });
    yield { objects, done: page.done, total: page.total };
    step = await pages.next();
  }
}
