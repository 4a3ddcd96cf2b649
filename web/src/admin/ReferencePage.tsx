import "swagger-ui-dist/swagger-ui.css";
import { Anchor, Paper } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import SwaggerUI from "swagger-ui-dist/swagger-ui-es-bundle.js";
import { apiUrl } from "../api/client";
import { login } from "../api/session";
import { t } from "../language";
import { Loaded, Page } from "../ui/Page";

export default function ReferencePage() {
  const url = `${apiUrl()}/api/openapi.json`;
  const query = useQuery({
    queryKey: [url],
    staleTime: Infinity,
    queryFn: async (): Promise<object> => (await fetch(url)).json(),
  });
  return (
    <Page
      title={t("API reference", "API 文档")}
      about={t(
        "The workbench uses only these routes. What you try here is really done, in your name.",
        "工作台只使用这些接口。在此试用的请求会以你的身份真正执行。",
      )}
      actions={
        <Anchor href={url} target="_blank" size="sm">
          openapi.json
        </Anchor>
      }
    >
      <Loaded query={query}>{(spec) => <Reference spec={spec} />}</Loaded>
    </Page>
  );
}

function Reference({ spec }: { spec: object }) {
  const container = useRef<HTMLDivElement>(null);
  useEffect(() => {
    SwaggerUI({
      domNode: container.current,
      spec: { ...spec, servers: [{ url: apiUrl() }] },
      validatorUrl: null, // It would send the document's address to swagger.io.
      showExtensions: true,
      defaultModelsExpandDepth: -1,
      requestInterceptor: (request) => {
        request.headers.Authorization = `Bearer ${login.get()?.token}`;
        return request;
      },
    });
  }, [spec]);
  return <Paper withBorder ref={container} className="reference" />;
}
