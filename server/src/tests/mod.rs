//! The server as its clients see it: the demo and small trees, indexed for real, and requests that
//! go through the whole router.

mod clicks;
mod clients;
mod compiler;
mod dialects;
mod encodings;
mod escaping;
mod freshness;
mod guards;
mod lists;
mod manual;
mod manual_claims;
mod native_api;
mod opengrok;
mod parameters;
mod provenance;
mod search;
mod shared_records;
mod site;
mod source;
mod stress;
mod transport;
mod triples;
mod workbench;
