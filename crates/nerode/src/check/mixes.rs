//! A sequence's mix: how often each event occurs in it, whatever their order.
//!
//! Interleaved workers keep bringing new orders, but seldom a new mix. An event is *free*, and no
//! part of the mix, if the training data shows its count varying by itself, as that of reads does.

use foldhash::{HashMap, HashSet};

use crate::pdfa::summed;
use crate::{Alphabet, Symbol};

/// Mixes tell something only where their number levels off: below this many,
const MOST_MIXES: usize = 1_024;
/// and with at most this share of sequences bringing a new one.
const MOST_NEW_MIXES: f64 = 0.1;
/// An event is free if one mix in this many differs from another in nothing but its count,
const FREE_ONE_IN: usize = 10;
/// and at least this many do.
const FEWEST_FREE: usize = 5;

/// Hashes mixes. A mix's hash is the sum of its events'.
pub(super) struct Mixer(Vec<u32>);

impl Mixer {
    /// Leaves out the `free` events.
    ///
    /// Hashes are saved with a model, so they depend on the names alone, and on no library.
    pub fn new(alphabet: &Alphabet, free: &[String]) -> Self {
        let mix = |hash: u64, byte: u8| {
            let product = (hash ^ u64::from(byte)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            product ^ (product >> 32)
        };
        let hash = |name: &str| name.bytes().chain([0; 2]).fold(1 << 8, mix) as u32;
        let mut hashes: Vec<u32> = alphabet.names().map(hash).collect();
        free.iter()
            .filter_map(|name| alphabet.get(name))
            .for_each(|symbol| hashes[symbol.index()] = 0);
        Self(hashes)
    }

    pub fn hash(&self, events: impl Iterator<Item = Option<Symbol>>) -> u32 {
        events.flatten().fold(0, |sum, symbol| sum.wrapping_add(self.0[symbol.index()]))
    }
}

/// A distinct training sequence.
pub(super) struct Mixed {
    /// The hash of its mix, with no event left out.
    pub hash: u32,
    /// How many measured sequences it stands for.
    pub weight: f64,
    /// Whether it takes a step that no other sequence does, on events that others have.
    pub is_new_order: bool,
}

/// The mixes of the training data.
#[derive(Default)]
pub(super) struct Mixes {
    /// The hashes of the known mixes, in rising order.
    pub known: Vec<u32>,
    /// The names of the free events.
    pub free: Vec<String>,
    /// The [hashes](Mixed::hash) whose mix stays known without any one sequence.
    pub shared: HashSet<u32>,
}

impl Mixes {
    /// None, unless they level off and some sequence merely reorders the events of another.
    pub fn new<Events: Iterator<Item = Option<Symbol>>>(
        alphabet: &Alphabet,
        sequences: impl Iterator<Item = Mixed> + Clone,
        events: impl Fn(usize) -> Events,
    ) -> Option<Self> {
        // By hash: the first sequence that has the mix, and the weight of all.
        let mut exact = HashMap::<u32, (usize, f64)>::default();
        for (index, sequence) in sequences.clone().enumerate() {
            exact.entry(sequence.hash).or_insert((index, 0.0)).1 += sequence.weight;
            if exact.len() > MOST_MIXES {
                return None;
            }
        }
        let new = exact.values().filter(|&&(_, weight)| weight <= 1.0).count();
        let all: f64 = sequences.clone().map(|sequence| sequence.weight).sum();
        let reorders = |sequence: Mixed| sequence.is_new_order && exact[&sequence.hash].1 > 1.0;
        if new as f64 > MOST_NEW_MIXES * all || !sequences.into_iter().any(reorders) {
            return None;
        }
        let free = free_events(alphabet, &exact, &events);
        // A mix without its free events stands for many, so one faulty sequence must not bring it.
        let doubted = if free.is_empty() { 0.0 } else { 1.0 };
        let mixer = Mixer::new(alphabet, &free);
        let mut mixes = HashMap::<u32, (Vec<u32>, f64)>::default();
        let mut exact: Vec<_> = exact.into_iter().collect();
        exact.sort_unstable_by_key(|&(hash, _)| hash);
        for (hash, (first, weight)) in exact {
            let mix = mixes.entry(mixer.hash(events(first))).or_default();
            mix.0.push(hash);
            mix.1 += weight;
        }
        let mut known: Vec<u32> =
            mixes.iter().filter(|(_, mix)| mix.1 > doubted).map(|(&hash, _)| hash).collect();
        known.sort_unstable();
        let shared = mixes.into_values().filter(|mix| mix.1 > doubted + 1.0).flat_map(|mix| mix.0);
        Some(Self { known, free, shared: shared.collect() })
    }
}

/// The names of the free events, sorted.
fn free_events<Events: Iterator<Item = Option<Symbol>>>(
    alphabet: &Alphabet,
    mixes: &HashMap<u32, (usize, f64)>,
    events: impl Fn(usize) -> Events,
) -> Vec<String> {
    let mixer = Mixer::new(alphabet, &[]);
    // By event, then by the rest of a mix that has it: how many mixes those are.
    let mut rests = HashMap::<Symbol, HashMap<u32, usize>>::default();
    for (&hash, &(first, _)) in mixes {
        for (symbol, count) in summed(events(first).flatten().map(|symbol| (symbol, 1)).collect()) {
            let own = mixer.0[symbol.index()];
            let rest = hash.wrapping_sub(own.wrapping_mul(count as u32));
            let without = usize::from(mixes.contains_key(&rest));
            *rests.entry(symbol).or_default().entry(rest).or_insert(without) += 1;
        }
    }
    let is_free = |rests: &HashMap<u32, usize>| {
        let alike: usize = rests.values().map(|mixes| mixes - 1).sum();
        // An event that is merely optional has two counts.
        rests.values().any(|&mixes| mixes > 2)
            && alike >= FEWEST_FREE.max(mixes.len() / FREE_ONE_IN)
    };
    let free = rests.iter().filter(|(_, rests)| is_free(rests));
    let mut free: Vec<String> = free.map(|(&symbol, _)| alphabet.name(symbol).into()).collect();
    free.sort_unstable();
    free
}
