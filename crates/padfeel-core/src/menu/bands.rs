//! Finds the rows of text in a menu's image, so that a rough glance selects a whole row.

use serde::{Deserialize, Serialize};

use super::panel::is_on_panel;

/// The most bands in one image; further rows join the last.
pub const MAX_BANDS: usize = 32;
/// 0.05 of full scale.
const DARK_UP_TO: u8 = 12;
const JOINED_GAP_ROWS: usize = 2;
const SPAN_PIXELS: usize = 128;
const SNAP_MARGIN: f32 = 0.02;

/// One row of text, in panel coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Band {
    pub left: f32,
    pub top: f32,
    pub right: f32,
    pub bottom: f32,
}

impl Band {
    /// The point of this band that a glance at `at` means.
    pub fn snap(&self, at: Option<[f32; 2]>) -> [f32; 2] {
        let reach = self.left - SNAP_MARGIN..=self.right + SNAP_MARGIN;
        let along = at.filter(|&at| is_on_panel(at) && reach.contains(&at[0]));
        [along.map_or(self.left.midpoint(self.right), |at| at[0]), self.top.midpoint(self.bottom)]
    }
}

/// The bands of an interface layer, from the top. Each row holds pixels of four 8-bit channels, in any order.
pub fn find_bands<'a>(rows: impl ExactSizeIterator<Item = &'a [u8]>) -> Vec<Band> {
    let height = rows.len() as f32;
    let mut bands: Vec<Band> = Vec::new();
    let mut last_lit_row = 0;
    for (row, bytes) in rows.enumerate() {
        let (pixels, _) = bytes.as_chunks::<4>();
        let mut lit = lit_columns(pixels);
        let Some(first) = lit.next() else { continue };
        let last = lit.next_back().unwrap_or(first);
        let (left, right) = (first as f32 / pixels.len() as f32, (last + 1) as f32 / pixels.len() as f32);
        let bottom = (row + 1) as f32 / height;
        let joins = row - last_lit_row <= JOINED_GAP_ROWS + 1 || bands.len() == MAX_BANDS;
        match bands.last_mut().filter(|_| joins) {
            Some(band) => {
                *band = Band { left: band.left.min(left), right: band.right.max(right), bottom, ..*band }
            }
            None => bands.push(Band { left, top: row as f32 / height, right, bottom }),
        }
        last_lit_row = row;
    }
    bands
}

/// The even columns that are lit. Most of a menu is dark, and is passed over a span at a time.
fn lit_columns(pixels: &[[u8; 4]]) -> impl DoubleEndedIterator<Item = usize> {
    let is_lit = |channels: &[u8]| channels.iter().copied().fold(0, u8::max) > DARK_UP_TO;
    let spans = pixels.chunks(SPAN_PIXELS).enumerate().filter(move |(_, span)| is_lit(span.as_flattened()));
    let columns =
        spans.flat_map(|(index, span)| (index * SPAN_PIXELS..index * SPAN_PIXELS + span.len()).step_by(2));
    columns.filter(move |&column| is_lit(&pixels[column]))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The bands of a 100 by 200 image with these (row, column, level) pixels.
    fn bands(lit: impl IntoIterator<Item = (usize, usize, u8)>) -> Vec<Band> {
        let mut image = vec![0; 100 * 200 * 4];
        for (row, column, level) in lit {
            image[(row * 100 + column) * 4 + row % 4] = level;
        }
        find_bands(image.chunks(100 * 4))
    }

    #[test]
    fn gaps_of_two_rows_join_and_three_part() {
        let found = bands([(10, 20, 255), (13, 60, 255), (17, 40, 255)]);
        let first = Band { left: 0.2, top: 0.05, right: 0.61, bottom: 0.07 };
        assert_eq!(found, [first, Band { left: 0.4, top: 0.085, right: 0.41, bottom: 0.09 }]);
    }

    #[test]
    fn dim_pixels_and_odd_columns_are_not_text() {
        assert_eq!(bands([(10, 20, 12), (30, 21, 255)]), []);
        assert_eq!(bands([(10, 20, 13)]).len(), 1);
    }

    proptest::proptest! {
        #[test]
        fn spans_find_the_columns_that_a_plain_search_does(
            width in 1..700usize,
            marks in proptest::collection::vec((0..2800usize, 0..30u8), 0..12),
        ) {
            let mut pixels = vec![[0; 4]; width];
            marks.into_iter().for_each(|(at, level)| pixels.as_flattened_mut()[at % (4 * width)] = level);
            let plain = (0..width).step_by(2).filter(|&column| pixels[column].iter().any(|&level| level > DARK_UP_TO));
            assert!(lit_columns(&pixels).eq(plain));
        }
    }

    #[test]
    fn surplus_rows_join_the_last_band() {
        let found = bands((0..40).map(|band| (band * 5, 0, 255)));
        assert_eq!((found.len(), found[31].top, found[31].bottom), (32, 155.0 / 200.0, 196.0 / 200.0));
    }

    #[test]
    fn a_glance_snaps_to_the_row_and_to_its_middle_when_wide_of_it() {
        let band = Band { left: 0.25, top: 0.5, right: 0.5, bottom: 0.75 };
        assert_eq!(band.snap(Some([0.51, 0.1])), [0.51, 0.625]);
        for wide in [Some([0.53, 0.6]), Some([0.3, 1.5]), None] {
            assert_eq!(band.snap(wide), [0.375, 0.625]);
        }
    }
}
