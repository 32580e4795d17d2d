use nerode::explain::contrasts::contrasts;
use nerode::explain::figures::{Excerpt, commonest, examples, is_training_data, rejected, walk};
use nerode::explain::flow::Flow;
use nerode::explain::groups::Groups;
use nerode::explain::likeliest::likeliest;
use nerode::learn::pdfa::learn;
use nerode::{Corpus, Progress, StateId, Symbol};
use proptest::prelude::*;

use crate::{Table, dfa, pdfa, tables};

const EVENTS: [&str; 3] = ["a", "b", "c"];

/// The share of every sequence of up to `length` events that can end, by the observed rates.
fn all_shares(table: &Table, state: usize, length: usize) -> Vec<(Vec<Symbol>, f64)> {
    let (ends, row) = &table[state];
    let visits = (ends + row.iter().flatten().map(|step| step.1).sum::<u64>()) as f64;
    let mut found = Vec::from_iter((*ends > 0).then(|| (Vec::new(), *ends as f64 / visits)));
    for (symbol, target, count) in crate::steps(row).filter(|_| length > 0) {
        for (mut rest, share) in all_shares(table, target.index(), length - 1) {
            rest.insert(0, symbol);
            found.push((rest, share * count as f64 / visits));
        }
    }
    found
}

proptest! {
    #[test]
    fn no_sequence_is_likelier_than_the_likeliest(table in tables(5, 3)) {
        let model = pdfa(&EVENTS, &table);
        let paths = likeliest(&Flow::new(&model), 5);
        let all = all_shares(&table, 0, 6);
        let least = paths.get(4).map_or(0.0, |path| path.share);
        for (symbols, share) in &all {
            match paths.iter().find(|path| &path.symbols == symbols) {
                Some(path) => prop_assert!((path.share - share).abs() < 1e-7),
                None => prop_assert!(*share <= least + 1e-7),
            }
        }
        prop_assert!(paths.is_sorted_by(|a, b| a.share >= b.share));
    }

    #[test]
    fn a_dfa_agrees_with_its_sample_strings(table in tables(6, 3)) {
        let model = dfa(&EVENTS, &table);
        let flow = Flow::of_dfa(&model);
        let accepts = |symbols: &[Symbol]| model.accepts(symbols.iter().map(|s| EVENTS[s.index()]));
        let accepted = likeliest(&flow, 8);
        prop_assert!(accepted.iter().all(|path| accepts(&path.symbols)));
        prop_assert_eq!(accepted.first().map(|path| path.symbols.len()), model.shortest_accepted().map(|symbols| symbols.len()));
        prop_assert!(!rejected(&flow, 8).iter().any(|symbols| accepts(symbols)));
    }

    #[test]
    fn an_excerpt_holds_the_state_that_it_is_an_example_of(
        table in tables(8, 3),
        sequences in prop::collection::vec(prop::collection::vec(0..3usize, 0..260), 1..4),
    ) {
        let model = pdfa(&EVENTS, &table);
        let corpus: Corpus = sequences.iter().map(|events| events.iter().map(|&e| EVENTS[e])).collect();
        let states = |from, events: &[usize]| -> Vec<StateId> {
            walk(&model, from, events.iter().map(|&event| Some(Symbol::new(event)))).collect()
        };
        for (state, excerpts) in examples(&model, &corpus, 2, Progress::NONE).unwrap().iter().enumerate() {
            let state = StateId::new(state);
            let reaching = sequences.iter().filter(|events| states(StateId::START, events).contains(&state));
            prop_assert_eq!(excerpts.len(), reaching.count().min(2));
            for &Excerpt { sequence, offset, from } in excerpts {
                prop_assert_eq!(states(StateId::START, &sequences[sequence])[offset], from);
                let shown = states(from, &sequences[sequence][offset..]);
                prop_assert!(shown.iter().take(Excerpt::LENGTH + 1).any(|&other| other == state));
            }
        }
    }
}

/// `a` and `b` each lead to `c`, after which `a` comes `after_a` or `after_b` times in `times`.
fn two_histories(times: u64, after_a: u64, after_b: u64) -> Table {
    let fork = |again: u64| (0, vec![Some((5, again)), Some((5, times - again)), None]);
    vec![
        (0, vec![Some((1, times)), Some((2, times)), None]),
        (0, vec![None, None, Some((3, times))]),
        (0, vec![None, None, Some((4, times))]),
        fork(after_a),
        fork(after_b),
        (2 * times, vec![None; 3]),
    ]
}

#[test]
fn a_contrast_gives_each_history_its_rate_beside_the_average() {
    let model = pdfa(&EVENTS, &two_histories(100, 90, 20));
    let found = contrasts(&Flow::new(&model));
    let contrast = found.iter().find(|contrast| contrast.event == Symbol(2)).unwrap();
    let rates: Vec<_> = contrast.situations.iter().map(|s| (s.step.source.0, s.rate)).collect();
    // The rates of `a` and of `b` say the same.
    let of_a = contrast.outcome == Some(Symbol(0));
    assert_eq!(rates, if of_a { [(1, 0.9), (2, 0.2)] } else { [(2, 0.8), (1, 0.1)] });
    assert!((contrast.average - if of_a { 0.55 } else { 0.45 }).abs() < 1e-12);
}

#[test]
fn a_small_or_uncertain_difference_is_no_contrast() {
    for table in [two_histories(100_000, 52_000, 48_000), two_histories(12, 8, 4)] {
        let model = pdfa(&EVENTS, &table);
        assert!(contrasts(&Flow::new(&model)).iter().all(|contrast| contrast.event != Symbol(2)));
    }
}

#[test]
fn the_commonest_paths_are_counted_in_the_data() {
    let corpus: Corpus =
        ["z y", "x", "z y", "", "z y", "x"].map(str::split_whitespace).into_iter().collect();
    let (paths, alphabet) = commonest(&corpus, 2);
    let names = |symbols: &[Symbol]| symbols.iter().map(|&s| alphabet.name(s)).collect::<String>();
    let found: Vec<_> = paths.iter().map(|path| (names(&path.symbols), path.share)).collect();
    assert_eq!(found, [("zy".into(), 0.5), ("x".into(), 1.0 / 3.0)]);
}

#[test]
fn data_of_the_same_size_and_events_is_not_taken_for_the_training_data() {
    let corpus = |odd: &str| -> Corpus {
        ["a b c"; 99].into_iter().chain([odd]).map(str::split_whitespace).collect()
    };
    let model = learn(&corpus("a c b"), &Default::default(), Progress::NONE).unwrap();
    assert!(is_training_data(&model, &corpus("a c b")));
    assert!(!is_training_data(&model, &corpus("c a b")));
}

#[test]
fn a_state_that_other_events_fill_gives_no_contrast() {
    // The rate in state 3 is that of the 5,000 that came by `b`, not of the 20 that came by `c`.
    let mut table = two_histories(20, 18, 1);
    table[0].1[2] = Some((6, 5_000));
    table[3].1[0] = Some((5, 5_018));
    table.push((0, vec![None, Some((3, 5_000)), None]));
    let model = pdfa(&EVENTS, &table);
    assert!(contrasts(&Flow::new(&model)).iter().all(|contrast| contrast.event != Symbol(2)));
}

#[test]
fn groups_are_the_sections_of_a_site() {
    // Page n is in section n % 10. It leads to each page of that, and seldom to the next page.
    let names: Vec<_> = (0..80).map(|page| format!("{page:02}")).collect();
    let row = |count: &dyn Fn(usize) -> u64| {
        (0..80).map(|page| Some((page + 1, count(page))).filter(|step| step.1 > 0)).collect()
    };
    let page = |from: usize| {
        (
            20,
            row(&|to| {
                if to % 10 == from % 10 { 50 + to as u64 } else { u64::from(to == from + 1) }
            }),
        )
    };
    let table: Table = [(0, row(&|_| 20))].into_iter().chain((0..80).map(page)).collect();
    let model = pdfa(&names.iter().map(String::as_str).collect::<Vec<_>>(), &table);
    let flow = Flow::new(&model);
    let groups = Groups::new(&flow);
    let of_page = &groups.of_state[1..];
    for (first, second) in (0..80).flat_map(|first| (0..first).map(move |second| (first, second))) {
        assert_eq!(of_page[first] == of_page[second], first % 10 == second % 10, "{of_page:?}");
    }
    assert_eq!(groups.names[of_page[3].index()], "73, 63, 53 etc.");
    let traffic = |flow: &Flow<'_>| flow.states().map(|state| flow.visits(state)).sum::<u64>();
    assert_eq!(traffic(&groups.flow), traffic(&flow));
}
