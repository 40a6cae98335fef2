import { User } from "lucide-react";
import type { ReactNode } from "react";
import type { Option } from "../../ui/controls";
import {
  ClearFilters,
  FilterChip,
  SelectFilter,
  TextFilter,
  useFilter,
  useTypedFilter,
} from "../../ui/filters";
import { outcomeInWords } from "../../ui/states";
import { useActorsLike, useChoices, type AuditQuery } from "./log-source";
import { TimeFilter, useTimeFilter } from "./time-filter";

const PARAMETERS = ["search", "actor", "action", "target", "tool", "outcome", "since", "until"];

export function useAuditFilter(): AuditQuery {
  return {
    search: useTypedFilter("search"),
    actor: useTypedFilter("actor"),
    action: useFilter("action"),
    target: useFilter("target"),
    tool: useFilter("tool"),
    outcome: useFilter("outcome"),
    ...useTimeFilter(),
  };
}

/** Each family with several actions also gets an option for all of them. */
function actionOptions(actions: readonly string[]): Option[] {
  const families = new Set(actions.map((action) => action.replace(/\..*/, "")));
  return [...families].flatMap((family) => {
    const own = actions.filter((action) => action.startsWith(`${family}.`));
    const options = own.map((action) => ({ value: action, label: action }));
    return own.length > 1 ? [{ value: family, label: `${family}.*` }, ...options] : options;
  });
}

export function AuditFilters(): ReactNode {
  const { actions, outcomes } = useChoices();
  const actors = useActorsLike(useTypedFilter("actor"));
  return (
    <>
      <TextFilter parameter="search" label="Search records" />
      <TextFilter icon={User} parameter="actor" label="Actor" suggestions={actors} />
      <SelectFilter parameter="action" label="Action" unset="All actions" options={actionOptions(actions)} />
      <SelectFilter
        parameter="outcome"
        label="Outcome"
        unset="All outcomes"
        options={outcomes.map((value) => ({ value, label: outcomeInWords(value) }))}
      />
      <TimeFilter />
      <FilterChip parameter="target" label="Target" />
      <FilterChip parameter="tool" label="Tool" />
      <ClearFilters parameters={PARAMETERS} />
    </>
  );
}
