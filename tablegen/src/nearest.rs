//! The names that a misspelt or unfinished one most likely meant.

const COUNT: usize = 5;
/// Edit distance is quadratic, and nothing longer is a typing mistake.
const LONGEST_NAME: usize = 200;

/// Up to five of `known` that `name` may be a misspelling or the start of, best first.
///
/// Letter case is ignored, and the order of `known` does not matter.
pub fn nearest_names<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    if name.is_empty() || name.len() > LONGEST_NAME {
        return Vec::new();
    }
    let wanted = name.to_ascii_lowercase();
    let letters = letter_set(name);
    let mut best: Vec<(usize, bool, usize, &str)> = Vec::new();
    let mut limit = (name.len() / 3).clamp(1, 4);
    // A name that only goes on where this one stops ranks after one that is a single edit away.
    let completion = limit.min(2);
    for candidate in known {
        let extra = candidate.len().abs_diff(name.len());
        let distance = if completes(candidate, name) {
            extra.min(completion)
        } else if extra <= limit && differing(letters, letter_set(candidate)) <= limit {
            strsim::osa_distance(&wanted, &candidate.to_ascii_lowercase())
        } else {
            continue;
        };
        if distance <= limit {
            // Pressing a key once too often, or too seldom, is the commonest slip.
            let is_other_slip = !without_repeats(name).eq(without_repeats(candidate));
            let entry = (distance, is_other_slip, extra, candidate);
            if let Err(position) = best.binary_search(&entry) {
                best.insert(position, entry);
            }
            best.truncate(COUNT);
            limit = best.get(COUNT - 1).map_or(limit, |worst| worst.0);
        }
    }
    best.into_iter().map(|(.., name)| name).collect()
}

fn completes(candidate: &str, name: &str) -> bool {
    candidate.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name))
}

fn without_repeats(name: &str) -> impl Iterator<Item = u8> {
    name.as_bytes().chunk_by(u8::eq_ignore_ascii_case).map(|run| run[0].to_ascii_lowercase())
}

fn letter_set(name: &str) -> u128 {
    name.bytes().fold(0, |set, byte| set | 1 << (byte.to_ascii_lowercase() & 127))
}

/// A lower bound on the edit distance: each letter that only one name has takes an edit.
fn differing(left: u128, right: u128) -> usize {
    (left & !right).count_ones().max((right & !left).count_ones()) as usize
}

#[cfg(test)]
mod tests {
    use super::nearest_names;

    #[test]
    fn ranks_case_then_typos_then_completions() {
        let known = ["ADD_rr_gfx10", "ADD_ri", "Unrelated", "add_rr", "SUB_xx"];
        assert_eq!(
            nearest_names("ADD_rr", known.into_iter()),
            ["add_rr", "ADD_ri", "ADD_rr_gfx10"]
        );
        assert_eq!(nearest_names("Unrelaetd", known.into_iter()), ["Unrelated"]);
        assert_eq!(nearest_names("mull", ["mulh", "mul"].into_iter()), ["mul", "mulh"]);
        assert!(nearest_names("Zebra", known.into_iter()).is_empty());
    }
}
