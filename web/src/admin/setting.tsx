import { Badge, Group } from "@mantine/core";
import { call } from "../api/client";
import { refresh } from "../api/queries";
import type { Scope, Setting } from "../api/schema";
import { t } from "../language";
import { Store, useStore } from "../store";
import { ActionButton, DialogButton, tell } from "../ui/actions";
import { Tag, type Vocabulary } from "../ui/words";

const SCOPE: Vocabulary<Scope> = {
  GLOBAL: ["Default", "默认值"],
  COMPANY: ["Set for the company", "公司设置", "blue"],
  PROJECT: ["Set for this project", "本项目设置", "indigo"],
};

/** Without a project, it is the company's. */
export type SettingProps = { setting: Setting; projectId?: number };

// Outside the page, so that a look at another tab or page loses no half-written prompt.
const unsaved = new Store<Record<string, string | undefined>>({});
addEventListener("beforeunload", (event) => {
  if (Object.values(unsaved.get()).some((value) => value !== undefined)) event.preventDefault();
});

export function useSettingDraft({ setting, projectId }: SettingProps) {
  const name = `${projectId} ${setting.key}`;
  const value = useStore(unsaved)[name] ?? setting.value;
  const set = (typed: string | undefined) =>
    unsaved.set({ ...unsaved.get(), [name]: typed === setting.value ? undefined : typed });
  const isChanged = value !== setting.value;
  return { value, set, isChanged };
}

/** Where the value comes from, and the buttons that save it or go back to the wider scope's. */
export function SettingActions({
  toSaved = (value) => value,
  ...props
}: SettingProps & { toSaved?: (value: string) => string }) {
  const { setting, projectId } = props;
  const { value, set, isChanged } = useSettingDraft(props);
  const target = { path: { key: setting.key }, query: { projectId } };
  const settle = async (change: Promise<unknown>) => {
    await change;
    await refresh();
    set(undefined);
    tell(t("Saved.", "已保存。"));
  };
  return (
    <Group gap={6} mih={28}>
      {isChanged ? (
        <Badge color="orange">{t("Not saved", "未保存")}</Badge>
      ) : (
        <Tag words={SCOPE} value={setting.scope} />
      )}
      {isChanged && (
        <>
          <ActionButton
            size="compact-sm"
            action={() => settle(call("put", "/api/config/{key}", { ...target, body: { value: toSaved(value) } }))}
          >
            {t("Save", "保存")}
          </ActionButton>
          <ActionButton size="compact-sm" variant="subtle" color="gray" action={async () => set(undefined)}>
            {t("Discard", "放弃修改")}
          </ActionButton>
        </>
      )}
      {!isChanged && setting.scope === (projectId ? "PROJECT" : "COMPANY") && (
        <DialogButton
          title={t("Reset", "重置")}
          about={
            projectId
              ? t("This value is removed, and the company's applies.", "删除此值，改用公司的设置。")
              : t("This value is removed, and the default applies.", "删除此值，改用默认值。")
          }
          button={{ size: "compact-sm", variant: "subtle", color: "gray" }}
          action={() => settle(call("delete", "/api/config/{key}", target))}
        />
      )}
    </Group>
  );
}
