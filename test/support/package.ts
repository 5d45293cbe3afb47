import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { shell } from "../scaffold/npm.ts";
import { ROOT, tempFolder } from "./cli.ts";

/** The working tree as a repository of its own, so that no build of it disturbs the tests that use ours. */
async function copyCheckout() {
  const copy = tempFolder();
  const files = (await shell("git ls-files -z --cached --others --exclude-standard", ROOT)).split("\0");
  for (const file of files.filter((name) => name && existsSync(join(ROOT, name))))
    cpSync(join(ROOT, file), join(copy, file));
  await shell(
    "git init -q && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm copy",
    copy,
  );
  return copy;
}

/** What `npm pack` writes. It lasts until the current test ends. */
export async function tarball() {
  const copy = await copyCheckout();
  const name = await shell('ln -s "$CHECKOUT/node_modules" . && npm pack --silent', copy, { CHECKOUT: ROOT });
  return join(copy, name.trim());
}

export const gitUrl = async () => `git+file://${await copyCheckout()}`;
