//! What the upgrade check asks: every file, whole tables, and a seeded choice of everything else.

use anyhow::{Result, bail};
use fastrand::Rng;
use serde_json::{Value, json};

use super::installation::{Installation, Request};
use crate::conformance::sampling::Sampling;
use crate::json::text;
use crate::server::escaped;
use crate::tools;

pub(super) const PROJECT: &str = "llvm";
pub(super) const API: &str = "/api/v1/projects/llvm";

/// How many records, symbols and so on are asked about. Each gets several questions.
const SUBJECTS: usize = 300;
const SUBJECTS_IN_SAMPLE: usize = 60;
/// A command costs far more than a request, so only some of the subjects get one.
const SUBJECTS_FOR_COMMANDS: usize = 12;
const WORDS_PER_TARGET: usize = 10;

/// These name things and have no ids, so their rows hold in every release.
const SETTLED_SQL: [&str; 4] = [
    "SELECT path, kind, size, lines FROM files ORDER BY 1",
    "SELECT name, path, line FROM classes ORDER BY 1, 2, 3",
    "SELECT target, name FROM records ORDER BY 1, 2",
    "SELECT DISTINCT heirs.name, bases.name FROM parents JOIN classes heirs ON heirs.id = symbol
     JOIN classes bases ON bases.id = parent ORDER BY 1, 2",
];

/// The columns are spelled out, since a later release may add some.
const OTHER_SQL: [&str; 11] = [
    "SELECT id, name, kind, scope, parent, file, line, column, end_line, root_set, ordinal, uses,
     definitions, family, demangled FROM symbols ORDER BY id",
    "SELECT source, kind, target FROM edges ORDER BY 1, 2, 3",
    "SELECT id, name, target, path, line FROM records ORDER BY 1, 3",
    "SELECT id, name, file, target, files, records, classes FROM roots ORDER BY id",
    "SELECT id, root FROM root_sets ORDER BY 1, 2",
    "SELECT file, line, column, target FROM includes ORDER BY 1, 2, 3, 4",
    "SELECT target, target_line, file, line, column FROM citations ORDER BY 1, 2, 3, 4, 5",
    "SELECT file, line, column, length, severity, message, hint, stack FROM diagnostics ORDER BY id",
    "SELECT symbol, position, record, relation FROM generated_from ORDER BY 1, 2",
    "SELECT root, symbol, opcode, mnemonic FROM instructions ORDER BY 1, 2, 4",
    "SELECT classes.name, count(*) AS heirs FROM parents JOIN classes ON classes.id = parents.parent
     GROUP BY classes.id ORDER BY heirs DESC, classes.id LIMIT 10",
];

const SEARCHES: [&str; 6] = [
    "\"let Inst\" path:RISCVInstrFormats*",
    "/def \\w+ : SubtargetFeature/",
    "*wmma_m16n16k16_load_a* type:generated",
    "isa:RegisterClass",
    "isa:Instruction field:Size=2 target:RISCV",
    "refs:SH1ADD",
];

pub(super) struct Question {
    pub(super) request: Request,
    /// Picks out the part of the answer that no correction may change, if there is one.
    pub(super) settled_part: Option<fn(&Value) -> Value>,
}

struct Questions<'a> {
    /// The subjects are chosen from the release's project, so that none that it knew is left out.
    released: &'a Installation,
    random: Rng,
    subjects: usize,
    list: Vec<Question>,
}

/// The first is a command that shows a record.
pub(super) fn about(released: &Installation, sampling: Sampling) -> Result<Vec<Question>> {
    let subjects = sampling.size(SUBJECTS, SUBJECTS_IN_SAMPLE);
    let mut questions =
        Questions { released, random: sampling.random(), subjects, list: Vec::new() };
    questions.records()?;
    questions.project();
    questions.files()?;
    questions.symbols("family IS NULL AND definitions > 0")?;
    questions.symbols("family IS NOT NULL")?;
    questions.instructions()?;
    questions.targets()?;
    Ok(questions.list)
}

impl Questions<'_> {
    fn records(&mut self) -> Result<()> {
        for (index, [target, name]) in
            self.choose("SELECT target, name FROM records")?.iter().enumerate()
        {
            if index < SUBJECTS_FOR_COMMANDS {
                let arguments = vec![name.clone(), format!("--target={target}")];
                self.settled(Request::Command("show", arguments), record_values);
            }
            let (record, target) = (format!("{API}/records/{}", escaped(name)), escaped(target));
            self.settled(Request::Get(format!("{record}?target={target}")), record_values);
            self.get(format!("{record}/users?target={target}"));
        }
        Ok(())
    }

    fn project(&mut self) {
        for route in ["", "/targets", "/files?limit=10000", "/diagnostics?limit=10000"] {
            self.get(format!("{API}{route}"));
        }
        self.get("/api/v1/projects".to_owned());
        self.get(format!("/api/v1/list?path=/{PROJECT}/llvm/lib/Target/RISCV"));
        for name in ["problems", "links"] {
            self.command(name, &[]);
        }
        for query in SEARCHES {
            self.get(format!("{API}/search?limit=10000&q={}", escaped(query)));
            self.command("search", &[query]);
        }
        SETTLED_SQL.into_iter().for_each(|it| self.settled(Request::Sql(it), Value::clone));
        self.list
            .extend(OTHER_SQL.map(|it| Question { request: Request::Sql(it), settled_part: None }));
    }

    fn files(&mut self) -> Result<()> {
        for path in self.released.rows("SELECT path FROM files")? {
            self.settled(Request::Get(format!("/raw/{PROJECT}/{}", escaped(&path))), Value::clone);
        }
        for [path] in self.choose("SELECT path FROM files WHERE size < 200000")? {
            let path = format!("path=/{PROJECT}/{}", escaped(&path));
            self.settled(Request::Get(format!("/api/v1/file/content?{path}")), Value::clone);
            self.get(format!("/api/v1/file/defs?{path}"));
        }
        Ok(())
    }

    fn symbols(&mut self, condition: &str) -> Result<()> {
        let query = format!(
            "SELECT symbols.id, name, path, line, column FROM symbols
             JOIN files ON files.id = file WHERE {condition}"
        );
        for (index, [id, name, path, line, column]) in self.choose(&query)?.iter().enumerate() {
            if index < SUBJECTS_FOR_COMMANDS {
                self.command("defs", &[name]);
                self.command("refs", &[name, "--limit=200"]);
            }
            let (name, path) = (escaped(name), escaped(path));
            self.get(format!("{API}/symbols?name={name}&limit=100"));
            self.get(format!("{API}/symbols/at?path={path}&line={line}&column={column}"));
            self.get(format!("{API}/refs?symbol={id}"));
            self.get(format!("{API}/symbols/{id}/values"));
            for relation in
                ["parents", "children", "instances", "overridden_by", "members", "generated"]
            {
                self.get(format!("{API}/symbols/{id}/related?relation={relation}&limit=100"));
            }
            self.get(format!("/api/v1/search?def={name}&projects={PROJECT}"));
            self.get(format!("/api/v1/suggest?field=defs&defs={name}&projects={PROJECT}"));
        }
        Ok(())
    }

    fn instructions(&mut self) -> Result<()> {
        let query = "SELECT roots.name, opcode, symbols.name FROM instructions
            JOIN roots ON roots.id = root JOIN symbols ON symbols.id = symbol
            WHERE opcode IS NOT NULL AND mnemonic <> ''";
        for [target, opcode, name] in self.choose(query)? {
            let target = escaped(&target);
            self.get(format!("{API}/records?target={target}&opcode={opcode}"));
            self.get(format!("{API}/manual/{target}/instructions/{}", escaped(&name)));
        }
        Ok(())
    }

    fn targets(&mut self) -> Result<()> {
        for target in
            self.released.rows("SELECT DISTINCT target FROM roots WHERE target IS NOT NULL")?
        {
            self.get(format!("{API}/unreferenced?target={target}"));
            for page in ["instructions", "registers", "register-classes", "features", "cpus"] {
                self.get(format!("{API}/manual/{target}/{page}"));
            }
            self.encodings(&target)?;
        }
        Ok(())
    }

    fn encodings(&mut self, target: &str) -> Result<()> {
        let on = format!("--target={target}");
        // A target whose records fix no bits has no samples, and the command says so by failing.
        let samples = self.released.command("samples").arg(&on).output()?.stdout;
        let samples = String::from_utf8_lossy(&samples);
        let words = samples.lines().filter_map(|line| Some(line.split_once(" # ")?.0));
        let words = self.random.choose_multiple(words, WORDS_PER_TARGET);
        let decoded = tools::run_with_input(
            self.released.command("decode").args([&on, "--json"]),
            &words.join("\n"),
        )?;
        let replies = serde_json::Deserializer::from_slice(&decoded.stdout).into_iter::<Value>();
        for (index, (bytes, reply)) in words.into_iter().zip(replies).enumerate() {
            let reply = reply?;
            let line = text(&reply["instructions"][0]["text"]);
            if index == 0 {
                self.command("decode", &[&on, bytes]);
                self.command("encode", &[&on, "--", line]);
            }
            self.get(format!("{API}/decode?target={target}&bytes={}", escaped(bytes)));
            self.get(format!("{API}/encode?target={target}&text={}", escaped(line)));
        }
        Ok(())
    }

    /// A seeded choice of a query's rows.
    fn choose<const COLUMNS: usize>(&mut self, query: &str) -> Result<Vec<[String; COLUMNS]>> {
        let rows = self.random.choose_multiple(self.released.rows(query)?, self.subjects);
        let columns =
            |row: &String| Vec::from_iter(row.split('|').map(str::to_owned)).try_into().ok();
        match rows.iter().filter_map(columns).collect::<Vec<_>>() {
            chosen if chosen.is_empty() => bail!("there is nothing to ask about in {query}"),
            chosen => Ok(chosen),
        }
    }

    fn get(&mut self, url: String) {
        self.list.push(Question { request: Request::Get(url), settled_part: None });
    }

    fn command(&mut self, name: &'static str, arguments: &[&str]) {
        let request = Request::Command(name, arguments.iter().map(|&it| it.to_owned()).collect());
        self.list.push(Question { request, settled_part: None });
    }

    fn settled(&mut self, request: Request, part: fn(&Value) -> Value) {
        self.list.push(Question { request, settled_part: Some(part) });
    }
}

/// The part of a record that llvm-tblgen vouches for, which leaves out where its values came from.
fn record_values(answer: &Value) -> Value {
    let record = &answer["body"];
    let fields = record["fields"].as_object().into_iter().flatten();
    let fields: Value = fields.map(|(name, it)| json!([name, it["type"], it["value"]])).collect();
    json!({ "name": record["name"], "classes": record["classes"], "fields": fields })
}
