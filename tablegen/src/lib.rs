//! A TableGen evaluator that remembers where every record and value came from.
