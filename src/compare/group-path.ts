import { ANY, childSchema, type Schema } from "../core/crd/schema.ts";
import { formatPath, ITEM, type Path, VALUE } from "../core/json/path.ts";

/**
 * The path by which findings are grouped, with `[]` for an index and `*` for a key of a map. The keys of labels,
 * annotations and fields without a schema stay, since there the key is what tells fields apart.
 */
export function groupPath(schema: Schema, path: Path): string {
  let node: Schema | undefined = schema;
  const pattern = path.map((step) => {
    const parent = node;
    node &&= childSchema(node, step);
    if (typeof step === "number") return ITEM;
    const inMap = parent?.values && parent.values !== ANY && !parent.properties && path[0] !== "metadata";
    return inMap ? VALUE : step;
  });
  return formatPath(pattern) || "(the object)";
}
