import { Autocomplete, Group, TextInput } from "@mantine/core";
import { t } from "../language";

const ENCODINGS = ["utf-8", "gb18030", "big5", "utf-16", "shift_jis", "cp949", "windows-1252"];

export function ReadingFields({ hasRecords, fieldHint = "text" }: { hasRecords: boolean; fieldHint?: string }) {
  return (
    <Group grow align="flex-start">
      {hasRecords && (
        <TextInput name="textField" label={t("Column that holds the text", "正文所在的列")} placeholder={fieldHint} />
      )}
      <Autocomplete
        name="encoding"
        label={t("Encoding", "编码")}
        placeholder={t("Detected", "自动识别")}
        data={ENCODINGS}
      />
    </Group>
  );
}
