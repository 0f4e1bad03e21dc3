import "./keys.css";
import { Legend } from "../features/lanes/Legend";
import { Dialog } from "../ui/Dialog";
import { KEYS } from "../ui/keys";

export function KeySheet({ onClose }: { onClose(): void }) {
  return (
    <Dialog title="Keys and legend" onClose={onClose}>
      <div className="keys">
        {Object.entries(KEYS).map(([group, keys]) => (
          <div key={group}>
            <h3>{group}</h3>
            <dl>
              {Object.values(keys).map(([key, does]) => (
                <div key={key}>
                  <dt>
                    <kbd>{key === "Escape" ? "Esc" : key}</kbd>
                  </dt>
                  <dd>{does}</dd>
                </div>
              ))}
            </dl>
          </div>
        ))}
      </div>
      <h3>Lanes</h3>
      <Legend />
      <p className="aside">Tab reaches every other control. The arrow keys move the line between two panes.</p>
    </Dialog>
  );
}
