import { createStore } from "zustand";
import { messageOf } from "@/core/errors";
import type { GraphConfig } from "@/core/graph-config";
import type { SavedDraft } from "@/server/library/edit-agents";
import type { EditorStore } from "./editor-store";
import type { UnsavedDraft } from "./unsaved-draft";

const PAUSE_MS = 400;
const RETRY_MS = 5000;

export interface SaveState {
  status: "saved" | "saving" | "failed" | "conflict";
  message?: string;
}

export interface DraftServer {
  save(revision: number, config: GraphConfig): Promise<SavedDraft>;
  isConflict(error: unknown): boolean;
}

/** Saves the draft a moment after each edit, one request at a time, and stops for good at a conflict. */
export class DraftSaver {
  readonly state = createStore<SaveState>(() => ({ status: "saved" }));
  private saved: GraphConfig | undefined;
  private sent: GraphConfig | undefined;
  private queue: Promise<unknown> = Promise.resolve();
  private following = false;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly editor: EditorStore,
    private readonly server: DraftServer,
    private revision: number,
    isSaved = true,
  ) {
    this.saved = isSaved ? editor.getState().config : undefined;
  }

  /** Follows the editor until the returned function is called, which saves what is left. */
  start(): () => Promise<unknown> {
    this.following = true;
    this.schedule();
    const stop = this.editor.subscribe((state, before) => state.config !== before.config && this.schedule());
    return () => {
      stop();
      this.following = false;
      return this.flush().catch(() => undefined);
    };
  }

  /** Saves now. Returns the revision that holds the editor's config, or throws why there is none. */
  flush(): Promise<number> {
    clearTimeout(this.timer);
    const saving = this.queue.then(() => this.save());
    this.queue = saving.catch(() => undefined);
    return saving;
  }

  unsaved(): UnsavedDraft | undefined {
    const { config } = this.editor.getState();
    return config === this.saved ? undefined : { revision: this.revision, config, sent: this.sent };
  }

  /** Takes note of the server's revision, so that a stale tab learns it before its user types. */
  heard(revision: number): void {
    if (revision > this.revision && this.sent === undefined) this.state.setState({ status: "conflict" });
  }

  /** Gives up this tab's work, and its history, for the server's draft. */
  load({ draft, revision }: { draft: GraphConfig; revision: number }): void {
    this.editor.getState().load(draft);
    [this.revision, this.saved] = [revision, this.editor.getState().config];
    this.state.setState({ status: "saved", message: undefined });
  }

  /** Lets go of unsaved work that has been kept elsewhere. */
  abandon(): void {
    this.saved = this.editor.getState().config;
  }

  private schedule(delay = PAUSE_MS): void {
    const { status } = this.state.getState();
    if (!this.following || status === "conflict" || (status === "saved" && !this.unsaved())) return;
    if (status === "saved") this.state.setState({ status: "saving" });
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.flush().catch(() => this.schedule(RETRY_MS)), delay);
  }

  private async save(): Promise<number> {
    for (let unsaved = this.unsaved(); unsaved; unsaved = this.unsaved()) {
      this.sent = unsaved.config;
      try {
        const { revision, config } = await this.server.save(this.revision, unsaved.config);
        const isCurrent = this.editor.getState().config === unsaved.config;
        [this.revision, this.saved] = [revision, config && isCurrent ? config : unsaved.config];
        if (config && isCurrent) this.editor.getState().amend(config);
      } catch (error) {
        this.state.setState({
          status: this.server.isConflict(error) ? "conflict" : "failed",
          message: messageOf(error),
        });
        throw error;
      } finally {
        this.sent = undefined;
      }
    }
    if (this.state.getState().status !== "conflict") this.state.setState({ status: "saved", message: undefined });
    return this.revision;
  }
}
