use std::ops::ControlFlow;

use nerode::dfa::{Extraction, compile};
use nerode::extract::{
    Ending, ExtractOptions, Extracted, Listing, Method, QueryOptions, Truncation, extract,
};
use nerode::{Corpus, Progress, Step, Symbol};

use crate::{dyck, listing, random_dfa, teacher, walk};

fn with(queries: QueryOptions) -> ExtractOptions {
    ExtractOptions { queries, ..ExtractOptions::default() }
}

fn run(answer: impl Fn(&[&str]) -> Listing, options: &ExtractOptions) -> (Extracted, Extraction) {
    let found = extract(&mut teacher(answer), None, options, Progress::NONE).unwrap();
    let record = found.dfa.provenance.extraction.clone().unwrap();
    assert!(record.queries <= options.queries.max_queries.unwrap_or(20_000) as u64);
    (found, record)
}

#[test]
fn bounded_dyck_languages_are_exact_from_ten_samples_and_few_queries() {
    for (kinds, depth) in [(2, 4), (3, 3), (4, 3), (2, 7), (4, 4)] {
        let target = dyck(kinds, depth);
        for seed in 0..5 {
            let options = with(QueryOptions { samples: 10, seed, ..Default::default() });
            let options = ExtractOptions { test_samples: Some(0), ..options };
            let (found, record) = run(|prefix| walk(&target, prefix), &options);
            assert!(found.dfa.equivalent(&target).unwrap(), "({kinds}, {depth}), seed {seed}");
            assert_eq!((record.ending, record.samples), (Ending::Passed, 10));
            let allowed = 3 * target.learned_states() * 2 * kinds + found.examples.events();
            assert!(record.queries as usize <= allowed, "{} > {allowed}", record.queries);
        }
    }
}

#[test]
fn random_languages_are_exact_and_only_finite_ones_are_proved() {
    for seed in 0..100 {
        let target = random_dfa(3 + seed as usize % 20, seed % 3 == 0, seed);
        let (found, record) = run(|prefix| walk(&target, prefix), &ExtractOptions::default());
        assert!(found.dfa.equivalent(&target).unwrap() && record.complete, "seed {seed}");
        assert_eq!(record.error, Some(0.0));
        assert!(record.ending == Ending::Proved || seed % 3 != 0);
    }
    let (_, record) = run(|_| listing(&[("a", 1.0)], 1.0), &ExtractOptions::default());
    assert!(record.ending == Ending::Passed && record.error_bound > Some(0.0099));
}

#[test]
fn a_counter_that_samples_never_exhaust_is_not_taken_for_a_cycle() {
    for (word, most) in [("a", 40), ("ab", 15)] {
        let full = word.repeat(most);
        let answer = |prefix: &[&str]| match prefix.concat().contains(&full) {
            true => listing(&[], 1.0),
            false => listing(&[("a", 1.0), ("b", 1.0)], 1.0),
        };
        let (found, _) = run(answer, &ExtractOptions::default());
        assert_eq!(found.dfa.learned_states(), full.len() + 1, "{word}");
    }
}

fn unbounded_brackets(prefix: &[&str]) -> Listing {
    match 2 * prefix.iter().filter(|&&name| name == "(").count() - prefix.len() {
        0 => listing(&[("(", 1.0)], 1.0),
        _ => listing(&[("(", 1.0), (")", 2.0)], 0.0),
    }
}

#[test]
fn a_language_that_is_not_regular_ends_at_a_limit_with_a_good_model() {
    let options = with(QueryOptions { max_queries: Some(1500), ..Default::default() });
    let (_, record) = run(unbounded_brackets, &options);
    assert_eq!((record.ending, record.complete), (Ending::Budget, false));
    assert!(
        record.test_samples > 30 && record.error < Some(0.1) && record.error < record.error_bound
    );

    for max_length in [6, 7, 200] {
        let options = with(QueryOptions { max_length, ..Default::default() });
        let (_, record) = run(unbounded_brackets, &options);
        assert_eq!((record.ending, record.truncated > 0), (Ending::Length, max_length < 200));
    }
}

#[test]
fn every_budget_is_kept() {
    let target = dyck(2, 3);
    for method in [Method::Active, Method::Passive] {
        for budget in 1..150 {
            let options = with(QueryOptions { max_queries: Some(budget), ..Default::default() });
            let options = ExtractOptions { method, ..options };
            let (found, record) = run(|prefix| walk(&target, prefix), &options);
            assert!(
                !record.complete || found.dfa.equivalent(&target).unwrap(),
                "{method:?}, {budget}"
            );
        }
    }
}

#[test]
fn a_teacher_that_never_ends_is_not_called_complete() {
    let (found, record) = run(|_| listing(&[("a", 1.0)], 0.0), &ExtractOptions::default());
    assert_eq!((record.ending, found.dfa.learned_states()), (Ending::Endless, 0));
    assert_eq!((record.truncated, record.error), (record.samples, Some(1.0)));
}

#[test]
fn truncation_decides_the_language_and_the_end_competes() {
    let answer = |prefix: &[&str]| match prefix.last() {
        Some(&"b") => listing(&[("a", 0.01)], 0.99),
        _ => listing(&[("a", 0.6), ("b", 0.37), ("c", 0.02)], 0.01),
    };
    let truncation = Truncation { min_p: Some(0.1), ..Default::default() };
    let (found, _) = run(answer, &with(QueryOptions { truncation, ..Default::default() }));
    assert!(found.dfa.equivalent(&compile("a*b", None).unwrap()).unwrap());
}

#[test]
fn the_passive_method_labels_given_strings_even_if_rejected() {
    let target = compile("(ab)*", None).unwrap();
    let symbols = [0, 1, 0, 2, 1].map(Symbol).into();
    let strings =
        Corpus::from_parts(["a", "b", "z"].into_iter().collect(), symbols, vec![2, 5], None);
    let options = ExtractOptions { method: Method::Passive, ..Default::default() };
    let mut teacher = teacher(|prefix| walk(&target, prefix));
    let found = extract(&mut teacher, Some(&strings), &options, Progress::NONE).unwrap();
    assert!(found.dfa.equivalent(&target).unwrap());
    let allowed = |example| -> Vec<usize> {
        let labels = found.examples.labels(example).iter();
        labels.map(|&label| found.examples.next(label).unwrap().len()).collect()
    };
    assert_eq!((allowed(0), allowed(1)), (vec![1, 1, 1], vec![1, 1, 0, 0]));
    assert_eq!(found.examples.len(), 302);
}

#[test]
fn an_interruption_keeps_the_best_model_so_far() {
    let target = dyck(2, 8);
    let stop = |step: Step<'_>| match step.done {
        ..3000 => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    };
    let mut teacher = teacher(|prefix| walk(&target, prefix));
    let options = with(QueryOptions { samples: 30, ..Default::default() });
    let found = extract(&mut teacher, None, &options, Progress::new(&stop)).unwrap();
    assert!(found.dfa.accepts(["(0", "(1", ")1", ")0"]));
    let record = found.dfa.provenance.extraction.unwrap();
    assert_eq!((record.ending, record.error), (Ending::Interrupted, None));
}
