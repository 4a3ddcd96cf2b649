import { Text } from "@mantine/core";
import type { Statement } from "../api/schema";
import { clock, t } from "../language";
import { Aside } from "../ui/List";
import { Picture } from "../ui/Picture";
import { boxWords } from "../workspace/extraction/claims";

export function Evidence({ of: { evidence, cropUrl } }: { of: Statement & { cropUrl?: string | null } }) {
  if ("text" in evidence) {
    const { text, span, page } = evidence;
    const place = t(`Characters ${span.start} to ${span.end}`, `字符位置 ${span.start}–${span.end}`);
    return (
      <div className="quote">
        <Text size="sm" c="var(--mantine-color-text)" className="user-text">
          {text}
        </Text>
        <Aside>{page ? t(`Page ${page} · `, `第 ${page} 页 · `) + place : place}</Aside>
      </div>
    );
  }
  return (
    <div className="quote">
      {cropUrl && <Picture url={cropUrl} alt={t("What the box holds", "框内的画面")} style={{ maxHeight: 280 }} />}
      <Aside>
        {boxWords(evidence.bbox) + (typeof evidence.timeSec === "number" ? ` · ${clock(evidence.timeSec)}` : "")}
      </Aside>
    </div>
  );
}
