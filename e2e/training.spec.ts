import { expect, inspect, test } from "./fixtures";

test("a training run shows its curve, a held-out run, a score that climbs, and a step's groups", async ({
  app,
  models,
  page,
}) => {
  const api = `${app.url}/api/v1/runs`;
  const model = { base_url: models.url, name: "echo" };
  const source = { dataset: { input_key: "q", label_key: "a" }, reward: { name: "contains" } };
  const scores = { peeks: { name: "regex", pattern: "peek" } };
  const data = { open: true, name: "GRPO", model, data_source: { ...source, scores, num_trajectories_per_prompt: 3 } };
  const { run_id } = await (await page.request.post(api, { data })).json();
  const rowsAt = (step: number) =>
    Array.from({ length: 8 }, (_, at) => ({
      q: `${at < step ? "yes" : "hmm"} ${at < step - 4 ? "peek" : ""}`,
      a: "yes",
    }));
  for (let step = 1; step <= 8; step++)
    await page.request.post(`${api}/${run_id}/groups`, { data: { step, rows: rowsAt(step) } });
  const swapped = { step: 2, rows: [{ q: "hmm", a: "never" }], model: { name: "reasoning-echo" } };
  await page.request.post(`${api}/${run_id}/groups`, { data: swapped });
  const heldOut = { ...source, name: "test", dataset: { ...source.dataset, rows: rowsAt(3) } };
  const evaluation = await app.run({ name: "After", model, data_source: heldOut });

  await page.goto(`/runs/${run_id}`);
  const reward = page.getByRole("region", { name: "Reward", exact: true });
  await expect(reward).toContainText(/Training, step 8\s*100(\.0)?%/);
  await expect(page.getByRole("region", { name: "peeks", exact: true })).toContainText(/step 8\s*50(\.0)?%/);
  await page.getByRole("button", { name: "Held-out evaluations…" }).click();
  await page.getByRole("dialog").getByLabel("Run").selectOption(evaluation.run_id);
  await page.getByRole("dialog").getByLabel("Step").fill("9");
  await page.getByRole("button", { name: "Add to the curve" }).click();
  await expect(reward).toContainText(/Held out: test, step 9\s*37\.5%/);
  await inspect(page, "training");

  await reward.getByRole("slider").click({ position: { x: 3, y: 50 } });
  await page.keyboard.press("ArrowRight");
  await expect(page).toHaveURL(/step=2/);
  const groups = page.getByRole("table", { name: "Groups of step 2" });
  await expect(groups.getByRole("link", { name: /Pass/ })).toHaveCount(6);
  await inspect(page, "training-step");

  await page.request.post(`${api}/${run_id}/scans`, { data: { as: "hesitates", pattern: "hmm" } });
  await page.getByRole("button", { name: /^hesitates/ }).click();
  await expect(groups.getByRole("link", { name: "Yes" })).toHaveCount(18);

  await page.request.post(`${api}/${run_id}/hold`);
  const late = page.request.post(`${api}/${run_id}/groups`, { data: { step: 2, rows: rowsAt(2) } });
  await expect(reward).toContainText("Training, step 2 so far");
  await page.getByRole("button", { name: "Close…" }).click();
  await page.getByRole("button", { name: "Close the run" }).click();
  await late;
  await expect(page.getByText("Finished", { exact: true }).first()).toBeVisible();
  await groups.getByRole("link").first().click();
  await expect(page).toHaveURL(new RegExp(`/trajectories/${run_id}-24`));
  await page.goto(`/trajectories/${run_id}-192`);
  await expect(page.locator("dl", { hasText: "Training step" })).toContainText(
    /Model\s*reasoning-echo\s*Training step\s*2/,
  );
});
