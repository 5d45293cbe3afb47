import { kubernetesBin } from "../support/cluster.ts";
import { builtCrossplane, CROSSPLANE_RELEASE } from "../support/go-builds.ts";

// The tests run without a network, so this installs what they need first.
await kubernetesBin();
await builtCrossplane(CROSSPLANE_RELEASE);
