import { statSync } from "node:fs";
import { mayNamePath, mayRunAnything } from "@/server/system/permissions";
import { SHORTEST_SAFE_TOKEN } from "../../access/authentication";
import { keyFileIn } from "@/server/store/secrets/cipher";
import { off, ok, type CheckResult, warning } from "./finding";

const NEW_TOKEN = "the output of `openssl rand -hex 32`";

export function checkToken(): CheckResult {
  const token = process.env.ROLLGRAPH_TOKEN?.trim();
  if (!token)
    return off(
      "There is no token. Until a user is added, the server needs no sign-in and serves only this machine.",
      `To serve others, run \`rollgraph user add\`, or set ROLLGRAPH_TOKEN to ${NEW_TOKEN}.`,
    );
  if (token.length >= SHORTEST_SAFE_TOKEN) return ok("Every page and call needs ROLLGRAPH_TOKEN or an account.");
  return warning("ROLLGRAPH_TOKEN is short enough to guess.", `Set it to ${NEW_TOKEN}.`);
}

/** Says nothing unless something is too open. */
export function checkAccess(home: string): CheckResult[] {
  const keyFile = keyFileIn(home);
  const keyMode = process.platform === "win32" ? 0 : (statSync(keyFile, { throwIfNoEntry: false })?.mode ?? 0);
  return [
    (keyMode & 0o077) !== 0 && warning(`${keyFile} is open to other users.`, `Run \`chmod 600 ${keyFile}\`.`),
    mayNamePath(home) &&
      warning(
        "ROLLGRAPH_ALLOW_PATHS lets the API read ROLLGRAPH_HOME, with its store and key.",
        "Allow only folders of data.",
      ),
    mayRunAnything() &&
      warning(
        "ROLLGRAPH_ALLOW_COMMANDS lets the API run any program as this user.",
        "List the command lines that are needed in place of *.",
      ),
  ].filter((verdict) => verdict !== false);
}
