import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

interface Props extends ComponentProps<"button"> {
  icon: LucideIcon;
  label: string;
}

export function IconButton({ icon: Icon, label, ...rest }: Props) {
  return (
    <button type="button" className="control quiet icon" aria-label={label} title={label} {...rest}>
      <Icon aria-hidden />
    </button>
  );
}
