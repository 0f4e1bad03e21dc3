import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "./app/theme.css";
import "./app/controls.css";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { App } from "./app/App";
import { arrive } from "./app/places";
import { restoreTheme } from "./app/theme";

restoreTheme();
arrive().then((arrival) =>
  createRoot(document.getElementById("root") as HTMLElement).render(
    <StrictMode>
      <App arrival={arrival} />
    </StrictMode>,
  ),
);
