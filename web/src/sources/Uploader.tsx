import { Button, Group, Paper, Progress, ScrollArea, Select, Stack, Text } from "@mantine/core";
import { Dropzone } from "@mantine/dropzone";
import { CloudUpload } from "lucide-react";
import { useState } from "react";
import type { RelatedDoc, TaskType } from "../api/schema";
import { useRole } from "../api/session";
import { fileSize, several, t } from "../language";
import { useHasModel, useProject } from "../shell/project";
import { useStore } from "../store";
import { Dialog, SMALL } from "../ui/actions";
import { Aside } from "../ui/List";
import { choices, TASK_TYPE } from "../ui/words";
import { ReadingFields } from "./ReadingFields";
import { RelatedPicker } from "./RelatedPicker";
import { clearFinished, retry, upload, uploads } from "./uploads";

export function Uploader() {
  const project = useProject();
  const [files, setFiles] = useState<File[]>([]);
  if (project.archived)
    return <Aside>{t("This project is archived, and takes no uploads.", "项目已归档，不能再上传。")}</Aside>;
  // A dropped folder brings along what the system and Office keep in it.
  const wanted = (all: File[]) => all.filter(({ name }) => all.length === 1 || !/^(\.|~\$|desktop\.ini$)/i.test(name));
  return (
    <>
      <Dropzone
        onDrop={(all) => setFiles(wanted(all))}
        useFsAccessApi={false}
        inputProps={{ "aria-label": t("Choose files", "选择文件") }}
      >
        <Group justify="center" py="xs" wrap="nowrap">
          <CloudUpload size={32} strokeWidth={1.5} color="var(--mantine-color-dimmed)" />
          <div>
            <Text fw={500}>
              {t("Drop files or folders here, or click to choose", "将文件或文件夹拖到这里，或点击选择")}
            </Text>
            <Aside>
              {t(
                "PDF, Word, HTML, Markdown, text, CSV, JSONL, photos and video",
                "PDF、Word、HTML、Markdown、文本、CSV、JSONL、图片和视频",
              )}
            </Aside>
          </div>
        </Group>
      </Dropzone>
      {files.length > 0 && <Options files={files} projectId={project.id} onClose={() => setFiles([])} />}
      <Queue />
    </>
  );
}

const NAMES_SHOWN = 5;

function Options({ files, projectId, onClose }: { files: File[]; projectId: number; onClose: () => void }) {
  const [related, setRelated] = useState<RelatedDoc[]>([]);
  const [chosen, setChosen] = useState<TaskType | "LATER" | null>(null);
  const [isAdmin, hasModel] = [useRole("ADMIN"), useHasModel(projectId)];
  const tasks = chosen ?? (hasModel ? "AI_ASSISTED" : "MANUAL");
  const names = files.slice(0, NAMES_SHOWN).map(({ name }) => name);
  const size = fileSize(files.reduce((sum, file) => sum + file.size, 0));
  return (
    <Dialog
      title={t(`Upload ${several(files.length, "file")}`, `上传 ${files.length} 个文件`)}
      confirm={t("Upload", "上传")}
      about={`${names.join(t(", ", "、"))}${files.length > NAMES_SHOWN ? "…" : ""} (${size})`}
      size="lg"
      onClose={onClose}
      action={async ({ text }) =>
        upload(files, {
          projectId,
          createTasks: isAdmin && tasks !== "LATER" ? tasks : undefined,
          relatedDocs:
            related.length > 0 ? related.map(({ docId, relationType }) => ({ docId, relationType })) : undefined,
          encoding: text("encoding") || undefined,
          textField: text("textField") || undefined,
        })
      }
    >
      {isAdmin && (
        <Select
          label={t("Make tasks", "创建任务")}
          allowDeselect={false}
          data={[
            ...choices(TASK_TYPE).filter(({ value }) => hasModel || value === "MANUAL"),
            { value: "LATER" as const, label: t("Later", "稍后再建") },
          ]}
          value={tasks}
          onChange={setChosen}
        />
      )}
      <RelatedPicker projectId={projectId} value={related} onChange={setRelated} />
      {files.every(({ name }) => /\.(csv|tsv|jsonl)$/i.test(name)) && <ReadingFields hasRecords />}
    </Dialog>
  );
}

function Queue() {
  const all = useStore(uploads);
  if (all.length === 0) return null;
  const [done, failed] = [all.filter(({ isDone }) => isDone).length, all.filter(({ error }) => error)];
  const sending = all.filter(({ isDone, error, share }) => share !== undefined && !isDone && !error);
  const isOver = done + failed.length === all.length;
  const bytes = (share: (one: (typeof all)[number]) => number) =>
    all.reduce((sum, one) => sum + (one.file.size + 1) * share(one), 0);
  return (
    <Paper withBorder p="sm">
      <Stack gap="xs">
        <Group justify="space-between">
          <Text size="sm" fw={500} role="status">
            {t(`${done} of ${all.length} uploaded`, `已上传 ${done} / ${all.length}`)}
            {failed.length > 0 && t(`, ${failed.length} failed`, `，${failed.length} 个失败`)}
          </Text>
          {isOver && (
            <Button {...SMALL} onClick={clearFinished}>
              {t("Dismiss", "知道了")}
            </Button>
          )}
        </Group>
        {!isOver && (
          <Progress
            aria-label={t("All files", "总进度")}
            value={(100 * bytes(({ share = 0, error }) => (error ? 1 : share))) / bytes(() => 1)}
          />
        )}
        {sending.length + failed.length > 0 && (
          <ScrollArea.Autosize mah={200}>
            {[...sending, ...failed].map((one) => (
              <Group key={one.id} wrap="nowrap" justify="space-between" py={2}>
                <div>
                  <Text size="sm" className="user-text">
                    {one.file.name}
                  </Text>
                  <Aside color="red">{one.error}</Aside>
                </div>
                {one.error ? (
                  <Button {...SMALL} flex="none" onClick={() => retry(one)}>
                    {t("Try again", "重试")}
                  </Button>
                ) : (
                  <Progress aria-label={one.file.name} value={(one.share ?? 0) * 100} size="sm" w={160} flex="none" />
                )}
              </Group>
            ))}
          </ScrollArea.Autosize>
        )}
      </Stack>
    </Paper>
  );
}
