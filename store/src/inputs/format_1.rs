//! Format 1 has no recipe. This writes the one that format 2 would have, from the traces that each
//! of its parts left in the derived data. Both formats are frozen, so this never needs to change.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::blob::BlobId;
use crate::database::Database;
use crate::error::Result;
use crate::model::{FileId, RootId};
use crate::snapshot_folder::SnapshotFolder;

const TARGET_OPCODES: &str = "llvm/Support/TargetOpcodes.def";
/// LLVM has about 300 instructions that every target shares, and they have the first opcodes.
const MOST_SHARED_OPCODES: u32 = 1000;

/// The start of the blob that was kept for each evaluation, in postcard.
#[derive(Deserialize)]
struct Evaluation {
    _program: String,
    path: String,
    include_dirs: Vec<String>,
    defines: Vec<String>,
    _dialect: u32,
    /// These roots were cut out of the same evaluation.
    inner_roots: Vec<String>,
    is_orphan: bool,
    _root_hash: Option<u64>,
    /// This leads from an included name and the including file to a path and its hash.
    includes: BTreeMap<(String, String), Option<(String, u64)>>,
}

#[derive(Deserialize)]
struct Summary {
    dialect: u32,
    notes: Vec<String>,
}

pub(super) fn recipe(folder: &SnapshotFolder, database: &Database) -> Result<Value> {
    let evaluations = evaluations(folder, database)?;
    let summary =
        Summary::deserialize(&folder.manifest.summary).map_err(|error| folder.damaged(error))?;
    let left_out: Vec<(&str, &str)> =
        summary.notes.iter().filter_map(|note| note.split_once(" is left out: ")).collect();
    let mut includes = Vec::new();
    for evaluation in &evaluations {
        for ((name, from), found) in &evaluation.includes {
            let path = found.as_ref().map(|(path, _)| path);
            includes
                .push(json!({"root": evaluation.path, "from": from, "name": name, "path": path}));
        }
    }
    Ok(json!({
        "dialect": summary.dialect,
        "roots": roots(database, &evaluations)?,
        "includes": includes,
        "unlisted_files": {},
        "left_out": left_out,
        "modified_order": modified_order(database)?,
    }))
}

fn evaluations(folder: &SnapshotFolder, database: &Database) -> Result<Vec<Evaluation>> {
    let blobs: Vec<(String, BlobId)> =
        database.rows(sqlx::query("SELECT path, blob FROM analyses"))?;
    let read = |(path, blob): &(String, BlobId)| {
        let bytes = blob.read(&folder.path);
        database
            .unpack(&bytes.map_err(|error| folder.damaged(format!("the work on {path}: {error}")))?)
    };
    blobs.iter().map(read).collect()
}

fn roots(database: &Database, evaluations: &[Evaluation]) -> Result<Vec<Value>> {
    let sql =
        "SELECT roots.id, path, target FROM roots JOIN files ON files.id = file ORDER BY path";
    let mut generated = generated_files(database)?;
    let mut roots = Vec::new();
    for (id, path, target) in database.rows::<(RootId, String, Option<String>)>(sqlx::query(sql))? {
        let own = evaluations.iter().find(|it| it.path == path);
        let evaluation =
            own.or_else(|| evaluations.iter().find(|it| it.inner_roots.contains(&path)));
        let evaluation =
            evaluation.ok_or_else(|| database.damaged(format!("the work on {path} is missing")))?;
        // The build's rules were not kept, but each output is known by the root of its symbols.
        let outputs = generated.remove(&id).into_iter().flatten();
        let rules = outputs.map(|it| json!({"output": it, "arguments": [], "is_llvm": false}));
        roots.push(json!({
            "path": path,
            "include_dirs": evaluation.include_dirs,
            "defines": evaluation.defines,
            "rules": rules.collect::<Vec<_>>(),
            "target": target,
            "is_orphan": own.is_some_and(|it| it.is_orphan),
            "first_opcodes": first_opcodes(database, id, evaluation)?,
        }));
    }
    Ok(roots)
}

fn generated_files(database: &Database) -> Result<BTreeMap<RootId, Vec<String>>> {
    let sql = "
        SELECT root, path
        FROM (SELECT DISTINCT file, root_set FROM symbols
              WHERE kind IN ('enumerator', 'function', 'table', 'type'))
        JOIN files ON files.id = file JOIN root_sets ON root_sets.id = root_set ORDER BY path";
    let mut by_root = BTreeMap::<RootId, Vec<String>>::new();
    for (root, path) in database.rows(sqlx::query(sql))? {
        by_root.entry(root).or_default().push(path);
    }
    Ok(by_root)
}

/// `TargetOpcodes.def` was read but seldom stored. The opcodes that it gave stand in for it.
fn first_opcodes(
    database: &Database,
    root: RootId,
    evaluation: &Evaluation,
) -> Result<Vec<String>> {
    let mut lookups = evaluation.includes.iter().filter(|((name, _), _)| name == TARGET_OPCODES);
    let Some((path, _)) = lookups.find_map(|(_, found)| found.as_ref()) else {
        return Ok(Vec::new());
    };
    let sql = "
        SELECT name FROM instructions JOIN symbols ON symbols.id = symbol
        WHERE root = ? AND opcode < ? AND ? NOT IN (SELECT path FROM files) ORDER BY opcode";
    let query = sqlx::query(sql).bind(root).bind(MOST_SHARED_OPCODES).bind(path);
    Ok(database.rows(query)?.into_iter().map(|(name,)| name).collect())
}

/// The files' times were not kept, but each stale file has a warning that names the newest of its
/// sources. This gives an order of those files that leads to the same warnings.
fn modified_order(database: &Database) -> Result<BTreeMap<String, u32>> {
    let sql = "
        SELECT generated.path, source.path, source.id,
            (SELECT roots.files FROM symbols
             JOIN root_sets ON root_sets.id = root_set JOIN roots ON roots.id = root
             WHERE symbols.file = generated.id AND definitions > 0)
        FROM diagnostics JOIN files AS generated ON generated.id = diagnostics.file
        JOIN files AS source ON source.kind = 'tablegen' AND 1 = instr(
            message || ', and ', 'this generated file is stale: it is older than ' || source.path || ', and ')
        WHERE generated.kind = 'generated'";
    let mut order = BTreeMap::new();
    let mut newest_sources = BTreeMap::<FileId, (String, Vec<FileId>)>::new();
    for (generated, source, id, files) in
        database.rows::<(String, String, FileId, Option<String>)>(sqlx::query(sql))?
    {
        let files: Vec<FileId> = database.parse_json(files.as_deref().unwrap_or("[]"))?;
        order.insert(generated, 0);
        newest_sources.entry(id).or_insert((source, Vec::new())).1.extend(files);
    }
    // A source comes after the others that its roots include. Each round settles one more of them.
    let mut ranks = BTreeMap::<FileId, u32>::new();
    for _ in 0..newest_sources.len() {
        for (&id, (_, files)) in &newest_sources {
            let older = files.iter().filter(|&&file| file != id).filter_map(|file| ranks.get(file));
            ranks.insert(id, older.max().map_or(1, |rank| rank + 1));
        }
    }
    order.extend(newest_sources.into_iter().map(|(id, (path, _))| (path, ranks[&id])));
    Ok(order)
}
