import { DefinitionError } from "../errors.ts";
import { formatPath, type Path } from "../json/path.ts";

/** What the name of each of our annotations starts with. */
export const PRESERVED_PREFIX = "preserved.crdshift.dev/";

const DNS_LABEL = "[a-z0-9](?:[a-z0-9-]*[a-z0-9])?";
const QUALIFIED_NAME = new RegExp(
  `^(?:(?=[^/]{1,253}/)${DNS_LABEL}(?:\\.${DNS_LABEL})*/)?[a-zA-Z0-9](?:[\\w.-]{0,61}[a-zA-Z0-9])?$`,
);

/** Whether the API server takes this key in `labels` or in `annotations`, where the prefix may have capitals. */
export function isMetadataKey(map: "labels" | "annotations", key: string): boolean {
  return QUALIFIED_NAME.test(map === "labels" ? key : key.toLowerCase());
}

/** A conversion may change nothing of a resource's identity, and of its metadata only valid labels and annotations. */
export function checkMetadataPath(path: Path): void {
  const [top, map, key] = path;
  const shown = JSON.stringify(formatPath(path));
  if (top === "apiVersion" || top === "kind") throw new DefinitionError(`${shown} is set by the conversion itself.`);
  if (top !== "metadata") return;
  if (path.length !== 3 || (map !== "labels" && map !== "annotations") || typeof key !== "string") {
    throw new DefinitionError(
      `${shown}: of metadata a rule may name only one label or annotation, as in metadata.labels["example.com/tier"].`,
    );
  }
  if (key.startsWith(PRESERVED_PREFIX)) throw new DefinitionError(`${shown} is one of crdshift's own annotations.`);
  if (isMetadataKey(map, key)) return;
  throw new DefinitionError(
    `${JSON.stringify(key)} is no valid key for ${map}, so the API server would refuse the converted object. ` +
      'Use up to 63 letters, digits, "-", "_" and ".", after at most one domain and slash, as in "example.com/tier".',
  );
}
