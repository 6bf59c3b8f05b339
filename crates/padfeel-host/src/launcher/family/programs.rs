//! Programs that often run beside a game, by name.

use crate::launcher::watchdog;

/// The longest name that the kernel keeps for a process.
const NAME_LENGTH: usize = 15;

/// What a name says about a program.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Category {
    /// Shows a web page, which is the game only if nothing else is.
    Browser,
    /// A desktop application, which is never the game unless the player named it as the command.
    Application,
    /// Plays a sound file for whoever started it, as some old games have it do.
    SoundPlayer,
    /// Runs a script.
    Shell,
}

const PROGRAMS: [(Category, &str); 5] = [
    (
        Category::Browser,
        "xdg-open brave chrome chromium chromium-browser epiphany falkon firefox firefox-bin firefox-esr geckomain \
         librewolf msedge opera vivaldi-bin",
    ),
    (
        Category::Application,
        "discord discordcanary discordptb vesktop webcord element-desktop mumble ts3client_linux_amd64 teamspeak \
         signal-desktop skypeforlinux slack telegram telegram-desktop zoom teams-for-linux pidgin hexchat thunderbird \
         steam steamwebhelper obs simplescreenrecorder spotify audacious clementine rhythmbox strawberry vlc \
         gedit gnome-text-editor gvim emacs geany kate kwrite leafpad mousepad pluma xed code codium sublime_text \
         soffice.bin evince okular nautilus thunar nemo pcmanfm keepassxc antimicrox qjoypad pavucontrol \
         xterm uxterm urxvt alacritty kitty konsole gnome-terminal-server xfce4-terminal",
    ),
    (Category::Application, watchdog::PROCESS_NAME),
    (Category::SoundPlayer, "aplay mpg123 ogg123 pacat paplay play pw-cat pw-play"),
    (Category::Shell, "bash busybox dash ksh sh zsh"),
];

impl Category {
    /// Looks up a file name, or the kernel's truncated form of one, in any letter case.
    pub fn from_name(name: &str) -> Option<Self> {
        let truncate =
            |name: &str| name.bytes().take(NAME_LENGTH).map(|byte| byte.to_ascii_lowercase()).collect();
        let name: Vec<u8> = truncate(name);
        let is_listed = |names: &str| names.split(' ').any(|listed| truncate(listed) == name);
        PROGRAMS.iter().find(|(_, names)| is_listed(names)).map(|&(category, _)| category)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_matches_in_any_letter_case_and_as_the_kernel_truncates_it() {
        assert_eq!(Category::from_name("Discord"), Some(Category::Application));
        assert_eq!(Category::from_name("chromium-browse"), Some(Category::Browser));
        assert_eq!(["chromium-bsu", ""].map(Category::from_name), [None, None]);
    }
}
