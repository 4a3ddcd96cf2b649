import { Button, Group } from "@mantine/core";
import { useState } from "react";
import { call } from "../api/client";
import type { RelatedDoc, SourceDetail } from "../api/schema";
import { t } from "../language";
import { complain, Dialog } from "../ui/actions";
import { Rows, To } from "../ui/List";
import { RELATION, Tag } from "../ui/words";
import { RelatedPicker } from "./RelatedPicker";

export function Related({ source, mayChange }: { source: SourceDetail; mayChange: boolean }) {
  const [edited, setEdited] = useState<RelatedDoc[]>();
  const title = t("Change the links", "编辑关联");
  return (
    <>
      <Rows
        items={source.relatedDocs}
        empty={t("It is linked to no other document.", "没有关联文档。")}
        columns={[
          [t("Document", "文档"), ({ docId, title }) => <To path={`/sources/${docId}`}>{title}</To>, "wide"],
          [t("Relation", "与本文档的关系"), ({ relationType }) => <Tag words={RELATION} value={relationType} />],
        ]}
      />
      {mayChange && (
        <Group>
          <Button variant="default" onClick={() => setEdited(source.relatedDocs)}>
            {title}
          </Button>
        </Group>
      )}
      {edited && (
        <Dialog
          title={title}
          confirm={t("Save", "保存")}
          size="lg"
          onClose={() => setEdited(undefined)}
          action={async () => {
            const relatedDocs = edited.map(({ docId, relationType }) => ({ docId, relationType }));
            const { warnings } = await call("put", "/api/source/{id}/related-docs", {
              path: { id: source.id },
              body: { relatedDocs },
            });
            for (const { reason } of warnings) complain(reason);
          }}
        >
          <RelatedPicker projectId={source.projectId} selfId={source.id} value={edited} onChange={setEdited} />
        </Dialog>
      )}
    </>
  );
}
