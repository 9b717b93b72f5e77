export interface Order {
  product: string;
  cents: number;
}

export interface Orders {
  placedBetween(from: Date, to: Date): Promise<Order[]>;
}

const HOUR_MS = 3_600_000;

/** Sells one mug an hour, so that the example needs no database. */
export class SampleOrders implements Orders {
  async placedBetween(from: Date, to: Date): Promise<Order[]> {
    const hours = Math.floor((to.getTime() - from.getTime()) / HOUR_MS);
    return Array.from({ length: hours }, () => ({ product: "mug", cents: 1250 }));
  }
}
