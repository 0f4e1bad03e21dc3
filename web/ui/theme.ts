// The theme follows the system's until the user picks one.

const KEY = "lanescope-theme";
const root = document.documentElement;

export function restoreTheme() {
  try {
    root.dataset.theme = localStorage.getItem(KEY) ?? "system";
  } catch {
    // An embedded page may be denied storage.
  }
}

export function toggleTheme() {
  const isDark =
    root.dataset.theme === "system"
      ? matchMedia("(prefers-color-scheme: dark)").matches
      : root.dataset.theme === "dark";
  root.dataset.theme = isDark ? "light" : "dark";
  localStorage.setItem(KEY, root.dataset.theme);
}
