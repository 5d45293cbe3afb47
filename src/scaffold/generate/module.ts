import { packConstraints } from "../../core/crd/constraints.ts";
import { compactCrd, type WholeCrd, withClaims } from "../../core/crd/crd.ts";
import { DefinitionError, defining } from "../../core/errors.ts";
import type { CrdFile } from "../../files/crds.ts";
import { literal, propertyKey } from "../code.ts";
import { TypeWriter, upperCamel } from "./types.ts";

export interface GeneratedModule {
  /** `<kind in lower case>.gen.ts` */
  readonly fileName: string;
  /** The kind in lower camel case, followed by `Crd` where that is a reserved word. */
  readonly exportName: string;
  readonly source: string;
}

/** A module may not declare a constant of these names. */
const RESERVED = new Set(
  `arguments await break case catch class const continue debugger default delete do else enum eval export extends false
  finally for function if implements import in instanceof interface let new null package private protected public return
  static super switch this throw true try typeof undefined var void while with yield`.split(/\s+/),
);

/** A leading acronym is lowered as a whole: BGPPeer gives bgpPeer, IPv6Pool ipv6Pool and ACLs acls. */
function lowerCamel(text: string): string {
  const firstWord = /^[A-Z]+(?=v\d|s(?![a-z]))|^[A-Z]+(?=[A-Z][a-z])|^[A-Z]+/;
  return upperCamel(text).replace(firstWord, (word) => word.toLowerCase());
}

function crdLiteral(crd: WholeCrd, margin: string = ""): string {
  const versions = Object.entries(crd.versions).map(([name, row]) => `${propertyKey(name)}: ${row}`);
  const members = [
    'crdshift: "crd"',
    `format: ${crd.format}`,
    ...(["name", "group", "kind", "digest"] as const).map((key) => `${key}: ${literal(crd[key])}`),
    `versions: { ${versions.join(", ")} }`,
    `schemas: ${literal(crd.schemas)}`,
    `constraints: ${literal(packConstraints(crd.manifest))}`,
    ...(crd.coercions ? [`coercions: JSON.parse(${literal(JSON.stringify(crd.coercions))})`] : []),
    ...(crd.crossplane ? [`crossplane: ${literal(crd.crossplane)}`] : []),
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
  const exportName = RESERVED.has(camel) ? `${camel}Crd` : camel;
  const parts = [
    '// Written by "crdshift generate". Do not edit: change the CRD and run that again.\nimport type { Crd } from "crdshift";',
    ...types.exported,
    ...types.inner,
    `export const ${exportName}: Crd<${versionsType}> = ${crdLiteral(crd)};`,
    ...(exportName === camel ? [] : [`export { ${exportName} as ${camel} };`]),
  ];
  return { fileName: `${crd.kind.toLowerCase()}.gen.ts`, exportName, source: `${parts.join("\n\n")}\n` };
}

/** The modules of several CRDs, for one folder. A CRD that is given twice counts once. */
export function generateModules(crds: readonly Pick<CrdFile, "manifest" | "file">[]): GeneratedModule[] {
  const modules = new Map<string, { module: GeneratedModule; file: string }>();
  for (const { manifest, file } of crds) {
    const module = defining(file, () => generateModule(manifest));
    const earlier = modules.get(module.fileName);
    if (earlier && earlier.module.source !== module.source) {
      throw new Error(
        `Two different CRDs, in ${earlier.file} and in ${file}, would both be written to ${module.fileName}. ` +
          "Generate each into a folder of its own; one function may import from both.",
      );
    }
    modules.set(module.fileName, { module, file });
  }
  return [...modules.values()].map(({ module }) => module);
}
