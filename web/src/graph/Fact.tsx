import { Alert, Group, Stack } from "@mantine/core";
import { call } from "../api/client";
import { useGet } from "../api/queries";
import type { FactDetail } from "../api/schema";
import { useRole } from "../api/session";
import { batchNames, warnOfBatches } from "../exports/affected";
import { moment, several, t } from "../language";
import { DialogButton, Reason } from "../ui/actions";
import { To } from "../ui/List";
import { Details, Heading, Loaded } from "../ui/Page";
import { Statement } from "../ui/Statement";
import { REVIEW_MODE, Tag } from "../ui/words";
import { Evidence } from "./Evidence";

export function Fact({ id }: { id: number }) {
  return <Loaded query={useGet("/api/graph/facts/{id}", { path: { id } })}>{(fact) => <Shown fact={fact} />}</Loaded>;
}

function Shown({ fact }: { fact: FactDetail }) {
  const { id, retraction, sampleIds, taskId, sourceId } = fact;
  const isAdmin = useRole("ADMIN");
  const title = useGet("/api/tasks/{id}", { path: { id: taskId } }, { enabled: fact.status === "ACTIVE" }).data
    ?.sourceTitle;
  const samples = (
    <Group gap="xs">
      {sampleIds.map((sample) => (
        <span key={sample}>{isAdmin ? <To path={`/samples?open=${sample}`}>#{sample}</To> : `#${sample}`}</span>
      ))}
    </Group>
  );
  return (
    <Stack>
      {retraction && (
        <Alert
          color="red"
          title={`${t("Retracted", "已撤回")} · ${retraction.by.username} · ${moment(retraction.at)}`}
          className="user-text"
        >
          {retraction.reason}
        </Alert>
      )}
      <Statement of={fact} />
      <Heading>{t("Evidence", "证据")}</Heading>
      <Evidence of={fact} />
      <Details
        rows={[
          [t("Subject type", "主体类型"), fact.subjectType],
          [t("Object type", "客体类型"), fact.objectType],
          [
            t("Source", "资料"),
            <To key="source" path={`/sources/${sourceId}`}>
              {title ?? `#${sourceId}`}
            </To>,
          ],
          [
            t("Task", "任务"),
            <To key="task" path={`/tasks/${taskId}`}>
              #{taskId}
            </To>,
          ],
          [t("Review", "审核方式"), <Tag key="review" words={REVIEW_MODE} value={fact.reviewMode} />],
          [t("Cited by samples", "引用它的样本"), sampleIds.length > 0 && samples],
          [t("In exports", "所在的导出"), batchNames(fact.affectedBatches)],
        ]}
      />
      {isAdmin && fact.status === "ACTIVE" && (
        <Group>
          <DialogButton
            title={t("Retract", "撤回")}
            about={t(
              `It leaves the graph, and ${several(sampleIds.length, "sample")} with it. This cannot be undone. To correct it instead, reopen its task.`,
              `此事实将移出图谱，引用它的 ${sampleIds.length} 条样本一并撤回，且无法恢复。如果只是想改正，请重新打开其任务。`,
            )}
            button={{ color: "red", variant: "light" }}
            isDangerous
            action={async ({ text }) => {
              const body = { reason: text("reason") };
              warnOfBatches(
                (await call("post", "/api/graph/facts/{id}/retract", { path: { id }, body })).affectedBatches,
              );
            }}
          >
            <Reason />
          </DialogButton>
        </Group>
      )}
    </Stack>
  );
}
