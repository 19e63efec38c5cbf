//! How much of the generated code is linked to its records.

use serde::Serialize;

use super::CrossReferences;
use crate::error::Result;
use crate::model::RootId;

/// It stands for the target of generated files whose sources are not indexed.
const NO_ROOT: &str = "(no root)";

/// One target's generated names of one family. TableGen's own fixed names are in no family.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LinkShare {
    pub target: String,
    pub family: String,
    pub names: usize,
    /// Those that lead to no record, sorted.
    pub unlinked: Vec<String>,
}

impl CrossReferences<'_> {
    /// The shares are ordered by target, and then by family.
    pub fn link_shares(self) -> Result<Vec<LinkShare>> {
        let sql = "
            SELECT root, family, count(*), json_group_array(name ORDER BY name)
                FILTER (WHERE NOT EXISTS (SELECT 1 FROM generated_from WHERE symbol = symbols.id))
            FROM symbols LEFT JOIN root_sets ON root_sets.id = root_set
            WHERE family IS NOT NULL AND definitions > 0 GROUP BY root, family ORDER BY family COLLATE NOCASE";
        let rows: Vec<(Option<RootId>, String, u32, String)> =
            self.snapshot.database.rows(sqlx::query(sql))?;
        let mut shares = Vec::new();
        let targets = self.snapshot.roots().all().iter().map(|it| (Some(it.id), it.name.as_str()));
        for (root, target) in targets.chain([(None, NO_ROOT)]) {
            for (_, family, names, unlinked) in rows.iter().filter(|row| row.0 == root) {
                shares.push(LinkShare {
                    target: target.to_owned(),
                    family: family.clone(),
                    names: *names as usize,
                    unlinked: self.snapshot.database.parse_json(unlinked)?,
                });
            }
        }
        Ok(shares)
    }
}
