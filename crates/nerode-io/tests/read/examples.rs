use nerode_io::examples::{LoadedExamples, read_or_assume_accepted};

use super::*;

fn examples(files: &Files) -> Result<LoadedExamples, String> {
    let read = read_or_assume_accepted(&files.paths, &files.options, None, Progress::NONE);
    read.map_err(|error| error.to_string())
}

#[test]
fn abbadingo_keeps_its_labels_and_lines_from_batch_to_batch() {
    let lines = "1 1 a\n\n0 0\n1 2 a b\n".repeat(300_000);
    let loaded = examples(&file("data", format!("900000 2\n{lines}"))).unwrap().examples;
    assert_eq!((loaded.len(), loaded.events()), (900_000, 900_000));
    let verdict = |index| loaded.labels(index).last().unwrap().accepted();
    assert!((0..loaded.len()).all(|index| verdict(index) == Some(index % 3 != 1)));
    assert!(loaded.describe(899_998).ends_with("line 1200000)"));
    assert!(examples(&file("data", "2 1\n1 0\n\n-1 1 a\n")).unwrap_err().contains("line 4"));
}

#[test]
fn without_labels_cases_go_on_across_files() {
    let table = frames::parquet(&frames::frame([&arrow_schema::DataType::Utf8; 3]));
    let files = file("a.csv", "case,event,time\n7,first,1\n").and("nameless", table);
    let loaded = examples(&files).unwrap().examples;
    assert_eq!(show(&loaded.into_corpus()), "first,home,pay; home");
}

#[test]
fn labels_are_never_passed_over() {
    for (text, words) in [
        (r#"{"symbols": [], "Next": [[]], "accept": [true]}"#, "\"Next\""),
        (r#"{"symbols": [], "next_symbols": [[]], "accept": [true]}"#, "\"next_symbols\""),
        (r#"{"symbols": [], "Accept": false}"#, "`accept`"),
        ("{\"symbols\": []}\n{\"symbols\": [], \"accept\": false}", "line 1"),
    ] {
        assert!(examples(&file("a.jsonl", text)).unwrap_err().contains(words), "{text}");
    }
}

#[test]
fn json_lines_come_back_as_they_were_written_at_any_number_of_threads() {
    let example = |line: usize| {
        let symbols: Vec<_> =
            (0..line % 4).map(|at| format!("s{}", scatter(line + at) % (1 + line / 99))).collect();
        let next = symbols.iter().map(|symbol| vec![symbol]).chain([vec![]]);
        let accept = (0..=symbols.len()).map(|length| length == symbols.len() || line % 3 == 1);
        let [next, accept]: [Value; 2] = [json!(next.collect::<Vec<_>>()), accept.collect()];
        format!("{}\n", json!({"symbols": symbols, "next": next, "accept": accept}))
    };
    let text: String = (0..40_000).map(example).collect();
    let files = file("a.jsonl", &text);
    let [one, four] =
        [1, 4].map(|threads| on_threads(threads, || examples(&files).unwrap().examples));
    let mut written = Vec::new();
    nerode_io::examples::write(&four, &mut written).unwrap();
    assert!(written == text.as_bytes() && one.alphabet() == four.alphabet());
    assert!(four.describe(39_999).ends_with("line 40000)"));
}
