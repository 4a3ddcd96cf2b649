import { ApiError, hasCode, mayPass, messageOf } from "../api/error";
import { Store } from "../store";
import type { Copy, Saved, Work } from "./copy";
import { areSame, type Kind, merge, newRow, type Row } from "./rows";

const QUIET_MS = 700;
const RETRY_MS = 3000;
const UNDO_STEPS = 200;

export type Server<Item> = {
  load: () => Promise<Saved<Item>>;
  /** Gives the new revision. A reviewer's corrections have no draft on the server, so no `save`. */
  save?: (draft: Saved<Item>) => Promise<number>;
};

export type DraftState<Item> = {
  rows: Row<Item>[];
  status: "saved" | "unsaved" | "unreachable" | "refused";
  /** By row key. */
  problems: Map<string, string>;
  refusal?: string;
  wasMerged: boolean;
  /** It is being submitted, and an edit would come too late. */
  isFrozen: boolean;
  canUndo: boolean;
  canRedo: boolean;
};

/** The rows being edited, with undo, autosave and merging. Nothing typed is dropped unless the person drops it. */
export class Draft<Item> {
  readonly kind: Kind<Item>;
  readonly state: Store<DraftState<Item>>;
  readonly #server: Server<Item>;
  readonly #copy: Copy<Item>;
  #base: Saved<Item>;
  #unconfirmed?: Item[];
  #past: Row<Item>[][] = [];
  #future: Row<Item>[][] = [];
  #lastStroke?: string;
  #timer?: ReturnType<typeof setTimeout>;
  #queue: Promise<unknown> = Promise.resolve();
  #isCopied = true;
  #isOpen = false;
  #isOver = false;

  constructor(kind: Kind<Item>, saved: Saved<Item>, server: Server<Item>, copy: Copy<Item>, areSuggested = false) {
    [this.kind, this.#server, this.#copy] = [kind, server, copy];
    const work: Work<Item> = copy.read() ?? {
      base: saved,
      rows: saved.items.map((item) => newRow(item, areSuggested)),
    };
    [this.#base, this.#unconfirmed] = [work.base, work.unconfirmed];
    const calm = {
      status: "saved",
      problems: new Map(),
      wasMerged: false,
      isFrozen: false,
      canUndo: false,
      canRedo: false,
    } as const;
    this.state = new Store<DraftState<Item>>({ ...calm, rows: work.rows });
    this.#rebase(saved);
  }

  get rows(): Row<Item>[] {
    return this.state.get().rows;
  }

  get isChanged(): boolean {
    return JSON.stringify(this.#savable().map(({ item }) => item)) !== JSON.stringify(this.#base.items);
  }

  /** Whether closing the page now would leave work that only this browser has, or not even that. */
  get isAtRisk(): boolean {
    return !this.#isOver && (!this.#isCopied || (this.#server.save !== undefined && this.isChanged));
  }

  /** Autosaves until the function that it returns is called, which saves once more. */
  open(): () => void {
    this.#isOpen = true;
    this.#changed({});
    return () => {
      this.#isOpen = false;
      void this.flush();
    };
  }

  /** Changes with the same `stroke`, such as the letters of one field, are undone together. */
  edit(rows: Row<Item>[], stroke?: string): void {
    if (this.state.get().isFrozen) return;
    if (!stroke || stroke !== this.#lastStroke) this.#past = [...this.#past.slice(1 - UNDO_STEPS), this.rows];
    [this.#lastStroke, this.#future] = [stroke, []];
    this.#show(rows);
  }

  add(item: Item): string {
    const row = newRow(item);
    this.edit([...this.rows, row]);
    return row.key;
  }

  /** Touching a suggestion accepts it. */
  change(key: string, change: Partial<Item>, stroke?: string): void {
    const rows = this.rows.map((row) => (row.key === key ? { key, item: { ...row.item, ...change } } : row));
    this.edit(rows, stroke && `${key} ${stroke}`);
  }

  remove(key: string): void {
    this.edit(this.rows.filter((row) => row.key !== key));
  }

  undo = (): void => this.#travel(this.#past, this.#future);

  redo = (): void => this.#travel(this.#future, this.#past);

  dismissMerge = (): void => this.#set({ wasMerged: false });

  /** Takes in a revision that was read in the meantime, as when the window is focused again. */
  notice(theirs: Saved<Item>): void {
    void this.#inTurn(async () => {
      if (theirs.revision <= this.#base.revision || this.#isOver) return;
      this.#rebase(theirs);
      this.#changed({});
    });
  }

  /** Saves now. A failure shows in the state, and is not thrown. */
  flush(): Promise<void> {
    clearTimeout(this.#timer);
    return this.#inTurn(() => this.#save().catch((error) => this.#failed(error)));
  }

  /** Submits or approves. False if the person must look first: at a row's problem, or at what was merged in. */
  finish(send: (draft: Saved<Item>) => Promise<unknown>): Promise<boolean> {
    clearTimeout(this.#timer);
    this.#set({ isFrozen: true });
    return this.#inTurn(async () => {
      if (this.#unconfirmed) this.#rebase(await this.#server.load());
      const rows = this.rows.filter(({ item }) => !this.kind.isBlank(item));
      const problems = new Map<string, string>();
      for (const { key, item } of rows) {
        const lack = this.kind.lacks(item) ?? this.kind.owes?.(item);
        if (lack) problems.set(key, lack);
      }
      this.#changed({ problems });
      if (problems.size > 0) return false;
      try {
        await send({ items: rows.map(({ item }) => item), revision: this.#base.revision });
      } catch (error) {
        if (hasCode(error, "REVISION_CONFLICT")) this.#rebase(await this.#server.load());
        else if (!this.#blame(error, rows)) throw error;
        this.#changed({});
        return false;
      }
      this.discard();
      return true;
    }).finally(() => this.#set({ isFrozen: this.#isOver }));
  }

  discard(): void {
    this.#isOver = true;
    clearTimeout(this.#timer);
    this.#copy.remove();
  }

  async #save(): Promise<void> {
    const { save, load } = this.#server;
    while (save && !this.#isOver && (this.#unconfirmed || this.isChanged)) {
      // An unanswered save is sent again as it was, so that at most one is ever in doubt.
      const wasInDoubt = this.#unconfirmed !== undefined;
      const rows = this.#savable();
      const items = this.#unconfirmed ?? rows.map(({ item }) => item);
      this.#unconfirmed = items;
      this.#keepCopy();
      try {
        this.#base = { items, revision: await save({ items, revision: this.#base.revision }) };
        this.#unconfirmed = undefined;
      } catch (error) {
        if (mayPass(error)) throw error;
        if (hasCode(error, "REVISION_CONFLICT")) {
          this.#rebase(await load());
          continue;
        }
        this.#unconfirmed = undefined;
        if (wasInDoubt) continue;
        this.#blame(error, rows);
        throw error;
      } finally {
        this.#keepCopy();
      }
    }
    this.#set({ status: "saved", refusal: undefined });
  }

  #failed(error: unknown): void {
    if (mayPass(error)) this.#saveIn(RETRY_MS);
    this.#set({ status: mayPass(error) ? "unreachable" : "refused", refusal: messageOf(error) });
  }

  /** Puts the server's complaints about `items.N` on their rows. False if it had none. */
  #blame(error: unknown, sent: Row<Item>[]): boolean {
    const problems = new Map<string, string>();
    for (const { field, message } of error instanceof ApiError ? error.fields : []) {
      const row = sent[Number(/^items\.(\d+)/.exec(field)?.[1])];
      if (row) problems.set(row.key, [problems.get(row.key), message].filter(Boolean).join(" · "));
    }
    if (problems.size > 0) this.#set({ problems });
    return problems.size > 0;
  }

  #rebase(theirs: Saved<Item>): void {
    if (theirs.revision === this.#base.revision) return;
    const isOwn = this.#unconfirmed && areSame(this.kind, this.#unconfirmed, theirs.items);
    if (!isOwn && !areSame(this.kind, this.#base.items, theirs.items)) {
      // Undoing past this point would silently drop the other side's work.
      [this.#past, this.#future, this.#lastStroke] = [[], [], undefined];
      this.#set({ rows: merge(this.kind, this.#base.items, this.rows, theirs.items), wasMerged: true });
    }
    [this.#base, this.#unconfirmed] = [theirs, undefined];
  }

  #travel(from: Row<Item>[][], to: Row<Item>[][]): void {
    const rows = !this.state.get().isFrozen && from.pop();
    if (!rows) return;
    to.push(this.rows);
    this.#lastStroke = undefined;
    this.#show(rows);
  }

  #show(rows: Row<Item>[]): void {
    const before = new Set(this.rows);
    const untouched = new Set(rows.filter((row) => before.has(row)).map(({ key }) => key));
    this.#changed({ rows, problems: new Map([...this.state.get().problems].filter(([key]) => untouched.has(key))) });
  }

  #changed(change: Partial<DraftState<Item>>): void {
    this.#set(change);
    this.#keepCopy();
    if (!this.#server.save || !(this.isChanged || this.#unconfirmed || this.state.get().status !== "saved")) return;
    if (this.state.get().status !== "unreachable") this.#set({ status: "unsaved" });
    this.#saveIn(QUIET_MS);
  }

  #saveIn(milliseconds: number): void {
    clearTimeout(this.#timer);
    if (this.#isOpen) this.#timer = setTimeout(() => this.flush(), milliseconds);
  }

  #keepCopy(): void {
    const { rows } = this;
    const isPartlyAccepted = (this.#past.length > 0 || this.#base.revision > 0) && rows.some((row) => row.isSuggested);
    const isHalfTyped = rows.some(({ item }) => this.kind.lacks(item) && !this.kind.isBlank(item));
    const isNeeded = !this.#isOver && (this.isChanged || this.#unconfirmed || isHalfTyped || isPartlyAccepted);
    if (!isNeeded) this.#copy.remove();
    this.#isCopied = !isNeeded || this.#copy.write({ rows, base: this.#base, unconfirmed: this.#unconfirmed });
  }

  #savable(): Row<Item>[] {
    return this.rows.filter(({ item }) => !this.kind.lacks(item));
  }

  #set(change: Partial<DraftState<Item>>): void {
    this.state.set({
      ...this.state.get(),
      ...change,
      canUndo: this.#past.length > 0,
      canRedo: this.#future.length > 0,
    });
  }

  /** One request at a time, since each builds on the revision that the last one gave. */
  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => {});
    return result;
  }
}
