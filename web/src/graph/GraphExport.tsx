import { Alert, Loader, Select } from "@mantine/core";
import { call } from "../api/client";
import { useGet } from "../api/queries";
import type { GraphFormat } from "../api/schema";
import { Files } from "../exports/Files";
import { number, several, t } from "../language";
import { DialogButton } from "../ui/actions";
import { choices, type Vocabulary } from "../ui/words";

const FORMAT: Vocabulary<GraphFormat> = {
  JSONL: ["JSONL", "JSONL"],
  NTRIPLES: ["N-Triples (RDF)", "N-Triples（RDF）"],
  NEO4J_CSV: ["CSV for Neo4j", "Neo4j 的 CSV"],
};

export function GraphExportButton({ projectId, onStarted }: { projectId: number; onStarted: (id: number) => void }) {
  return (
    <DialogButton
      title={t("Export the graph", "导出图谱")}
      action={async ({ text }) =>
        onStarted(
          (await call("post", "/api/graph/export", { body: { projectId, format: text("format") as GraphFormat } })).id,
        )
      }
    >
      <Select
        name="format"
        label={t("Format", "格式")}
        data={choices(FORMAT)}
        defaultValue="JSONL"
        allowDeselect={false}
      />
    </DialogButton>
  );
}

export function GraphExportProgress({ id, onClose }: { id: number; onClose: () => void }) {
  const { data } = useGet(
    "/api/graph/export/{id}",
    { path: { id } },
    { pollWhile: ({ status }) => status === "BUILDING" },
  );
  if (!data) return null;
  const [color, title] = {
    BUILDING: ["blue", t("Writing the files…", "正在生成文件…")],
    READY: ["teal", t(`${several(data.factCount, "fact")} exported`, `已导出 ${number(data.factCount)} 条事实`)],
    FAILED: ["red", data.errorMessage],
  }[data.status];
  return (
    <Alert
      color={color ?? undefined}
      title={title}
      icon={data.status === "BUILDING" && <Loader size={16} />}
      withCloseButton
      closeButtonLabel={t("Close", "关闭")}
      onClose={onClose}
    >
      <Files files={data.files} />
    </Alert>
  );
}
