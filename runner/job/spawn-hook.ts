/** What Node is about to start a process with. */
export interface SpawnOptions {
  /** Each is NAME=VALUE. */
  envPairs?: string[];
  detached?: boolean;
}

interface Spawner {
  spawn: (this: unknown, options: SpawnOptions, ...rest: unknown[]) => unknown;
}

interface Bindings {
  binding(name: "spawn_sync"): Spawner;
  binding(name: "process_wrap"): { Process: { prototype: Spawner } };
}

/**
 * Calls `listener` before this thread starts a process. It returns false if this Node does not allow that.
 *
 * Node's own diagnostics channel misses execSync, and wrapping node:child_process would load it for every job, at a
 * tenth of the start. All of that module's functions end in one of these two.
 */
export function beforeEachSpawn(listener: (options: SpawnOptions) => void): boolean {
  try {
    const node = process as unknown as Bindings;
    for (const spawner of [node.binding("spawn_sync"), node.binding("process_wrap").Process.prototype]) {
      const { spawn } = spawner;
      spawner.spawn = function (options, ...rest) {
        listener(options);
        return spawn.call(this, options, ...rest);
      };
    }
    return true;
  } catch {
    return false;
  }
}
