/** An error breaks clients now, a warning will or blocks an upgrade, and a note needs no action. */
export type Severity = "error" | "warning" | "note";

export interface Finding {
  readonly check:
    | "crd"
    | "block"
    | "ca"
    | "function"
    | "release"
    | "objects"
    | "invalid"
    | "stranded"
    | "caches"
    | "annotations"
    | "stored-versions"
    | "managers"
    | "round-trip"
    | "cache-fill";
  readonly severity: Severity;
  readonly message: string;
  readonly remedy: string;
}

export const MIGRATE = 'Run "crdshift migrate".';

export function finding(check: Finding["check"], severity: Severity, message: string, remedy: string): Finding {
  return { check, severity, message, remedy };
}
