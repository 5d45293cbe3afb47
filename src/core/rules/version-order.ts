const KUBERNETES_STYLE = /^v(\d+)(?:(alpha|beta)(\d+))?$/;
const STAGES = { alpha: 0, beta: 1, stable: 2 } as const;

function rank(version: string): readonly [major: number, stage: number, minor: number] {
  const [, major, stage = "stable", minor = 0] = KUBERNETES_STYLE.exec(version) ?? [];
  return major === undefined ? [-1, 0, 0] : [Number(major), STAGES[stage as keyof typeof STAGES], Number(minor)];
}

/**
 * Oldest first, as Kubernetes releases them: v1alpha1, v1beta1, v1, v2alpha1, v2. Names of another style come first.
 * The priority of discovery would put v2alpha1 before v1, and so hide whatever it shares only with v2.
 */
export function orderVersions(versions: readonly string[]): string[] {
  return [...versions].sort((a, b) => {
    const [x, y] = [rank(a), rank(b)];
    return x[0] - y[0] || x[1] - y[1] || x[2] - y[2] || a.localeCompare(b, "en", { numeric: true });
  });
}

/** A link for each version that has none yet: to the version before it, or for older ones to the version after. */
export function linksFor(all: readonly string[], linked: readonly string[]): [from: string, to: string][] {
  const versions = orderVersions(all);
  const first = Math.max(
    0,
    versions.findIndex((version) => linked.includes(version)),
  );
  return versions.flatMap((version, index): [string, string][] => {
    if (index < first) return [[version, versions[index + 1] as string]];
    return index === first || linked.includes(version) ? [] : [[versions[index - 1] as string, version]];
  });
}
