//! tdgrok's pages, HTTP API and static export.
