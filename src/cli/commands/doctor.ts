import { command } from "../command.ts";
import { directFlags, directOptions } from "../shared/cluster.ts";
import { endpointFlags, namesEndpoint, openEndpoint } from "../shared/endpoint.ts";
import { fleetFlags, reportOnFleet } from "../shared/fleet.ts";
import { functionFlags, localRelease, openFunction } from "../shared/function.ts";
import { Reporter } from "../shared/reporter.ts";

export default command({
  args: ["FUNCTION"],
  flags: { ...fleetFlags, ...endpointFlags, ...directFlags, ...functionFlags },
  example: "crdshift doctor functions/widgets --context staging --context production",
  async run([path], flags) {
    const direct = directOptions(flags);
    const loaded = await openFunction(path, flags);
    const expected = namesEndpoint(flags) ? await openEndpoint(flags, loaded.name) : undefined;
    const { describeHealth, inspectHealth } = await import("../../cluster/inspect/health.ts");
    const { needsAction } = await import("../../cluster/inspect/finding.ts");
    const reporter = new Reporter(loaded.conversions.length, flags);
    const options = { ...reporter, ...direct, expected, localRelease: localRelease(loaded) };
    return reportOnFleet(flags, async (client) => {
      const crds = await reporter.during(inspectHealth(client, loaded.conversions, options));
      return {
        ok: !crds.some(({ findings }) => findings.some(needsAction)),
        json: { crds },
        text: describeHealth(crds),
      };
    });
  },
});
