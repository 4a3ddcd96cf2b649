import { Badge, Group, Select, TextInput } from "@mantine/core";
import { call } from "../api/client";
import { useGet } from "../api/queries";
import type { Role, User } from "../api/schema";
import { useUser } from "../api/session";
import { t } from "../language";
import { NewPassword } from "../shell/Account";
import { DialogButton, SMALL } from "../ui/actions";
import { List, useFilters } from "../ui/List";
import { Page } from "../ui/Page";
import { choices, ROLE, say } from "../ui/words";

export function UsersPage() {
  const creation = (
    <DialogButton
      title={t("Add a user", "添加用户")}
      confirm={t("Add", "添加")}
      button={{ variant: "filled" }}
      action={({ text }) => {
        const body = {
          username: text("username"),
          password: text("password"),
          role: text("role") as Role,
          realName: text("realName") || undefined,
        };
        return call("post", "/api/users", { body });
      }}
    >
      <TextInput
        name="username"
        label={t("Username", "用户名")}
        required
        maxLength={50}
        autoComplete="off"
        data-autofocus
      />
      <UserFields />
      <NewPassword name="password" label={t("Password", "密码")} required />
    </DialogButton>
  );
  return (
    <Page title={t("Users", "用户")} actions={creation}>
      <List
        query={useGet("/api/users", { query: { page: useFilters().page, pageSize: 50 } }, { steady: true })}
        empty=""
        columns={[
          [t("Username", "用户名"), ({ username }) => username],
          [t("Name", "姓名"), ({ realName }) => <span className="user-text">{realName}</span>, "wide"],
          [t("Role", "角色"), ({ role }) => say(ROLE, role)],
          [
            t("Status", "状态"),
            ({ status }) => (
              <Badge color={status === "ACTIVE" ? "teal" : "gray"}>
                {status === "ACTIVE" ? t("Active", "正常") : t("Disabled", "已停用")}
              </Badge>
            ),
          ],
          ["", (user) => <Changing user={user} />],
        ]}
      />
    </Page>
  );
}

function UserFields({ user }: { user?: User }) {
  return (
    <>
      <TextInput name="realName" label={t("Name", "姓名")} defaultValue={user?.realName ?? ""} autoComplete="off" />
      <Select
        name="role"
        label={t("Role", "角色")}
        description={t("Each role can do all that those before it can.", "排在后面的角色拥有前面角色的全部权限。")}
        data={choices(ROLE)}
        defaultValue={user?.role ?? "ANNOTATOR"}
        allowDeselect={false}
      />
    </>
  );
}

function Changing({ user }: { user: User }) {
  const path = { id: user.id };
  const [isActive, isSelf] = [user.status === "ACTIVE", useUser().id === user.id];
  return (
    <Group gap={4} wrap="nowrap">
      <DialogButton
        label={t("Edit", "编辑")}
        title={user.username}
        confirm={t("Save", "保存")}
        button={SMALL}
        action={async ({ text }) => {
          await call("put", "/api/users/{id}", {
            path,
            body: { realName: text("realName") || null, password: text("password") || undefined },
          });
          if (text("role") !== user.role)
            await call("put", "/api/users/{id}/role", { path, body: { role: text("role") as Role } });
        }}
      >
        <UserFields user={user} />
        {!isSelf && (
          <NewPassword name="password" label={t("New password, if it is to change", "新密码（不修改则留空）")} />
        )}
      </DialogButton>
      {!isSelf && (
        <DialogButton
          title={isActive ? t("Disable", "停用") : t("Enable", "启用")}
          about={
            isActive
              ? t(
                  `${user.username} is logged out at once. Their work stays.`,
                  `${user.username} 将立即退出登录，其工作成果仍然保留。`,
                )
              : t(`${user.username} can log in again.`, `${user.username} 可以重新登录。`)
          }
          button={{ ...SMALL, color: isActive ? "red" : undefined }}
          isDangerous={isActive}
          action={() =>
            call("put", "/api/users/{id}/status", { path, body: { status: isActive ? "DISABLED" : "ACTIVE" } })
          }
        />
      )}
    </Group>
  );
}
