import { useLocation, useNavigate } from "react-router";
import { call } from "../api/client";
import type { DataType, Phase } from "../api/schema";
import { t } from "../language";
import { tell } from "../ui/actions";

type Wanted = { projectId?: number; phase?: Phase; dataType?: DataType };

export async function claimNext(body: Wanted): Promise<number | undefined> {
  return (await call("post", "/api/tasks/next", { body }))?.task.id;
}

// Where a reviewer's own work fills this much of the inbox, the list is the better way in.
const PAGES_SEARCHED = 5;

/** The oldest submission that the caller may review. */
export async function nextToReview(wanted: Wanted): Promise<number | undefined> {
  let after: number | undefined;
  for (let page = 0; page < PAGES_SEARCHED; page++) {
    const pageSize = page === 0 ? 20 : 200;
    const { items } = await call("get", "/api/tasks/pending-review", { query: { ...wanted, after, pageSize } });
    const found = items.find(({ canReview }) => canReview);
    if (found || items.length < pageSize) return found?.id;
    after = items.at(-1)?.id;
  }
}

/** Opens the task that was found, or goes home to say what else there is to do. A list's filters go along. */
export function useOpenTask(): (found: Promise<number | undefined>) => Promise<void> {
  const navigate = useNavigate();
  const { pathname, search } = useLocation();
  return async (found) => {
    const id = await found;
    if ((location.hash.slice(1).split("?")[0] || "/") !== pathname) return; // The person has gone elsewhere meanwhile.
    if (id === undefined) tell(t("No more of these are waiting for you.", "暂时没有更多此类任务了。"));
    await navigate(id === undefined ? "/" : `/tasks/${id}${search}`);
  };
}
