//! Rectangles of pixels.

/// The side of a cell in pixels. Cells lie on a fixed grid from the image's top left corner, and
/// each is always rendered whole, so no split of the work can change a pixel.
pub const CELL: u32 = 16;

/// A rectangle of pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rect {
    /// The first column, from the left.
    pub x: u32,
    /// The first row, from the top.
    pub y: u32,
    /// The number of columns.
    pub width: u32,
    /// The number of rows.
    pub height: u32,
}

impl Rect {
    /// The column after the last.
    pub fn right(self) -> u32 {
        self.x + self.width
    }

    /// The row after the last.
    pub fn bottom(self) -> u32 {
        self.y + self.height
    }

    /// The number of pixels.
    pub fn area(self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    /// The pixels that both rectangles hold, if any.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let (right, bottom) = (self.right().min(other.right()), self.bottom().min(other.bottom()));
        (x < right && y < bottom).then(|| Self { x, y, width: right - x, height: bottom - y })
    }
}
