import { expect, it } from "vitest";
import type { RunSummary } from "@/core/summary";
import { workspace } from "../support/cli";
import { eventually } from "../support/eventually";
import { completion, scriptedServer } from "../support/router";
import { echoRows, runConfig } from "../support/run-configs";

it("starts runs in their turn, lets them be stopped while they wait, and keeps the queue over a restart", async () => {
  let open = () => {};
  const opened = new Promise<void>((resolve) => (open = resolve));
  const { model, seen } = await scriptedServer(() => opened.then(() => completion("task 0")));
  const { serve, cli } = workspace();
  let app = await serve();
  await app.mutate("settings.saveLimits", { runs_at_once: 1 });
  const ids: Record<string, string> = {};
  for (const name of ["first", "resumed", "cancelled", "second"])
    ids[name] = (
      await app.mutate("runs.launch", runConfig({ url: model.base_url }, name, echoRows(1), {}, { name }))
    ).run_id;
  const states = async () =>
    (await app.query<RunSummary[]>("runs.list", {})).toReversed().map(({ status, queue }) => queue?.place ?? status);
  await eventually(() => expect(seen).toHaveLength(1));
  expect(await states()).toEqual(["running", 1, 2, 3]);
  expect((await (await fetch(`${app.url}/api/v1/runs/${ids.second}`)).json()).queue).toEqual({
    place: 3,
    reason: 'Its server is at the limit of 1 for "Runs at once" in Settings.',
  });
  expect((await app.query<{ queue: unknown }>("workers.list")).queue).toMatchObject({
    count: 3,
    runs: ["resumed", "cancelled", "second"].map((name, at) => ({ run_id: ids[name], name, place: at + 1 })),
  });

  await app.mutate("runs.pause", { run_id: ids.resumed });
  await app.mutate("runs.cancel", { run_id: ids.cancelled });
  expect(await states()).toEqual(["running", "paused", "cancelled", 1]);
  await app.mutate("runs.resume", { run_id: ids.resumed });
  await app.stop();
  app = await serve();
  await eventually(() => expect(seen).toHaveLength(2));
  expect(await states()).toEqual(["running", 2, "cancelled", 1]);
  expect((await cli(["runs"])).stdout).toMatch(/resumed +queued, no\. 2/);

  open();
  expect(await app.settled(ids.resumed!)).toMatchObject({ status: "finished", scored: 1 });
  expect(seen.map(({ body }) => body.model)).toEqual(["first", "first", "second", "resumed"]);
});
