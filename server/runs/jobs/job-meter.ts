import { type JobBudget, type JobSpend, reachedBudget } from "@/core/job";
import type { Spent } from "@/server/store/run-tallies";

/** The budget leaves no room for this. A job that lets it escape is paused, to be resumed with a larger one. */
export class BudgetSpentError extends Error {
  override name = "BudgetSpentError";
}

type Work = "trajectory" | "question";

/** Counts what a job spends, and lets no more begin at once than the rest of its budget is likely to pay for. */
export class JobMeter {
  readonly spent: JobSpend;
  private readonly exhausted = new AbortController();
  private readonly waiting: (() => void)[] = [];
  private underWay = 0;
  /** Since this process began: the pieces of work that have ended, and what all have used. */
  private ended = 0;
  private readonly used: Spent = { tokens: 0, cost: 0 };

  constructor(
    private readonly budget: JobBudget,
    spent: JobSpend,
    private readonly concurrency: number,
  ) {
    this.spent = { ...spent };
  }

  /** Aborted when the dollars or tokens are gone, which ends the trajectories under way. */
  get signal(): AbortSignal {
    return this.exhausted.signal;
  }

  readonly add = (tokens: number, cost: number | null): void => {
    const { spent, used } = this;
    spent.model_calls++;
    spent.tokens += tokens;
    spent.cost = spent.cost === null || cost === null ? null : spent.cost + cost;
    used.tokens += tokens;
    used.cost += cost ?? 0;
    const refusal = this.refusalOf("question");
    if (refusal) this.exhausted.abort(refusal);
  };

  async admit<Result>(kind: Work, work: () => Promise<Result>): Promise<Result> {
    while (this.underWay >= this.width()) await new Promise<void>((wake) => this.waiting.push(wake));
    this.underWay++;
    try {
      const refusal = this.refusalOf(kind);
      if (refusal) throw refusal;
      if (kind === "trajectory") this.spent.trajectories++;
      return await work().finally(() => this.ended++);
    } finally {
      this.underWay--;
      for (const wake of this.waiting.splice(0, Math.max(0, this.width() - this.underWay))) wake();
    }
  }

  private refusalOf(kind: Work): BudgetSpentError | undefined {
    const { budget, spent } = this;
    if (budget.cost !== undefined && spent.cost === null)
      return new BudgetSpentError("It met a model whose price is unknown, so its budget in dollars cannot hold.");
    const cause = reachedBudget(kind === "trajectory" ? budget : { ...budget, trajectories: undefined }, spent);
    return cause === undefined ? undefined : new BudgetSpentError(cause);
  }

  private width(): number {
    const affordable = (["tokens", "cost"] as const).map((unit) => {
      const cap = this.budget[unit];
      if (cap === undefined) return Infinity;
      if (this.ended === 0) return 1;
      const each = this.used[unit] / this.ended;
      // Half, since the next may cost more than the mean.
      return each === 0 ? this.ended + 1 : Math.floor((cap - (this.spent[unit] ?? cap)) / each / 2);
    });
    return Math.max(1, Math.min(this.concurrency, ...affordable));
  }
}
