import childProcess from "node:child_process";
import { syncBuiltinESMExports } from "node:module";

// The quick suite stays quick because nothing in it starts a process, and that includes esbuild's.
for (const name of ["exec", "execFile", "execFileSync", "execSync", "fork", "spawn", "spawnSync"]) {
  childProcess[name] = () => {
    throw new Error("The quick suite starts no process. Move this test to a file named *.slow.test.ts.");
  };
}
syncBuiltinESMExports();
