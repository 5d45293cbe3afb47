import type { ChangeOptions } from "../../compare/changes.ts";
import type { ObjectProgress, StepProgress } from "../../compare/concurrently.ts";
import type { DirectOptions } from "../../compare/direct-client.ts";
import type { GuardOptions } from "../guard.ts";
import type { LocalRelease } from "../proof/deployment.ts";
import type { PlanOptions } from "./plan.ts";

/** Hears of each claim that was proved, and of each that could not be. */
export interface Evidence {
  proved(claim: string): void;
  unproved(claim: string): void;
}

export interface WireOptions extends PlanOptions, DirectOptions, ChangeOptions, GuardOptions {
  readonly allowDrift?: boolean;
  readonly allowLoss?: boolean;
  readonly allowChanges?: boolean;
  /** Have the API server rebuild its caches, also of CRDs that do not change. */
  readonly refresh?: boolean;
  readonly localRelease: LocalRelease;
  readonly evidence: Evidence;
  readonly step: StepProgress;
  readonly progress: ObjectProgress;
}
