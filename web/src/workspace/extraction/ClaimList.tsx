import { Badge, Button, Group, Kbd } from "@mantine/core";
import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import type { ExtractionWorkspace } from "../../api/schema";
import { t } from "../../language";
import { Empty, Heading } from "../../ui/Page";
import { Statement } from "../../ui/Statement";
import { Card, Changes } from "../Card";
import { type Editor, leaveField } from "../editor";
import type { Row } from "../rows";
import { useShortcuts } from "../shortcuts";
import { ClaimForm } from "./ClaimForm";
import { BLANK, type Claim } from "./claims";
import { QaProgress, SuggestionProgress } from "./Progress";
import { usePredicates } from "./predicates";

type Props = {
  editor: Editor<Claim>;
  workspace: ExtractionWorkspace;
  /** A row's evidence or box. */
  grounds: (row: Row<Claim>, isOpen: boolean) => ReactNode;
  /** Finds the evidence for names that were typed, not selected. */
  withEvidence?: (claim: Claim) => Claim;
};

export function ClaimList({ editor, workspace, grounds, withEvidence }: Props) {
  const { draft, rows, active, mode, task } = editor;
  const isPicture = !("text" in workspace.unit);
  const canEdit = mode !== "view";
  const predicates = usePredicates(task.projectId, isPicture, rows.map(({ item }) => item.predicate).filter(Boolean));

  function accept(row: Row<Claim>) {
    draft.change(row.key, {});
    const index = rows.indexOf(row);
    editor.activate([...rows.slice(index + 1), ...rows.slice(0, index)].find((other) => other.isSuggested)?.key);
  }
  function choose({ key, item }: Row<Claim>, name: string) {
    draft.change(key, predicates.chosen(name, item));
    predicates.remember(name);
    if (item.object.trim() || !isPicture) leaveField();
    else editor.focus(key, "object");
  }
  const add = () => editor.focus(draft.add(BLANK));
  const waiting = active?.isSuggested ? active : rows.find((row) => row.isSuggested);
  useShortcuts({
    n: canEdit && add,
    a: mode === "edit" && waiting && (() => (waiting === active ? accept(waiting) : editor.activate(waiting.key))),
    ...Object.fromEntries(
      predicates.keyed.map((name, index) => [index + 1, canEdit && active && (() => choose(active, name))]),
    ),
  });

  const tags = (row: Row<Claim>, index: number) => (
    <>
      {mode === "view" && workspace.retractedItemIndexes?.includes(index) && (
        <Badge color="red">{t("Retracted", "已撤回")}</Badge>
      )}
      {row.isSuggested && mode === "view" && <Badge color="grape">{t("Suggested", "建议")}</Badge>}
      {row.isSuggested && canEdit && (
        <Button
          size="compact-xs"
          variant="light"
          color="grape"
          rightSection={row === active && <Kbd size="xs">A</Kbd>}
          onClick={(event) => {
            event.stopPropagation();
            accept(row);
          }}
        >
          {t("Accept", "采纳")}
        </Button>
      )}
    </>
  );
  return (
    <>
      <Group justify="space-between">
        <Heading>
          {isPicture ? t("Quadruples", "四元组") : t("Triples", "三元组")} <span className="count">{rows.length}</span>
        </Heading>
        {canEdit && (
          <Button
            size="compact-sm"
            variant="subtle"
            leftSection={<Plus size={15} />}
            rightSection={<Kbd size="xs">N</Kbd>}
            onClick={add}
          >
            {t("Type one", "手动添加")}
          </Button>
        )}
      </Group>
      <SuggestionProgress editor={editor} suggestion={workspace.suggestion} />
      <QaProgress task={task} generation={workspace.qaGeneration} />
      <Changes editor={editor} />
      {rows.length === 0 && (
        <Empty>
          {mode !== "edit"
            ? t("Nothing is labelled here.", "这里没有标注内容。")
            : isPicture
              ? t("Draw a box around something, then say what it shows.", "先框出目标，再写下它表达的事实。")
              : t(
                  "Select the subject, select the object, then press one key for the predicate.",
                  "划选主体，再划选客体，然后按一个键选择关系。",
                )}
        </Empty>
      )}
      <ol className="cards">
        {rows.map((row, index) => {
          const isOpen = canEdit && row === active;
          return (
            <Card
              key={row.key}
              editor={editor}
              row={row}
              index={index}
              heading={<Statement of={row.item} />}
              tags={tags(row, index)}
            >
              {isOpen && (
                <ClaimForm
                  editor={editor}
                  row={row}
                  isPicture={isPicture}
                  predicates={predicates}
                  onChoose={(name) => choose(row, name)}
                  withEvidence={withEvidence}
                />
              )}
              {grounds(row, isOpen)}
            </Card>
          );
        })}
      </ol>
    </>
  );
}
