//! The game's window as a target for the pointer.

use padfeel_core::input::GameInput;
use x11rb::connection::Connection;
use x11rb::protocol::xfixes::{BarrierDirections, ConnectionExt as _};
use x11rb::protocol::xproto::{ConnectionExt as _, Window, WindowClass};
use x11rb::{NONE, rust_connection::RustConnection};

use super::{Result, xtest};
use crate::launcher::window::WindowTracker;

/// A rectangle of the screen in pixels, as `[x, y]`. Both corners are inside it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: [i32; 2],
    pub max: [i32; 2],
}

impl Bounds {
    pub fn clamp(self, point: [i32; 2]) -> [i32; 2] {
        [0, 1].map(|axis| point[axis].min(self.max[axis]).max(self.min[axis]))
    }

    pub fn get_centre(self) -> [i32; 2] {
        [0, 1].map(|axis| self.min[axis].midpoint(self.max[axis]))
    }

    /// The components of `motion` that bring `point` nearer to the centre.
    pub fn keep_inward_motion(self, point: [i32; 2], motion: [i32; 2]) -> [i32; 2] {
        let centre = self.get_centre();
        [0, 1].map(|axis| {
            if (centre[axis] - point[axis]).signum() == motion[axis].signum() { motion[axis] } else { 0 }
        })
    }
}

/// Where the pointer is.
#[derive(Clone, Copy)]
pub struct PointerState {
    pub position: [i32; 2],
    pub is_over_game: bool,
}

#[derive(Clone, Copy)]
pub struct Target {
    /// The window that gets keys.
    pub focus: Window,
    /// The outermost window that the game made around `focus`, which may be a toolkit's 1x1 child.
    top_level: Window,
    /// The root window, or the window manager's frame.
    parent: Window,
    pub bounds: Bounds,
}

impl Target {
    pub fn query(tracker: &WindowTracker, focus: Window) -> Result<Self> {
        let connection = &tracker.connection;
        let get_client = |window: Window| window & !connection.setup().resource_id_mask;
        let mut top_level = focus;
        let parent = loop {
            let parent = connection.query_tree(top_level)?.reply()?.parent;
            if get_client(parent) != get_client(top_level) {
                break parent;
            }
            top_level = parent;
        };
        tracker.select_events(top_level)?;
        let size = connection.get_geometry(top_level)?;
        let origin = connection.translate_coordinates(top_level, tracker.root, 0, 0)?.reply()?;
        let (size, min) = (size.reply()?, [origin.dst_x, origin.dst_y].map(i32::from));
        let max = [min[0] + i32::from(size.width) - 1, min[1] + i32::from(size.height) - 1];
        Ok(Self { focus, top_level, parent, bounds: Bounds { min, max } })
    }

    pub fn query_pointer(&self, tracker: &WindowTracker) -> Result<PointerState> {
        let connection = &tracker.connection;
        let in_parent = connection.query_pointer(self.parent)?;
        let on_screen = connection.query_pointer(tracker.root)?.reply()?;
        let position = [on_screen.root_x, on_screen.root_y].map(i32::from);
        // Wine confines the pointer with an invisible window of its desktop process, which it lays over the game's.
        let is_clip_window = |window| -> Result<bool> {
            let class = connection.get_window_attributes(window)?.reply()?.class;
            Ok(class == WindowClass::INPUT_ONLY && self.bounds.clamp(position) == position)
        };
        let is_over_game = in_parent.reply()?.child == self.top_level
            || on_screen.child != NONE
                && (is_clip_window(on_screen.child)? || tracker.is_game_window(on_screen.child));
        Ok(PointerState { position, is_over_game })
    }

    /// Queues `motion` between pointer barriers on the window's edges. They stop the cursor, leave the
    /// raw motion that a game aims by whole, and are gone before the real mouse can meet them.
    pub fn confine_motion(
        &self,
        connection: &RustConnection,
        root: Window,
        barriers: [u32; 4],
        motion: GameInput,
    ) -> Result<()> {
        const END: u16 = i16::MAX as u16;
        let to_coordinate = |value: i32| value.clamp(0, END.into()) as u16;
        let [left, top] = self.bounds.min.map(to_coordinate);
        let [right, bottom] = self.bounds.max.map(|value| to_coordinate(value + 1));
        let edges = [
            ([left, 0, left, END], BarrierDirections::POSITIVE_X),
            ([right, 0, right, END], BarrierDirections::NEGATIVE_X),
            ([0, top, END, top], BarrierDirections::POSITIVE_Y),
            ([0, bottom, END, bottom], BarrierDirections::NEGATIVE_Y),
        ];
        for (barrier, ([x1, y1, x2, y2], open_direction)) in barriers.into_iter().zip(edges) {
            connection.xfixes_create_pointer_barrier(barrier, root, x1, y1, x2, y2, open_direction, &[])?;
        }
        xtest::emit(connection, motion)?;
        for barrier in barriers {
            connection.xfixes_delete_pointer_barrier(barrier)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pointer_that_has_left_the_window_moves_only_towards_it() {
        let bounds = Bounds { min: [100, 100], max: [299, 299] };
        assert_eq!(bounds.keep_inward_motion([100, 250], [-9, 4]), [0, 0]);
        assert_eq!(bounds.keep_inward_motion([100, 250], [9, -4]), [9, -4]);
        assert_eq!(bounds.keep_inward_motion([299, 120], [9, 4]), [0, 4]);
    }
}
