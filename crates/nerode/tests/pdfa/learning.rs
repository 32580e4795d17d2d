//! What the learners find.

use std::ops::ControlFlow;

use nerode::learn::pdfa::{LearnOptions, Method, Tally, learn, size_curve};
use nerode::{Corpus, Error, Pdfa, Progress, StateId};
use proptest::prelude::*;

use crate::machines::{METHODS, Machine, learned, options, seeded};

fn recovered(machine: &Machine, sequences: usize, options: &LearnOptions) -> usize {
    (0..20)
        .filter(|&seed| machine.is_isomorphic(&learned(&machine.corpus(sequences, seed), options)))
        .count()
}

fn bits(pdfa: &Pdfa, corpus: &Corpus) -> f64 {
    pdfa.evaluate(corpus, Progress::NONE).unwrap().bits_per_event
}

fn has_cycle(pdfa: &Pdfa) -> bool {
    let learned = |state: &StateId| pdfa.smoothing().ground != Some(*state);
    let mut reached = vec![StateId::START];
    for _ in 0..pdfa.states().len() {
        reached = reached
            .iter()
            .flat_map(|&state| &pdfa.state(state).edges)
            .map(|edge| edge.target)
            .filter(learned)
            .collect();
        reached.sort();
        reached.dedup();
    }
    !reached.is_empty()
}

#[test]
fn the_default_recovers_the_slides_machines_from_few_sequences() {
    let options = LearnOptions::default();
    assert!(recovered(&Machine::reber(), 50, &options) >= 18);
    assert!(recovered(&Machine::three_strings(), 50, &options) >= 18);
    assert!(recovered(&Machine::maze(), 200, &options) >= 18);
}

#[test]
fn the_classical_methods_recover_them_from_more() {
    assert!(recovered(&Machine::reber(), 600, &options(Method::CastroGavalda)) >= 18);
    assert!(recovered(&Machine::three_strings(), 200, &options(Method::CastroGavalda)) >= 18);
    assert!(
        recovered(
            &Machine::reber(),
            2_000,
            &LearnOptions { delta: 0.001, ..options(Method::Alergia) }
        ) >= 18
    );
    assert!(
        recovered(
            &Machine::reber(),
            5_000,
            &LearnOptions { mu: Some(0.2), ..options(Method::ClarkThollard) }
        ) >= 18
    );
}

#[test]
fn clark_and_thollard_send_thin_steps_to_a_uniform_ground_state_and_admit_the_sample_is_small() {
    let pdfa = learned(
        &Machine::reber().corpus(100, 0),
        &LearnOptions { method: Method::ClarkThollard, ..LearnOptions::default() },
    );
    assert_eq!((pdfa.learned_states(), pdfa.smoothing().ground), (1, Some(StateId(1))));
    assert!(pdfa.distribution(StateId(1)).all(|(_, probability)| probability == 1.0 / 7.0));
    assert!(!pdfa.training.unwrap().guarantee.unwrap().met);
}

/// 100,000 sequences are learned from a sample and then counted in full.
#[test]
fn random_targets_are_found_and_the_estimate_of_fit_holds() {
    for (states, symbols, sequences) in [(30, 4, 20_000), (80, 300, 20_000), (40, 12, 100_000)] {
        let machine = Machine::random(states, symbols, 7);
        let corpus = machine.corpus(sequences, 0);
        let pdfa = learned(&corpus, &LearnOptions::default());
        assert!(machine.is_isomorphic(&pdfa), "{} states for {states}", pdfa.learned_states());
        assert_eq!((pdfa.sequences(), pdfa.events()), (sequences as u64, corpus.events() as u64));
        let unseen = machine.sequences(20_000, 1);
        let events: usize = unseen.iter().map(|sequence| sequence.len() + 1).sum();
        let truth = -unseen.iter().map(|sequence| machine.log_prob(sequence)).sum::<f64>()
            / events as f64
            / 2f64.ln();
        let measured = bits(&pdfa, &unseen.into_iter().collect());
        assert!((0.0..0.01).contains(&(measured - truth)), "{measured} against {truth}");
        let fit = pdfa.training.unwrap().fit;
        assert!(
            (fit.bits_per_event - measured).abs() < 0.02 && fit.chain_bits_per_event > measured
        );
    }
}

#[test]
fn noise_gives_one_state() {
    for symbols in [2, 20, 2_000] {
        let noise = Machine(vec![
            (0..symbols).map(|symbol| (symbol.to_string(), 0.9 / f64::from(symbols), 0)).collect(),
        ]);
        assert_eq!(
            learned(&noise.corpus(5_000, 0), &LearnOptions::default()).learned_states(),
            1,
            "{symbols} symbols"
        );
    }
}

#[test]
fn long_sequences_of_noise_give_one_state() {
    let noise = Machine(vec![(0..20).map(|symbol| (symbol.to_string(), 0.049_999, 0)).collect()]);
    for sequences in [1, 5, 30] {
        let pdfa = learned(&noise.corpus(sequences, 0), &LearnOptions::default());
        assert_eq!(pdfa.learned_states(), 1, "{sequences} sequences");
    }
}

#[test]
fn one_long_sequence_shows_its_structure() {
    let mut machine = Machine::reber();
    machine.0[5] = vec![("again".into(), 0.9999, 0)];
    let sequence = machine.sequences(20, 0).into_iter().max_by_key(Vec::len).unwrap();
    assert!(
        machine
            .is_isomorphic(&learned(&[sequence].into_iter().collect(), &LearnOptions::default()))
    );
}

#[test]
fn a_few_long_sequences_show_a_large_machine() {
    let mut machine = Machine::random(80, 12, 3);
    machine.0.iter_mut().for_each(|edges| edges[2].1 = 0.2998);
    assert!(machine.is_isomorphic(&learned(&machine.corpus(40, 0), &LearnOptions::default())));
}

#[test]
fn each_phase_of_long_sequences_is_found() {
    let mut machine = Machine(Vec::new());
    for phase in 0..3 {
        for mut edges in Machine::random(20, 8, phase as u64).0 {
            edges[2].1 = 0.299;
            edges.iter_mut().for_each(|edge| {
                *edge = (format!("{phase}{}", edge.0), edge.1, edge.2 + 20 * phase)
            });
            edges.extend((phase < 2).then(|| ("next".into(), 0.001, 20 * phase + 20)));
            machine.0.push(edges);
        }
    }
    let pdfa = learned(&machine.corpus(60, 0), &LearnOptions::default());
    let unseen = machine.sequences(60, 1);
    let events: usize = unseen.iter().map(|sequence| sequence.len() + 1).sum();
    let loss: f64 = unseen.iter().map(|one| machine.log_prob(one) - pdfa.log_prob(one)).sum();
    assert!(loss < 0.01 * events as f64, "{loss} nats in {events} events");
    assert_eq!(pdfa.learned_states(), 60);
}

/// Each of these has states that look alike for many events to come.
#[test]
fn differences_far_ahead_are_seen() {
    let edge = |event: &str, probability, target| (event.to_owned(), probability, target);
    let digit = |target| ["x", "y", "z"].map(|event| edge(event, 1.0 / 3.0, target)).to_vec();
    let fixed_width = (1..=20).map(digit).chain([vec![]]).collect();

    let mut remembering = vec![vec![edge("a", 0.5, 1), edge("b", 0.5, 10)]];
    for (first, last) in [(1, "A"), (10, "B")] {
        remembering.extend((first + 1..first + 9).map(digit).chain([vec![edge(last, 1.0, 19)]]));
    }
    remembering.push(vec![]);

    let attempt = |n: usize| {
        [
            vec![edge("send", 1.0, 2 * n + 1)],
            vec![edge("ok", 0.25, 17), edge("lost", 0.75, 2 * n + 2)],
        ]
    };
    let retrying = (0..8).flat_map(attempt).chain([vec![edge("abort", 1.0, 17)], vec![]]).collect();

    // Every run of four events occurs in several places.
    let events = "abaabbbaababbbbaaaabaabbbaabbabbaaaababb".matches(|_| true);
    let scripted = (1..)
        .zip(events)
        .map(|(next, event)| vec![edge(event, 1.0, next)])
        .chain([vec![]])
        .collect();

    for (case, states) in [fixed_width, remembering, retrying, scripted].into_iter().enumerate() {
        let machine = Machine(states);
        let pdfa = learned(&machine.corpus(5_000, 0), &LearnOptions::default());
        assert!(machine.is_isomorphic(&pdfa), "case {case} has {} states", pdfa.learned_states());
    }
}

/// An event that occurs once stands for those to come, so an id in a name does not derail scoring.
#[test]
fn an_unknown_event_goes_where_one_off_events_went() {
    let corpus: Corpus =
        (0..2_000).map(|id| ["search".into(), format!("item/{id}"), "buy".into()]).collect();
    let pdfa = learned(&corpus, &LearnOptions::default());
    assert!(pdfa.log_prob(["search", "item/new", "buy"]) > -1.0);
    assert!((0.001..0.5).contains(&pdfa.training.unwrap().fit.bits_per_event));
}

#[test]
fn order_and_threads_change_nothing() {
    let machine = Machine::random(60, 5, 1);
    let mut sequences = machine.sequences(1_500, 0);
    let first: Corpus = sequences.iter().collect();
    sequences.sort();
    let sorted: Corpus = sequences.iter().collect();
    for method in METHODS {
        let with = |corpus: &Corpus, threads: usize| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let pdfa = pool.install(|| learned(corpus, &options(method)));
            (pdfa.states().to_vec(), pdfa.smoothing().clone(), pdfa.training, pdfa.calibration)
        };
        assert!(with(&first, 1) == with(&sorted, 3), "{method}");
    }
}

/// The rare branch is nearest to the start, so the first states found are not the best ones.
#[test]
fn a_limit_keeps_the_states_that_matter() {
    let machine = Machine::new(&[
        &[("a", 0.5, 1), ("b", 0.5, 2)],
        &[("c", 0.52, 3), ("d", 0.48, 3)],
        &[("c", 0.42, 3), ("d", 0.58, 3)],
        &[("e", 0.5, 4)],
        &[("f", 1.0, 3)],
    ]);
    let (training, unseen) = (machine.corpus(20_000, 0), machine.corpus(5_000, 1));
    let free = learned(&training, &LearnOptions::default());
    let limited =
        learned(&training, &LearnOptions { max_states: Some(4), ..LearnOptions::default() });
    assert_eq!((free.learned_states(), limited.learned_states()), (5, 4));
    assert!(bits(&limited, &unseen) < bits(&free, &unseen) + 0.005);
}

#[test]
fn an_acyclic_target_is_found_as_it_is() {
    assert!(
        recovered(
            &Machine::three_strings(),
            100,
            &LearnOptions { acyclic: true, ..LearnOptions::default() }
        ) >= 18
    );
}

#[test]
fn the_size_curve_falls_to_the_true_size() {
    let curve =
        size_curve(&Machine::reber().corpus(2_000, 0), &LearnOptions::default(), Progress::NONE)
            .unwrap()
            .unwrap();
    assert_eq!(curve.points.iter().map(|point| point.states).collect::<Vec<_>>(), [1, 2, 3, 4, 6]);
    assert!(curve.points.is_sorted_by(|a, b| a.bits_per_event > b.bits_per_event));
    assert!(curve.points[4].bits_per_event < curve.chain_bits_per_event);
}

#[test]
fn tallies_of_parts_add_up_to_the_whole_and_take_in_new_events() {
    let machine = Machine::reber();
    let sequences = machine.sequences(400, 0);
    let pdfa = learned(&sequences.iter().collect(), &LearnOptions::default());
    let whole = sequences
        .chunks(150)
        .map(|part| Tally::new(&pdfa, &part.iter().collect()))
        .reduce(Tally::merge)
        .unwrap();
    assert_eq!(whole.apply(&pdfa).unwrap().states(), pdfa.states());
    let more = whole
        .merge(Tally::new(&pdfa, &[["T", "new", "X", "S"]].into_iter().collect()))
        .apply(&pdfa)
        .unwrap();
    assert_eq!(
        (more.sequences(), more.events(), more.alphabet().len()),
        (401, pdfa.events() + 4, 6)
    );
}

#[test]
fn learning_can_be_cancelled() {
    let stop = |_: nerode::Step<'_>| ControlFlow::Break(());
    assert!(matches!(
        learn(&Machine::reber().corpus(50, 0), &LearnOptions::default(), Progress::new(&stop)),
        Err(Error::Cancelled)
    ));
}

proptest! {
    #![proptest_config(seeded(300))]

    /// Whatever the options, the counts are those of walking the data through the model.
    #[test]
    fn every_model_respects_its_options_and_its_data(
        strings in prop::collection::vec(("[a-d]{0,9}", 1..60usize), 1..40),
        method in prop::sample::select(&METHODS[..]),
        max_states in prop::option::of(1..8usize),
        acyclic: bool,
    ) {
        let corpus: Corpus = strings.iter().flat_map(|(string, copies)| std::iter::repeat_n(string.matches(|_| true), *copies)).collect();
        let pdfa = learned(&corpus, &LearnOptions { max_states, acyclic, ..options(method) });
        prop_assert!(pdfa.learned_states() <= max_states.unwrap_or(usize::MAX));
        prop_assert!(!(acyclic && has_cycle(&pdfa)));
        let mut left = pdfa.states().to_vec();
        for sequence in corpus.sequences() {
            let mut state = StateId::START;
            for &symbol in sequence {
                let symbol = pdfa.alphabet().get(corpus.alphabet().name(symbol)).unwrap();
                let edge = left[state.index()].edges.iter_mut().find(|edge| edge.symbol == symbol).unwrap();
                edge.count -= 1;
                state = edge.target;
            }
            left[state.index()].ends -= 1;
        }
        prop_assert!(left.iter().all(|state| state.visits() == 0));
    }
}
