import { devNull } from "node:os";

/**
 * The environment of every AWS tool in tests: dummy credentials, none of the developer's own settings, and no host but
 * this port on loopback. By default nothing listens there, which suits a synth.
 */
export function awsEnvironment(port = 1): NodeJS.ProcessEnv {
  const inherited = Object.keys(process.env).filter((name) => /^(AWS|CDK)_|^(https?|all)_proxy$/i.test(name));
  return {
    ...Object.fromEntries(inherited.map((name) => [name, undefined])),
    AWS_ACCESS_KEY_ID: "testing",
    AWS_SECRET_ACCESS_KEY: "testing",
    AWS_REGION: "us-east-1",
    AWS_CONFIG_FILE: devNull,
    AWS_SHARED_CREDENTIALS_FILE: devNull,
    AWS_EC2_METADATA_DISABLED: "true",
    AWS_ENDPOINT_URL: `http://127.0.0.1:${port}`,
    AWS_ENDPOINT_URL_S3_FOR_CLOUDFORMATION: `http://localhost:${port}`,
    AWS_MAX_ATTEMPTS: "1",
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: "true",
    CDK_DISABLE_CLI_TELEMETRY: "true",
    CDK_DISABLE_VERSION_CHECK: "true",
    CDK_NOTICES: "false",
    // CDK's own template validator takes most of a synth's time. test/emulators/templates.test.ts runs it.
    CDK_VALIDATION: "false",
  };
}
