import { useParams } from "react-router";
import { useGet } from "../api/queries";
import { Loaded } from "../ui/Page";
import { ExtractionTask } from "./extraction/ExtractionTask";
import { QaTask } from "./qa/QaTask";

export function TaskPage() {
  const id = Number(useParams().id);
  return (
    <Loaded query={useGet("/api/tasks/{id}", { path: { id } })}>
      {(task) => (task.phase === "EXTRACTION" ? <ExtractionTask task={task} /> : <QaTask task={task} />)}
    </Loaded>
  );
}
