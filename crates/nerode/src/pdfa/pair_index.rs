//! A map from a state and a symbol to a number: the lookup in every inner loop.
//!
//! Small alphabets get a flat table, at one load a lookup. Large ones get a hash table, so that
//! memory follows the number of edges and not states × symbols.

use hashbrown::HashMap;

const ABSENT: u32 = u32::MAX;
const WIDEST_TABLE: usize = 256;

#[derive(Clone, Debug)]
pub(crate) enum PairIndex {
    Table { width: usize, cells: Vec<u32> },
    Hashed(HashMap<u64, u32>),
}

impl PairIndex {
    /// An empty index for symbols below `width`.
    pub fn new(width: usize) -> Self {
        Self::with_capacity(width, 0)
    }

    /// The same with room for this many `pairs`.
    pub fn with_capacity(width: usize, pairs: usize) -> Self {
        if width <= WIDEST_TABLE {
            Self::Table { width, cells: Vec::new() }
        } else {
            Self::Hashed(HashMap::with_capacity(pairs))
        }
    }

    #[inline]
    pub fn get(&self, state: u32, symbol: u32) -> Option<u32> {
        match self {
            Self::Table { width, cells } => cells
                .get(state as usize * width + symbol as usize)
                .copied()
                .filter(|&value| value != ABSENT),
            Self::Hashed(map) => map.get(&key(state, symbol)).copied(),
        }
    }

    pub fn insert(&mut self, state: u32, symbol: u32, value: u32) {
        match self {
            Self::Table { width, cells } => {
                let row = state as usize * *width;
                if cells.len() <= row {
                    cells.resize(row + *width, ABSENT);
                }
                cells[row + symbol as usize] = value;
            }
            Self::Hashed(map) => {
                map.insert(key(state, symbol), value);
            }
        }
    }
}

#[inline]
fn key(state: u32, symbol: u32) -> u64 {
    u64::from(state) << 32 | u64::from(symbol)
}
