import { useLocation, useNavigate } from "react-router";
import { call } from "../api/client";
import type { Phase } from "../api/schema";
import { t } from "../language";
import { tell } from "../ui/actions";

export async function claimNext(projectId: number | undefined, phase: Phase): Promise<number | undefined> {
  return (await call("post", "/api/tasks/next", { body: { projectId, phase } }))?.task.id;
}

// Where a reviewer's own work fills this much of the inbox, the list is the better way in.
const PAGES_SEARCHED = 5;

/** The oldest submission that the caller may review. */
export async function nextToReview(projectId: number): Promise<number | undefined> {
  let after: number | undefined;
  for (let page = 0; page < PAGES_SEARCHED; page++) {
    const pageSize = page === 0 ? 20 : 200;
    const { items } = await call("get", "/api/tasks/pending-review", { query: { projectId, after, pageSize } });
    const found = items.find(({ canReview }) => canReview);
    if (found || items.length < pageSize) return found?.id;
    after = items.at(-1)?.id;
  }
}

/** Opens the task that was found, or goes home to say what else there is to do. */
export function useOpenTask(): (found: Promise<number | undefined>) => Promise<void> {
  const navigate = useNavigate();
  const { pathname } = useLocation();
  return async (found) => {
    const id = await found;
    if ((location.hash.slice(1).split("?")[0] || "/") !== pathname) return; // The person has gone elsewhere meanwhile.
    if (id === undefined) tell(t("No more of these are waiting for you.", "暂时没有更多此类任务了。"));
    await navigate(id === undefined ? "/" : `/tasks/${id}`);
  };
}
