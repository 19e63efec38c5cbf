fn main() {
    // `sqlx::migrate!` embeds this folder, but cannot tell cargo so.
    println!("cargo::rerun-if-changed=migrations");
}
