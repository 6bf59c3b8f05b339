//! Recognises the DLLs' `padfeel.log`, so that another file of that name is never changed or removed.

use std::path::Path;

use crate::read_start;

/// Whether the file at `path` is empty, or starts with a line that the DLLs begin a log with. False if it cannot be
/// read. The forwarders' `is_own_log` has the same test in C.
pub fn is_dll_log(path: &Path) -> bool {
    read_start(path, 48).is_ok_and(|head| {
        let head = String::from_utf8_lossy(&head);
        head.is_empty()
            || (head.starts_with("INFO ") && head.contains(" padfeel "))
            || (head.starts_with("ERROR ") && head.contains(".dll cannot load "))
    })
}
