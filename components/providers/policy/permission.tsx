import type { ReactNode } from "react";
import { MARKED } from "@/lib/core/schemas/condition-words";
import type { Approver, Rule } from "@/lib/core/schemas/policy";
import { Badge } from "../../ui/badge";
import type { Tone } from "../../ui/tone";

const PERMISSION_TONES: Record<Rule["permission"], Tone> = {
  allow: "good",
  ask: "warn",
  deny: "bad",
  auto: "neutral",
};

interface Props {
  readonly permission: Rule["permission"];
  /** As a rule names it, or as a decision does. */
  readonly approver?: Rule["approver"] | Approver;
  readonly approverGroup?: string | null | undefined;
  readonly conditions?: readonly { readonly when: readonly string[] }[];
}

export function wordsFor({ permission, approver, approverGroup }: Props): string {
  if (permission !== "ask" || approver === undefined || approver === "member") return permission;
  if (approver === "admin") return "ask an admin";
  return `ask ${typeof approver === "object" ? approver.group : (approverGroup ?? "a group")}`;
}

export function PermissionBadge(props: Props): ReactNode {
  const { conditions = [] } = props;
  if (conditions.length > 0) {
    const isOnlyMarks = conditions.every(({ when }) => when.every((part) => part.startsWith(MARKED)));
    return (
      <Badge dot tone="warn">
        depends on {isOnlyMarks ? "the conversation" : "arguments"}
      </Badge>
    );
  }
  return (
    <Badge dot tone={PERMISSION_TONES[props.permission]}>
      {wordsFor(props)}
    </Badge>
  );
}
