//! The model loader, and then every use of a model that loads.

use nerode::check::{CheckOptions, Checker};
use nerode::{Automaton, Corpus, Dfa, Progress, dfa, pdfa};
use nerode_io::Model;
use nerode_io::export::{ExportFormat, export};
use nerode_io::page::{Data, PageOptions, html};
use proptest::prelude::*;
use serde_json::{Value, json};

use super::mutation::{Edit, damage_json, damage_text, edits};

const PDFA: &str = include_str!("../../../../tests/fixtures/pdfa.json");
const GROUNDED: &str = include_str!("../../../../tests/fixtures/clark-thollard.json");
const LEARNED: &str = include_str!("../../../../tests/fixtures/learned.json");
const COMPILED: &str = include_str!("../../../../tests/fixtures/compiled.json");
const EXTRACTED: &str = include_str!("../../../../tests/fixtures/extracted.json");

const TABLE: &str = "visit_id,page,timestamp\n1,home,2031-01-02\n1,a,2031-01-03\n2,(,2031-01-02\n";

/// `fixture` with `value` under the key that `pointer` ends in.
fn with(fixture: &str, pointer: &str, value: Value) -> String {
    let mut model: Value = serde_json::from_str(fixture).unwrap();
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    model.pointer_mut(parent).unwrap()[key] = value;
    model.to_string()
}

fn load(json: &str) -> nerode_io::Result<Model> {
    Model::from_json(json, "model.json")
}

fn saved(model: &Model) -> String {
    let mut json = Vec::new();
    model.write_json(&mut json).unwrap();
    String::from_utf8(json).unwrap()
}

/// Whether all that was `given` is still there.
fn is_kept(given: &Value, saved: &Value) -> bool {
    let is_default =
        |value: &Value| [json!(null), json!(false), json!([]), json!({})].contains(value);
    match (given, saved) {
        (Value::Object(given), Value::Object(saved)) => given.iter().all(|(key, value)| {
            saved.get(key).map_or(is_default(value), |saved| is_kept(value, saved))
        }),
        (Value::Array(given), Value::Array(saved)) => {
            given.len() == saved.len() && given.iter().zip(saved).all(|(a, b)| is_kept(a, b))
        }
        (Value::Number(given), Value::Number(saved)) => given.as_f64() == saved.as_f64(),
        _ => given == saved,
    }
}

fn try_damaged(sound: &str, edits: &[Edit]) {
    load(sound).expect("it is sound before the damage");
    let as_json = damage_json(serde_json::from_str(sound).unwrap(), edits).to_string();
    for json in [as_json, damage_text(sound, edits)] {
        let model = match load(&json) {
            Ok(model) => model,
            Err(refusal) => {
                assert_printable(&refusal.to_string());
                continue;
            }
        };
        // Shown if a later step fails.
        println!("{json}");
        let again = saved(&model);
        assert_eq!(saved(&load(&again).unwrap()), again);
        let [mut given, kept] =
            [&json, &again].map(|json| serde_json::from_str::<Value>(json).unwrap());
        // These only describe a model, and may gain keys within a version.
        for notes in ["/training", "/provenance/training/holdout"] {
            if let Some((given, kept)) = given.pointer_mut(notes).zip(kept.pointer(notes)) {
                given.clone_from(kept);
            }
        }
        assert!(is_kept(&given, &kept), "it loaded as {again}");
        use_in_every_way(&model, &load(sound).unwrap());
    }
}

#[track_caller]
fn assert_printable(text: &str) {
    assert!(!text.contains('\u{1b}'), "{text:?}");
}

/// Refusals are fine here. Panics and hangs are not.
fn use_in_every_way(model: &Model, sound: &Model) {
    let automaton = &model.automaton;
    let visits = ["home search product", "product cart address pay", "", "a b", "( ) ?", "abé new"];
    let corpus: Corpus = visits.iter().map(|visit| visit.split_whitespace()).collect();
    match automaton {
        Automaton::Pdfa(model) => use_pdfa(model, &corpus),
        Automaton::Dfa(model) => use_dfa(model, &corpus),
    }
    for (false_alarm_rate, running) in [(0.001, false), (0.3, true)] {
        let mut checker =
            Checker::new(automaton, &CheckOptions { false_alarm_rate, running }).unwrap();
        for finding in checker.check(&corpus, Progress::NONE).unwrap() {
            assert_printable(&finding.to_string());
        }
        assert_printable(&checker.summary().to_string());
    }
    if let Ok(comparison) = automaton.compare(&sound.automaton, Progress::NONE) {
        assert_printable(&comparison.text("damaged", "sound"));
    }
    {
        use ExportFormat::*;
        for to in [Svg, Dot, Mermaid, Pnml, Sdfa, Prism, Gbnf, Lark, Regex, Openfst, OpenfstSymbols]
        {
            let _ = export(model, to, &Default::default());
        }
    }
    let data = Data::new(&corpus, &["visits.txt"]);
    let _ = html(automaton, Some(&data), &PageOptions::default(), Progress::NONE);

    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("a.csv", TABLE), ("a.txt", "home é\na 12\n")] {
        let paths = [folder.path().join(name)];
        std::fs::write(&paths[0], text).unwrap();
        let _ = nerode_io::read::read(
            &paths,
            &Default::default(),
            Some(&model.reading),
            Progress::NONE,
        );
    }
}

fn use_pdfa(model: &nerode::Pdfa, corpus: &Corpus) {
    assert!(model.log_probs(corpus).iter().all(|&score| score.is_finite() && score < 1e-9));
    let total: f64 =
        model.distribution(model.state_after(["home"])).map(|(_, chance)| chance).sum();
    assert!((total - 1.0).abs() < 1e-6, "the probabilities add up to {total}");
    model.summary();
    model.predict(["home", "new"]);
    model.evaluate(corpus, Progress::NONE).unwrap();
    let _ = pdfa::Sampler::new(model, 0).draw(0, drop);
    let _ = pdfa::Sampler::observed(model, 0).and_then(|sampler| sampler.draw(0, drop));
    use_dfa(&Dfa::observed(model), corpus);
}

fn use_dfa(model: &Dfa, corpus: &Corpus) {
    assert_printable(&model.summary().to_string());
    assert_printable(&model.predict(["a"]).to_string());
    model.accepts_each(corpus);
    if let Ok(mut sampler) = dfa::Sampler::new(model, None, 0) {
        let _ = model.evaluate(&sampler.examples(5), 0.05);
    }
}

proptest! {
    #![proptest_config(super::seeded())]

    #[test]
    fn a_pdfa(sound in prop::sample::select(&[PDFA, GROUNDED][..]), edits in edits()) {
        try_damaged(sound, &edits);
    }

    #[test]
    fn a_pdfa_with_every_setting(edits in edits()) {
        let reading = json!({
            "format": "log", "mistaken_for": "csv", "id": ["visit_id"], "event": ["page"],
            "time": ["timestamp"], "time_format": "ymd", "gap": "30m", "skip_incomplete": true,
            "pattern": "(?P<id>.)(?P<event>.*)", "keep_numbers": true, "keep_assets": true,
            "common_events": ["home"], "separator": ",",
        });
        let levels = json!([[[0, 500], [9, 20]], [[30, 9]], [[20, 2]], [[40, 3]], [[255, 1]], []]);
        let calibration = json!({"stride": 2, "levels": levels, "mixes": [0, 5, 9], "free_events": ["home"]});
        try_damaged(&with(&with(GROUNDED, "/reading", reading), "/calibration", calibration), &edits);
    }

    #[test]
    fn a_dfa(sound in prop::sample::select(&[LEARNED, COMPILED, EXTRACTED][..]), edits in edits()) {
        try_damaged(sound, &edits);
    }

    #[test]
    fn a_dfa_of_tokens(sound in prop::sample::select(&[LEARNED, COMPILED][..]), edits in edits()) {
        try_damaged(&with(sound, "/spellings", json!({"a": [195], "b": [169, 32]})), &edits);
    }
}

#[test]
fn a_model_is_saved_as_it_was_loaded() {
    for json in [PDFA, GROUNDED, LEARNED, COMPILED, EXTRACTED] {
        assert_eq!(saved(&load(json).unwrap()), json);
    }
}

#[test]
fn what_would_load_as_something_else_is_refused() {
    for (json, cause) in [
        (COMPILED.replace("provenance", "provenanse"), "provenanse"),
        (COMPILED.replace("over_characters", "over_character"), "over_character"),
        (PDFA.replace("\"event\"", "\"evend\""), "evend"),
        (PDFA.replace("levels", "levelz"), "levelz"),
        (with(PDFA, "/training/options/max_states", json!(0)), "max-states"),
        (with(PDFA, "/training/fit/estimate", json!("\u{1b}[2J")), "method"),
        (with(EXTRACTED, "/provenance/extraction/method", json!("\u{1b}[2J")), "method"),
        (with(PDFA, "/smoothing/\u{1b}[2J", json!(0)), "unknown field"),
    ] {
        let refusal = load(&json).unwrap_err().to_string();
        assert!(refusal.contains("damaged") && refusal.contains(cause), "{refusal}");
        assert_printable(&refusal);
    }
}
