//! The files of `--plot` and `--export`.

use std::path::Path;

use anyhow::{Result, ensure};

use super::trigger::Trigger;
use super::{Analysis, export, plot};
use crate::output::{Output, OutputWriter};

/// The path and format of one file.
pub struct Target<'a> {
    pub path: &'a Path,
    /// `None` for the plot.
    export_format: Option<export::Format>,
}

impl<'a> Target<'a> {
    pub fn for_plot(path: &'a Path) -> Result<Self> {
        let is_svg = path.extension().is_none_or(|extension| extension.eq_ignore_ascii_case("svg"));
        ensure!(is_svg, "the plot is an SVG picture: end {} with .svg", path.display());
        Ok(Self { path, export_format: None })
    }

    pub fn for_export(path: &'a Path) -> Result<Self> {
        Ok(Self { path, export_format: Some(export::Format::of(path)?) })
    }

    /// Whether the existing file, which begins with `head`, is an earlier output. While `analysis` is `None`, a file
    /// that only the analysis can identify counts as one.
    pub fn is_earlier_version(&self, head: &[u8], analysis: Option<&Analysis>) -> bool {
        match self.export_format {
            Some(format) => format.is_earlier_export(self.path, head, analysis),
            None => plot::is_plot(head),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Results<'a> {
    pub analysis: &'a Analysis,
    pub outline: &'a plot::Outline,
    pub trigger: &'a Trigger,
}

pub struct AnalysisOutput<'a> {
    pub target: Target<'a>,
    pub results: Results<'a>,
}

impl Output for AnalysisOutput<'_> {
    fn get_path(&self) -> &Path {
        self.target.path
    }

    fn is_earlier_version(&self, head: &[u8]) -> bool {
        self.target.is_earlier_version(head, Some(self.results.analysis))
    }

    fn write_content(&self, writer: &mut OutputWriter) -> Result<()> {
        let Results { analysis, outline, trigger } = self.results;
        match self.target.export_format {
            Some(format) => format.write(writer, analysis),
            None => Ok(plot::write(writer, analysis, outline, trigger)?),
        }
    }
}
