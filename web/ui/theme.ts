// The theme follows the system's until the user picks one.

import { storage } from "./storage";

const KEY = "lanescope-theme";
const root = document.documentElement;

export function restoreTheme() {
  root.dataset.theme = storage.getItem(KEY) ?? "system";
}

export function toggleTheme() {
  const isDark =
    root.dataset.theme === "system"
      ? matchMedia("(prefers-color-scheme: dark)").matches
      : root.dataset.theme === "dark";
  root.dataset.theme = isDark ? "light" : "dark";
  storage.setItem(KEY, root.dataset.theme);
}
