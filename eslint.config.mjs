// The rules that need types are in .oxlintrc.jsonc.
import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import tseslint from "typescript-eslint";

const SOURCE = "{app,bench,components,lib,scripts}/**";

export default defineConfig(
  globalIgnores(["lib/store/generated", "dist", ".next", ".toolscope", "next-env.d.ts", "test-results"]),
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    linterOptions: { reportUnusedDisableDirectives: "error" },
    rules: { eqeqeq: "error" },
  },
  {
    files: [`${SOURCE}/*.{ts,tsx,mjs}`],
    extends: [tseslint.configs.strict],
  },
  {
    files: [`${SOURCE}/*.{ts,tsx}`],
    rules: { "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }] },
  },
  {
    // Tests read JSON off the wire, and their assertions are what checks its shape.
    files: ["tests/**"],
    rules: { "@typescript-eslint/no-explicit-any": "off" },
  },
  {
    rules: {
      "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }],
    },
  },
);
