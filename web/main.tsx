import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "./ui/theme.css";
import "./ui/controls.css";
import { type ReactNode, StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { firstExample } from "./features/examples/examples";
import { isInWorkshop } from "./features/workshop/address";
import { App } from "./shell/App";
import { arrive, depart } from "./state/history";
import { ErrorBoundary } from "./ui/ErrorBoundary";
import { restoreTheme } from "./ui/theme";

const root = createRoot(document.getElementById("root") as HTMLElement);
let showsWorkshop: boolean | undefined;

/** The explorer and the workshop each follow their own addresses. This passes between the two. */
async function render() {
  if (showsWorkshop === isInWorkshop()) return;
  const wantsWorkshop = isInWorkshop();
  showsWorkshop = wantsWorkshop;
  const page = wantsWorkshop ? await workshop() : <App arrival={await arrive(firstExample)} />;
  if (showsWorkshop !== wantsWorkshop) return;
  root.render(
    <StrictMode>
      <ErrorBoundary key={String(wantsWorkshop)}>{page}</ErrorBoundary>
    </StrictMode>,
  );
}

function workshop(): Promise<ReactNode> {
  depart();
  return import("./features/workshop/Workshop").then(
    ({ Workshop }) => <Workshop />,
    () => <p className="notice failure">The lessons could not be fetched. Reload the page when there is a network.</p>,
  );
}

restoreTheme();
addEventListener("popstate", render);
render();
