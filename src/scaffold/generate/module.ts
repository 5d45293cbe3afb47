import { packConstraints } from "../../core/crd/constraints.ts";
import { compactCrd, type WholeCrd, withClaims } from "../../core/crd/crd.ts";
import { DefinitionError } from "../../core/errors.ts";
import { isReserved, lowerCamel, propertyKey, stringLiteral, upperCamel } from "./names.ts";
import { TypeWriter } from "./types.ts";

export interface GeneratedModule {
  /** `<kind in lower case>.gen.ts` */
  readonly fileName: string;
  /** The kind in lower camel case, followed by `Crd` where that is a reserved word. */
  readonly exportName: string;
  readonly source: string;
}

function crdLiteral(crd: WholeCrd, margin: string = ""): string {
  const versions = Object.entries(crd.versions).map(([name, row]) => `${propertyKey(name)}: ${row}`);
  const members = [
    'crdshift: "crd"',
    `format: ${crd.format}`,
    ...(["name", "group", "kind", "digest"] as const).map((key) => `${key}: ${stringLiteral(crd[key])}`),
    `versions: { ${versions.join(", ")} }`,
    `schemas: ${stringLiteral(crd.schemas)}`,
    `constraints: ${stringLiteral(packConstraints(crd.manifest))}`,
    ...(crd.coercions ? [`coercions: JSON.parse(${stringLiteral(JSON.stringify(crd.coercions))})`] : []),
    ...(crd.crossplane ? [`crossplane: ${stringLiteral(crd.crossplane)}`] : []),
    ...(crd.claim ? [`claim: ${crdLiteral(crd.claim, "  ")}`] : []),
  ];
  return `{\n${members.map((member) => `${margin}  ${member},\n`).join("")}${margin}}`;
}

/** The typed module of a parsed CustomResourceDefinition, or of an XRD with both its kinds. Equal schemas give equal bytes. */
export function generateModule(manifest: unknown): GeneratedModule {
  const crd = compactCrd(manifest);
  // The kind becomes a file name.
  if (!/^[A-Za-z][\w-]{0,62}$/.test(crd.kind)) {
    throw new DefinitionError(
      `spec.names.kind is ${JSON.stringify(crd.kind)}, which Kubernetes refuses. Use up to 63 letters and digits, as in CronTab.`,
    );
  }
  const types = new TypeWriter();
  const [versionsType] = withClaims([crd]).map(({ kind, group, manifest }) => {
    const versions = manifest.spec.versions.map(
      ({ name, schema }) => `${propertyKey(name)}: ${types.resource(kind, group, name, schema.openAPIV3Schema)}`,
    );
    return types.export(`${upperCamel(kind)}Versions`, versions);
  });
  const camel = lowerCamel(crd.kind);
  const exportName = isReserved(camel) ? `${camel}Crd` : camel;
  const parts = [
    '// Written by "crdshift generate". Do not edit: change the CRD and run that again.\nimport type { Crd } from "crdshift";',
    ...types.exported,
    ...types.inner,
    `export const ${exportName}: Crd<${versionsType}> = ${crdLiteral(crd)};`,
    ...(exportName === camel ? [] : [`export { ${exportName} as ${camel} };`]),
  ];
  return { fileName: `${crd.kind.toLowerCase()}.gen.ts`, exportName, source: `${parts.join("\n\n")}\n` };
}
