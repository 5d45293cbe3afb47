// Builds a release of kube-apiserver ahead of the tests, whose time limits are shorter than that build.
import { builtApiserver } from "./go-builds.ts";

console.log(await builtApiserver(process.argv[2]));
