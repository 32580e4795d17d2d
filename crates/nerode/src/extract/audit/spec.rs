//! What a teacher should generate.

use indexmap::IndexSet;
use regex_automata::dfa::{Automaton, StartKind, dense};
use regex_automata::nfa::thompson;
use regex_automata::util::start;
use regex_automata::{Anchored, MatchKind};

use crate::dfa::{Edge, State, compile};
use crate::extract::Vocabulary;
use crate::{Alphabet, Dfa, Error, Result, StateId, Symbol};

/// The memory that a regex's automaton may take.
const MAX_BYTES: usize = 64 << 20;

/// A set of texts, or of sequences of symbols, that a teacher is audited against.
#[derive(Clone, Debug)]
pub struct Spec {
    /// Minimal, so a prefix has left the specification exactly when an edge is missing.
    machine: Dfa,
    /// For a specification of text: the machine's symbol for each byte. A token may end inside a
    /// character, so text is read by the byte.
    bytes: Option<Vec<Symbol>>,
    /// The valid strings that are worth naming: for a regex, those in the characters it knows.
    pub(super) valid: Dfa,
}

impl Spec {
    /// The texts that `pattern` matches from end to end, in the syntax of the `regex` crate.
    pub fn regex(pattern: &str) -> Result<Self> {
        // This also gives the better message for a bad pattern.
        let valid = compile(pattern, None)?;
        let config = dense::Config::new()
            .match_kind(MatchKind::All)
            .start_kind(StartKind::Anchored)
            .accelerate(false)
            .dfa_size_limit(Some(MAX_BYTES))
            .determinize_size_limit(Some(MAX_BYTES));
        let nfa_config = thompson::Config::new().nfa_size_limit(Some(MAX_BYTES));
        let dense = dense::Builder::new().configure(config).thompson(nfa_config).build(pattern);
        let dense = dense.map_err(|_| {
            Error::InvalidData(format!(
                r"over all of Unicode, the regex has a word boundary or is past the size limit of {} MB; write (?-u:\b), (?-u:\w) and [0-9], which mean ASCII only",
                MAX_BYTES >> 20
            ))
        })?;
        let classes = dense.byte_classes();
        let bytes: Vec<Symbol> = (0..=255).map(|byte| Symbol(classes.get(byte).into())).collect();
        let start = dense.start_state(&start::Config::new().anchored(Anchored::Yes));
        let mut found: IndexSet<_, foldhash::fast::RandomState> = start.into_iter().collect();
        let mut states = Vec::new();
        while let Some(&source) = found.get_index(states.len()) {
            let edge = |byte: u8| {
                let target =
                    Some(dense.next_state(source, byte)).filter(|&to| !dense.is_dead_state(to))?;
                let target = StateId::new(found.insert_full(target).0);
                Some(Edge { symbol: bytes[usize::from(byte)], target, guessed: false })
            };
            let edges =
                classes.representatives(..).filter_map(|unit| unit.as_u8()).filter_map(edge);
            let accepting = dense.is_match_state(dense.next_eoi_state(source));
            states.push(State { accepting, edges: edges.collect() });
        }
        Self::new(Dfa::new(byte_names(), states)?, Some(bytes), valid)
    }

    /// The language of `dfa`: matched against the text if it was compiled from a regex, and else
    /// symbol by symbol.
    pub fn dfa(dfa: &Dfa) -> Result<Self> {
        if !dfa.provenance.over_characters {
            return Self::new(dfa.clone(), None, dfa.minimize());
        }
        let bare = |state: &State| State { accepting: state.accepting, edges: Vec::new() };
        let mut states: Vec<State> = dfa.states().iter().map(bare).collect();
        for (source, state) in dfa.states().iter().enumerate() {
            for edge in &state.edges {
                add_path(&mut states, source, dfa.spelling(edge.symbol), edge.target);
            }
        }
        let bytes = (0..256).map(Symbol).collect();
        Self::new(Dfa::new(byte_names(), states)?, Some(bytes), dfa.minimize())
    }

    fn new(machine: Dfa, bytes: Option<Vec<Symbol>>, valid: Dfa) -> Result<Self> {
        let machine = machine.minimize();
        if machine.learned_states() == 0 {
            return Err(Error::InvalidData("the specification matches nothing at all".into()));
        }
        Ok(Self { machine, bytes, valid })
    }

    pub(super) fn reads_text(&self) -> bool {
        self.bytes.is_some()
    }

    pub(super) fn accepts(&self, place: StateId) -> bool {
        self.machine.state(place).accepting
    }

    /// The place after `symbol`. If it leaves the specification: the last place within, and how
    /// many of its bytes lead there.
    pub(in crate::extract) fn advance(
        &self,
        place: StateId,
        symbol: Symbol,
        vocabulary: &Vocabulary,
    ) -> std::result::Result<StateId, (StateId, usize)> {
        let Some(bytes) = &self.bytes else {
            return self.machine.read(place, vocabulary.names().name(symbol)).ok_or((place, 0));
        };
        vocabulary.text(symbol).iter().enumerate().try_fold(place, |place, (read, &byte)| {
            self.machine.step(place, bytes[usize::from(byte)]).ok_or((place, read))
        })
    }

    /// What may follow at `place`. Of a text's characters only ASCII is listed, and `…` stands for
    /// any others.
    pub(super) fn expected(&self, place: StateId) -> Vec<String> {
        let Some(bytes) = &self.bytes else {
            let edges = self.machine.state(place).edges.iter();
            return edges.map(|edge| self.machine.alphabet().name(edge.symbol).into()).collect();
        };
        let allowed = (0..=255u8)
            .filter(|&byte| self.machine.step(place, bytes[usize::from(byte)]).is_some());
        let mut characters: Vec<char> =
            allowed.map(|byte| if byte.is_ascii() { byte.into() } else { '…' }).collect();
        characters.dedup();
        characters.into_iter().map(String::from).collect()
    }
}

/// Names that sort as their numbers do, so that minimising leaves the numbers alone.
fn byte_names() -> Alphabet {
    (0..256).map(|number| format!("{number:03}")).collect()
}

/// Adds steps that spell `text`. Characters that begin alike share their first steps.
fn add_path(states: &mut Vec<State>, mut source: usize, text: &[u8], end: StateId) {
    for (index, &byte) in text.iter().enumerate() {
        let symbol = Symbol(byte.into());
        let found = states[source].edges.binary_search_by_key(&symbol, |edge| edge.symbol);
        if let Err(position) = found {
            let target = if index + 1 == text.len() { end } else { StateId::new(states.len()) };
            states.resize_with(states.len().max(target.index() + 1), State::default);
            states[source].edges.insert(position, Edge { symbol, target, guessed: false });
        }
        source = states[source].edges[found.unwrap_or_else(|position| position)].target.index();
    }
}
