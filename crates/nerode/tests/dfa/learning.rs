//! Properties of every method.

use nerode::dfa::{Sampler, State, compile};
use nerode::learn::dfa::{LearnDfaOptions, Method, learn};
use nerode::sequences::examples::Examples;
use nerode::{Dfa, Progress};
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::support::*;

const GENERAL: [Method; 3] = [Method::Evidence, Method::StateMerge, Method::Exact];

/// Random texts, so many are rejected. By turns all, none or some have next-symbol labels.
fn random_texts(
    random: &mut Random,
    case: u64,
    letters: &str,
    most: usize,
    longest: usize,
) -> Vec<(String, bool)> {
    let share = [1.0, 0.0, 0.5][case as usize % 3];
    let count = random.random_range(1..=most);
    (0..count).map(|_| (random_text(random, letters, longest), random.random_bool(share))).collect()
}

#[test]
fn every_method_fits_every_label() {
    for case in 0..3000 {
        let random = &mut seeded(case);
        let letters = ["a", "ab", "ab", "abc", "dcba"][random.random_range(0..5)];
        let states = random.random_range(1..=7);
        let target = random_dfa(random, letters, states, 0.2);
        let texts = random_texts(random, case, letters, 20, 7);
        let examples = examples_of(&target, &texts);
        for method in GENERAL {
            let dfa = learned(&examples, method);
            assert!(fits(&dfa, &target, &texts), "case {case}, {method:?}");
            assert_eq!(dfa.evaluate(&examples, 0.05).unwrap().wrong, 0, "case {case}");
            let lower = dfa.provenance.training.as_ref().unwrap().lower_bound;
            assert!(lower <= target.minimize().learned_states(), "case {case}, {method:?}");
        }
    }
}

/// Only here are nodes below a candidate merged, which folds trees in both directions.
#[test]
fn evidence_fits_sparse_samples_of_accepted_examples() {
    for case in 0..150 {
        let random = &mut seeded(case);
        let (letters, states) =
            (["ab", "abcd", "abcdefgh"][case as usize % 3], random.random_range(10..120));
        let target = random_dfa(random, letters, states, 0.1);
        let Ok(mut sampler) = Sampler::new(&target, None, case) else { continue };
        let examples = sampler.examples(states * letters.len() / 3);
        let dfa = learned(&examples, Method::Evidence);
        assert_eq!(dfa.evaluate(&examples, 0.05).unwrap().wrong, 0, "case {case}");
    }
}

#[test]
fn acyclic_fits_every_label_of_a_language_of_one_length() {
    for case in 0..3000 {
        let random = &mut seeded(case);
        let length = random.random_range(0..=4);
        let all = compile(&format!(".{{{length}}}"), Some("abc")).unwrap();
        let target = random_dfa(random, "abc", 6, 0.2).intersection(&all).unwrap();
        let mut texts = random_texts(random, case, "abc", 30, length + 1);
        // Without an accepted string, the labels do not say what the length is.
        let Some(accepted) = target.shortest_accepted() else { continue };
        let accepted = accepted.iter().map(|&symbol| target.alphabet().name(symbol)).collect();
        texts.extend((case % 2 == 0).then_some((accepted, false)));
        let dfa = learned(&examples_of(&target, &texts), Method::Acyclic);
        assert!(fits(&dfa, &target, &texts), "case {case}");
    }
}

/// Every DFA over `ab` of up to three live states, smallest first.
fn all_small_dfas() -> Vec<Dfa> {
    let of_size = |size: usize| {
        let options = 2 * (size + 1).pow(2);
        (0..options.pow(size as u32)).map(move |code| {
            let state = |state| {
                let code = code / options.pow(state) % options;
                let targets =
                    [code / 2 % (size + 1), code / 2 / (size + 1)].into_iter().enumerate();
                let edges = targets.filter(|&(_, target)| target < size).map(|(s, to)| edge(s, to));
                State { accepting: code % 2 == 1, edges: edges.collect() }
            };
            Dfa::new(["a", "b"].into_iter().collect(), (0..size as u32).map(state).collect())
                .unwrap()
        })
    };
    let mut all: Vec<Dfa> =
        (1..=3).flat_map(of_size).filter(|dfa| *dfa == dfa.canonical()).collect();
    all.sort_by_key(Dfa::learned_states);
    all
}

#[test]
fn exact_agrees_with_exhaustive_search() {
    let all = all_small_dfas();
    let mut beaten = 0;
    for case in 0..900 {
        let random = &mut seeded(case);
        let target = random_dfa(random, "ab", 5, 0.1);
        let texts = random_texts(random, case, "ab", [3, 12, 6][case as usize % 3], 6);
        let examples = examples_of(&target, &texts);
        let smallest = all.iter().find(|dfa| fits(dfa, &target, &texts)).map(Dfa::learned_states);
        for method in GENERAL {
            let dfa = learned(&examples, method);
            let states = dfa.learned_states();
            let minimal = smallest.map_or(states > 3, |smallest| smallest == states);
            assert!(minimal || !dfa.provenance.proved_minimal, "case {case}, {method:?}");
            assert!(dfa.provenance.proved_minimal || method != Method::Exact, "case {case}");
            beaten += usize::from(!minimal);
        }
    }
    assert!(beaten > 20, "the greedy methods must fail sometimes, or this tests little");
}

/// Here the clique lies deep in the tree, which exhaustive search is too small for. Symbols in
/// another order lead the search another way, to the same size.
#[test]
fn exact_finds_one_size_whatever_the_symbols_are_called() {
    for case in 0..300 {
        let random = &mut seeded(case);
        let target = random_dfa(random, "abc", 9, 0.15);
        let texts = random_texts(random, case, "abc", [8, 40, 16][case as usize % 3], 9);
        let mirrored = Dfa::new(names("cba").into_iter().collect(), target.states().to_vec());
        let mirror = |text: &str| text.replace('a', "C").replace('c', "a").to_lowercase();
        let mirrored_texts: Vec<_> = texts.iter().map(|(text, all)| (mirror(text), *all)).collect();
        let dfa = learned(&examples_of(&target, &texts), Method::Exact);
        let twin = learned(&examples_of(&mirrored.unwrap(), &mirrored_texts), Method::Exact);
        assert!(fits(&dfa, &target, &texts) && dfa.provenance.proved_minimal, "case {case}");
        assert_eq!(dfa.learned_states(), twin.learned_states(), "case {case}");
        assert!(dfa.learned_states() <= target.minimize().learned_states(), "case {case}");
    }
}

#[test]
fn exact_returns_its_best_model_and_both_bounds_when_the_budget_runs_out() {
    let (mut examples, random) = (Examples::default(), &mut seeded(1));
    for text in all_texts("ab", 10).into_iter().step_by(7) {
        examples.push_verdict(names(&text), random.random_bool(0.5));
    }
    let options = LearnDfaOptions { method: Method::Exact, budget: 1, ..Default::default() };
    let dfa = learn(&examples, &options, Progress::NONE).unwrap();
    let training = dfa.provenance.training.as_ref().unwrap();
    assert!(training.out_of_budget && !dfa.provenance.proved_minimal);
    assert!(training.lower_bound > 3 && training.lower_bound < dfa.learned_states());
    assert_eq!(dfa.evaluate(&examples, 0.05).unwrap().wrong, 0);
}

#[test]
fn the_order_of_the_examples_leaves_no_trace() {
    for case in 0..60 {
        let random = &mut seeded(case);
        let target = random_dfa(random, "abc", 20, 0.1);
        let texts = random_texts(random, case, "abc", 60, 12);
        let (mut reversed, forward) =
            (Examples::new(["c", "b", "a"].into_iter().collect()), examples_of(&target, &texts));
        for (text, labelled) in texts.iter().rev() {
            match labelled {
                true => reversed.push_named(names(text), true_labels(&target, text)).unwrap(),
                false => reversed.push_verdict(names(text), target.accepts(names(text))),
            }
        }
        for method in [Method::Evidence, Method::StateMerge] {
            assert_eq!(learned(&forward, method), learned(&reversed, method), "case {case}");
        }
    }
}

#[test]
fn evidence_finds_a_large_random_target_at_any_number_of_threads() {
    let target = random_dfa(&mut seeded(3), "abcd", 200, 0.1).minimize();
    let examples = Sampler::new(&target, None, 0).unwrap().examples(20_000);
    let with_threads = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| learned(&examples, Method::Evidence))
    };
    let dfa = with_threads(1);
    // One rare edge is in no example, so the size is right before the language is.
    assert_eq!(dfa.learned_states(), target.learned_states());
    let fresh = Sampler::new(&target, None, 1).unwrap().examples(5000);
    assert!(dfa.evaluate(&fresh, 0.05).unwrap().nsp_error < 0.002);
    assert_eq!(dfa, with_threads(3));
}

/// The first attempt goes astray on some of these.
#[test]
fn evidence_finds_most_targets_from_sparse_strings_and_owns_up_to_the_rest() {
    let (texts, mut solved) = (all_texts("ab", 15), 0);
    for case in 0..10 {
        let random = &mut seeded(case);
        let target = random_dfa(random, "ab", 80, 0.0);
        let mut draw = |count| {
            let drawn = texts.sample(random, count).map(|text| (text.clone(), false));
            examples_of(&target, &drawn.collect::<Vec<_>>())
        };
        let dfa = learned(&draw(2500), Method::Evidence);
        let error = dfa.evaluate(&draw(1000), 0.05).unwrap().nsp_error;
        let doubtful = dfa.provenance.training.unwrap().doubtful;
        assert!(if doubtful { error > 0.02 } else { error < 0.2 }, "case {case}: {error}");
        solved += usize::from(error < 0.02);
    }
    assert!(solved >= 8, "{solved}");
}

#[test]
fn evidence_finds_nested_brackets_from_few_examples() {
    let pattern = (0..4).fold(String::new(), |inner, _| format!("(a{inner}b|c{inner}d)*"));
    let target = compile(&pattern, None).unwrap();
    let examples = Sampler::new(&target, None, 0).unwrap().examples(100);
    assert!(learned(&examples, Method::Evidence).equivalent(&target).unwrap());
}

#[test]
fn a_string_of_a_million_symbols_overflows_no_stack() {
    const LENGTH: usize = 1_000_000;
    let text = || ["a", "b"].into_iter().cycle().take(LENGTH);
    let mut cyclic = Examples::default();
    cyclic.push_named(text(), text().chain(["a"]).map(|next| ([next], next == "a"))).unwrap();
    for method in GENERAL {
        assert_eq!(learned(&cyclic, method).learned_states(), 2);
    }
    let mut single = Examples::default();
    let labels = text().map(|next| (Some(next), false)).chain([(None, true)]);
    single.push_named(text(), labels).unwrap();
    let chain = learned(&single, Method::Acyclic);
    assert_eq!(chain.minimize().learned_states(), LENGTH + 1);
    let difference = chain.difference(&machine("a", "-")).unwrap();
    assert_eq!(difference.only_first.unwrap().len(), LENGTH);
}

#[test]
fn fifty_thousand_tokens_work() {
    let tokens: Vec<String> = (0..50_000).map(|token| format!("t{token}")).collect();
    let mut examples = Examples::default();
    let all: Vec<_> = tokens.iter().map(|token| examples.intern(token)).collect();
    let open = examples.label(all.iter().copied(), true);
    let closing = examples.label([all[0]], false);
    for &token in &all[..20_000] {
        examples.push(&[token, all[0]], &[open, closing, open]).unwrap();
    }
    for method in GENERAL {
        let dfa = learned(&examples, method);
        assert_eq!((dfa.learned_states(), dfa.summary().guessed_edges), (2, 30_000));
    }
    assert!(learned(&examples, Method::Evidence).accepts(["t49999", "t0"]));
}
