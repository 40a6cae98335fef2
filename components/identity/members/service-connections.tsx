import { useMutation } from "@tanstack/react-query";
import { parseAsString, useQueryStates } from "nuqs";
import { useEffect, useState, type ReactNode } from "react";
import { isPerMember } from "@/lib/core/schemas/provider";
import type { Expected } from "@/lib/entry/api/contract/edits";
import type { ListedProviderItem } from "@/lib/entry/api/contract/providers";
import { api } from "../../api/client";
import { useRead, useWrite } from "../../api/hooks";
import { useWholeList } from "../../api/lists";
import { Origin, SecretFields, secretsFrom } from "../../providers/connections/key-dialog";
import { useViewer } from "../../shell/viewer";
import { ProviderState, ProviderTitle } from "../../tools/view/provider-state";
import { ConfirmButton } from "../../ui/confirm-button";
import { Dialog, DialogButton } from "../../ui/dialog";
import { Form, FormFooter } from "../../ui/form";
import type { FormValues } from "../../ui/form-values";
import { Loaded } from "../../ui/loaded";
import { ErrorNotice, Notice } from "../../ui/notice";
import { Card } from "../../ui/page";
import { useEdit } from "../../ui/use-edit";

interface Props {
  readonly member: string;
  readonly provider: ListedProviderItem;
  readonly connection: { readonly fingerprint: string } | undefined;
}

function ConnectDialog({
  member,
  provider,
  connection,
  onClose,
}: Props & { onClose: () => void }): ReactNode {
  const { tenant } = useViewer();
  const write = useWrite();
  const { opened, expecting } = useEdit(connection);
  // The admin agrees to the origin that they first read, whatever a later poll brings.
  const [origin] = useState(provider.origin);
  const place = { tenant, member, provider: provider.slug };
  const isSignIn = provider.authType === "oauth";

  async function connect(values: FormValues): Promise<void> {
    if (isSignIn) {
      location.assign((await api("beginConsent", { ...place, body: {} })).url);
      return;
    }
    const body = { ...secretsFrom(values, provider.secretFields), origin };
    const put = (expected: Expected): Promise<unknown> =>
      write("putConnection", { ...place, body: { ...body, expected } });
    await (opened ? expecting(["fingerprint"], put) : put(null));
    await write("runTurn", { tenant, member, body: { provider: provider.slug } });
    onClose();
  }

  return (
    <Dialog title={`Connect ${member} to ${provider.name}`} onClose={onClose}>
      <Form onSubmit={connect}>
        <p className="text-muted">
          Use {isSignIn ? "an account" : "a key"} that is meant for it, not your own: any admin can make a
          token that calls with it. It is stored encrypted, and sent only to <Origin origin={origin} />.
        </p>
        {!isSignIn && <SecretFields fields={provider.secretFields} />}
        <FormFooter submit={isSignIn ? `Continue to ${provider.name}` : "Save key"} onCancel={onClose} />
      </Form>
    </Dialog>
  );
}

function Actions(props: Props): ReactNode {
  const { member, provider, connection } = props;
  const { tenant } = useViewer();
  const write = useWrite();
  return (
    <div className="flex gap-1">
      {connection && (
        <ConfirmButton
          variant="ghost"
          size="small"
          question={`Disconnect ${member} from ${provider.name}?`}
          consequence="Whatever uses its tokens loses these tools at once."
          confirm="Disconnect"
          onConfirm={() => write("removeConnection", { tenant, member, provider: provider.slug, body: {} })}
        >
          Disconnect
        </ConfirmButton>
      )}
      <DialogButton size="small" dialog={(close) => <ConnectDialog {...props} onClose={close} />}>
        {connection ? "Replace" : "Connect"}
      </DialogButton>
    </div>
  );
}

/** Finishes the connection when the admin comes back from a provider's sign-in. */
function ConsentReturn({ member }: { member: string }): ReactNode {
  const { tenant } = useViewer();
  const write = useWrite();
  const [inAddress, setInAddress] = useQueryStates({
    connect: parseAsString,
    code: parseAsString,
    error: parseAsString,
  });
  // The code works once, so it leaves the address before a reload can send it again.
  const [{ connect: provider, code, error }] = useState(inAddress);
  const { mutate, error: failure } = useMutation({
    async mutationFn(returned: { provider: string; code: string }) {
      await write("confirmConsent", {
        tenant,
        member,
        provider: returned.provider,
        body: { code: returned.code },
      });
      await write("runTurn", { tenant, member, body: { provider: returned.provider } });
    },
  });
  useEffect(() => void setInAddress(null), [setInAddress]);
  useEffect(() => {
    if (provider !== null && code !== null) mutate({ provider, code });
  }, [mutate, provider, code]);

  if (failure) return <ErrorNotice error={failure} />;
  return (
    error !== null && <Notice tone="warn">The sign-in was not completed, so nothing was connected.</Notice>
  );
}

/** The providers that take a credential from each member, which admins give for a service account. */
export function ServiceConnections({ member }: { member: string }): ReactNode {
  const { tenant } = useViewer();
  const query = useRead("getView", { tenant, member });
  const listed = useWholeList("listProviders", { tenant }).data;
  const connections = useWholeList("listConnections", { tenant, member }).data;
  return (
    <>
      <ConsentReturn member={member} />
      <Loaded query={query}>
        {(view) => (
          <ul className="grid gap-3 empty:hidden lg:grid-cols-2">
            {view.providers
              .filter(({ authType }) => isPerMember(authType))
              .map((state) => {
                const provider = listed?.find(({ slug }) => slug === state.slug);
                const connection = connections?.find(
                  (found) => found.provider === state.slug && found.thread === null,
                );
                return (
                  <li key={state.slug} aria-label={state.name}>
                    <Card className="flex h-full items-start gap-3 p-4">
                      <div className="min-w-0 flex-1 space-y-1">
                        <ProviderTitle provider={state} />
                        <ProviderState provider={state} view={view} />
                      </div>
                      {provider && connections && (
                        <Actions member={member} provider={provider} connection={connection} />
                      )}
                    </Card>
                  </li>
                );
              })}
          </ul>
        )}
      </Loaded>
    </>
  );
}
