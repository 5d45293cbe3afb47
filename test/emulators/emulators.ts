import { connect } from "node:net";
import { join } from "node:path";
import { awsEnvironment } from "../support/aws.ts";
import { ROOT } from "../support/cli.ts";
import { freePorts, startDaemon, untilUp } from "../support/daemon.ts";
import { startFunctionUrl } from "../support/function-url.ts";
import { lambdaRuntime, motoPython } from "./tools.ts";

function listening(port: number) {
  return new Promise<boolean>((resolve) => {
    const socket = connect(port, "127.0.0.1", () => resolve(!!socket.destroy())).on("error", () => resolve(false));
  });
}

/** An AWS account on loopback. The hosts in its answers are real ones of AWS: never connect to them. */
export async function startMoto() {
  const python = await motoPython();
  const [port] = await freePorts(1);
  const env = awsEnvironment(port);
  const args = [join(ROOT, "test/emulators/moto_shim.py"), "-H", "127.0.0.1", "-p", String(port)];
  const daemon = startDaemon(python, args, { ...env, MOTO_IAM_LOAD_MANAGED_POLICIES: "true" });
  await untilUp("moto", daemon, () => listening(port));
  // The clients in this process would print a notice about Node versions.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";
  const credentials = { accessKeyId: "testing", secretAccessKey: "testing" };
  return { env, client: { endpoint: env.AWS_ENDPOINT_URL, region: env.AWS_REGION, credentials }, stop: daemon.stop };
}

/** Runs an unpacked function under AWS's emulator and runtime client, behind the Function URL stand-in. */
export async function startLambda(taskRoot: string, handler: string, env: NodeJS.ProcessEnv) {
  const { node, emulator, client } = await lambdaRuntime();
  const [port, apiPort] = await freePorts(2);
  // Without both addresses the emulator listens on every interface.
  const addresses = [
    "--runtime-interface-emulator-address",
    `127.0.0.1:${port}`,
    "--runtime-api-address",
    `127.0.0.1:${apiPort}`,
  ];
  const daemon = startDaemon(emulator, [...addresses, node, client, handler], {
    ...awsEnvironment(),
    ...env,
    LAMBDA_TASK_ROOT: taskRoot,
  });
  await untilUp("The emulator", daemon, () => listening(port));

  async function invoke(event: object) {
    const url = `http://127.0.0.1:${port}/2015-03-31/functions/function/invocations`;
    const result = await (await fetch(url, { method: "POST", body: JSON.stringify(event) })).json();
    if (result.errorType) throw new Error(result.errorMessage);
    return result;
  }
  // The emulator is one instance, and crashes on a second call at the same time.
  let last: Promise<unknown> = Promise.resolve();
  const front = await startFunctionUrl((event) => {
    const result = last.then(() => invoke(event));
    last = result.catch(() => {});
    return result;
  });
  // On SIGTERM the emulator ends the runtime, which it has put in a process group of its own.
  return { ...front, log: daemon.output, stop: () => Promise.all([front.stop(), daemon.stop("SIGTERM")]) };
}
