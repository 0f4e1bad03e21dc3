import type { Ask } from "../../backend/exploration";
import type { Moment } from "../../backend/model";

export interface TabProps {
  ask: Ask;
  moment: Moment;
}
