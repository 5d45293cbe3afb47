import type { JsonObject } from "../core/json/value.ts";

export interface HookOptions {
  /** Variables to set for the hooks. Of the process's own they get only a few, such as `PATH`, and no credentials. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  /**
   * The time for all the runs of one review. The caller's own limit shortens it.
   * @default `CRDSHIFT_HOOK_TIMEOUT_MS`, or else 25,000
   */
  readonly timeoutMs?: number;
}

/** A `kubernetes` binding whose objects a conversion is given. */
export interface HookSnapshot {
  readonly name: string;
  readonly jqFilter?: string;
  /** Whether only the filter's results are given, as with `keepFullObjectsInMemory: false`. */
  readonly onlyResults?: boolean;
  /** The name, and a hash of the rest if there is a filter: two hooks may filter one file differently. */
  readonly id: string;
}

/** One conversion that a hook declares, which takes one run. */
export interface HookHop {
  /** The executable, relative to the folder of hooks. */
  readonly hook: string;
  readonly binding: string;
  readonly crdName: string;
  /** Spelled as in the hook's configuration. */
  readonly fromVersion: string;
  readonly toVersion: string;
  readonly snapshots: readonly HookSnapshot[];
}

/** The way between two versions of a CRD. It has several hops only if it passes versions that the CRD lacks. */
export interface HookRoute {
  readonly from: string;
  readonly to: string;
  readonly hops: readonly HookHop[];
}

/** Where hooks run. */
export interface HookSite {
  readonly dir: string;
  /** The folder of `shell_lib.sh`. */
  readonly frameworkDir: string;
  /** Whether some file sources a path of shell-operator's image, such as `/shell_lib.sh`. */
  readonly imagePaths: boolean;
}

export interface HookFolder extends HookSite {
  /** A snapshot as a hook gets it: a list of `{ object, filterResult }`. */
  snapshot(id: string): readonly JsonObject[];
}

export const MANIFEST_FILE = "hooks-manifest.json";

/** What a bundle knows of its hooks, so that no cold start asks them. Paths are relative to the bundle. */
export interface HooksManifest {
  /** Each call of `hooks`, in the order in which the function makes them. */
  readonly calls: readonly {
    readonly crd: string;
    readonly dir: string;
    readonly snapshotsDir: string;
    readonly imagePaths: boolean;
    readonly routes: readonly HookRoute[];
  }[];
  /** The octal mode of each file. The CDK's hash of an asset ignores modes, but not this text. */
  readonly modes: Readonly<Record<string, string>>;
  /** The interpreters and tools that the hooks are seen to use. */
  readonly programs: readonly string[];
}
