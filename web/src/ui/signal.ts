/** A value that tells its watchers when it is replaced. */
export class Signal<T> {
  private readonly watchers = new Set<(value: T) => void>();

  constructor(private current: T) {}

  get value(): T {
    return this.current;
  }

  set(value: T): void {
    if (value === this.current) return;
    this.current = value;
    // A watcher may set the value again, and the rest must then see the newest.
    for (const watcher of this.watchers) watcher(this.current);
  }

  /** Calls `watcher` now and after each change. */
  watch(watcher: (value: T) => void): void {
    this.watchers.add(watcher);
    watcher(this.current);
  }

  /** As `watch`, but only when the chosen parts differ from last time. */
  watchParts(parts: (value: T) => unknown[], watcher: (value: T) => void): void {
    let last: unknown[] | undefined;
    this.watch((value) => {
      const next = parts(value);
      if (last?.length === next.length && last.every((part, index) => part === next[index])) return;
      last = next;
      watcher(value);
    });
  }
}
