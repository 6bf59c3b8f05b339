//! The atomics of the lock-free pieces. The loom tests compile those same files against loom's.

pub(crate) use std::sync::atomic::{AtomicU32, AtomicU64, Ordering, fence};
