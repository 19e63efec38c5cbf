//! The types of one pattern's values, narrowed as its constraints become known.

use super::types::{Relation, TypeSet, Types};

/// The type of one value.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Variable(usize);

/// A value has the first types, and is asked to have the second.
pub(crate) struct Clash(pub(crate) TypeSet, pub(crate) TypeSet);

/// Each relation has its own `Cause`, to name if it cannot hold.
pub(crate) struct Solver<Cause> {
    /// A variable that is its own leader has its group's types.
    variables: Vec<(usize, TypeSet)>,
    pub(crate) relations: Vec<(Relation, Variable, Variable, Cause)>,
}

impl<Cause: Copy> Solver<Cause> {
    pub(crate) fn new() -> Self {
        Solver { variables: Vec::new(), relations: Vec::new() }
    }

    pub(crate) fn clear(&mut self) {
        self.variables.clear();
        self.relations.clear();
    }

    pub(crate) fn len(&self) -> usize {
        self.variables.len()
    }

    pub(crate) fn add(&mut self, types: TypeSet) -> Variable {
        self.variables.push((self.variables.len(), types));
        Variable(self.variables.len() - 1)
    }

    pub(crate) fn leader(&self, Variable(mut index): Variable) -> Variable {
        while self.variables[index].0 != index {
            index = self.variables[index].0;
        }
        Variable(index)
    }

    pub(crate) fn types(&self, variable: Variable) -> TypeSet {
        self.variables[self.leader(variable).0].1
    }

    /// Tells whether that left it fewer types.
    pub(crate) fn narrow(&mut self, variable: Variable, wanted: TypeSet) -> Result<bool, Clash> {
        let leader = self.leader(variable).0;
        let types = &mut self.variables[leader].1;
        match *types & wanted {
            left if left.is_empty() => Err(Clash(*types, wanted)),
            left => Ok(std::mem::replace(types, left) != left),
        }
    }

    pub(crate) fn equate(&mut self, first: Variable, second: Variable) -> Result<(), Clash> {
        self.narrow(first, self.types(second))?;
        let (first, second) = (self.leader(first), self.leader(second));
        self.variables[second.0].0 = first.0;
        Ok(())
    }

    /// Follows the relations until they narrow nothing more.
    pub(crate) fn settle(&mut self, types: &mut Types) -> Result<(), (Clash, Cause)> {
        let mut has_narrowed = true;
        while std::mem::take(&mut has_narrowed) {
            for index in 0..self.relations.len() {
                let (relation, first, second, cause) = self.relations[index];
                for (is_forward, from, to) in [(true, first, second), (false, second, first)] {
                    let wanted = types.across(relation, is_forward, self.types(from));
                    has_narrowed |= self.narrow(to, wanted).map_err(|clash| (clash, cause))?;
                }
            }
        }
        Ok(())
    }
}
