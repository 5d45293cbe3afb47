import type { ObjectProgress } from "../../compare/concurrently.ts";
import { displayName, type KubeObject } from "../../compare/kube-object.ts";
import { Tally } from "../../compare/tally.ts";
import { AccessError, causeWithoutValues, hasStatus } from "../api/errors.ts";
import { listObjects, readableVersions } from "../api/objects.ts";
import { type Job, migrateObject } from "./one-object.ts";
import type { Target } from "./safe-write.ts";

export interface PassOptions {
  readonly concurrency: number;
  readonly pageSize: number;
  readonly progress: ObjectProgress;
}

export interface PassResult {
  objects: number;
  deleted: number;
  repaired: number;
  stripped: number;
  newGeneration: number;
  freed: number;
  stranded: number;
  readonly failed: Tally;
}

/** So many server errors in a row mean that the cause is not in the objects, and each may take half a minute. */
const HOPELESS = 100;

/** Does a job on every object. It holds one page at a time, and keeps only counts. */
export async function runPass(target: Target, job: Job, options: PassOptions): Promise<PassResult> {
  const { client, crd } = target;
  const result: PassResult = {
    objects: 0,
    deleted: 0,
    repaired: 0,
    stripped: 0,
    newGeneration: 0,
    freed: 0,
    stranded: 0,
    failed: new Tally(),
  };
  let fatal: Error | undefined;
  let streak = 0;

  async function work(queue: Iterator<KubeObject>): Promise<void> {
    for (let next = queue.next(); !next.done && !fatal; next = queue.next()) {
      result.objects++;
      try {
        const outcome = await migrateObject(target, job, next.value);
        for (const key of ["deleted", "repaired", "stripped", "newGeneration", "freed", "stranded"] as const)
          if (outcome[key]) result[key]++;
        streak = 0;
      } catch (error) {
        result.failed.add(`${displayName(next.value.metadata)}: ${causeWithoutValues(error)}`);
        if (error instanceof AccessError) fatal ??= error;
        else if (hasStatus(error, 500, 502, 503, 504) && ++streak >= HOPELESS) {
          fatal ??= new Error(
            `${crd.metadata.name}: stopped after ${HOPELESS} objects in a row failed:${result.failed.lines()}`,
          );
        }
      }
    }
  }

  for await (const { objects, done, total } of listObjects(client, crd, readableVersions(crd), options.pageSize)) {
    const queue = objects.values();
    await Promise.all(Array.from({ length: options.concurrency }, () => work(queue)));
    if (fatal) throw fatal;
    options.progress(crd.metadata.name, done, total);
  }
  return result;
}
