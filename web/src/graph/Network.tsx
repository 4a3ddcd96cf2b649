import { Box, ColorSwatch, Group, useComputedColorScheme, useMantineTheme } from "@mantine/core";
import cytoscape, { type ElementDefinition, type StylesheetJson } from "cytoscape";
import { useEffect, useEffectEvent, useRef } from "react";
import type { GraphFact } from "../api/schema";
import { t } from "../language";

type Props = { facts: GraphFact[]; onEdge: (factId: number) => void; onNode: (name: string) => void };

const COLORS = ["#4c6ef5", "#12b886", "#f08c00", "#be4bdb", "#15aabf", "#e64980", "#82c91e"];
const UNTYPED = "#868e96";
const MAX_ZOOM_AT_FIRST = 1.3;

/** As the server matches names: across case, width and spacing. */
const nodeId = (name: string) => `n ${name.normalize("NFKC").toLowerCase().replace(/\s+/g, " ")}`;

const typesOf = (facts: GraphFact[]): string[] =>
  [...new Set(facts.flatMap(({ subjectType, objectType }) => [subjectType ?? [], objectType ?? []].flat()))].slice(
    0,
    COLORS.length,
  );

function elementsOf(facts: GraphFact[]): ElementDefinition[] {
  const nodes = new Map<string, { name: string; type?: string | null; degree: number }>();
  for (const fact of facts) {
    for (const end of ["subject", "object"] as const) {
      const known = nodes.get(nodeId(fact[end]));
      nodes.set(nodeId(fact[end]), {
        name: known?.name ?? fact[end],
        type: known?.type ?? fact[`${end}Type`],
        degree: (known?.degree ?? 0) + 1,
      });
    }
  }
  const types = typesOf(facts);
  return [
    ...[...nodes].map(([id, { name, type, degree }]) => ({
      data: {
        id,
        name,
        size: 14 + 6 * Math.sqrt(degree),
        color: COLORS[types.indexOf(type ?? "")] ?? UNTYPED,
      },
    })),
    ...facts.map(({ id, subject, predicate, object }) => ({
      data: { id: String(id), source: nodeId(subject), target: nodeId(object), predicate },
    })),
  ];
}

function styleOf(isDark: boolean, font: string | undefined): StylesheetJson {
  const [ink, paper, line] = isDark ? ["#e9ecef", "#242424", "#5c5f66"] : ["#212529", "#ffffff", "#adb5bd"];
  const label = {
    "font-family": font?.replaceAll('"', ""),
    "text-wrap": "ellipsis",
    "text-max-width": "150px",
    "text-events": "yes",
    "text-outline-color": paper,
    "text-outline-width": 2,
  } as const;
  return [
    {
      selector: "node",
      style: {
        ...label,
        label: "data(name)",
        width: "data(size)",
        height: "data(size)",
        "background-color": "data(color)",
        color: ink,
        "font-size": 13,
        "text-valign": "bottom",
        "text-margin-y": 4,
      },
    },
    {
      selector: "edge",
      style: {
        ...label,
        label: "data(predicate)",
        width: 1.5,
        "curve-style": "bezier",
        "line-color": line,
        "target-arrow-color": line,
        "target-arrow-shape": "triangle",
        color: isDark ? "#a0a4ab" : "#636c76",
        "font-size": 11,
      },
    },
    { selector: "edge.lit", style: { width: 3, "line-color": COLORS[0], "target-arrow-color": COLORS[0], color: ink } },
  ];
}

export default function Network({ facts, onEdge, onNode }: Props) {
  const container = useRef<HTMLDivElement>(null);
  const [isDark, font] = [useComputedColorScheme() === "dark", useMantineTheme().fontFamily];
  // As text, so that reading the same facts again does not lay them out afresh.
  const elements = JSON.stringify(elementsOf(facts));
  const onTap = useEffectEvent((element: cytoscape.Singular) =>
    element.isEdge() ? onEdge(Number(element.id())) : onNode(element.data("name")),
  );
  useEffect(() => {
    const graph = cytoscape({
      container: container.current,
      elements: JSON.parse(elements),
      style: styleOf(isDark, font),
      layout: { name: "grid" },
      minZoom: 0.1,
      maxZoom: MAX_ZOOM_AT_FIRST,
    });
    graph
      .layout({
        name: "cose",
        animate: false,
        nodeDimensionsIncludeLabels: true,
        idealEdgeLength: () => 70,
        componentSpacing: 70,
        padding: 40,
      })
      .run();
    graph.maxZoom(4);
    graph.on("tap", "node, edge", ({ target }) => onTap(target));
    graph.on("mouseover mouseout", "node, edge", ({ target, type }) => {
      (target.isEdge() ? target : target.connectedEdges()).toggleClass("lit", type === "mouseover");
      container.current?.style.setProperty("cursor", type === "mouseover" ? "pointer" : "");
    });
    return () => graph.destroy();
  }, [elements, isDark, font]);
  return (
    <Box pos="relative">
      <div
        ref={container}
        className="network"
        role="img"
        aria-label={t("The facts as a network. The table shows the same.", "事实关系图，表格中的内容相同。")}
      />
      <Group gap="sm" fz="xs" c="dimmed" className="legend">
        {typesOf(facts).map((type, index) => (
          <Group key={type} gap={4}>
            <ColorSwatch size={9} withShadow={false} color={COLORS[index] ?? UNTYPED} />
            {type}
          </Group>
        ))}
      </Group>
    </Box>
  );
}
