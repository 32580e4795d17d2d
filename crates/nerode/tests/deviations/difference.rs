use nerode::explain::difference::{Change, Difference, difference};
use nerode::pdfa::{Edge, Next, Smoothing, State};
use nerode::{Pdfa, Progress, StateId, Symbol};
use rand::RngExt;

use super::{Machine, learned, random};

fn compared(first: &Pdfa, second: &Pdfa) -> Difference {
    difference(first, second, Progress::NONE).unwrap()
}

/// A model with `edges` edges a state, which ends with about the given odds against an edge.
fn random_model(names: &[String], states: u32, edges: usize, ends: u64, seed: u64) -> Pdfa {
    let mut random = random(seed);
    let mut state = || {
        let first = random.random_range(0..=names.len() - edges);
        let edge = |symbol| Edge {
            symbol: Symbol::new(symbol),
            target: StateId(random.random_range(0..states)),
            count: random.random_range(1..100),
        };
        State { edges: (first..first + edges).map(edge).collect(), ends: ends * 50 }
    };
    Pdfa::new(names.iter().collect(), (0..states).map(|_| state()).collect(), Smoothing::default())
        .unwrap()
}

/// The divergence in bits by its definition, over every sequence of up to `longest` events.
fn summed(first: &Pdfa, second: &Pdfa, prefix: &mut Vec<&'static str>, longest: usize) -> f64 {
    let (own, other) = (first.log_prob(&*prefix), second.log_prob(&*prefix));
    let mut sum = own.exp() * (own - other) / 2f64.ln();
    for event in ["a", "b", "unknown"].into_iter().take(if prefix.len() < longest { 3 } else { 0 })
    {
        prefix.push(event);
        sum += summed(first, second, prefix, longest);
        prefix.pop();
    }
    sum
}

#[test]
fn the_divergence_is_the_sum_over_all_sequences() {
    let names = ["a", "b"].map(String::from);
    for seed in 0..5 {
        let (first, second) =
            (random_model(&names, 3, 2, 20, seed), random_model(&names, 4, 1, 20, seed + 9));
        let found = compared(&first, &second);
        for (found, truth) in [
            (found.first_to_second, summed(&first, &second, &mut Vec::new(), 9)),
            (found.second_to_first, summed(&second, &first, &mut Vec::new(), 9)),
        ] {
            assert_eq!(found.standard_error, None);
            assert!(
                (found.bits_per_sequence / truth - 1.0).abs() < 1e-5,
                "{found:?} against {truth}"
            );
        }
        assert_eq!(compared(&first, &first).first_to_second.bits_per_sequence, 0.0);
    }
}

#[test]
fn a_product_too_large_to_solve_is_sampled_within_its_error() {
    let names: Vec<String> = (0..12).map(|event| event.to_string()).collect();
    let (first, second) =
        (random_model(&names, 900, 12, 2, 1), random_model(&names, 900, 12, 2, 2));
    let found = compared(&first, &second).first_to_second;
    // An independent walk, by the models' public distributions.
    let (mut random, mut states, mut sum) = (random(3), [StateId::START; 2], 0.0);
    let steps = 300_000;
    for _ in 0..steps {
        let mut draw = random.random::<f64>();
        let passed = |&(_, chance): &(Next, f64)| {
            draw -= chance;
            draw < 0.0
        };
        let (next, chance) = first.distribution(states[0]).find(passed).unwrap();
        sum += (chance / second.probability(states[1], next)).log2();
        states = match next {
            Next::Event(symbol) => {
                [first.step(states[0], Some(symbol)), second.step(states[1], Some(symbol))]
            }
            Next::End => [StateId::START; 2],
            Next::Unknown => states,
        };
    }
    assert!(found.standard_error.unwrap() < 0.002);
    assert!((found.bits_per_event - sum / f64::from(steps)).abs() < 0.01, "{found:?}");
}

#[test]
fn two_samples_of_one_source_show_no_change() {
    let machine = Machine::protocol();
    for (seed, sizes) in (0..).zip([[30, 30], [300, 300], [50, 20_000], [20_000, 20_000]]) {
        let found = compared(
            &learned(&machine.sample(sizes[0], seed)),
            &learned(&machine.sample(sizes[1], seed + 10)),
        );
        assert!(!found.differs, "{found}");
    }
}

#[test]
fn a_planted_change_is_the_only_one() {
    let mut changed = Machine::protocol();
    changed.0[8] = vec![("commit", 3, 6), ("abort", 3, 4)];
    let found = compared(
        &learned(&Machine::protocol().sample(3_000, 1)),
        &learned(&changed.sample(3_000, 2)),
    );
    let [change] = &found.changes[..] else { panic!("{found}") };
    let shift = &change.shifts[0];
    assert_eq!((&*change.situation, shift.event.as_deref()), ("after send", Some("commit")));
    assert!((shift.from - 0.8).abs() < 0.03 && (shift.to - 0.6).abs() < 0.03);
    assert!(change.visits.iter().all(|&visits| visits.abs_diff(3_600) < 300));
}

#[test]
fn a_new_event_is_reported_where_it_appears() {
    let mut changed = Machine::protocol();
    changed.0[1].push(("resume", 3, 1));
    let found = compared(
        &learned(&Machine::protocol().sample(1_000, 1)),
        &learned(&changed.sample(1_000, 2)),
    );
    assert!(found.changes[0].to_string().contains("resume rose from 0% to "), "{found}");
    assert!(
        found.first_to_second.bits_per_event > 0.0 && found.second_to_first.bits_per_event > 0.0
    );
}

#[test]
fn a_model_that_pools_histories_is_no_change() {
    let sequences = Machine::protocol().sample(5_000, 1);
    let options = nerode::learn::pdfa::LearnOptions { max_states: Some(5), ..Default::default() };
    let small =
        nerode::learn::pdfa::learn(&sequences.iter().collect(), &options, Progress::NONE).unwrap();
    let found = compared(&small, &learned(&sequences));
    assert!(!found.differs && found.second_to_first.bits_per_event > 0.1, "{found}");
}

#[test]
fn history_that_has_begun_to_matter_is_a_change() {
    let shop = |after_cart, after_list: u32| {
        let machine = Machine(vec![
            vec![("cart", 1, 1), ("list", 2, 1)],
            vec![("address", 3, 1)],
            vec![("address", 4, 1)],
            vec![("pay", 5, after_cart), ("leave", 5, 100 - after_cart)],
            vec![("pay", 5, after_list), ("leave", 5, 100 - after_list)],
            vec![],
        ]);
        learned(&machine.sample(10_000, (after_cart + after_list).into()))
    };
    // In the second case, the share that pays after any address stays as it was.
    for after_list in [61, 88] {
        let found = compared(&shop(61, 61), &shop(34, after_list));
        let at_cart = |change: &&Change| change.situation.contains("cart");
        let change = found.changes.iter().find(at_cart).unwrap_or_else(|| panic!("{found}"));
        assert!((change.shifts[0].to - 0.34).abs() < 0.02, "{found}");
        assert_eq!(found.changes.len(), if after_list == 61 { 1 } else { 2 }, "{found}");
    }
}

#[test]
fn models_with_few_events_in_common_differ() {
    let of = |sequence: &[&'static str], copies| learned(&vec![sequence.to_vec(); copies]);
    let renamed = compared(&of(&["home", "cart", "pay"], 100), &of(&["index", "cart", "pay"], 100));
    assert!(renamed.changes[0].to_string().starts_with("at the start: home fell from 100% to 0%"));
    // These come back to their starts, so not even their first events can be told.
    for (rounds, copies) in [(5_000, 1), (40, 200)] {
        let cycle = |pair: [&'static str; 2]| {
            learned(&(0..copies).map(|copy| pair.repeat(rounds + copy % 50)).collect::<Vec<_>>())
        };
        let found = compared(&cycle(["a", "b"]), &cycle(["c", "d"]));
        assert!(found.differs, "{found}");
    }
}
