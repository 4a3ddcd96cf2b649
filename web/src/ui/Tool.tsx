import { ActionIcon } from "@mantine/core";
import type { ComponentProps } from "react";

/** A button that shows only an icon. Its tip is the browser's own, since a list can hold hundreds. */
export function Tool({ label, ...props }: { label: string } & Omit<ComponentProps<"button">, "color">) {
  return <ActionIcon variant="subtle" color="gray" aria-label={label} title={label} {...props} className="tool" />;
}
