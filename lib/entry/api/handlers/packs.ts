import { findMember } from "../../../identity/tenancy/members";
import { installPack, previewPack, removePack } from "../../../providers/packs/install";
import { describePack, listPacks } from "../../../providers/packs/installed";
import { takePersona, type TakenSkill } from "../../../providers/packs/personas";
import type { packOperations } from "../contract/packs";
import type { Handlers } from "../handler";
import { withVerbatim } from "../verbatim";

/** A multiple of three, so that the slices' base64 can be joined. */
const SLICE_BYTES = 3 * 2 ** 16;

/** Tens of megabytes are encoded only as fast as they are sent. */
function* jsonOf(skills: readonly TakenSkill[]): Generator<string> {
  yield "[";
  for (const [skillIndex, { name, files }] of skills.entries()) {
    yield `${skillIndex > 0 ? "," : ""}{"name":${JSON.stringify(name)},"files":[`;
    for (const [index, { path, executable, bytes }] of files.entries()) {
      yield `${index > 0 ? "," : ""}{"path":${JSON.stringify(path)},"executable":${String(executable)},"base64":"`;
      for (let start = 0; start < bytes.length; start += SLICE_BYTES)
        yield bytes.toString("base64", start, start + SLICE_BYTES);
      yield '"}';
    }
    yield "]}";
  }
  yield "]";
}

export const packHandlers: Handlers<typeof packOperations> = {
  listPacks: ({ context, query }) => listPacks(context, query),

  previewPack: ({ context, uploadedPack }) => previewPack(context, uploadedPack),

  installPack: async ({ context, body, uploadedPack }) =>
    describePack(context, await installPack(context, uploadedPack, body)),

  getPack: ({ context, params }) => describePack(context, params.pack),

  removePack: ({ context, params }) => removePack(context, params.pack),

  async getPersona({ context, params, query }) {
    const member = await findMember(context, params.member);
    const { skills, ...persona } = await takePersona(context, member, params.pack, query.persona);
    return withVerbatim({ ...persona, skills: [] }, { skills: jsonOf(skills) });
  },
};
