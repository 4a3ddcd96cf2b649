import { Checkbox, Group, Paper, SegmentedControl } from "@mantine/core";
import { lazy, Suspense, useState } from "react";
import { useGet } from "../api/queries";
import { useRole } from "../api/session";
import { t } from "../language";
import { useProject } from "../shell/project";
import { Aside, List, Opened, Opener, Pager, TextFilter, useFilters } from "../ui/List";
import { Empty, Loaded, Page, Waiting } from "../ui/Page";
import { Statement } from "../ui/Statement";
import { REVIEW_MODE, Tag } from "../ui/words";
import { Fact } from "./Fact";
import { GraphExportButton, GraphExportProgress } from "./GraphExport";

const Network = lazy(() => import("./Network"));
// More edges than this on one screen cannot be read.
const EDGES = 100;

export function GraphPage() {
  const [{ id: projectId }, filters, isAdmin] = [useProject(), useFilters(), useRole("ADMIN")];
  const [exportId, setExportId] = useState<number>();
  const [isTable, showsRetracted, opened] = [
    filters.text("view") === "table",
    filters.text("retracted") !== undefined,
    filters.id("open"),
  ];
  const wanted = {
    entity: filters.text("entity")?.trim() || undefined,
    predicate: filters.text("predicate")?.trim() || undefined,
  };
  const query = useGet(
    "/api/graph/facts",
    {
      query: {
        ...wanted,
        projectId,
        status: showsRetracted ? "WITHDRAWN" : "ACTIVE",
        page: filters.page,
        pageSize: isTable ? 20 : EDGES,
        order: "DESC",
      },
    },
    { steady: true },
  );
  const empty =
    wanted.entity || wanted.predicate || showsRetracted
      ? t("No fact matches. A name must be given whole.", "没有匹配的事实。名称须完整输入。")
      : t(
          "No facts yet. Approved triples and quadruples appear here.",
          "还没有事实。审核通过的三元组和四元组会出现在这里。",
        );
  return (
    <Page
      title={t("Graph", "知识图谱")}
      about={t(
        "Click an edge for its evidence, or a name for all that is known of it.",
        "点击连线查看证据，点击名称查看与它有关的全部事实。",
      )}
      actions={isAdmin && <GraphExportButton projectId={projectId} onStarted={setExportId} />}
    >
      {exportId && <GraphExportProgress id={exportId} onClose={() => setExportId(undefined)} />}
      <Group gap="xs">
        <TextFilter name="entity" label={t("Entity", "实体")} />
        <TextFilter name="predicate" label={t("Predicate", "关系")} />
        <Checkbox
          ml="xs"
          label={t("Retracted ones", "只看已撤回")}
          checked={showsRetracted}
          onChange={({ target }) => filters.set("retracted", target.checked ? 1 : null)}
        />
        <SegmentedControl
          ml="auto"
          value={isTable ? "table" : "network"}
          onChange={(view) => filters.set("view", view)}
          data={[
            { value: "network", label: t("Network", "关系图") },
            { value: "table", label: t("Table", "表格") },
          ]}
        />
      </Group>
      {isTable ? (
        <List
          query={query}
          empty={empty}
          columns={[
            ["#", ({ id }) => <Opener id={id}>#{id}</Opener>],
            [
              t("Fact", "事实"),
              (fact) => (
                <>
                  <Opener id={fact.id}>
                    <Statement of={fact} />
                  </Opener>
                  <Aside>{"text" in fact.evidence && fact.evidence.text}</Aside>
                </>
              ),
              "wide",
            ],
            [t("Review", "审核方式"), ({ reviewMode }) => <Tag words={REVIEW_MODE} value={reviewMode} />],
          ]}
        />
      ) : (
        <Loaded query={query}>
          {(page) => (
            <>
              <Paper withBorder>
                {page.items.length === 0 ? (
                  <Empty>{empty}</Empty>
                ) : (
                  <Suspense fallback={<Waiting />}>
                    <Network
                      facts={page.items}
                      onEdge={(id) => filters.set("open", id)}
                      onNode={(name) => filters.set("entity", name)}
                    />
                  </Suspense>
                )}
              </Paper>
              <Pager page={page} />
            </>
          )}
        </Loaded>
      )}
      {opened && (
        <Opened title={t(`Fact #${opened}`, `事实 #${opened}`)}>
          <Fact id={opened} />
        </Opened>
      )}
    </Page>
  );
}
