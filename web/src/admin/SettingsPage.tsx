import { Code, Paper, SegmentedControl, Select, Stack, Tabs, Text, Textarea, TextInput } from "@mantine/core";
import { useGet } from "../api/queries";
import type { Setting } from "../api/schema";
import { t } from "../language";
import { useProject } from "../shell/project";
import { Aside, useFilters } from "../ui/List";
import { Loaded, Page } from "../ui/Page";
import { choices, type Vocabulary } from "../ui/words";
import { ModelCheck } from "./ModelCheck";
import { OntologyEditor } from "./OntologyEditor";
import { SettingActions, type SettingProps, useSettingDraft } from "./setting";

const POLICY: Vocabulary<string> = {
  INDEPENDENT: ["A second person", "须由他人审核"],
  SELF: ["Any reviewer, the author too", "本人也可审核"],
  AUTO: ["Nobody: approved as it comes", "自动通过"],
};
const CHOICES: Record<string, Vocabulary<string>> = {
  review_extraction: POLICY,
  review_qa: POLICY,
  video_auto_process: {
    NONE: ["Nothing", "不处理"],
    FRAMES: ["Cut frames", "抽帧"],
    TEXT: ["Describe in words", "转为文本"],
  },
};
const NAMES: Vocabulary<string> = {
  review_extraction: ["Who approves facts", "事实的审核策略"],
  review_qa: ["Who approves QA pairs", "问答对的审核策略"],
  segment_chars: ["Longest text in a task", "每个任务的最大字数"],
  claim_ttl_seconds: ["Seconds until an idle task is released", "闲置任务的回收时间（秒）"],
  token_ttl_seconds: ["Seconds until an idle login ends", "闲置登录的失效时间（秒）"],
  video_auto_process: ["What is done with a new video", "新视频的自动处理"],
  video_frame_interval: ["Frame interval", "抽帧间隔"],
  export_system_prompt: ["System message in exports", "导出时的系统消息"],
  model_default: ["Model for text", "文本模型"],
  model_vision: ["Model for pictures and clips", "视觉模型"],
  finetune_base_model: ["Model to fine-tune", "微调的基座模型"],
  glm_api_base_url: ["The model server's address", "模型服务地址"],
  prompt_extract_text: ["Facts from text", "文本抽取"],
  prompt_extract_image: ["Facts from pictures", "图片抽取"],
  prompt_qa_gen_text: ["Pairs from text", "文本问答"],
  prompt_qa_gen_image: ["Pairs from pictures", "图片问答"],
  prompt_video_to_text: ["Video descriptions", "视频转文本"],
};

function tabOf({ key }: Setting): string {
  if (key === "ontology") return key;
  return key.startsWith("prompt_") ? "prompts" : /model|^glm_/.test(key) ? "models" : "general";
}

export function SettingsPage() {
  const [project, filters] = [useProject(), useFilters()];
  const projectId = filters.text("scope") === "company" ? undefined : project.id;
  const tab = filters.text("tab") ?? "general";
  const order = Object.keys(NAMES);
  return (
    <Page
      title={t("Settings", "设置")}
      about={t(
        "A project's value wins over the company's, and that over the default.",
        "项目设置优先于公司设置，公司设置优先于默认值。",
      )}
      actions={
        <SegmentedControl
          value={projectId ? "project" : "company"}
          onChange={(scope) => filters.set("scope", scope)}
          data={[
            { value: "project", label: t("This project", "本项目") },
            { value: "company", label: t("Whole company", "全公司") },
          ]}
        />
      }
    >
      <Tabs value={tab} onChange={(next) => filters.set("tab", next)}>
        <Tabs.List>
          <Tabs.Tab value="general">{t("General", "常规")}</Tabs.Tab>
          <Tabs.Tab value="ontology">{t("Ontology", "本体")}</Tabs.Tab>
          <Tabs.Tab value="prompts">{t("Prompts", "提示词")}</Tabs.Tab>
          <Tabs.Tab value="models">{t("Models", "模型")}</Tabs.Tab>
        </Tabs.List>
      </Tabs>
      {tab === "models" && <ModelCheck key={projectId} projectId={projectId} />}
      <Loaded query={useGet("/api/config", { query: { projectId, pageSize: 200 } })}>
        {({ items }) =>
          items
            .filter((setting) => tabOf(setting) === tab && !(projectId && setting.key === "token_ttl_seconds"))
            .sort((one, other) => order.indexOf(one.key) - order.indexOf(other.key))
            .map((setting) => {
              const Shown = setting.key === "ontology" ? OntologyEditor : Entry;
              return <Shown key={setting.key} setting={setting} projectId={projectId} />;
            })
        }
      </Loaded>
    </Page>
  );
}

function Entry(props: SettingProps) {
  const { key, description } = props.setting;
  const { value, set } = useSettingDraft(props);
  const name = NAMES[key] ? t(NAMES[key][0], NAMES[key][1]) : key;
  const isLong = key.includes("prompt");
  const typed = {
    value,
    "aria-label": name,
    onChange: (event: { target: { value: string } }) => set(event.target.value),
  };
  const input = CHOICES[key] ? (
    <Select
      aria-label={name}
      data={choices(CHOICES[key])}
      value={value}
      allowDeselect={false}
      onChange={(chosen) => set(chosen ?? value)}
    />
  ) : isLong ? (
    <Textarea {...typed} autosize minRows={2} maxRows={20} />
  ) : (
    <TextInput {...typed} />
  );
  return (
    <Paper component="section" aria-label={name} withBorder p="md" className={isLong ? "stack" : "beside"}>
      <div>
        <Text size="sm" fw={600}>
          {name}{" "}
          <Code fw={400} c="dimmed">
            {key}
          </Code>
        </Text>
        <Aside>{description}</Aside>
      </div>
      <Stack gap={6}>
        {input}
        <SettingActions {...props} />
      </Stack>
    </Paper>
  );
}
