import pLimit from "p-limit";
import { call } from "../api/client";
import { messageOf } from "../api/error";
import { queries } from "../api/queries";
import type { UploadRequest, UploadTicket } from "../api/schema";
import { t } from "../language";
import { randomKey } from "../random";
import { Store } from "../store";

export type Options = Omit<UploadRequest, "fileName" | "fileSize">;
export type Upload = {
  /** Also its `uploadKey`, so that a retry makes no second source. */
  id: string;
  file: File;
  options: Options;
  /** How much has been sent, once it has begun. */
  share?: number;
  isDone: boolean;
  error?: string;
};

const inTurn = pLimit(3);

/** They go on while the person is on other pages. */
export const uploads = new Store<Upload[]>([]);

const isUnderWay = ({ isDone, error }: Upload) => !isDone && !error;
addEventListener("beforeunload", (event) => uploads.get().some(isUnderWay) && event.preventDefault());

export function upload(files: File[], options: Options): void {
  const added = files.map((file) => ({ id: randomKey(), file, options, isDone: false }));
  uploads.set([...uploads.get(), ...added]);
  for (const one of added) void inTurn(() => send(one));
}

export function retry(one: Upload): void {
  update(one.id, { error: undefined, share: undefined });
  void inTurn(() => send(one));
}

export const clearFinished = (): void => uploads.set(uploads.get().filter(isUnderWay));

function update(id: string, change: Partial<Upload>): void {
  uploads.set(uploads.get().map((one) => (one.id === id ? { ...one, ...change } : one)));
}

async function send({ id, file, options }: Upload): Promise<void> {
  try {
    update(id, { share: 0 });
    const body = { ...options, uploadKey: id, fileName: file.name, fileSize: file.size };
    const ticket = await call("post", "/api/source/upload-url", { body });
    if (ticket.source.ingestStatus === "UPLOADING") await post(ticket, file, (share) => update(id, { share }));
    update(id, { share: 1, isDone: true });
  } catch (error) {
    update(id, { error: messageOf(error) });
  }
  void queries.invalidateQueries(
    { queryKey: ["/api/source/list"] },
    { cancelRefetch: uploads.get().every((one) => !isUnderWay(one)) },
  );
}

/** XMLHttpRequest, because fetch does not tell how much has been sent. */
function post({ url, fields }: UploadTicket, file: File, onProgress: (share: number) => void): Promise<void> {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) form.append(name, value);
  form.append("file", file, "file");
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onloadend = () => {
      if (request.status >= 200 && request.status < 300) return resolve();
      const refusal = t(
        `The storage refused it (HTTP ${request.status}).`,
        `存储服务拒绝了上传（HTTP ${request.status}）。`,
      );
      reject(
        new Error(
          request.status
            ? refusal
            : t("The connection dropped, or the file could not be read.", "连接中断，或文件无法读取。"),
        ),
      );
    };
    request.open("POST", url);
    request.send(form);
  });
}
