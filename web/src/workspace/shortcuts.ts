import { useWindowEvent } from "@mantine/hooks";

/** Safari ends the composition before the key that ended it arrives, and only its legacy code tells. */
export const isComposing = (event: KeyboardEvent): boolean => event.isComposing || event.keyCode === 229;

export type Shortcuts = Record<string, (() => unknown) | false | undefined>;

const REPEATABLE = new Set(["j", "k", "+", "=", "-", "mod+z", "mod+shift+z", "mod+y"]);
const TYPING = "input:not([type=checkbox]), textarea, select";

/** Names are as in "a", "escape" or "mod+enter". In a field only chords and Escape act; in a dialog, nothing does. */
export function useShortcuts(shortcuts: Shortcuts): void {
  useWindowEvent("keydown", (event) => {
    if (isComposing(event) || event.defaultPrevented || event.altKey || !event.key) return;
    if (document.querySelector("[aria-modal=true], [role=menu]")) return;
    const isChord = event.ctrlKey || event.metaKey;
    const name = (isChord ? `mod+${event.shiftKey ? "shift+" : ""}` : "") + event.key.toLowerCase();
    if (!isChord && name !== "escape" && (event.target as Element).closest?.(TYPING)) return;
    const act = shortcuts[name];
    if (!act) return;
    event.preventDefault();
    // A key that is held down must not approve one task after another.
    if (!event.repeat || REPEATABLE.has(name)) act();
  });
}
