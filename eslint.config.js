import js from "@eslint/js";
import globals from "globals";

// These files predate the checks.
const UNCHECKED_FILES = ["exercises", "plot"].map((name) => `**/web/${name}.js`);

export default [
  { ignores: [".venv/", ...UNCHECKED_FILES] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-shadow": "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["fm_lab/**"], languageOptions: { globals: globals.browser } },
  { files: ["**/precompile.js"], languageOptions: { globals: globals.node } },
  { ignores: ["fm_lab/**"], languageOptions: { globals: globals.node } },
];
