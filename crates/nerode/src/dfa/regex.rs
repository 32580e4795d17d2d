//! Regular expressions to minimal automata over characters.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use regex_automata::hybrid::{LazyStateID, dfa::DFA};
use regex_automata::nfa::thompson;
use regex_automata::util::start;
use regex_automata::{Anchored, MatchKind};
use regex_syntax::ast::{self, Ast, ClassSetItem};
use regex_syntax::hir::{self, Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind};

use super::{Dfa, Edge, State, check_size};
use crate::{Alphabet, Error, Result, StateId, Symbol};

/// The memory that each of the two intermediate automata may take.
const MAX_BYTES: usize = 128 << 20;
/// A range in a class brings all its characters into the alphabet, up to this many.
const MAX_RANGE: u32 = 1 << 15;
const PRINTABLE: std::ops::RangeInclusive<char> = ' '..='~';

/// The minimal DFA of the texts that `pattern` matches from end to end, in the syntax of the
/// `regex` crate.
///
/// Classes range over the characters of `alphabet`, or else over printable ASCII and the
/// characters that the pattern names. In the latter case the DFA knows only those that it can read.
///
/// ```
/// let dfa = nerode::dfa::compile(".*a.", Some("ab"))?;
/// assert_eq!((dfa.learned_states(), dfa.alphabet().len()), (4, 2));
/// # Ok::<(), nerode::Error>(())
/// ```
pub fn compile(pattern: &str, alphabet: Option<&str>) -> Result<Dfa> {
    let invalid = |cause: &dyn std::fmt::Display| Error::InvalidData(cause.to_string());
    let ast = ast::parse::Parser::new().parse(pattern).map_err(|cause| invalid(&cause))?;
    let hir = hir::translate::Translator::new().translate(pattern, &ast);
    let hir = hir.map_err(|cause| invalid(&cause))?;
    let Ok(named) = ast::visit(&ast, Named { pattern, ..Named::default() });
    let characters: BTreeSet<char> = match alphabet {
        Some(given) => given.chars().collect(),
        None => PRINTABLE.chain(named.all()).collect(),
    };
    if let Some(missing) = named.alone.difference(&characters).next() {
        return Err(Error::InvalidOption(format!(
            "the regex has the character {missing:?}, which is not in the alphabet; add it there"
        )));
    }
    let class = class_of(characters.iter().copied());
    let names: Alphabet = characters.iter().map(char::to_string).collect();
    let states = determinize(&restricted(&hir, &class), &names)?;
    let mut dfa = Dfa::from_sound_parts(names, states).minimize();
    if alphabet.is_none() {
        let used: BTreeSet<Symbol> = dfa.edges().map(|edge| edge.symbol).collect();
        dfa = dfa.renamed(&used.into_iter().map(|symbol| dfa.alphabet.name(symbol)).collect());
    }
    dfa.provenance.regex = Some(pattern.to_owned());
    dfa.provenance.over_characters = true;
    dfa.provenance.proved_minimal = true;
    Ok(dfa)
}

/// The characters that a pattern writes out.
#[derive(Default)]
struct Named<'a> {
    pattern: &'a str,
    alone: BTreeSet<char>,
    in_classes: BTreeSet<char>,
    ignores_case: bool,
}

impl Named<'_> {
    fn all(&self) -> Vec<char> {
        let written = self.alone.union(&self.in_classes).copied();
        // ASCII letters have both cases already, and would bring in the likes of the Kelvin sign.
        let mut folded = class_of(written.clone().filter(|c| self.ignores_case && !c.is_ascii()));
        folded.case_fold_simple();
        written.chain(characters_of(&folded)).collect()
    }

    /// A class such as `\p{Greek}` names its characters if it would otherwise be empty.
    fn add_script(&mut self, class: &ast::ClassUnicode) {
        let ast = Ast::class_unicode(class.clone());
        let hir = hir::translate::Translator::new().translate(self.pattern, &ast);
        if let Ok(HirKind::Class(Class::Unicode(class))) = hir.map(Hir::into_kind)
            && !characters_of(&class).any(|c| PRINTABLE.contains(&c))
        {
            self.in_classes.extend(characters_of(&class));
        }
    }
}

fn class_of(characters: impl Iterator<Item = char>) -> ClassUnicode {
    ClassUnicode::new(characters.map(|c| ClassUnicodeRange::new(c, c)))
}

fn characters_of(class: &ClassUnicode) -> impl Iterator<Item = char> {
    class.iter().flat_map(|range| range.start()..=range.end())
}

impl ast::Visitor for Named<'_> {
    type Output = Self;
    type Err = std::convert::Infallible;

    fn finish(self) -> std::result::Result<Self, Self::Err> {
        Ok(self)
    }

    fn visit_pre(&mut self, ast: &Ast) -> std::result::Result<(), Self::Err> {
        let folds = |flags: &ast::Flags| flags.flag_state(ast::Flag::CaseInsensitive) == Some(true);
        match ast {
            Ast::Literal(literal) => self.alone.extend([literal.c]),
            Ast::ClassUnicode(class) => self.add_script(class),
            Ast::Flags(set) => self.ignores_case |= folds(&set.flags),
            Ast::Group(group) => self.ignores_case |= group.flags().is_some_and(folds),
            _ => {}
        }
        Ok(())
    }

    fn visit_class_set_item_pre(
        &mut self,
        item: &ClassSetItem,
    ) -> std::result::Result<(), Self::Err> {
        match item {
            ClassSetItem::Literal(literal) => self.in_classes.extend([literal.c]),
            ClassSetItem::Range(range)
                if range.end.c as u32 - range.start.c as u32 <= MAX_RANGE =>
            {
                self.in_classes.extend(range.start.c..=range.end.c);
            }
            ClassSetItem::Range(range) => self.in_classes.extend([range.start.c, range.end.c]),
            ClassSetItem::Unicode(class) => self.add_script(class),
            _ => {}
        }
        Ok(())
    }
}

/// Narrows every class to `characters`, since one `\w` is otherwise hundreds of states.
/// The parser's limit on nesting bounds the recursion.
fn restricted(hir: &Hir, characters: &ClassUnicode) -> Hir {
    let each = |parts: &[Hir]| parts.iter().map(|part| restricted(part, characters)).collect();
    match hir.kind() {
        HirKind::Class(Class::Unicode(class)) => {
            let mut class = class.clone();
            class.intersect(characters);
            Hir::class(Class::Unicode(class))
        }
        HirKind::Repetition(repeated) => {
            Hir::repetition(repeated.with(restricted(&repeated.sub, characters)))
        }
        HirKind::Capture(group) => restricted(&group.sub, characters),
        HirKind::Concat(parts) => Hir::concat(each(parts)),
        HirKind::Alternation(parts) => Hir::alternation(each(parts)),
        _ => hir.clone(),
    }
}

/// Explores the lazy automaton over bytes a character at a time.
fn determinize(hir: &Hir, characters: &Alphabet) -> Result<Vec<State>> {
    let nfa_config = thompson::Config::new()
        .which_captures(thompson::WhichCaptures::None)
        .nfa_size_limit(Some(MAX_BYTES));
    let nfa = thompson::Compiler::new().configure(nfa_config).build_from_hir(hir);
    // Clearing the cache would renumber the states, so a full cache must be an error.
    let config = DFA::config()
        .match_kind(MatchKind::All)
        .unicode_word_boundary(true)
        .cache_capacity(MAX_BYTES)
        .minimum_cache_clear_count(Some(0));
    let lazy = DFA::builder().configure(config).build_from_nfa(nfa.map_err(too_large)?);
    let lazy = lazy.map_err(too_large)?;
    let mut cache = lazy.create_cache();
    let start = lazy.start_state(&mut cache, &start::Config::new().anchored(Anchored::Yes));
    let mut found: IndexSet<LazyStateID, foldhash::fast::RandomState> = IndexSet::default();
    found.insert(start.map_err(too_large)?);
    let (mut states, mut edge_count) = (Vec::new(), 0);
    while let Some(&source) = found.get_index(states.len()) {
        let mut edges = Vec::new();
        for symbol in characters.symbols() {
            let mut state = source;
            for byte in characters.name(symbol).bytes() {
                state = lazy.next_state(&mut cache, state, byte).map_err(too_large)?;
                if state.is_quit() {
                    return Err(Error::InvalidData(
                        r"\b cannot be used with characters outside ASCII; write (?-u:\b)".into(),
                    ));
                }
            }
            if !state.is_dead() {
                let target = StateId::new(found.insert_full(state).0);
                edges.push(Edge { symbol, target, guessed: false });
            }
        }
        edge_count += edges.len();
        check_size("the regex", found.len(), edge_count)?;
        let accepting = lazy.next_eoi_state(&mut cache, source).map_err(too_large)?.is_match();
        states.push(State { accepting, edges });
    }
    Ok(states)
}

fn too_large<Cause>(_: Cause) -> Error {
    Error::Limit(format!(
        "the regex needs an automaton of more than {} MB, which is the limit; use smaller counted repeats",
        MAX_BYTES >> 20
    ))
}
