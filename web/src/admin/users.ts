import { call } from "../api/client";
import { useWholeList } from "../api/queries";

/** For an ADMIN. */
export const useUsers = () => useWholeList("users", (query) => call("get", "/api/users", { query }));
