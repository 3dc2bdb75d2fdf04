import { builtinModules } from "node:module";
import js from "@eslint/js";
import reactHooks from "eslint-plugin-react-hooks";
import { defineConfig } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

const TESTS = ["**/*.test.{ts,tsx}", "e2e/**", "test/**"];
const SERVER_ROOMS = ["system", "store", "models", "datasets", "library", "runs", "results", "optimize", "doors"];
const room = (name) => `^(@/|(\\.\\./)+)${name}/`;
const PRISMA = { regex: "^@prisma/|^@?libsql|/generated/", message: "Only server/store/ touches Prisma." };

/** The rooms of docs/architecture.md, and what each may not import. */
const mayNotImport = (files, patterns, ignores = []) => ({
  files,
  ignores: [...TESTS, ...ignores],
  rules: { "@typescript-eslint/no-restricted-imports": ["error", { patterns }] },
});

export default defineConfig(
  { ignores: [".next/", ".cache/", "dist/", "server/store/generated/", "next-env.d.ts", "test-results/"] },
  js.configs.recommended,
  typescript.configs.strict,
  {
    languageOptions: { globals: globals.node },
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-new-func": "error",
      "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_", varsIgnorePattern: "^_" }],
    },
  },
  {
    files: ["**/*.{ts,tsx}"],
    ignores: TESTS,
    rules: { "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }] },
  },
  { files: ["**/*.cjs"], rules: { "@typescript-eslint/no-require-imports": "off" } },
  { files: TESTS, rules: { "@typescript-eslint/no-non-null-assertion": "off" } },
  {
    files: ["app/**", "components/**"],
    plugins: { "react-hooks": reactHooks },
    rules: { "react-hooks/rules-of-hooks": "error", "react-hooks/exhaustive-deps": "error" },
  },
  mayNotImport(
    ["core/**"],
    [
      { regex: "^@/|^(\\.\\./)+(agents|server|components|app)/", message: "core/ imports only itself." },
      { regex: "^(next|react|@trpc)(/|$)", message: "core/ knows nothing of the web app." },
      { regex: `^(node:|(${builtinModules.join("|")})$)`, message: "core/ also runs in the browser." },
      PRISMA,
    ],
  ),
  {
    files: ["core/**"],
    ignores: TESTS,
    rules: { "no-restricted-globals": ["error", "Buffer", "process"] },
  },
  mayNotImport(
    ["agents/**"],
    [
      {
        regex: "^@/|^(\\.\\./)+(server|app)/",
        message: "agents/ is the SDK: it imports only itself and core/, by relative path.",
      },
      { regex: "^(next|react|@trpc)(/|$)", message: "The SDK knows nothing of the web app." },
      PRISMA,
    ],
  ),
  ...SERVER_ROOMS.map((name, at) =>
    mayNotImport(
      [`server/${name}/**`],
      [
        { regex: room("(components|app)"), message: "server/ knows nothing of the web app." },
        {
          regex: `^@/server/(${SERVER_ROOMS.slice(at).join("|")})/`,
          message: "A room of server/ imports only the rooms before it, and itself by relative path.",
        },
        ...SERVER_ROOMS.slice(at + 1).map((later) => ({
          regex: room(later),
          message: `server/${later}/ comes later.`,
        })),
        ...(name === "store" ? [] : [PRISMA]),
      ],
    ),
  ),
  mayNotImport(
    ["components/**"],
    [
      { regex: room("server"), allowTypeImports: true, message: "components/ takes only types from server/." },
      { regex: room("app"), message: "components/ does not import routes." },
      { regex: "^node:", message: "components/ runs in the browser." },
      PRISMA,
    ],
  ),
  mayNotImport(["app/**"], [{ regex: room("(agents|server)"), message: "app/ holds routes only." }, PRISMA]),
  {
    files: ["server/**"],
    ignores: [...TESTS, "server/store/**"],
    rules: {
      "no-restricted-properties": [
        "error",
        { property: "prisma", message: "Only server/store/ touches Prisma." },
        { object: "store", property: "query", message: "SQL lives in server/store/." },
        { object: "store", property: "write", message: "SQL lives in server/store/." },
      ],
    },
  },
);
