//! A model is one proper distribution, and what is computed from it agrees with brute force.

use std::collections::HashMap;

use nerode::learn::pdfa::LearnOptions;
use nerode::pdfa::{Edge, Estimator, Next, Norm, Sampler, Smoothing, State};
use nerode::{Corpus, Pdfa, Progress, StateId, Symbol};
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::machines::{METHODS, Machine, learned, options, seeded};

/// Small models over `a` and `b` that end so readily that long strings hardly matter.
fn small_models() -> impl Strategy<Value = Pdfa> {
    let state = (prop::array::uniform2((0..4u64, 0..4u32)), 20..60u64);
    (prop::collection::vec(state, 2..5), 0.1..3.0f64, 0.0..0.9f64, 0.1..3.0f64).prop_map(
        |(rows, strength, discount, spread)| {
            let size = rows.len() as u32;
            let edge = |(symbol, (count, target)): (u32, (u64, u32))| Edge {
                symbol: Symbol(symbol),
                target: StateId(target % size),
                count,
            };
            let state = |(edges, ends): ([_; 2], u64)| State {
                edges: (0..).zip(edges).map(edge).filter(|edge| edge.count > 0).collect(),
                ends,
            };
            let smoothing = Smoothing {
                estimator: Estimator::Interpolated { strength, discount, spread },
                ground: None,
            };
            Pdfa::new(
                ["a", "b"].into_iter().collect(),
                rows.into_iter().map(state).collect(),
                smoothing,
            )
            .unwrap()
        },
    )
}

/// Every string of up to nine events, the unknown one among them, as its length and its
/// probabilities from `state`: as a prefix, and whole.
fn strings(pdfa: &Pdfa, state: StateId) -> Vec<(usize, f64, f64)> {
    let (mut strings, mut level) = (Vec::new(), vec![(state, 1.0)]);
    for length in 0..10 {
        strings.extend(
            level.iter().map(|&(state, prefix)| {
                (length, prefix, prefix * pdfa.probability(state, Next::End))
            }),
        );
        let events = [Some(Symbol(0)), Some(Symbol(1)), None];
        let extend = |&(state, prefix): &(StateId, f64)| {
            events.map(|event| {
                (pdfa.step(state, event), prefix * pdfa.probability(state, event.into()))
            })
        };
        level = level.iter().flat_map(extend).collect();
    }
    strings
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn sums_and_averages_agree_with_enumeration(pdfa in small_models()) {
        let (strings, summary) = (strings(&pdfa, StateId::START), pdfa.summary());
        let sum = |term: fn(usize, f64) -> f64| strings.iter().map(|&(length, _, whole)| term(length, whole)).sum::<f64>();
        prop_assert!((sum(|_, p| p) - 1.0).abs() < 1e-5);
        prop_assert!((sum(|length, p| length as f64 * p) - summary.expected_length).abs() < 1e-4);
        prop_assert!((sum(|_, p| -p * p.log2()) - summary.entropy_per_sequence).abs() < 1e-3);
    }

    #[test]
    fn distinguishability_agrees_with_enumeration(pdfa in small_models()) {
        let all: Vec<_> = (0..pdfa.states().len()).map(|state| strings(&pdfa, StateId::new(state))).collect();
        for norm in [Norm::Strings, Norm::Prefixes] {
            let gap = |(a, b): (&(usize, f64, f64), &(usize, f64, f64))| (a.2 - b.2).abs().max(if norm == Norm::Prefixes { (a.1 - b.1).abs() } else { 0.0 });
            let pairs = (0..all.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
            let expected = pairs.map(|(a, b)| all[a].iter().zip(&all[b]).map(gap).fold(0.0, f64::max)).fold(1.0, f64::min);
            let found = pdfa.distinguishability(norm).unwrap();
            prop_assert!(found.exact && (found.value - expected).abs() < 1e-7, "{found:?} against {expected}");
        }
    }
}

#[test]
fn every_state_of_every_method_has_a_proper_distribution() {
    for corpus in [
        Machine::reber().corpus(300, 0),
        Machine::random(40, 400, 0).corpus(500, 0),
        [[""; 0]].into_iter().collect(),
    ] {
        for pdfa in METHODS.map(|method| learned(&corpus, &options(method))) {
            for state in (0..pdfa.states().len()).map(StateId::new) {
                assert!(
                    pdfa.distribution(state).all(|(next, p)| p > 0.0
                        && (p / pdfa.probability(state, next) - 1.0).abs() < 1e-9)
                );
                assert!((pdfa.distribution(state).map(|(_, p)| p).sum::<f64>() - 1.0).abs() < 1e-9);
            }
        }
    }
}

/// From eight sequences much is smoothed, so unseen steps and unknown events are drawn too.
#[test]
fn samples_match_scores_and_predictions() {
    let smoothing = Smoothing {
        estimator: Estimator::Interpolated { strength: 2.0, discount: 0.3, spread: 1.0 },
        ground: None,
    };
    let counted = learned(&Machine::three_strings().corpus(8, 0), &LearnOptions::default());
    let pdfa = Pdfa::new(counted.alphabet().clone(), counted.states().to_vec(), smoothing).unwrap();
    let (mut sampler, unknown, draws) = (Sampler::new(&pdfa, 0), pdfa.unknown_name(), 300_000);
    let mut counts: HashMap<Vec<&str>, f64> = HashMap::new();
    for _ in 0..draws {
        let name = |event: Option<Symbol>| {
            event.map_or(unknown.as_str(), |symbol| pdfa.alphabet().name(symbol))
        };
        *counts.entry(sampler.sequence().map(name).collect()).or_default() += 1.0;
    }
    counts.retain(|_, count| *count >= 50.0);
    assert!(
        counts.len() > 30 && counts.keys().any(|sequence| sequence.contains(&unknown.as_str()))
    );
    for (sequence, count) in counts {
        let expected = pdfa.log_prob(&sequence).exp() * f64::from(draws);
        assert!(
            (count - expected).abs() < 5.0 * expected.sqrt(),
            "{sequence:?}: {count} against {expected}"
        );
        let step = |at: usize| {
            let prediction = pdfa.predict(&sequence[..at]);
            let of = |event: &&str| {
                prediction
                    .next
                    .iter()
                    .find(|next| next.event == *event)
                    .map_or(prediction.unknown, |next| next.probability)
            };
            sequence.get(at).map_or(prediction.end, of).ln()
        };
        assert!(
            ((0..=sequence.len()).map(step).sum::<f64>() - pdfa.log_prob(&sequence)).abs() < 1e-9
        );
    }
}

#[test]
fn observed_samples_stay_in_the_language() {
    let pdfa = learned(&Machine::three_strings().corpus(50, 0), &LearnOptions::default());
    let mut sampler = Sampler::observed(&pdfa, 0).unwrap();
    for _ in 0..20_000 {
        let string: String =
            sampler.sequence().map(|event| pdfa.alphabet().name(event.unwrap())).collect();
        assert!(["abb", "aaa", "bba"].contains(&string.as_str()));
    }
}

#[test]
fn an_unknown_event_costs_a_fixed_amount_and_long_sequences_do_not_underflow() {
    let pdfa = learned(&Machine::reber().corpus(5_000, 0), &LearnOptions::default());
    let cost = |loops: usize| {
        let rest = || std::iter::repeat_n("S", loops).chain(["X", "S"]);
        pdfa.log_prob(["T"].into_iter().chain(rest()))
            - pdfa.log_prob(["T", "never seen"].into_iter().chain(rest()))
    };
    assert!(cost(0) > 5.0 && (cost(0) - cost(100_000)).abs() < 1e-6);
    assert!((pdfa.summary().expected_length - 7.583).abs() < 0.2);
}

#[test]
fn the_l1_distance_tells_a_right_model_from_a_wrong_one() {
    let corpus: Corpus = Machine::reber().corpus(20_000, 0);
    let right =
        learned(&corpus, &LearnOptions::default()).evaluate(&corpus, Progress::NONE).unwrap();
    assert!((right.l1_model.unwrap() - right.l1_halves.unwrap()).abs() < 0.03);
    let wrong = learned(&Machine::three_strings().corpus(500, 0), &LearnOptions::default())
        .evaluate(&corpus, Progress::NONE)
        .unwrap();
    assert!(
        wrong.l1_model.unwrap() > 1.99
            && wrong.l1_halves == right.l1_halves
            && wrong.unknown_events == corpus.events()
    );
}

#[test]
fn a_corpus_is_scored_as_its_sequences_are_one_by_one() {
    // So many states and events that steps compete for the slots of the walker's cache.
    let (size, mut random) = (700, Xoshiro256PlusPlus::seed_from_u64(0));
    let mut state = || {
        let edge = |symbol| Edge {
            symbol: Symbol(symbol),
            target: StateId(random.random_range(0..size)),
            count: random.random_range(1..9),
        };
        State { edges: (0..size).step_by(7).map(edge).collect(), ends: 3 }
    };
    let states = (0..size).map(|_| state()).collect();
    let alphabet = (0..size).map(|event| event.to_string()).collect();
    let pdfa = Pdfa::new(alphabet, states, Smoothing::default()).unwrap();
    let scorer = pdfa.scorer();
    for (count, longest) in [(0, 0), (3, 0), (1, 5), (30_000, 12), (5, 40_000), (999, 1)] {
        let mut sequence = || -> Vec<String> {
            let length = random.random_range(0..=longest);
            (0..length).map(|_| random.random_range(0..size + 9).to_string()).collect()
        };
        let sequences: Vec<_> = (0..count).map(|_| sequence()).collect();
        let one_by_one: Vec<f64> = sequences.iter().map(|events| pdfa.log_prob(events)).collect();
        assert!(scorer(&sequences.iter().collect()) == one_by_one, "{count} of up to {longest}");
    }
}

#[test]
fn unknown_events_are_not_taken_for_one_and_the_same() {
    let orders = |numbers: std::ops::Range<u32>| -> Corpus {
        numbers.map(|number| ["open".to_owned(), format!("order {number}")]).collect()
    };
    let pdfa = learned(&orders(0..1_024), &LearnOptions::default());
    let fit = pdfa.evaluate(&orders(1_024..2_048), Progress::NONE).unwrap();
    assert!((fit.named_bits_per_event - fit.bits_per_event - 10.0 / 3.0).abs() < 1e-9);
    assert_eq!(fit.l1_model, Some(2.0));
}
