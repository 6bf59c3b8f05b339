//! The header in the repository is what cbindgen makes of the source.

use std::{env, fs};

const HEADER: &str = "include/padfeel.h";

#[test]
fn the_header_is_current() {
    let config = cbindgen::Config::from_file("cbindgen.toml").unwrap();
    let mut generated = Vec::new();
    cbindgen::Builder::new()
        .with_config(config)
        .with_src("src/lib.rs")
        .generate()
        .unwrap()
        .write(&mut generated);
    if env::var_os("UPDATE_HEADER").is_some() {
        fs::write(HEADER, &generated).unwrap();
    }
    assert!(
        fs::read(HEADER).unwrap() == generated,
        "run: UPDATE_HEADER=1 cargo test --package padfeel-capi header"
    );
}

#[test]
fn every_function_says_which_threads_may_call_it() {
    let header = fs::read_to_string(HEADER).unwrap();
    let (_, functions) = header.split_once("extern \"C\" {").unwrap();
    let functions: Vec<_> = functions.split("\n\n").filter(|item| item.contains(");")).collect();
    assert!(functions.len() > 40);
    for function in functions {
        assert!(
            ["// Threads: any.\n", "// Threads: audio.\n"].iter().any(|rule| function.contains(rule)),
            "{function}"
        );
    }
}
