export interface CheckResult {
  /** `off`: an optional part is not in use. Only an `error` stops Rollgraph from working. */
  status: "ok" | "off" | "warning" | "error";
  message: string;
  /** What to do about it. */
  fix: string | null;
}

export interface Finding extends CheckResult {
  check: string;
}

export const ok = (message: string): CheckResult => ({ status: "ok", message, fix: null });
export const off = (message: string, fix: string): CheckResult => ({ status: "off", message, fix });
export const warning = (message: string, fix: string): CheckResult => ({ status: "warning", message, fix });
export const fault = (message: string, fix: string): CheckResult => ({ status: "error", message, fix });
