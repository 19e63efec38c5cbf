// Pages for the accessibility tests and the screenshots. A new kind of page need not be listed:
// `unlistedKinds` finds it, as long as one of these links to it.
import { readFileSync } from "node:fs";
import path from "node:path";

const DIALECT_FILES = ["Base.td", "Calc.td"].map((name) => [name, readFileSync(path.join(import.meta.dirname, "../tests/mlir", name), "utf8")]);

/** @param {string} low what the low bits are set to */
const word = (low) => `class Word<bits<4> op> {\n  bits<8> Inst;\n  let Inst{7-4} = op;\n  let Inst{3-0} = ${low}\n}\ndef A : Word<1>;\ndef B : Word<2>;\n`;

/** Other projects, for the pages that the demo cannot show. */
export const PROJECTS = {
  broken: {
    "broken.td": "class Base;\ndef Y : Base { let Nope = 1; }\n",
    "logo.png": "\0",
    ...Object.fromEntries(DIALECT_FILES),
    "long.inc": `${"\n".repeat(20_990)}${"  case 1: return true;\n".repeat(10)}`,
  },
  past: ["1;", "2", "7;", "6;"].map((low) => ({ "Word.td": word(low) })),
};

export const KINDS = {
  home: "",
  help: "help",
  folder: "xref/demo/",
  source: "xref/demo/WrenInstrVector.td#33-41",
  generated: "xref/demo/generated/WrenGenAsmMatcher.inc",
  window: "xref/broken/long.inc?line=21000",
  outline: "outline/demo/WrenInstrInfo.td",
  diagnostic: "xref/broken/broken.td",
  diagnostics: "diagnostics/broken",
  "left-out": "left-out/broken",
  dialect: "manual/broken/dialects/calc",
  dialects: "targets/broken",
  search: "search?full=Width&project=demo",
  "search-form": "search?refs=immediate",
  "search-fault": "search?full=one+(two",
  matching: "more/demo/WrenInstrVector.td?refs=width",
  class: "symbol/demo/getLaneType",
  multiclass: "symbol/demo/LaneForms",
  argument: "symbol/demo/node?scope=LaneForms",
  namesakes: "symbol/demo/mnemonic",
  "generated-name": "symbol/demo/MCK_SImm14",
  record: "record/demo/VADD_h",
  users: "users/demo/HasVector",
  targets: "targets/demo",
  target: "target/demo/Wren",
  unreferenced: "unreferenced/demo/Wren",
  workbench: "workbench/demo?text=addi+r1,+r2,+-5%0Amul+r1,+r2,+r3",
  manual: "manual/demo/Wren",
  mnemonic: "manual/demo/Wren/instructions/addi",
  instructions: "manual/demo/Wren/instructions?cpu=wren2",
  registers: "manual/demo/Wren/registers",
  register: "manual/demo/Wren/registers/R9",
  cost: "manual/demo/Wren/cost?cpu=wren3&text=mul+r1,+r2,+r3",
  patterns: "manual/demo/Wren/selection/op_times?cpu=wren1",
  explain: "explain/demo?text=%251:gpr+%3D+ADD_ri+killed+$r2,+5",
  cpu: "manual/demo/Wren/cpus/wren3",
  opcodes: "manual/demo/Wren/opcodes/wren3?format=FormatR",
  comparison: "manual/demo/Wren/compare?from=wren2&to=wren3",
  diff: "diff/demo?from=demo&target=Wren",
  history: "history/past/Word.td",
  blame: "xref/past/Word.td?a=true",
  revision: "xref/past/Word.td?r=HEAD&a=true",
  commit: "commit/past/HEAD",
  "record-history": "record/past/A",
  changes: "changes/past/A?field=Inst",
  api: "api",
  error: "record/demo/VADD_x",
};

/**
 * One page of each kind that the listed pages link to, and that none of them is.
 * @param {string} base the server's address
 * @returns {Promise<Record<string, string>>} addresses as in `KINDS`, by kind
 */
export async function unlistedKinds(base) {
  const listed = new Set(Object.values(KINDS).map(kindOf));
  const top = new URL(base).pathname;
  /** @type {Record<string, string>} */
  const found = {};
  for (const url of Object.values(KINDS)) {
    const html = await (await fetch(base + url)).text();
    for (const [, href] of html.matchAll(/<a [^>]*href="(\/[^"]*)"/g)) {
      const link = href.slice(top.length).replace(/&(amp|#38);/g, "&");
      const kind = kindOf(link);
      if (listed.has(kind) || kind in found) continue;
      const reply = await fetch(base + link, { method: "HEAD" });
      if (reply.headers.get("content-type")?.startsWith("text/html")) found[kind] = link;
    }
  }
  return found;
}

/**
 * An address starts with its kind. In the manual, each section has an index and named pages.
 * @param {string} url
 */
function kindOf(url) {
  const [kind, , , section, name] = url.split(/[?#]/)[0].split("/");
  return kind === "manual" ? [kind, section, name && "named"].filter(Boolean).join("-") : kind;
}
