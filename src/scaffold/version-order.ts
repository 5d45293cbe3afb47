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
