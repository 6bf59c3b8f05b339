//! The licences of the libraries that are compiled into the packages.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;
use xshell::{Shell, cmd};

/// Each distinct licence text, under the crates that carry it.
pub fn collect(sh: &Shell) -> Result<String> {
    let shipped = cmd!(sh, "cargo tree --locked --workspace --exclude xtask --edges no-dev --prefix none")
        .args(["--target", "x86_64-unknown-linux-gnu", "--target", "x86_64-pc-windows-gnu"])
        .read()?;
    let metadata: Value =
        serde_json::from_str(&cmd!(sh, "cargo metadata --locked --format-version 1").read()?)?;
    let mut crates_by_text = BTreeMap::<String, Vec<String>>::new();
    for package in metadata["packages"].as_array().context("cargo listed no packages")? {
        let field = |name: &str| package[name].as_str().unwrap_or_default();
        let name = format!("{} v{}", field("name"), field("version"));
        if package["source"].is_null() || !shipped.lines().any(|line| line.starts_with(&name)) {
            continue;
        }
        let mut texts = licence_texts(&Path::new(field("manifest_path")).with_file_name(""))?;
        texts.extend(texts.is_empty().then(|| format!("Licensed under {}.", field("license"))));
        for text in texts {
            crates_by_text.entry(text).or_default().push(format!("{name} {}", field("repository")));
        }
    }
    let rule = "=".repeat(80);
    Ok(crates_by_text
        .iter()
        .map(|(text, crates)| format!("{rule}\n{}\n\n{text}\n\n", crates.join("\n")))
        .collect())
}

/// The licence files at the top of a crate and one folder down, where bundled C sources keep theirs.
fn licence_texts(folder: &Path) -> Result<Vec<String>> {
    let list = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let paths = list(folder).flat_map(|path| list(&path).chain([path.clone()]).collect::<Vec<_>>());
    let is_licence =
        |name: String| ["licen", "copying", "notice"].iter().any(|start| name.starts_with(start));
    paths
        .filter(|path| {
            path.is_file()
                && is_licence(path.file_name().unwrap_or_default().to_string_lossy().to_lowercase())
        })
        .map(|path| Ok(String::from_utf8_lossy(&fs::read(path)?).trim().to_owned()))
        .collect()
}
