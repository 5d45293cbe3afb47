import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished, vi } from "vitest";
import { awsEnvironment } from "../support/aws.ts";

export const ARN = "arn:aws:lambda:us-east-1:123456789012:function:users";

export function useEnvironment(environment: NodeJS.ProcessEnv) {
  for (const [name, value] of Object.entries(environment)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

/**
 * Points the SDK at a Lambda API on loopback that has these answers, by path. moto cannot give most of them. It gives the
 * list of the paths that get deleted.
 */
export async function useLambdaApi(answers: Record<string, object | undefined>) {
  const deleted: string[] = [];
  const server = createServer((request, response) => {
    const path = decodeURIComponent(request.url ?? "")
      .replace(/^\/[\d-]+\/(functions\/)?/, "")
      .replace(ARN, "users");
    if (request.method === "DELETE") deleted.push(path);
    const otherwise = request.method === "DELETE" ? {} : { status: 404, type: "ResourceNotFoundException" };
    const { status = 200, type, ...body } = (answers[path] ?? otherwise) as { status?: number; type?: string };
    response.writeHead(status, type ? { "x-amzn-errortype": type } : {}).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  useEnvironment(awsEnvironment((server.address() as { port: number }).port));
  return deleted;
}
