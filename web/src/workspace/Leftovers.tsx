import { Alert, Button, CopyButton, Group, Text } from "@mantine/core";
import { useForceUpdate } from "@mantine/hooks";
import { useEffect } from "react";
import { useUser } from "../api/session";
import { t } from "../language";
import { copyOf, type Editor } from "./editor";

/** What this browser holds and the server does not, in a task that the person can no longer save to. */
export function Leftovers<Item>({ editor }: { editor: Editor<Item> }) {
  const { task, mode, saved, draft } = editor;
  const user = useUser();
  const update = useForceUpdate();
  const stored = new Set(saved.items.map(draft.kind.identity));
  const copies = (["edit", "review"] as const)
    .filter((other) => other !== mode)
    .map((other) => copyOf<Item>(user, task, other));
  const lines = copies
    .flatMap((copy) => copy.read()?.rows ?? [])
    .filter(({ item }) => !draft.kind.isBlank(item) && !stored.has(draft.kind.identity(item)))
    .map(({ item }) => draft.kind.describe(item))
    .join("\n");
  const discard = () => {
    for (const copy of copies) copy.remove();
  };
  useEffect(() => {
    if (!lines && task.status === "APPROVED") discard();
  });
  if (!lines) return null;
  return (
    <Alert color="orange" title={t("Work of yours that was not saved", "你有未保存的内容")}>
      <Text size="sm">
        {t(
          "The task moved on before this could be saved. It comes back by itself if you hold the task again.",
          "保存之前，任务的状态已经改变。再次领取此任务后，这些内容会自动恢复。",
        )}
      </Text>
      <Text size="sm" my="xs" fw={500} className="user-text">
        {lines}
      </Text>
      <Group gap="xs">
        <CopyButton value={lines}>
          {({ copied, copy }) => (
            <Button size="compact-sm" variant="default" onClick={copy}>
              {copied ? t("Copied", "已复制") : t("Copy", "复制")}
            </Button>
          )}
        </CopyButton>
        <Button
          size="compact-sm"
          variant="subtle"
          color="red"
          onClick={() => {
            discard();
            update();
          }}
        >
          {t("Discard", "丢弃")}
        </Button>
      </Group>
    </Alert>
  );
}
