import { readFile } from "node:fs/promises";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { type BuildFailure, type Plugin, transform } from "esbuild";
import { portablePath } from "./locate.ts";
import { isAuthors } from "./source-map.ts";

const META = "__crdshiftMeta";

/** The members of `import.meta`, as expressions. */
type Place = Record<"url" | "dirname" | "filename", string>;

function inPlace(file: string): Place {
  const [url, folder, filename] = [pathToFileURL(file).href, dirname(file), file];
  return { url: JSON.stringify(url), dirname: JSON.stringify(folder), filename: JSON.stringify(filename) };
}

function besideBundle(file: string, folder: string): Place {
  const path = (to: string): string => `import.meta.dirname + ${JSON.stringify(`/${portablePath(folder, to)}`)}`;
  const url = `./${portablePath(folder, file).split("/").map(encodeURIComponent).join("/")}`;
  return {
    url: `new URL(${JSON.stringify(url)}, import.meta.url).href`,
    dirname: path(dirname(file)),
    filename: path(file),
  };
}

/** Its `resolve` serves paths only: a bundle has no packages to find. */
function declaration(place: Place): string {
  const members = Object.entries(place).map(([name, value]) => `${name}: ${value}`);
  return `const ${META} = { ${members.join(", ")}, resolve: (path) => new URL(path, ${META}.url).href };`;
}

/**
 * Bundling moves code, so each of the author's modules gets an `import.meta` of its own: its true place while the
 * function is loaded, and in a bundle the same place below the bundle's folder.
 */
export function moduleLocations(folder: string, mode: "load" | "bundle"): Plugin {
  return {
    name: "crdshift-locations",
    setup(esbuild): void {
      esbuild.onLoad({ filter: /\.m?[jt]s$/, namespace: "file" }, async ({ path }) => {
        if (!isAuthors(path, folder)) return undefined;
        const text = await readFile(path, "utf8");
        const typed = path.endsWith("ts");
        if (!(typed ? /import\.meta|__dirname|__filename/ : /import\.meta/).test(text)) return undefined;
        try {
          const { code } = await transform(text, {
            loader: typed ? "ts" : "js",
            sourcefile: pathToFileURL(path).href,
            sourcemap: "inline",
            define: { "import.meta": META, __dirname: `${META}.dirname`, __filename: `${META}.filename` },
            banner: declaration(mode === "load" ? inPlace(path) : besideBundle(path, folder)),
          });
          return { contents: code, loader: "js" };
        } catch (error) {
          // The build meets the same syntax error in the unchanged file, and reports it with its place.
          if ((error as BuildFailure).errors) return undefined;
          throw error;
        }
      });
    },
  };
}
