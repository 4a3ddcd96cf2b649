import { Button, Group } from "@mantine/core";
import { Download } from "lucide-react";
import type { BatchFile } from "../api/schema";

export function Files({ files }: { files: BatchFile[] }) {
  return (
    <Group gap={6}>
      {files.map(({ name, url, sha256 }) => (
        <Button
          key={name}
          component="a"
          href={url}
          download={name}
          title={`SHA-256 ${sha256}`}
          size="compact-sm"
          variant="default"
          fw={500}
          leftSection={<Download size={14} />}
        >
          {name}
        </Button>
      ))}
    </Group>
  );
}
