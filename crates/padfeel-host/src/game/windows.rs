//! The memory of this very process, for the DLL.

use std::ffi::c_void;
use std::ops::Range;
use std::{env, io, iter, process, ptr};

use padfeel_core::memory::{BadAddress, Memory, PointerWidth};
use windows_sys::Win32::System::Diagnostics::Debug::{ReadProcessMemory, WriteProcessMemory};
use windows_sys::Win32::System::LibraryLoader::GetModuleHandleW;
use windows_sys::Win32::System::Memory::{
    MEM_COMMIT, MEMORY_BASIC_INFORMATION, PAGE_EXECUTE_READWRITE, PAGE_EXECUTE_WRITECOPY, PAGE_READWRITE,
    PAGE_WRITECOPY, VirtualQuery,
};
use windows_sys::Win32::System::Threading::GetCurrentProcess;

use super::Running;

pub(super) fn running_in(pid: u32) -> Option<Running> {
    // SAFETY: a null name asks for the executable, which is always loaded.
    let base = unsafe { GetModuleHandleW(ptr::null()) } as u64;
    (pid == process::id()).then_some(Running { file: env::current_exe().ok()?, base })
}

pub(super) struct ProcessMemory {
    /// The executable's own variables. They never go away, so they need no system call, which is slow under Wine.
    variables: Vec<Range<u64>>,
    width: PointerWidth,
}

impl ProcessMemory {
    pub fn open(_own_pid: u32, image: Range<u64>, width: PointerWidth) -> io::Result<Self> {
        let regions = iter::successors(Region::at(image.start), |region| Region::at(region.addresses.end));
        let regions = regions.take_while(|region| region.addresses.start < image.end);
        Ok(Self {
            variables: regions.filter(|region| region.is_writable).map(|region| region.addresses).collect(),
            width,
        })
    }

    pub fn is_alive(&self) -> bool {
        true
    }
}

impl Memory for ProcessMemory {
    fn pointer_width(&self) -> PointerWidth {
        self.width
    }

    fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), BadAddress> {
        let source = pointer(address).ok_or(BadAddress(address))?;
        if self.variables.iter().any(|region| holds(region, address, bytes.len())) {
            for (offset, byte) in bytes.iter_mut().enumerate() {
                // SAFETY: the bytes lie in the executable's data. The game changes them, hence the volatile read.
                *byte = unsafe { source.cast::<u8>().add(offset).read_volatile() };
            }
            return Ok(());
        }
        // SAFETY: the system checks the source, and the destination is `bytes`.
        let read = unsafe {
            ReadProcessMemory(
                GetCurrentProcess(),
                source,
                bytes.as_mut_ptr().cast(),
                bytes.len(),
                ptr::null_mut(),
            )
        };
        (read != 0).then_some(()).ok_or(BadAddress(address))
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), BadAddress> {
        // The system would lift the protection of the game's code to write there.
        let is_data = Region::at(address)
            .is_some_and(|region| region.is_writable && holds(&region.addresses, address, bytes.len()));
        let target = pointer(address).filter(|_| is_data).ok_or(BadAddress(address))?;
        // SAFETY: the system checks the target, which the player has allowed this profile to change.
        let written = unsafe {
            WriteProcessMemory(
                GetCurrentProcess(),
                target,
                bytes.as_ptr().cast(),
                bytes.len(),
                ptr::null_mut(),
            )
        };
        (written != 0).then_some(()).ok_or(BadAddress(address))
    }
}

/// A run of pages with one protection.
struct Region {
    addresses: Range<u64>,
    is_writable: bool,
}

impl Region {
    fn at(address: u64) -> Option<Self> {
        let mut info = MEMORY_BASIC_INFORMATION::default();
        // SAFETY: any address may be asked about, and `info` has the size given.
        let filled = unsafe { VirtualQuery(pointer(address)?, &mut info, size_of_val(&info)) };
        let writable = [PAGE_READWRITE, PAGE_WRITECOPY, PAGE_EXECUTE_READWRITE, PAGE_EXECUTE_WRITECOPY];
        let start = info.BaseAddress as u64;
        (filled != 0).then(|| Self {
            addresses: start..start + info.RegionSize as u64,
            is_writable: info.State == MEM_COMMIT && writable.contains(&info.Protect),
        })
    }
}

fn pointer(address: u64) -> Option<*const c_void> {
    usize::try_from(address).ok().map(ptr::with_exposed_provenance)
}

fn holds(region: &Range<u64>, address: u64, length: usize) -> bool {
    region.contains(&address) && length as u64 <= region.end - address
}
