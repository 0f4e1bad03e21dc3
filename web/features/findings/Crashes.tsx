// What brought the backend down, each with a link that reproduces it.

import { useState } from "react";
import { usePage } from "../../state/context";
import { linkOf } from "../../state/state";
import { CopyButton } from "../../ui/CopyButton";
import { addressOf } from "../share/link";
import { Finding } from "./Finding";

export function Crashes() {
  const { exploration, state } = usePage();
  const [failure, setFailure] = useState<string>();
  const { crash, restarts = [], retry } = exploration ?? {};
  const link = (pass = state.pass) => (
    <CopyButton text={() => addressOf({ ...linkOf(state), pass, digest: undefined })} onFailure={setFailure}>
      Copy a link that reproduces it
    </CopyButton>
  );
  return (
    <>
      {crash && (
        <Finding heading="The backend stopped. Restart it" onOpen={retry}>
          It could not open the text, which is kept: {crash}. {link()}
        </Finding>
      )}
      {restarts.map(({ task, cause, pass }) => (
        <Finding key={task + cause} heading="The backend was restarted">
          It stopped while {task}: {cause}. That is left out, and the text is kept. {link(pass)}
        </Finding>
      ))}
      {failure && (crash || restarts.length > 0) && <Finding heading="No link can be made">{failure}</Finding>}
    </>
  );
}
