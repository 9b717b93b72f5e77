/** Random numbers that a seed replays. */
export class Dice {
  private state = 0;

  constructor(...seeds: number[]) {
    for (const seed of seeds) this.state = scramble(this.state + scramble(seed));
  }

  /** From 0 up to, but not including, 1. */
  roll(): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    return scramble(this.state) / 2 ** 32;
  }

  below(limit: number): number {
    return Math.floor(this.roll() * limit);
  }

  chance(probability: number): boolean {
    return this.roll() < probability;
  }

  pick<T>(...choices: T[]): T {
    return choices[this.below(choices.length)];
  }

  weighted<T>(choices: [weight: number, choice: T][]): T {
    let rest = this.roll() * choices.reduce((sum, [weight]) => sum + weight, 0);
    return choices.find(([weight]) => (rest -= weight) < 0)[1];
  }
}

/** MurmurHash3's finalizer, in which each bit of the input changes about half of the output. */
function scramble(value: number): number {
  value = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  value = Math.imul(value ^ (value >>> 13), 0xc2b2ae35);
  return (value ^ (value >>> 16)) >>> 0;
}
