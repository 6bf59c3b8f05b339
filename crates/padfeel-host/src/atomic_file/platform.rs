//! The file operations that only some operating systems have.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

/// Whether `error` is how Windows says that another process has the file open.
pub fn is_sharing_error(error: &io::Error) -> bool {
    cfg!(windows) && (error.kind() == ErrorKind::PermissionDenied || is_sharing_violation(error))
}

fn is_sharing_violation(error: &io::Error) -> bool {
    const ERROR_SHARING_VIOLATION: i32 = 32;
    error.raw_os_error() == Some(ERROR_SHARING_VIOLATION)
}

cfg_select! {
    target_os = "linux" => {
        use std::os::fd::AsRawFd;

        use rustix::fs::{AtFlags, CWD, Mode, OFlags, RenameFlags};

        /// Opens a file with no name in `directory`, if its file system supports `O_TMPFILE`.
        pub fn create_anonymous_file(directory: &Path) -> Option<File> {
            let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
            let file = File::from(rustix::fs::open(directory, flags, Mode::from_raw_mode(0o666)).ok()?);
            Path::new(&get_descriptor_path(&file)).exists().then_some(file)
        }

        pub fn link_anonymous_file(file: &File, path: &Path) -> io::Result<()> {
            Ok(rustix::fs::linkat(CWD, get_descriptor_path(file), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
        }

        fn get_descriptor_path(file: &File) -> String {
            format!("/proc/self/fd/{}", file.as_raw_fd())
        }

        pub fn exchange_atomically(first: &Path, second: &Path) -> io::Result<()> {
            Ok(rustix::fs::renameat_with(CWD, first, CWD, second, RenameFlags::EXCHANGE)?)
        }

        /// Whether any process has `path` open for writing, in which case the kernel refuses a read lease.
        pub fn has_writer(path: &Path) -> bool {
            const F_SETSIG: libc::c_int = 10;
            let Ok(file) = File::open(path) else { return false };
            let descriptor = file.as_raw_fd();
            // SAFETY: `descriptor` is open, and these commands take an integer. A writer that breaks the lease
            // raises SIGURG, which is ignored by default, in place of SIGIO, which would end the process.
            unsafe {
                if libc::fcntl(descriptor, F_SETSIG, libc::SIGURG) != 0 {
                    return false;
                }
                if libc::fcntl(descriptor, libc::F_SETLEASE, libc::F_RDLCK) != 0 {
                    return io::Error::last_os_error().kind() == ErrorKind::WouldBlock;
                }
                libc::fcntl(descriptor, libc::F_SETLEASE, libc::F_UNLCK);
            }
            false
        }
    }
    _ => {
        pub fn create_anonymous_file(_directory: &Path) -> Option<File> {
            None
        }

        pub fn link_anonymous_file(_file: &File, _path: &Path) -> io::Result<()> {
            Err(ErrorKind::Unsupported.into())
        }

        pub fn exchange_atomically(_first: &Path, _second: &Path) -> io::Result<()> {
            Err(ErrorKind::Unsupported.into())
        }

        /// Whether any process has `path` open for writing, in which case Windows refuses to deny write access.
        #[cfg(windows)]
        pub fn has_writer(path: &Path) -> bool {
            use std::os::windows::fs::OpenOptionsExt;

            const FILE_SHARE_READ_AND_DELETE: u32 = 0x1 | 0x4;
            let file = File::options().read(true).share_mode(FILE_SHARE_READ_AND_DELETE).open(path);
            file.is_err_and(|error| is_sharing_violation(&error))
        }

        #[cfg(not(windows))]
        pub fn has_writer(_path: &Path) -> bool {
            false
        }
    }
}
