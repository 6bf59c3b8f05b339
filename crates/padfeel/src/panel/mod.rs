//! The terminal panel: what it knows, and what each key does. The other modules draw it.

mod attachment;
mod lists;
mod pad;
mod picture;
mod screen;
mod settings;

use std::io;
use std::time::{Duration, Instant};

use attachment::Attachment;
use padfeel_host::panel::{Client, Request};
use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, KeyCode, KeyEvent, KeyModifiers};

use crate::interrupt::Interrupt;

const FRAME_PERIOD: Duration = Duration::from_millis(40);
const SEARCH_PERIOD: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::VariantArray)]
enum Page {
    #[default]
    Tune,
    Controls,
    Counters,
}

#[derive(Default)]
pub struct Panel {
    attachment: Option<Attachment>,
    sessions: Vec<std::path::PathBuf>,
    page: Page,
    /// The chosen setting.
    selected: usize,
    /// The first row that the other pages show.
    scroll: usize,
    /// What the last key did, or what went wrong.
    notice: Option<Result<String, String>>,
}

impl Panel {
    pub fn run(
        mut self,
        terminal: &mut DefaultTerminal,
        pid: Option<u32>,
        interrupt: &Interrupt,
    ) -> io::Result<()> {
        let mut next_search = Instant::now();
        while !interrupt.has_come() {
            if Instant::now() >= next_search {
                next_search = Instant::now() + SEARCH_PERIOD;
                self.search(pid);
            }
            if let Some(news) = self.attachment.as_mut().and_then(Attachment::refresh) {
                self.notice = Some(news);
            }
            terminal.draw(|frame| screen::draw(frame, &mut self))?;
            if event::poll(if self.attachment.is_some() { FRAME_PERIOD } else { SEARCH_PERIOD })?
                && let Some(key) = event::read()?.as_key_press_event()
            {
                if is_quit(key) {
                    break;
                }
                self.press(key.code);
            }
        }
        Ok(())
    }

    /// Stays with the session while it runs, and then moves to the newest other one.
    fn search(&mut self, pid: Option<u32>) {
        self.sessions = Client::sessions(pid);
        if self.session_index().is_none() {
            self.attach(0);
        }
        self.send(Request::Watch);
    }

    fn session_index(&self) -> Option<usize> {
        let attachment = self.attachment.as_ref()?;
        self.sessions.iter().position(|folder| folder == attachment.client.folder())
    }

    fn attach(&mut self, index: usize) {
        (self.attachment, self.notice) = match self.sessions.get(index).map(|folder| Client::attach(folder)) {
            Some(Ok(client)) => (Some(Attachment::new(client)), None),
            Some(Err(error)) => (None, Some(Err(error.to_string()))),
            None => (None, None),
        };
    }

    fn send(&mut self, request: Request) {
        if let Some(Err(error)) = self.attachment.as_mut().map(|attachment| attachment.client.send(&request))
        {
            self.notice = Some(Err(error.to_string()));
        }
    }

    fn press(&mut self, key: KeyCode) {
        self.notice = None;
        let (row, last) = match self.page {
            Page::Tune => (&mut self.selected, settings::live().count() - 1),
            // Drawing knows how long the list is.
            Page::Controls | Page::Counters => (&mut self.scroll, usize::from(u16::MAX)),
        };
        match key {
            KeyCode::Up | KeyCode::Char('k') => *row = row.saturating_sub(1),
            KeyCode::Down | KeyCode::Char('j') => *row = last.min(*row + 1),
            KeyCode::PageUp => *row = row.saturating_sub(10),
            KeyCode::PageDown => *row = last.min(*row + 10),
            KeyCode::Home => *row = 0,
            KeyCode::End => *row = last,
            KeyCode::Tab => self.turn_page(1),
            KeyCode::BackTab => self.turn_page(-1),
            KeyCode::Left | KeyCode::Char('h' | '-') => self.change(Some(-1)),
            KeyCode::Right | KeyCode::Enter | KeyCode::Char('l' | '+' | ' ') => self.change(Some(1)),
            KeyCode::Char('d') => self.change(None),
            KeyCode::Char('t') => self.ask(Request::TestPulse, "Test pulse sent."),
            KeyCode::Char('r') => self.ask(Request::Recentre, "Where the head points now is straight ahead."),
            KeyCode::Char('n') => {
                self.attach(self.session_index().map_or(0, |index| (index + 1) % self.sessions.len()));
                self.send(Request::Watch);
            }
            _ => {}
        }
    }

    fn turn_page(&mut self, step: isize) {
        (self.page, self.scroll) = (*cycle(strum::VariantArray::VARIANTS, self.page as usize, step), 0);
    }

    fn ask(&mut self, request: Request, done: &str) {
        // A frozen game would act on it much later, as a surprise.
        if self.attachment.as_ref().is_some_and(Attachment::is_answering) {
            self.notice = Some(Ok(done.to_owned()));
            self.send(request);
        }
    }

    /// Nudges the chosen setting, or with no `step` puts it back to its default.
    fn change(&mut self, step: Option<isize>) {
        let Some(setting) = settings::live().nth(self.selected).filter(|_| self.page == Page::Tune) else {
            return;
        };
        if let Some(reason) =
            self.attachment.as_ref().and_then(|session| session.get_inapplicable_reason(setting))
        {
            self.notice = Some(Err(format!("`{}` has no effect: {reason}", setting.key)));
        } else if let Some(request) =
            self.attachment.as_mut().and_then(|attachment| attachment.change(setting, step))
        {
            self.send(request);
        }
    }
}

fn is_quit(key: KeyEvent) -> bool {
    let is_interrupt = key.code == KeyCode::Char('c') && key.modifiers.contains(KeyModifiers::CONTROL);
    is_interrupt || matches!(key.code, KeyCode::Char('q') | KeyCode::Esc)
}

/// The item `step` places from `index`, going round at the ends.
fn cycle<T>(items: &[T], index: usize, step: isize) -> &T {
    &items[(index as isize + step).rem_euclid(items.len() as isize) as usize]
}
