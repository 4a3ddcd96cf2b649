import { Group, SegmentedControl, Select, Stack, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { Search, X } from "lucide-react";
import { useState } from "react";
import { useGet } from "../api/queries";
import type { RelatedDoc } from "../api/schema";
import { t } from "../language";
import { Tool } from "../ui/Tool";
import { choices, RELATION } from "../ui/words";

type Props = { projectId: number; selfId?: number; value: RelatedDoc[]; onChange: (value: RelatedDoc[]) => void };

export function RelatedPicker({ projectId, selfId, value, onChange }: Props) {
  const [typed, setTyped] = useState("");
  const [q] = useDebouncedValue(typed.trim(), 200);
  const found = useGet(
    "/api/source/list",
    { query: { projectId, q: q || undefined, order: "DESC", pageSize: 20 } },
    { steady: true },
  );
  const offered = found.data?.items.filter(({ id }) => id !== selfId && !value.some(({ docId }) => docId === id)) ?? [];
  return (
    <Stack gap="xs">
      <Select
        key={value.length} // A fresh, empty search after each pick.
        label={t("Related documents", "关联文档")}
        description={t(
          "Say what each is to this one. Linked documents stay on one side of a validation split.",
          "请指明对方是本文档的正文还是附件。划分验证集时，相互关联的文档不会被拆开。",
        )}
        placeholder={t("Search by title", "按标题搜索")}
        nothingFoundMessage={t("No other source matches", "没有匹配的资料")}
        leftSection={<Search size={15} />}
        searchable
        onSearchChange={setTyped}
        filter={({ options }) => options}
        data={offered.map(({ id, title }) => ({ value: String(id), label: `${title} (#${id})` }))}
        value={null}
        onChange={(picked) => {
          const source = offered.find(({ id }) => String(id) === picked);
          if (source) onChange([...value, { docId: source.id, title: source.title, relationType: "ATTACHMENT" }]);
        }}
      />
      {value.map((link) => (
        <Group key={link.docId} gap="xs" wrap="nowrap">
          <Text size="sm" flex={1} className="user-text">
            {link.title}
          </Text>
          <SegmentedControl
            size="xs"
            data={choices(RELATION)}
            value={link.relationType}
            onChange={(relationType) =>
              onChange(value.map((other) => (other === link ? { ...link, relationType } : other)))
            }
          />
          <Tool label={t("Remove", "移除")} onClick={() => onChange(value.filter((other) => other !== link))}>
            <X size={15} />
          </Tool>
        </Group>
      ))}
    </Stack>
  );
}
