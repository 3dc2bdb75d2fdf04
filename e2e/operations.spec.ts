import { echoRows, runConfig } from "../test/support/run-configs";
import { startModelServer } from "../test/fixtures/model-server/model-server.mjs";
import { expect, inspect, test } from "./fixtures";

const TOKEN = "a-long-token-for-this-test";

test.use({ appEnv: { ROLLGRAPH_TOKEN: TOKEN } });

test("signing in leads to the page that was asked for, where workers show their work and what waits", async ({
  page,
  app,
}) => {
  const models = await startModelServer({ models: { silent: () => new Promise(() => {}) } });
  try {
    const name = "<b>nightly</b> check";
    const { run_id } = await app.mutate<{ run_id: string }>(
      "runs.launch",
      runConfig(models, "silent", echoRows(3), {}, { name }),
    );

    await page.goto("/workers");
    await page.getByLabel("Token").fill("not the token");
    await page.getByRole("button", { name: "Sign in" }).click();
    await expect(page.getByRole("alert")).toHaveText("That is not the token.");
    await inspect(page, "sign-in");
    await page.getByLabel("Token").fill(TOKEN);
    await page.keyboard.press("Enter");

    const row = page.getByRole("table", { name: "Workers" }).getByRole("row", { name: /Server/ });
    await expect(row).toContainText("Busy");
    await expect(row).toContainText(`${name} · 3 trajectories`);
    await expect(row.getByRole("link")).toHaveAttribute("href", `/runs/${run_id}`);
    expect(await page.evaluate(() => document.cookie)).not.toContain("rollgraph_session");

    await app.mutate("settings.saveLimits", { runs_at_once: 1 });
    const later = await app.mutate<{ run_id: string }>(
      "runs.launch",
      runConfig(models, "silent", echoRows(2), {}, { name: "<i>later</i>" }),
    );
    const waiting = page.getByRole("region", { name: "Waiting in the queue" });
    await expect(waiting.getByRole("cell")).toHaveText(["1", "<i>later</i>", /at the limit of 1 for "Runs at once"/]);
    await expect(waiting.getByRole("link")).toHaveAttribute("href", `/runs/${later.run_id}`);
    await inspect(page, "workers");

    await app.mutate("runs.cancel", { run_id });
    await expect(row).toContainText("<i>later</i> · 2 trajectories");
    await expect(waiting).toBeHidden();
    await app.mutate("runs.cancel", { run_id: later.run_id });
    await expect(row).toContainText("Idle");
  } finally {
    models.close();
  }
});
