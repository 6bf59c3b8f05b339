//! Another process's memory through `/proc`, whether it is a Linux program or a Windows one under Wine.

use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use padfeel_core::memory::{BadAddress, Memory, PointerWidth};

use super::{Running, file_name};

/// One line of a process's `maps`.
struct Mapping {
    addresses: Range<u64>,
    is_writable: bool,
    file: PathBuf,
}

fn mappings(pid: u32) -> Vec<Mapping> {
    let parse = |line: &str| {
        let mut fields = line.splitn(6, ' ');
        let (start, end) = fields.next()?.split_once('-')?;
        let addresses = u64::from_str_radix(start, 16).ok()?..u64::from_str_radix(end, 16).ok()?;
        let is_writable = fields.next()?.contains('w');
        Some(Mapping { addresses, is_writable, file: fields.nth(3).unwrap_or_default().trim_start().into() })
    };
    String::from_utf8_lossy(&fs::read(format!("/proc/{pid}/maps")).unwrap_or_default())
        .lines()
        .filter_map(parse)
        .collect()
}

pub(super) fn running_in(pid: u32) -> Option<Running> {
    let native = fs::read_link(format!("/proc/{pid}/exe")).ok()?;
    let process_name = fs::read(format!("/proc/{pid}/comm")).ok()?.trim_ascii_end().to_ascii_lowercase();
    // Wine names the process after the start of its program's name. A launcher may map other programs as data.
    let is_wines_program = |file: &Path| {
        let name = file_name(file).to_ascii_lowercase();
        name.ends_with(".exe") && name.as_bytes().starts_with(&process_name)
    };
    let mappings = mappings(pid);
    let first = mappings.iter().find(|mapping| is_wines_program(&mapping.file));
    let first = first.or_else(|| mappings.iter().find(|mapping| mapping.file == native))?;
    // A game in a container, as under Proton, has a root of its own.
    let contained = || Some(Path::new(&format!("/proc/{pid}/root")).join(first.file.strip_prefix("/").ok()?));
    Some(Running {
        file: if first.file.exists() { first.file.clone() } else { contained()? },
        base: first.addresses.start,
    })
}

/// The open file stays with one program, even if its process id is used again.
pub(super) struct ProcessMemory {
    pid: u32,
    file: File,
    base: u64,
    width: PointerWidth,
}

impl ProcessMemory {
    pub fn open(pid: u32, image: Range<u64>, width: PointerWidth) -> io::Result<Self> {
        let file = File::options().read(true).write(true).open(format!("/proc/{pid}/mem"))?;
        Ok(Self { pid, file, base: image.start, width })
    }

    pub fn is_alive(&self) -> bool {
        self.read(self.base, &mut [0]).is_ok()
    }
}

impl Memory for ProcessMemory {
    fn pointer_width(&self) -> PointerWidth {
        self.width
    }

    fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), BadAddress> {
        self.file.read_exact_at(bytes, address).map_err(|_| BadAddress(address))
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), BadAddress> {
        // The kernel would write through any protection, into the game's code too.
        let end = address.saturating_add(bytes.len() as u64);
        let holds_it = |mapping: &Mapping| {
            mapping.is_writable && mapping.addresses.contains(&address) && end <= mapping.addresses.end
        };
        let written =
            mappings(self.pid).iter().any(holds_it) && self.file.write_all_at(bytes, address).is_ok();
        written.then_some(()).ok_or(BadAddress(address))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

    use super::*;

    #[test]
    fn variables_are_read_and_written_but_code_and_holes_are_errors() {
        static VARIABLE: AtomicU32 = AtomicU32::new(7);
        let running = running_in(std::process::id()).unwrap();
        assert_eq!(running.file, std::env::current_exe().unwrap());
        let mut memory =
            ProcessMemory::open(std::process::id(), running.base..u64::MAX, PointerWidth::Bits64).unwrap();
        let variable = VARIABLE.as_ptr() as u64;
        assert_eq!((memory.read_uint(variable, 4), memory.write(variable, &[9])), (Ok(7), Ok(())));
        assert_eq!(VARIABLE.load(SeqCst), 9);
        assert_eq!(memory.write(running.base, &[0]), Err(BadAddress(running.base)));
        for hole in [8, u64::MAX] {
            assert_eq!(
                (memory.read_uint(hole, 4), memory.write(hole, &[0])),
                (Err(BadAddress(hole)), Err(BadAddress(hole)))
            );
        }
    }
}
