import { randomUUID } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Untyped } from "../../src/core/crd/crd.ts";
import { parseDocuments } from "../../src/files/read.ts";
import { crdshift } from "./cli.ts";
import { crdshiftInProcess } from "./cli-in-process.ts";
import { type ClusterOptions, startCluster } from "./cluster.ts";
import { docBlocks } from "./doc-blocks.ts";

const COMMANDS = ["wire", "doctor", "migrate", "unwire", "uninstall"] as const;
type Command = (typeof COMMANDS)[number];
const RBAC = "/apis/rbac.authorization.k8s.io/v1";
const ACCOUNTS = "system:serviceaccount:default:";

function documentedRole(command: Command | "retire"): Untyped {
  const documents = docBlocks("security.md", "yaml").flatMap((block) => parseDocuments(block, "security.md"));
  return documents
    .map(({ value }) => value as Untyped)
    .find(({ metadata }) => metadata.name === `crdshift-${command}`) as Untyped;
}

/** The check takes seconds for each function, and many tests wire a faulty one on purpose. It has tests of its own. */
const unchecked = (command: string) => (command === "wire" ? ["--skip-check"] : []);

export type ManagedCluster = Awaited<ReturnType<typeof startManagedCluster>>;

/** Runs a command, under its own role, with a kubeconfig that has a context for each of these clusters. */
export function runInFleet(fleet: Record<string, ManagedCluster>, command: Command | "diff", ...args: string[]) {
  const entries = Object.entries(fleet);
  const config = {
    clusters: entries.map(([name, { server, ca }]) => ({
      name,
      cluster: { server, "certificate-authority-data": btoa(ca) },
    })),
    users: entries.map(([name, { tokens }]) => ({
      name,
      user: { token: tokens[command === "diff" ? "doctor" : command] },
    })),
    contexts: entries.map(([name]) => ({ name, context: { cluster: name, user: name } })),
  };
  const file = join(entries[0][1].folder, `fleet-${randomUUID()}`);
  writeFileSync(file, JSON.stringify(config));
  return crdshiftInProcess([command, ...args, ...unchecked(command), "--kubeconfig", file]);
}

/** A cluster in which each command runs as a service account that holds only its ClusterRole of docs/security.md. */
export async function startManagedCluster(options: ClusterOptions = {}) {
  const folder = mkdtempSync(join(tmpdir(), "crdshift-test-"));
  const [policy, auditLog] = [join(folder, "policy.json"), join(folder, "audit.log")];
  const rules = [{ level: "Metadata", userGroups: ["system:serviceaccounts"], omitStages: ["ResponseComplete"] }];
  writeFileSync(policy, JSON.stringify({ apiVersion: "audit.k8s.io/v1", kind: "Policy", rules }));
  const cluster = await startCluster({
    ...options,
    flags: [`--audit-policy-file=${policy}`, `--audit-log-path=${auditLog}`, ...(options.flags ?? [])],
  });

  async function tokenOf(namespace: string, name: string): Promise<string> {
    return (await cluster.ok("POST", `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`, { spec: {} }))
      .status.token;
  }

  const account = (name: string) => ({ kind: "ServiceAccount", name, namespace: "default" });

  /** Grants the documented roles, with this plural and group in place of the example's. */
  async function grant(plural: string, group: string) {
    for (const command of COMMANDS) {
      const name = `${command}.${group}`;
      const rules = JSON.stringify(documentedRole(command).rules)
        .replaceAll("widgets", plural)
        .replaceAll("example.com", group);
      await cluster.ok("POST", `${RBAC}/clusterroles`, { metadata: { name }, rules: JSON.parse(rules) });
      await cluster.ok("POST", `${RBAC}/clusterrolebindings`, {
        metadata: { name },
        roleRef: { kind: "ClusterRole", name },
        subjects: [command, `${command}-retiring`].map(account),
      });
    }
  }

  // Each command has a second account, which also holds the role for retiring a version.
  const tokens = {} as Record<Command | `${Command}-retiring`, string>;
  const retiring = COMMANDS.map((command) => `${command}-retiring` as const);
  for (const name of [...COMMANDS, ...retiring]) {
    await cluster.ok("POST", "/api/v1/namespaces/default/serviceaccounts", { metadata: { name } });
    tokens[name] = await tokenOf("default", name);
  }
  await cluster.ok("POST", `${RBAC}/clusterroles`, documentedRole("retire"));
  await cluster.ok("POST", `${RBAC}/clusterrolebindings`, {
    metadata: { name: "retire" },
    roleRef: { kind: "ClusterRole", name: "crdshift-retire" },
    subjects: retiring.map(account),
  });

  /** The requests for resources that a command has made so far. */
  function requests(command: Command): Untyped[] {
    const events = readFileSync(auditLog, "utf8")
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
    return events.filter(
      ({ user, objectRef }) => user.username.replace(/-retiring$/, "") === ACCOUNTS + command && objectRef,
    );
  }

  return {
    ...cluster,
    ...{ folder, tokens, tokenOf, grant, requests },
    /** Runs the built command under its own role. That of `doctor` serves `diff` too. */
    run(command: Command | "diff", ...args: string[]) {
      const token = tokens[command === "diff" ? "doctor" : command];
      return crdshiftInProcess([
        command,
        ...args,
        ...unchecked(command),
        "--kubeconfig",
        cluster.kubeconfigFor({ token }),
      ]);
    },
    /** The same with the role for retiring a version beside its own. */
    retiring(command: Command, ...args: string[]) {
      const kubeconfig = cluster.kubeconfigFor({ token: tokens[`${command}-retiring`] });
      return crdshiftInProcess([command, ...args, ...unchecked(command), "--kubeconfig", kubeconfig]);
    },
    /** Runs it as a process of its own. */
    spawn: (command: Command, ...args: string[]) =>
      crdshift([command, ...args, ...unchecked(command)], {
        env: { KUBECONFIG: cluster.kubeconfigFor({ token: tokens[command] }) },
      }),
    /** The rights in a command's documented role that it has not used on widgets or CRDs so far. */
    unusedRights(command: Command) {
      const used = requests(command).map(
        ({ verb, objectRef: { resource, subresource } }) =>
          `${verb} ${resource}${subresource ? `/${subresource}` : ""}`,
      );
      const granted = documentedRole(command).rules.flatMap(({ verbs, resources }: Untyped) =>
        // Server-side apply is logged as a patch, also when it needs the right to create.
        resources.flatMap((resource: string) =>
          verbs.map(
            (verb: string) => `${verb === "create" && /admission|webhook/.test(resource) ? "patch" : verb} ${resource}`,
          ),
        ),
      );
      return granted.filter((right: string) => !used.includes(right));
    },
    async stop() {
      await cluster.stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
