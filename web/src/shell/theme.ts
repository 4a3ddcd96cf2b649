import { type CSSVariablesResolver, createTheme } from "@mantine/core";
import { t } from "../language";

// Only fonts that the machine has, since nothing is fetched from elsewhere.
const FONTS = 'Inter, system-ui, "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", sans-serif';

export const theme = () => {
  const closable = { closeButtonProps: { "aria-label": t("Close", "关闭") } };
  const title = { title: { fontWeight: 600 } };
  return createTheme({
    primaryColor: "indigo",
    primaryShade: 7,
    defaultRadius: "md",
    fontFamily: FONTS,
    headings: { fontFamily: FONTS, fontWeight: "650" },
    cursorType: "pointer",
    respectReducedMotion: true,
    components: {
      Badge: { defaultProps: { variant: "light", radius: "sm", tt: "none", fw: 600 } },
      Modal: { defaultProps: closable, styles: title },
      Drawer: {
        defaultProps: { ...closable, position: "right", size: "lg", overlayProps: { backgroundOpacity: 0.15 } },
        styles: title,
      },
      Tabs: { defaultProps: { keepMounted: false } },
    },
  });
};

/** The default grey is too faint for small text. */
export const variables: CSSVariablesResolver = () => ({
  variables: {},
  light: { "--mantine-color-dimmed": "#636c76", "--mantine-color-placeholder": "#7d858f" },
  dark: { "--mantine-color-dimmed": "#a0a4ab" },
});
