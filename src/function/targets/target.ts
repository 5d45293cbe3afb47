/** A Node bundle that has been written, about to be wrapped for a container platform. */
export interface BuiltBundle {
  /** The function's name on the platform. */
  readonly name: string;
  /** The function and the output folder, as the user spelled them. */
  readonly functionPath: string;
  readonly outDir: string;
  /** The bundle's files, relative to `outDir`. */
  readonly files: readonly string[];
  /** Changes with any of those files. */
  readonly digest: string;
  readonly executables: readonly string[];
  /** What its hooks need, such as `jq`. */
  readonly programs: readonly string[];
}

/** A command line, unquoted. */
type Words = readonly string[];

/** What a platform needs beside the bundle. */
export interface Wrapping {
  readonly files: ReadonlyMap<string, string>;
  /** The commands that deploy it. */
  readonly commands: readonly Words[];
  /** The command that then connects a cluster. */
  readonly next: Words;
  readonly notes: readonly string[];
}

/** Stands in every file of a wrapping, and tells it from a user's own file of that name. */
export const MARK = "Written by crdshift bundle";

export const HEADER = `# ${MARK}, which replaces it on each run.\n`;
