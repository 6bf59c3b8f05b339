//! The engine with the `halo` profile, against an address space laid out like Halo's.

mod halo;
mod memory;
mod menus;
mod scripts;
