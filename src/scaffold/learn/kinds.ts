import type { DirectClient } from "../../compare/direct-client.ts";
import { compactCrd } from "../../core/crd/crd.ts";
import { crdName } from "../../core/crd/manifest.ts";
import { defining } from "../../core/errors.ts";
import type { CrdFile } from "../../files/crds.ts";
import { linkAll } from "../draft.ts";
import { conversionFor, type ExistingConversion } from "../existing-function.ts";
import { type Learned, learn } from "./learn.ts";
import { Webhook } from "./webhook.ts";

export interface LearnOptions {
  readonly maxCalls: number;
  readonly warn?: (message: string) => void;
  readonly onProgress?: (text: string) => void;
}

/** Learns each CRD that has several versions, and gives the results by the CRDs' names. */
export async function learnKinds(
  crds: readonly CrdFile[],
  existing: readonly ExistingConversion[],
  client: Pick<DirectClient, "convert">,
  { maxCalls, onProgress = () => {}, warn = () => {} }: LearnOptions,
): Promise<Map<string, Learned>> {
  const learned = new Map<string, Learned>();
  const refusals: string[] = [];
  let doing = "";
  const show = (): void => onProgress(`${doing} (${webhook.calls} calls)`);
  const webhook = new Webhook(client, { maxCalls, onCall: show });
  for (const { manifest, file } of crds) {
    const start = defining(file, () => linkAll(manifest, conversionFor(existing, manifest)));
    if (start.versions.length < 2 || learned.has(crdName(manifest))) continue;
    const onStep = (step: string): void => {
      doing = `${start.kind}: ${step}`;
      show();
    };
    const result = await learn(start, compactCrd(manifest).manifest, webhook, onStep);
    if ("refusal" in result)
      refusals.push(`The webhook refused every ${start.kind}, saying ${JSON.stringify(result.refusal)}.`);
    else learned.set(crdName(manifest), result);
    webhook.forget();
  }
  if (learned.size === 0) {
    throw new Error(
      refusals[0]
        ? `${refusals[0]} Check the URL, and that it converts this kind.`
        : "No CRD has two versions, so there is nothing to learn.",
    );
  }
  for (const refusal of refusals) warn(`${refusal} Its rules come from the schemas alone.`);
  return learned;
}
