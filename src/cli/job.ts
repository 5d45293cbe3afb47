// The command line in the image of `bundle --target job`. It has the commands that need neither the source nor a compiler.
import { parseArguments } from "./arguments.ts";
import { type Command, UsageError } from "./command.ts";
import doctor from "./commands/doctor.ts";
import migrate from "./commands/migrate.ts";
import wire from "./commands/wire.ts";
import { failOnLostOutput, reportFailure } from "./output.ts";

const COMMANDS = new Map<string | undefined, Command>(Object.entries({ wire, migrate, doctor }));

async function run([name, ...rest]: string[]): Promise<number> {
  const command = COMMANDS.get(name);
  if (!command) throw new UsageError(`This image has the commands ${[...COMMANDS.keys()].join(", ")}.`);
  return command.run(...parseArguments(command, rest));
}

failOnLostOutput();
process.exitCode = await run(process.argv.slice(2)).catch(reportFailure);
