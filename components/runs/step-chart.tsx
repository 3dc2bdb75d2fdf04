"use client";
import type { KeyboardEvent, MouseEvent, ReactNode } from "react";
import { Card } from "../ui/card";
import { cn } from "../ui/cn";
import { formatInterval, formatNumber } from "../ui/format";

export interface StepPoint {
  step: number;
  value: number | null;
  ci95?: readonly [number, number] | null;
}

export interface Series {
  name: string;
  points: StepPoint[];
  /** Measured now and then, so each point stands alone on its interval. */
  isSparse?: boolean;
}

/** What the charts of one run share, so that they line up and point at the same step. */
export interface StepAxis {
  /** Those that can be chosen, in order. */
  steps: number[];
  /** Their figures are as yet of their quickest trajectories. */
  underWay: number[];
  range: [first: number, last: number];
  chosen: number | undefined;
  pointed: number | undefined;
  onChoose(step: number): void;
  onPoint(step: number | undefined): void;
}

interface StepChartProps {
  title: string;
  series: Series[];
  axis: StepAxis;
  format: (value: number | null | undefined) => string;
  /** Values that the scale always takes in. */
  spans: number[];
  tall?: boolean;
  actions?: ReactNode;
}

const COLORS = ["text-accent", "text-ink", "text-unscored", "text-muted"];
const DASHES = [undefined, "6 3", "2 3"];
/** With more points than this, a line's dots would merge. */
const MOST_DOTS = 60;

const colorOf = (at: number): string | undefined => COLORS[at % COLORS.length];
const dashOf = (at: number): string | undefined => DASHES[Math.floor(at / COLORS.length) % DASHES.length];

/** The unbroken stretches of the points that pass, so that no line is drawn over a step with no figure. */
function stretches(points: readonly StepPoint[], passes: (point: StepPoint) => boolean): StepPoint[][] {
  const all: StepPoint[][] = [[]];
  for (const point of points) {
    if (passes(point)) all.at(-1)?.push(point);
    else all.push([]);
  }
  return all.filter((stretch) => stretch.length > 0);
}

interface MarksProps {
  series: Series;
  at: number;
  x(step: number): number;
  y(value: number): number;
}

function Marks({ series: { points, isSparse }, at, x, y }: MarksProps): ReactNode {
  const place = (step: number, value: number | null | undefined): string => `${x(step)},${y(value ?? 0)}`;
  const lines = stretches(points, ({ value }) => value !== null);
  const bands = stretches(points, ({ ci95 }) => Boolean(ci95));
  const bars = isSparse ? bands.flat() : bands.filter(({ length }) => length === 1).flat();
  const dots = lines.filter(({ length }) => isSparse || length === 1 || points.length <= MOST_DOTS).flat();
  const band = (stretch: StepPoint[]): string[] => [
    ...stretch.map(({ step, ci95 }) => place(step, ci95?.[1])),
    ...stretch.map(({ step, ci95 }) => place(step, ci95?.[0])).reverse(),
  ];
  return (
    <g className={cn(colorOf(at), "*:[vector-effect:non-scaling-stroke]")} stroke="currentColor" fill="none">
      {!isSparse && (
        <>
          <path d={bands.map((each) => `M${band(each).join(" ")}Z`).join("")} className="fill-current/15 stroke-none" />
          <path
            d={lines.map((line) => `M${line.map(({ step, value }) => place(step, value)).join(" ")}`).join("")}
            strokeWidth={1.5}
            strokeDasharray={dashOf(at)}
          />
        </>
      )}
      <path d={bars.map(({ step, ci95 }) => `M${place(step, ci95?.[0])} ${place(step, ci95?.[1])}`).join("")} />
      <path
        d={dots.map(({ step, value }) => `M${place(step, value)}h0`).join("")}
        strokeWidth={isSparse ? 8 : 4}
        strokeLinecap={isSparse ? "square" : "round"}
      />
    </g>
  );
}

/** Figures by step. The legend gives those of the step that is pointed at, or else the chosen or the latest one. */
export function StepChart({ title, series, axis, format, spans, tall, actions }: StepChartProps): ReactNode {
  const { steps, underWay, range, chosen, pointed, onChoose, onPoint } = axis;
  const [first, last] = range;
  const values = series.flatMap(({ points }) => points.flatMap(({ value, ci95 }) => [value ?? [], ci95 ?? []].flat()));
  const [low, high] = [...spans, ...values].reduce<[number, number]>(
    ([least, most], value) => [Math.min(least, value), Math.max(most, value)],
    [Infinity, -Infinity],
  );
  const x = (step: number): number => (first === last ? 50 : ((step - first) / (last - first)) * 100);
  const y = (value: number): number => (low === high ? 50 : ((high - value) / (high - low)) * 100);
  const shown = pointed ?? chosen ?? steps.at(-1) ?? last;
  // The final weights are evaluated after the last step, where nothing can be pointed at.
  const sparseUntil = shown === steps.at(-1) ? last : shown;

  function stepUnder({ clientX, currentTarget }: MouseEvent): number {
    const { left, width } = currentTarget.getBoundingClientRect();
    const distance = (step: number): number => Math.abs(x(step) - ((clientX - left) / width) * 100);
    return steps.reduce((best, step) => (distance(step) < distance(best) ? step : best), shown);
  }
  function onKeyDown(event: KeyboardEvent): void {
    const at = steps.indexOf(chosen ?? shown);
    const moves: Record<string, number> = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: steps.length - 1 };
    const step = steps[event.key === "Enter" ? at : (moves[event.key] ?? -1)];
    if (step === undefined) return;
    event.preventDefault();
    onPoint(undefined);
    onChoose(step);
  }

  return (
    <Card title={title} actions={actions} className="flex flex-col">
      <ul className="mb-3 flex flex-1 flex-wrap content-start gap-x-4 gap-y-1 text-xs tabular-nums">
        {series.map(({ name, points, isSparse }, at) => {
          const point = points.findLast(({ step }) => (isSparse ? step <= sparseUntil : step === shown));
          return (
            <li key={name} className="flex min-w-0 items-center gap-1.5">
              <svg aria-hidden className={cn("h-2 w-3 shrink-0", colorOf(at))} stroke="currentColor">
                <path d={isSparse ? "M2 4h8" : "M0 4h12"} strokeWidth={isSparse ? 8 : 2} strokeDasharray={dashOf(at)} />
              </svg>
              <span className="truncate text-muted">
                {name}
                {(isSparse ? point : at === 0) && `, step ${formatNumber(point?.step ?? shown)}`}
                {at === 0 && underWay.includes(shown) && " so far"}
              </span>
              <span className="font-medium">{format(point?.value)}</span>
              {point?.ci95 && <span className="shrink-0 text-muted">{formatInterval(...point.ci95, format)}</span>}
            </li>
          );
        })}
      </ul>
      <div className="grid grid-cols-[auto_1fr] gap-x-2 gap-y-1 text-[11px] text-muted tabular-nums">
        <div className="flex flex-col justify-between text-right leading-none">
          <span>{format(low <= high ? high : null)}</span>
          <span>{format(low <= high ? low : null)}</span>
        </div>
        <div
          role="slider"
          tabIndex={0}
          aria-label={`Step, on the chart of ${title}`}
          aria-valuemin={first}
          aria-valuemax={last}
          aria-valuenow={chosen ?? shown}
          className={cn("cursor-pointer border-y px-1", tall ? "h-52" : "h-20")}
          onKeyDown={onKeyDown}
          onMouseMove={(event) => onPoint(stepUnder(event))}
          onMouseLeave={() => onPoint(undefined)}
          onClick={(event) => onChoose(stepUnder(event))}
        >
          <svg aria-hidden viewBox="0 0 100 100" preserveAspectRatio="none" className="size-full overflow-visible">
            {[chosen, pointed].map(
              (step, at) =>
                step !== undefined &&
                steps.includes(step) && (
                  <path
                    key={at}
                    d={`M${x(step)},0v100`}
                    vectorEffect="non-scaling-stroke"
                    className="stroke-line-strong"
                  />
                ),
            )}
            {series.map((each, at) => (
              <Marks key={each.name} series={each} {...{ at, x, y }} />
            ))}
          </svg>
        </div>
        <div className="col-start-2 flex justify-between">
          <span>Step {formatNumber(first)}</span>
          <span>{formatNumber(last)}</span>
        </div>
      </div>
    </Card>
  );
}
