use super::*;

#[test]
fn an_abandoned_draft_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("settings.toml");
    replace_file(&path, b"old").unwrap();
    let mut draft = AtomicFile::create(&path).unwrap();
    draft.write_all(b"half of the n").unwrap();
    drop(draft);
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_read_only_file_and_a_folder_are_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("settings.toml");
    fs::write(&path, "old").unwrap();
    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    assert!(replace_file(&path, b"new").is_err());
    assert!(replace_file(folder.path(), b"new").is_err());
    assert_eq!(fs::read(&path).unwrap(), b"old");
}

#[cfg(unix)]
#[test]
fn a_linked_private_file_stays_linked_and_private() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let (real, link) = (folder.path().join("real"), folder.path().join("link"));
    fs::write(&real, "old").unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o600)).unwrap();
    symlink(&real, &link).unwrap();
    publish_file(&link, b"new").unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::read(&real).unwrap(), b"new");
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o600);
}

fn append_line(content: &[u8]) -> io::Result<Vec<u8>> {
    Ok([content, b"panel\n"].concat())
}

fn save_by_rename(path: &Path, content: &str) {
    let temporary_path = path.with_extension("tmp");
    fs::write(&temporary_path, content).and_then(|()| fs::rename(temporary_path, path)).unwrap();
}

#[test]
fn an_update_is_redone_on_a_concurrent_save() {
    for initial_content in [None, Some("old\n")] {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("settings.toml");
        initial_content.inspect(|content| fs::write(&path, content).unwrap());
        let mut pending_save = Some("editor\n");
        let edit = |content: &[u8]| {
            pending_save.take().inspect(|content| save_by_rename(&path, content));
            append_line(content)
        };
        update_file(&path, 100, edit).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "editor\npanel\n");
        assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 1);
    }
}

#[test]
fn a_save_just_before_the_swap_is_restored() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("settings.toml");
    for expected in ["", "old\n"] {
        let draft = AtomicFile::create_synced(&path, b"panel\n").unwrap();
        save_by_rename(&path, "editor\n");
        assert!(!draft.compare_and_swap(expected.as_bytes(), b"panel\n").unwrap());
        assert_eq!(fs::read_to_string(&path).unwrap(), "editor\n");
        assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 1);
    }
}

#[cfg(any(target_os = "linux", windows))]
#[test]
fn an_update_waits_for_an_editor_that_writes_in_place() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("settings.toml");
    let mut editor = File::create(&path).unwrap();
    thread::scope(|scope| {
        scope.spawn(|| update_file(&path, 100, append_line).unwrap());
        thread::sleep(Duration::from_millis(200));
        editor.write_all(b"editor\n").unwrap();
        drop(editor);
    });
    assert_eq!(fs::read_to_string(&path).unwrap(), "editor\npanel\n");
}

#[test]
fn the_portable_exchange_swaps_both_files() {
    let directory = tempfile::tempdir().unwrap();
    let paths = ["first", "second"].map(|name| directory.path().join(name));
    fs::write(&paths[0], "1").and_then(|()| fs::write(&paths[1], "2")).unwrap();
    exchange_by_renames(&paths[0], &paths[1]).unwrap();
    assert_eq!(paths.map(|path| fs::read_to_string(path).unwrap()), ["2", "1"]);
    assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 2);
}
