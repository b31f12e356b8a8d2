import js from "@eslint/js";
import { defineConfig, includeIgnoreFile } from "eslint/config";
import globals from "globals";
import { fileURLToPath } from "node:url";

export default defineConfig([
  includeIgnoreFile(fileURLToPath(new URL(".gitignore", import.meta.url))),
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": ["error", { destructuring: "all" }],
    },
  },
  {
    files: ["cross_env/play/server/static/*.js", "clients/javascript/example/*.js"],
    languageOptions: { globals: globals.browser },
  },
  {
    files: ["clients/javascript/src/**/*.js"],
    languageOptions: { globals: globals["shared-node-browser"] },
    rules: {
      "no-restricted-syntax": [
        "error",
        { selector: "PrivateIdentifier", message: "It throws behind a Proxy, such as Vue's; name it with _ instead." },
      ],
    },
  },
  {
    files: ["eslint.config.js", "clients/javascript/engine.js", "{tests,benchmarks}/**/*.js"],
    languageOptions: { globals: globals.node },
  },
]);
