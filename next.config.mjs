/** @type {import("next").NextConfig} */
const config = {
  poweredByHeader: false,
  agentRules: false,
  images: { unoptimized: true },
  // `npm test` checks types with tsc, so that `npm start` does not wait for it.
  typescript: { ignoreBuildErrors: true },
  experimental: {
    // They would be three quarters of the built pages.
    turbopackSourceMaps: false,
    // Most builds are first builds, which would only pay for writing its 70 MB.
    turbopackFileSystemCacheForBuild: false,
    // A replica that serves mostly MCP would hold every page in memory.
    preloadEntriesOnStart: false,
  },
  turbopack: {
    root: import.meta.dirname,
    rules: {
      "**/api/contract/routes.ts": { loaders: ["./components/api/routes-loader.mjs"], as: "*.js" },
    },
  },
};

export default config;
