// For Next's build: turns lib/entry/api/contract/routes.ts into the table that it works out.
import { build } from "esbuild";

/** @this {{ resourcePath: string }} */
export default async function loadRoutes() {
  const { outputFiles } = await build({
    entryPoints: [this.resourcePath],
    bundle: true,
    format: "esm",
    write: false,
  });
  const code = Buffer.from(outputFiles[0]?.text ?? "").toString("base64");
  /** @type {unknown} */
  const module = await import(`data:text/javascript;base64,${code}`);
  const { routes } = /** @type {{ routes: object }} */ (module);
  return `export const routes = ${JSON.stringify(routes)};`;
}
