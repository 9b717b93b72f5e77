import type { Cell } from "../output.js";

export interface Table {
  headings: string[];
  rows: Cell[][];
}

export interface Column<T> {
  heading: string;
  cell: (item: T) => Cell;
  /** By default it is. */
  isShown?: boolean;
}

export function tableOf<T>(items: T[], columns: Column<T>[]): Table {
  const shown = columns.filter(({ isShown = true }) => isShown);
  return {
    headings: shown.map(({ heading }) => heading),
    rows: items.map((item) => shown.map(({ cell }) => cell(item))),
  };
}
