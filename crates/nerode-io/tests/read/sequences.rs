use std::io::Read;
use std::ops::ControlFlow;

use nerode_io::read::batches;
use nerode_io::read::source::Source;
use proptest::prelude::*;

use super::*;

#[test]
fn every_format_is_known_by_its_content_however_it_is_saved() {
    let formats = [
        "a b\nb\nb é a\n",
        "3 3\n2 a b\n1 b\n3 b é a\n",
        "3 3\n1 2 a b\n0 1 b\n1 3 b é a\n",
        "a -1 b -1 -2\nb -1 -2\nb -1 é -1 a -1 -2\n",
        "@CONVERTED_FROM_TEXT\n@ITEM=1=a\n@ITEM=2=b\n@ITEM=3=é\n1 -1 2 -1 -2\n# note\n2 -1 -2\n<0> 2 -1 <4> 3 -1 1 -2\n",
        "[\"a\", \"b\"]\n[\"b\"]\n[\"b\", \"\\u00e9\", \"a\"]\n",
        "{\"symbols\": [\"a\", \"b\"], \"accept\": []}\n{\"symbols\": [\"b\"]}\n{\"symbols\": [\"b\", \"é\", \"a\"]}\n",
    ];
    for text in formats {
        for saved in saved_forms(text) {
            assert_eq!(file("data", saved).shown(), "a,b; b; b,é,a", "{text}");
        }
    }
}

#[test]
fn empty_sequences_are_kept_where_the_format_can_write_them() {
    assert_eq!(file("data", "2 1\n0\n1 a\n").shown(), "; a");
    assert_eq!(file("data", "[]\n[7, 1.0, \"007\"]\n").shown(), "; 7,1.0,007");
    let mut flare = file("main.tok", "\n0 1\n\n");
    flare.paths = vec![flare.folder.path().to_owned()];
    assert_eq!(flare.shown(), "; 0,1; ");
}

#[test]
fn plain_lines_are_not_taken_for_something_else() {
    let texts = [
        "2 86\n3 28 58 61 64\n4 7\n1 32 45\n",
        "5 22\n",
        "1 1\n0\n1 0\n1 1\n0 0 1\n1 0\n",
        "[ [ ] ]\n[ ]\n[ ] [ ]\n",
        "{ } { }\n{ { } }\n",
        "home\tcart\nhome\tpay\n",
        "x = 1 ; y\nx = 2 ; z\n",
        "INFO WARN\nERROR INFO\n",
        "PAR1 PAR2\n",
        "user page\nuser event\n",
        "-1 1 -2\n2 2\n1 -1\n",
        "[ a , b ]\n[ a , [ b ] ]\n",
        "f(a,b) c\n(a,b) (c,d)\n",
        "<a> <b> </b> </a>\n<a> </a>\n",
        "x > 1 ; y\nx > 2 ; z\n",
        "a->b c->d\nb->a c->d\n",
        "well, this is a longer sentence\nand so, as it happens, is this one here\n",
    ];
    for text in texts {
        let expected: Corpus = text.lines().map(str::split_whitespace).collect();
        assert_eq!(file("data.txt", text).loaded().corpus, expected, "{text}");
    }
}

#[test]
fn a_damaged_counted_file_is_refused_and_never_read_as_lines() {
    file("data", "3 2\n1 a\n2 a b\n").fails(&["line 3", "promises 3 sequences", "cut off"]);
    file("data", "3 2\n1 a\n2 a b\n3 a").fails(&["line 4", "\"3\"", "1 event", "--format lines"]);
    file("data", "2 1\n1 a\n2 a b\n").fails(&["promises 1 symbol "]);
    file("data", "18446744073709551615 9\n1 a\n").fails(&["promises"]);
    file("data", "1 -1 2 -1 -2\n1 -1 2").fails(&["line 2", "-2"]);
    file("data", "a b\n").with(json!({"format": "pautomac"})).fails(&["line 1", "numbers of"]);
    file("data", "[\"a\"]\n[\"a\", ").fails(&["line 2", "cut off"]);
    file("data", "[\"a\", null]\n").fails(&["line 1", "null"]);
    file("data.json", "[\n [\"a\"]\n]\n").fails(&["line 1", "JSON Lines"]);
}

#[test]
fn a_model_remembers_how_plain_text_was_split() {
    let names = file("names", "ann\n  \nbo b\n").with(json!({"format": "chars"}));
    assert_eq!(names.shown(), "a,n,n; b,o, ,b");
    assert_eq!(file("more", "né\n").after(&names).shown(), "n,é");
    assert_eq!(file("more", "[\"ab\"]\n").after(&names).shown(), "ab");
    file("names", "ann\nbob\n").notes("--format chars");

    let lookalike = "1 2\n1 2\n1 3\n";
    let forced = file("data", lookalike).with(json!({"format": "lines"}));
    assert_eq!(file("more", lookalike).after(&forced).shown(), "1,2; 1,2; 1,3");
}

#[test]
fn commas_between_events_are_asked_about() {
    let text = "log in, pay\nlog in,search,pay,,\nhelp\n";
    file("data.txt", text).fails(&["--separator ','"]);
    file("data.csv", text).fails(&["--separator ','"]);
    let learned = file("data.csv", text).with(json!({"separator": ","}));
    assert_eq!(learned.shown(), "log in,pay; log in,search,pay; help");
    assert_eq!(file("more.csv", text).after(&learned).shown(), learned.shown());
    assert_eq!(file("more.txt", "search pay\n").after(&learned).shown(), "search,pay");
}

#[test]
fn other_ways_of_writing_a_list_are_never_split_at_spaces() {
    let lists = [
        ("'>'", ">", "log in > pay\nhelp\n"),
        ("'->'", "->", "log in -> pay\nhelp\n"),
        ("'→'", "→", "log in → pay\nhelp\n"),
        ("tab", "tab", "log in\tpay\nhelp\t\n"),
        ("';'", ";", "\"log in\";\"pay\"\n\"help\";\"\"\n"),
    ];
    for (typed, separator, text) in lists {
        file("data.txt", text).fails(&[&format!("--separator {typed}")]);
        let split = file("data.txt", text).with(json!({"separator": separator}));
        assert_eq!(split.shown(), "log in,pay; help", "{text}");
    }
    for text in ["a\nb\nc\na,b\n", "Pay (card),Ship\n", "Check the order for gaps,Ship\n", "a>b\n"]
    {
        file("data.txt", text).fails(&["--separator"]);
    }
    for text in ["['a', 'b']\n['a']\n", "[a, b]\n", "<a,b>\n<a>\n", "\"a b\"\n\"b c a\"\n"] {
        file("data.txt", text).fails(&["brackets or quotes", "--format lines"]);
    }
    let quoted = file("data.txt", "\"a,\"\"b\",5\" disk,\"c\n").with(json!({"separator": ","}));
    assert_eq!(quoted.loaded().corpus, [["a,\"b", "5\" disk", "\"c"]].into_iter().collect());
}

#[test]
fn what_joining_files_leaves_behind_is_no_event() {
    for (text, expected) in [("a b\n", "a,b; a,b"), ("[\"a\"]\n", "a; a")] {
        let joined = format!("\u{feff}{text}\u{feff}{text}\u{1a}");
        assert_eq!(file("data", joined).shown(), expected);
    }
}

#[test]
fn a_title_and_names_that_look_alike_are_pointed_out() {
    file("data", format!("All visits\n{}", "a b\n".repeat(30))).notes("\"All\", \"visits\"");
    assert!(file("data", "a b\n".repeat(30)).loaded().notes.is_empty());
    let numbered: String = (0..30).map(|id| format!("c{id}: a b\n")).collect();
    file("data", numbered).notes("if that is an id");
    for other in ["cafe\u{301} x", "café\u{a0}x", "Café x."] {
        file("data", format!("[\"café x\", \"{other}\"]")).notes("count as different events");
    }
    let labelled =
        "{\"symbols\": [\"a\"], \"accept\": true}\n{\"symbols\": [], \"accept\": false}\n";
    file("data", labelled).notes("labels are not used");
}

#[test]
fn files_are_joined_and_empty_input_is_an_error() {
    let files = file("a", "x y\n").and("b", "").and("c", "1 1\n1 y\n");
    assert_eq!(files.shown(), "x,y; y");
    files.notes("1 empty file");
    file("a", "").fails(&["empty"]);
    file("a", " \n\n").fails(&["empty"]);
    file("a", "x y\n").and("b.csv", "id,event\n1,x\n").fails(&["b.csv", "apart"]);
    file("a", "x y\n").with(json!({"gap": "30m"})).fails(&["--gap", "lines"]);
}

#[test]
fn another_encoding_is_named_as_the_cause() {
    let latin = file("data", b"a b\ncaf\xe9 a\n");
    latin.fails(&["line 2", "0xE9", "--encoding"]);
    let latin = latin.with(json!({"encoding": "latin-1"}));
    assert_eq!(latin.shown(), "a,b; café,a");
    file("more", b"th\xe9\n").after(&latin).fails(&["--encoding"]);
    for encoding in ["utf-8", "shift_jis"] {
        let wrong = file("data", b"a\ncaf\xe9\n").with(json!({"encoding": encoding}));
        wrong.fails(&["line 2", "--encoding"]);
    }
    assert_eq!(file("more", "thé\n").after(&latin).shown(), "thé");
    file("data", b"a\0 \0b\0\n\0").fails(&["utf-16le"]);
    file("data", "a\n").with(json!({"encoding": "klingon"})).fails(&["klingon"]);
    let packed = gzip("a b c\n".repeat(1000));
    file("data.gz", &packed[..packed.len() - 3]).fails(&["cut off"]);
}

fn many_lines() -> String {
    let line = |line: usize| {
        let word = |at| {
            format!(
                "{}{} ",
                "a-long-name-".repeat(at % 3),
                scatter(line * 9 + at) % (1 + line / 50)
            )
        };
        (0..=scatter(line) % 9).map(word).collect::<String>() + "\r\n"
    };
    (0..70_000).map(line).collect()
}

#[test]
fn threads_and_batches_change_nothing() {
    let text = many_lines();
    let expected: Corpus = text.lines().map(str::split_whitespace).collect();
    let files = file("data", &text);
    for threads in [1, 4] {
        assert!(on_threads(threads, || files.loaded().corpus) == expected);
    }
    let batches: Vec<_> =
        batches(&files.paths, &files.options, None, Progress::NONE).map(Result::unwrap).collect();
    assert_eq!(batches.len(), 2);
    assert_eq!(batches[1].id(0), (batches[0].corpus.len() + 1).to_string());
    assert!(
        format!("{}; {}", show(&batches[0].corpus), show(&batches[1].corpus)) == show(&expected)
    );
}

#[test]
fn the_first_error_is_the_one_reported() {
    let mut lines = vec!["3 a b c"; 400_000];
    (lines[0], lines[200_000], lines[300_000]) = ("399999 3", "4 a", "5 a");
    on_threads(4, || file("data", lines.join("\n")).fails(&["line 200001"]));
}

#[test]
fn reading_can_be_cancelled() {
    let files = file("data", "a b\n");
    let cancelled =
        read(&files.paths, &files.options, None, Progress::new(&|_| ControlFlow::Break(())));
    assert!(matches!(cancelled, Err(nerode_io::Error::Core(nerode::Error::Cancelled))));
}

#[cfg(target_os = "linux")]
#[test]
fn a_slow_pipe_is_answered_line_by_line() {
    use std::os::fd::AsRawFd;

    let (reader, mut writer) = std::io::pipe().unwrap();
    let paths = [PathBuf::from(format!("/dev/fd/{}", reader.as_raw_fd()))];
    let options = ReadOptions::default();
    let mut batches = batches(&paths, &options, None, Progress::NONE);
    for line in ["a", "b c", "d"] {
        writer.write_all(format!("{line}\n").as_bytes()).unwrap();
        assert_eq!(show(&batches.next().unwrap().unwrap().corpus), line.replace(' ', ","));
    }
    drop(writer);
    assert!(batches.next().is_none());
}

#[test]
fn an_endless_line_is_refused() {
    let mut source = Source::from_reader("endless", std::io::repeat(b'a'), None).unwrap();
    assert!(source.head().unwrap_err().to_string().contains("limit of 256 MB"));
    file("data", "a".repeat(2 << 20)).fails(&["limit of 1 MB"]);
}

#[test]
fn rare_events_are_pointed_out_folded_and_remembered() {
    let text: String = (0..200).map(|item| format!("home item/{item} pay\n")).collect();
    file("data", &text).notes("--fold-rare 5");
    let folded = file("data", &text).with(json!({"fold_rare": 5}));
    assert!(folded.shown().starts_with("home,(other),pay; home,(other),pay"));
    assert_eq!(file("more", "pay item/999\n").after(&folded).shown(), "pay,(other)");
}

/// Hands out a few bytes at a time, as a pipe may.
struct Trickle(std::io::Cursor<Vec<u8>>, usize);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let most = buffer.len().min(self.1);
        self.0.read(&mut buffer[..most])
    }
}

proptest! {
    #[test]
    fn words_are_split_as_the_standard_library_does(text in "z([ab]{0,70}[\\s&&[^\r]]?[ \t\né\u{a0}]{0,2}){0,20}") {
        let lines = text.lines().filter(|line| !line.trim().is_empty());
        let expected: Corpus = lines.map(str::split_whitespace).collect();
        prop_assert_eq!(file("data", &text).with(json!({"format": "lines"})).loaded().corpus, expected);
    }

    #[test]
    fn arrays_are_read_as_a_json_parser_does(
        text in r#"\[(("[aé,\\\]\t]{0,3}"|0|[0-9]{1,2})(,|, |,  | )?){0,3}\]? ?"#,
    ) {
        let read = file("a.jsonl", &text).read().ok().map(|loaded| loaded.corpus);
        let name = |item: &Value| item.as_str().map_or_else(|| item.to_string(), String::from);
        let items = serde_json::from_str::<Vec<Value>>(&text).ok();
        prop_assert_eq!(read, items.map(|items| [items.iter().map(name)].into_iter().collect()));
    }

    #[test]
    fn line_ends_may_fall_between_reads(text in "[aé\r\n]{0,40}", step in 1..5_usize) {
        let trickle = Trickle(std::io::Cursor::new(text.clone().into()), step);
        let mut lines = Vec::new();
        Source::from_reader("data", trickle, None).unwrap().for_each_line(Progress::NONE, |number, line| {
            lines.push((number, line.to_owned()));
            Ok(())
        }).unwrap();
        let unified = text.replace("\r\n", "\n").replace('\r', "\n");
        prop_assert_eq!(lines, (1..).zip(unified.lines().map(String::from)).collect::<Vec<_>>());
    }
}
