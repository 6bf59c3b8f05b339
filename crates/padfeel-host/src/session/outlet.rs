//! Where the game's input leaves the session.

use std::time::Duration;

use padfeel_core::input::GameInput;

/// The way into a game: uinput, XTEST or the DirectInput model.
pub trait InputSink: Send {
    /// Passes on `inputs`, in order. It is called from one thread at a time, and must not call the session.
    fn send(&mut self, now: Duration, inputs: &[GameInput]);

    /// Does the sink's periodic work. It is called like `send`, at each step of the engine, with or without input.
    fn poll(&mut self, _now: Duration) {}
}

impl<F: FnMut(Duration, &[GameInput]) + Send> InputSink for F {
    fn send(&mut self, now: Duration, inputs: &[GameInput]) {
        self(now, inputs);
    }
}

/// The sink, with its own note of what is held, so that all is released even if the engine has panicked.
pub(super) struct Outlet {
    sink: Option<Box<dyn InputSink>>,
    queued: Vec<GameInput>,
    /// What would bring the game's input to rest.
    undo: Vec<GameInput>,
    /// When input last went out.
    pub last_delivery: Duration,
}

impl Outlet {
    pub fn new(sink: Option<Box<dyn InputSink>>) -> Self {
        Self { sink, queued: Vec::new(), undo: Vec::new(), last_delivery: Duration::ZERO }
    }

    pub fn queue(&mut self, input: GameInput) {
        self.queued.push(input);
        let undo = match input {
            GameInput::Key { key, .. } => GameInput::Key { key, down: false },
            GameInput::MouseButton { button, .. } => GameInput::MouseButton { button, down: false },
            GameInput::Gamepad(_) => GameInput::Gamepad(None),
            GameInput::MouseMove { .. } | GameInput::Wheel(_) => return,
        };
        self.undo.retain(|pending| *pending != undo);
        if input != undo {
            self.undo.push(undo);
        }
    }

    pub fn deliver(&mut self, now: Duration) {
        let has_input = !self.queued.is_empty();
        // A sink that panics is dropped here, and never called again.
        if let Some(mut sink) = self.sink.take() {
            if has_input {
                sink.send(now, &self.queued);
            }
            sink.poll(now);
            self.sink = Some(sink);
        }
        if has_input {
            self.queued.clear();
            self.last_delivery = now;
        }
    }

    /// Releases what is still held, and drops the sink.
    pub fn close(&mut self, now: Duration) {
        self.queued.extend(self.undo.drain(..).rev());
        self.deliver(now);
        self.sink = None;
    }
}
