import { lazy, Suspense } from "react";
import type { TabProps } from "../inspector/tabProps";

const Schedule = lazy(() => import("./Schedule"));

export function LazySchedule(props: TabProps) {
  return (
    <Suspense fallback={<div aria-busy />}>
      <Schedule {...props} />
    </Suspense>
  );
}
