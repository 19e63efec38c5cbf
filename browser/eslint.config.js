// Paths are relative to the top of the repository, where ./run starts eslint.
import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  {
    files: ["server/assets/**/*.js"],
    languageOptions: { sourceType: "script", globals: globals.browser },
    rules: { "no-implicit-globals": ["error", { lexicalBindings: true }] },
  },
  // Tests pass functions to the page, so they see the browser's names too.
  { files: ["browser/**/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
