import { usePage } from "../../state/context";
import { MenuGroup, MenuItem } from "../../ui/Menu";
import { type Example, examples, logExamples } from "./examples";

export function ExampleItems() {
  const { dispatch } = usePage();
  const item = ({ title, state }: Example) => (
    <MenuItem key={title} onSelect={() => dispatch({ type: "open", state })}>
      {title}
    </MenuItem>
  );
  return (
    <>
      <MenuGroup label="Logs of llc">{logExamples.map(item)}</MenuGroup>
      <MenuGroup label="Lanes on each target">{examples.filter(({ state }) => !state.bug).map(item)}</MenuGroup>
      <MenuGroup label="Bugs that LLVM has had">{examples.filter(({ state }) => state.bug).map(item)}</MenuGroup>
    </>
  );
}
