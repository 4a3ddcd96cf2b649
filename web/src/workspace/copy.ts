import type { Row } from "./rows";

export type Saved<Item> = { items: Item[]; revision: number };

export type Work<Item> = {
  rows: Row<Item>[];
  /** What the server was last known to hold. */
  base: Saved<Item>;
  /** Sent without an answer, so the server may hold this instead. */
  unconfirmed?: Item[];
};

/** The browser's own copy of work that the server does not have yet. It outlasts a reload and a new login. */
export class Copy<Item> {
  readonly #key: string;
  readonly #storage: Storage;
  #seen: string | null = null;

  constructor(name: string, storage: Storage = localStorage) {
    this.#key = `label.draft.${name}`;
    this.#storage = storage;
  }

  read(): Work<Item> | null {
    this.#seen = this.#storage.getItem(this.#key);
    return JSON.parse(this.#seen ?? "null");
  }

  /** False if the browser's storage is full. */
  write(work: Work<Item>): boolean {
    try {
      const text = JSON.stringify(work);
      this.#storage.setItem(this.#key, text);
      this.#seen = text;
      return true;
    } catch {
      return false;
    }
  }

  /** Leaves a copy that another tab has written since. */
  remove(): void {
    if (this.#storage.getItem(this.#key) === this.#seen) this.#storage.removeItem(this.#key);
  }
}
