import { useEffect, useState } from "react";
import { useGet } from "../../api/queries";
import type { Predicate } from "../../api/schema";
import { remembered, useStore } from "../../store";
import type { Claim } from "./claims";

const KEYS = 9;
const MAX_REMEMBERED = 60;
const used = remembered<Record<string, string[]>>("predicates", {});

export type Predicates = {
  /** Those with a key, 1 to 9. */
  keyed: string[];
  all: string[];
  /** There is an ontology, so no other will do. */
  areFixed: boolean;
  ruleOf: (name: string) => Predicate | undefined;
  /** The predicate, with the types that the ontology leaves no choice about. */
  chosen: (name: string, claim: Claim) => Partial<Claim>;
  remember: (name: string) => void;
};

/** The ontology's, or else those that this person has used in the project. A key keeps its meaning throughout a task. */
export function usePredicates(projectId: number, isPicture: boolean, present: string[]): Predicates {
  const rules = useGet("/api/graph/ontology", { query: { projectId } }).data?.predicates ?? [];
  const scope = `${projectId} ${isPicture ? "image" : "text"}`;
  const recent = useStore(used)[scope] ?? [];
  const [keyed, setKeyed] = useState(() => [...new Set([...recent, ...present])].slice(0, KEYS));
  useEffect(() => () => keepKeys(scope, keyed), [scope, keyed]);
  const ruleOf = (name: string) => rules.find((rule) => [rule.name, ...rule.aliases].includes(name.trim()));
  const names = rules.map(({ name }) => name);
  return {
    keyed: rules.length > 0 ? names.slice(0, KEYS) : keyed,
    all: rules.length > 0 ? names : [...new Set([...keyed, ...recent, ...present])],
    areFixed: rules.length > 0,
    ruleOf,
    chosen: (predicate, { subjectType, objectType }) => {
      const fitting = (type: string | null | undefined, allowed: string[] = []) =>
        allowed.length === 1 ? allowed[0] : allowed.length === 0 || allowed.includes(type ?? "") ? type : undefined;
      const rule = ruleOf(predicate);
      return {
        predicate,
        subjectType: fitting(subjectType, rule?.subjectTypes),
        objectType: fitting(objectType, rule?.objectTypes),
      };
    },
    remember: (typed) => {
      const name = typed.trim();
      if (!name) return;
      if (!keyed.includes(name) && keyed.length < KEYS) setKeyed([...keyed, name]);
      used.set({
        ...used.get(),
        [scope]: [name, ...recent.filter((other) => other !== name)].slice(0, MAX_REMEMBERED),
      });
    },
  };
}

/** The latest nine get the keys, and one that had a key keeps the same. */
function keepKeys(scope: string, keyed: string[]): void {
  const recent = used.get()[scope] ?? [];
  const latest = recent.slice(0, KEYS);
  const newcomers = latest.filter((name) => !keyed.includes(name));
  const next = keyed.map((name) => (latest.includes(name) ? name : (newcomers.shift() ?? name)));
  used.set({ ...used.get(), [scope]: [...new Set([...next, ...recent])].slice(0, MAX_REMEMBERED) });
}
