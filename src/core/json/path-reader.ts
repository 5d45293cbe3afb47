import type { Path, Step } from "./path.ts";
import { stepInto } from "./tree.ts";
import type { Json } from "./value.ts";

interface Branch {
  /** The indexes of the paths that end here. */
  readonly ends: number[];
  readonly below: { readonly step: Step; readonly branch: Branch }[];
}

function collect({ ends, below }: Branch, value: Json, found: (Json | undefined)[]): void {
  for (const index of ends) found[index] = value;
  for (const { step, branch } of below) {
    const child = stepInto(value, step);
    if (child !== undefined) collect(branch, child, found);
  }
}

/** Gives what `getAt` would for each of many paths, but reads a parent once, and nothing below one that is absent. */
export function pathReader(paths: readonly Path[]): (root: Json) => (Json | undefined)[] {
  const trunk: Branch = { ends: [], below: [] };
  paths.forEach((path, index) => {
    let branch = trunk;
    for (const step of path) {
      const known = branch.below.find((one) => one.step === step);
      const next = known ?? { step, branch: { ends: [], below: [] } };
      if (!known) branch.below.push(next);
      branch = next.branch;
    }
    branch.ends.push(index);
  });
  return (root) => {
    const found: (Json | undefined)[] = new Array(paths.length);
    collect(trunk, root, found);
    return found;
  };
}
