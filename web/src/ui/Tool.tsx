import { ActionIcon, Tooltip } from "@mantine/core";
import type { ComponentProps } from "react";

/** A button that shows only an icon. */
export function Tool({ label, ...props }: { label: string } & Omit<ComponentProps<"button">, "color">) {
  return (
    <Tooltip label={label}>
      <ActionIcon variant="subtle" color="gray" aria-label={label} {...props} className="tool" />
    </Tooltip>
  );
}
