import type { Remote } from "comlink";
import { useEffect, useEffectEvent, useState } from "react";
import { useStableJob } from "../../backend/hooks";
import { rank } from "../../backend/survey";
import type { Backend } from "../../backend/worker";
import type { Job } from "../../backend/workers";
import { usePage } from "../../state/context";

type Report<T> = (backend: Remote<Backend>, pack: string | Uint8Array) => Promise<T>;

/** A report on all the functions of the job's text. Nothing while it is being made. */
export function useRanking<T>(ofText: Job, report: Report<T>): { ranking?: T; failure?: string } {
  const job = useStableJob(ofText);
  const { exploration } = usePage();
  const pack = job.ownPack ?? exploration?.pack;
  const [made, setMade] = useState<{ job: Job; ranking?: T; failure?: string }>();
  const make = useEffectEvent(report);
  useEffect(() => {
    if (!pack) return;
    const outdated = new AbortController();
    rank(job, pack, outdated.signal, (backend) => make(backend, pack)).then(
      (ranking) => setMade({ job, ranking }),
      ({ message }: Error) => setMade({ job, failure: message }),
    );
    return () => outdated.abort();
  }, [job, pack]);
  return made?.job === job ? made : {};
}
