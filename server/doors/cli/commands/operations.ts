import type { Command } from "commander";
import { jsonCommand } from "../output";
import { lazy } from "./lazy";

export function addOperationCommands(program: Command): void {
  jsonCommand(program, "backup <file>", "write the whole store to one file, also while runs are going")
    .option("--force", "replace the file if it exists")
    .action(lazy(() => import("../actions/backup"), "backUp"));

  jsonCommand(program, "restore <file>", "fill an empty store, SQLite or PostgreSQL, from a backup")
    .option("--check", "only read the file through, and say whether it is whole")
    .action(lazy(() => import("../actions/backup"), "restore"));

  jsonCommand(program, "doctor", "check this installation, and say how to fix what is wrong; changes nothing")
    .option("--online", "also list each connection's models, and test its default one")
    .action(lazy(() => import("../actions/doctor"), "doctor"));
}
