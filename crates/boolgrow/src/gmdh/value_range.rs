//! The minimum and maximum of a set of values.

/// The number of independent accumulators, which lets the compiler vectorise the loop.
const LANE_COUNT: usize = 8;

/// The closed interval from `low` to `high`.
#[derive(Clone, Copy)]
pub(super) struct ValueRange {
    pub low: f64,
    pub high: f64,
}

impl ValueRange {
    /// The range of no values, which is the identity of [`Self::union`].
    pub const EMPTY: Self = Self { low: f64::INFINITY, high: f64::NEG_INFINITY };

    /// The minimum and maximum of `values`.
    pub fn from_values(values: &[f64]) -> Self {
        let (chunks, remainder) = values.as_chunks::<LANE_COUNT>();
        let (mut lows, mut highs) = ([Self::EMPTY.low; LANE_COUNT], [Self::EMPTY.high; LANE_COUNT]);
        for chunk in chunks {
            for lane in 0..LANE_COUNT {
                Self { low: lows[lane], high: highs[lane] } =
                    Self { low: lows[lane], high: highs[lane] }.union(Self::from_point(chunk[lane]));
            }
        }
        let lane_ranges = lows.into_iter().zip(highs).map(|(low, high)| Self { low, high });
        lane_ranges.chain(remainder.iter().copied().map(Self::from_point)).fold(Self::EMPTY, Self::union)
    }

    #[inline(always)]
    fn from_point(value: f64) -> Self {
        Self { low: value, high: value }
    }

    /// The smallest range that contains both `self` and `other`.
    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        Self {
            low: if other.low < self.low { other.low } else { self.low },
            high: if other.high > self.high { other.high } else { self.high },
        }
    }
}
