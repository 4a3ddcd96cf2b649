import { type ComponentProps, useRef } from "react";

/** Each reply signs its links anew. Keeping the first one stops a picture or a video from loading again. */
export function useFirstLink(url: string): string {
  const first = useRef(url);
  if (first.current.split("?")[0] !== url.split("?")[0]) first.current = url;
  return first.current;
}

export function Picture({ url, alt, ...props }: { url: string; alt: string } & ComponentProps<"img">) {
  return <img src={useFirstLink(url)} alt={alt} className="picture" {...props} />;
}
