//! What became of each numbered figure, table and theorem of a paper.

use super::agreement::Agreement;
use serde::{Deserialize, Serialize};

/// One of them.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Item {
    pub exhibit: String,
    pub about: String,
    /// The algorithm of the catalog that it lists.
    pub model: Option<String>,
    /// The theorems in `proofs/` that state it.
    #[serde(default)]
    pub proved: Vec<String>,
    /// Why it, or a part of it, is not tested.
    pub left_out: Option<String>,
}

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Status {
    LeftOut,
    Reproduced,
    Proved,
    Undecided,
    Differing,
}

impl Item {
    /// By the verdicts on it and on its panels, among all `agreements`.
    pub(super) fn status(&self, agreements: &[(&str, Agreement)]) -> Status {
        let own = agreements
            .iter()
            .filter(|entry| entry.0.trim_end_matches(['a', 'b', 'c', 'd']) == self.exhibit);
        let tested = own.map(|(_, agreement)| match agreement {
            Agreement::Untested => Status::LeftOut,
            Agreement::Agrees => Status::Reproduced,
            Agreement::Undecided => Status::Undecided,
            _ => Status::Differing,
        });
        let listed = self.model.as_ref().map(|_| Status::Reproduced);
        let proved =
            self.proved.first().filter(|_| self.left_out.is_none()).map(|_| Status::Proved);
        tested.chain(listed).chain(proved).max().unwrap_or(Status::LeftOut)
    }
}

#[cfg(test)]
mod tests {
    use super::super::PAPERS;
    use crate::Catalog;

    #[test]
    fn the_contents_name_only_theorems_and_models_that_exist() {
        let theorems = include_str!("../../proofs/Hustings/Theorems.lean");
        for item in PAPERS.iter().flat_map(|paper| &paper.contents) {
            for name in &item.proved {
                assert!(theorems.contains(&format!("theorem {name} ")), "{name}");
            }
            assert!(item.model.iter().all(|name| Catalog::built_in().find(name).is_ok()));
        }
    }
}
