//! The DirectInput model, called as a game calls it, through a guest's memory.

mod action_maps;
mod formats;
mod fuzz;
mod game;
mod lifecycle;
mod merging;
mod reading;
