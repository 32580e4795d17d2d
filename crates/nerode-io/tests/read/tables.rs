use proptest::prelude::*;

use super::*;

const CLEAN: &str = "case,activity,time\n1,pay,3\n2,café,1\n1,home page,2\n";
const EXPECTED: &str = "1=home page,pay; 2=café";

#[test]
fn awkward_spellings_give_the_clean_result() {
    let quoted: String =
        CLEAN.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\",\""))).collect();
    let spellings = [
        CLEAN.to_owned(),
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', ", "),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace('\n', ",\n").replacen(",\n", "\n", 1),
        CLEAN.replacen('\n', ",\n", 1),
        quoted.replace(',', ", "),
        quoted,
        CLEAN.replace("case,activity,time", " Case ID ,EVENT_NAME,Time Stamp"),
        format!("Export of 31 January, all cases\n\n{CLEAN}"),
        format!("Export,,\n,,\n{CLEAN},,\n,,\n"),
        format!("sep=;\n{}", CLEAN.replace(',', ";")),
        CLEAN.replace("2,café", "case,activity,time\n\n2,café"),
        CLEAN.replace("2,café", "\u{feff}\"Case\",Activity,TIME\n2,café"),
        CLEAN.replacen('\n', "\n----,--------,----\n", 1),
        format!("{CLEAN}Total,,6\n"),
        format!("{CLEAN}Grand Total,3,6\n"),
        "note,time,activity,case\n\"a, \"\"b\"\"\n2,x,9\",3,pay,1\n5\" disk,1,café,2\n,2,home page,1\n".to_owned(),
        "{\"case\": 1, \"activity\": \"pay\", \"time\": 3}\n{\"time\": 1, \"case\": \"2\", \"activity\": \"caf\\u00e9\", \"tags\": [1]}\n{\"case\": 1, \"activity\": \"home page\", \"time\": 2.5}\n".to_owned(),
    ];
    for text in spellings {
        let ending = if text.starts_with('{') { "jsonl" } else { "csv" };
        for saved in saved_forms(&text) {
            assert_eq!(file(&format!("events.{ending}"), &saved).shown(), EXPECTED, "{text}");
            assert_eq!(file("nameless", &saved).shown(), EXPECTED, "{text}");
        }
    }
}

#[test]
fn a_table_with_white_space_is_never_read_as_sequences() {
    let spaced = "case_id activity\n1 a\n1 b\n2\n";
    file("nameless", spaced).fails(&["table with spaces", "--format lines"]);
    file("nameless", spaced.replace(' ', "\t")).fails(&["line 4", "1 cell"]);
}

#[test]
fn values_are_text() {
    let values = ["NA", "null", "007", "7", "1.0"];
    let rows: String = values.iter().map(|value| format!("{value},{value}\n")).collect();
    assert_eq!(
        file("a.csv", format!("id,event\n{rows}")).shown(),
        "NA=NA; null=null; 007=007; 7=7; 1.0=1.0"
    );
    file("a.csv", "id,event\n1,pay\n1,PAY\n").notes("differ only in case");
}

#[test]
fn empty_values_are_refused_or_counted() {
    for (row, role) in [(",a,1", "id"), ("1, ,1", "event"), ("1,a,", "time")] {
        let files = file("a.csv", format!("id,event,time\n1,b,2\n{row}\n"));
        files.fails(&["line 3", &format!("the {role} "), "--skip-incomplete"]);
        let files = files.with(json!({"skip_incomplete": true}));
        assert_eq!(files.shown(), "1=b");
        files.notes("left out 1 row");
    }
    file("a.jsonl", "{\"id\": 1, \"event\": \"a\"}\n{\"id\": null, \"event\": \"a\"}\n")
        .fails(&["line 2", "empty"]);
    file("a.jsonl", "{\"id\": 1, \"event\": \"a\"}\n{\"id\": 1}\n").fails(&["line 2", "empty"]);
    file("a.csv", "id,event\n").fails(&["no events"]);
}

#[test]
fn columns_are_chosen_or_asked_for() {
    let two_ids = file("a.csv", "user_id,Session ID,event\nu,1,a\nu,2,b\n");
    two_ids.fails(&["--id user_id or --id 'Session ID'", "\"event\""]);
    assert_eq!(two_ids.with(json!({"id": "session_id"})).shown(), "1=a; 2=b");
    file("a.csv", "who,what\n1,a\n").fails(&["--id COLUMN", "--event COLUMN", "\"who\", \"what\""]);
    file("nameless", "who,what\n1,a\n").fails(&["--id COLUMN", "--format lines"]);
    file("a.csv", CLEAN).with(json!({"event": "verb"})).fails(&["no column \"verb\""]);
    file("a.csv", "case,event,event\n1,a,b\n").fails(&["could each be the event", "rename one"]);
    file("a.csv", "who,what\nuser,page\n1,a\n").fails(&["\"who\""]);
    file("a.csv", ",who,what\n0,user,page\n1,a,b\n").fails(&["\"who\""]);
    file("a.csv", "id,event,\n1,a\n1,b,2031-01-01\n").fails(&["line 2", "--time none"]);
    assert_eq!(file("a.csv", "id,case,event\n1,c,a\n2,c,b\n").shown(), "c=a,b");
    assert_eq!(
        file("a.csv", CLEAN).with(json!({"time": "none"})).shown(),
        "1=pay,home page; 2=café"
    );
    file("a.csv", CLEAN).notes("id \"case\", event \"activity\", time \"time\"");
    let nested = file("a.jsonl", "{\"user\": {\"id\": 7}, \"event\": \"a\"}\n");
    assert_eq!(nested.shown(), "7=a");
}

#[test]
fn combined_columns_never_collide() {
    let files = file("a.csv", "a,b,c\nx+y,z,e\nx,y+z,e\n")
        .with(json!({"id": ["a", "b"], "event": ["c", "b"]}));
    assert_eq!(files.shown(), r"x\+y+z=e+z; x+y\+z=e+y\+z");
}

#[test]
fn cases_go_on_across_files_and_ties_keep_their_order() {
    let files = file("a.csv", "case,event,time\n1,c,5\n2,x,1\n1,d,5\n")
        .and("b.jsonl", "{\"time\": 5, \"activity\": \"e\", \"case\": 1}\n")
        .and("c.tsv", "time\tevent\tcase\n4\tb\t1\n");
    assert_eq!(files.shown(), "1=b,c,d,e; 2=x");
    files.and("d.csv", "case,event\n1,z\n").fails(&["d.csv", "--time"]);
}

#[test]
fn malformed_rows_are_refused_with_their_line() {
    let start = "id,event,note\n1,a,\"two\nlines\"\n";
    file("a.csv", "a,".repeat(200_000)).fails(&["line 1", "100000 columns"]);
    file("a.csv", format!("{start}1,b\n")).fails(&["line 4", "2 cells"]);
    file("a.csv", format!("{start}1,b,c,\n")).fails(&["line 4", "4 cells", "quotes"]);
    file("a.csv", format!("{start}1,b,\"open\n1,c,d\n")).fails(&["line 4", "quote"]);
    file("a.csv", format!("{start}1,b,\"open\n1,c,\"d\"\n")).fails(&["line 4", "quote"]);
    file("a.csv", format!("{start}1,\"b\"c,d\n")).fails(&["line 4", "closing quote"]);
    file("a.csv", "id,event,time\n1,a,1927663200\n1,b,1927663201\n1,c,19276")
        .fails(&["line 4", "cut off"]);
    file("a.csv", format!("{start}1,b,\"{}", "1,c,d\n".repeat(6 << 20)))
        .fails(&["line 4", "32 MB"]);
}

#[test]
fn no_row_is_lost_or_made_up() {
    file("a.csv", "id,event\n1,a\nevent,id\nb,1\n").fails(&["line 3", "another order"]);
    let headless = file("a.csv", "c,a,2031-01-01 10:00\nc,b,2031-01-01 11:00\n");
    headless.with(json!({"id": "c", "event": "a"})).fails(&["line 1", "no header"]);
    file("a.tsv", "id\tevent\tquery\n1\ta\t\"new\n1\tb\tx\n1\tc\tyork\"\n")
        .fails(&["line 2", "hide"]);
    file("a.csv", "id,event,q,time\n1,a,\"x,2031-01-01\n1,b,y\",2031-01-02\n")
        .fails(&["line 2", "hide"]);
    assert_eq!(file("a.csv", "event,id\ntotal,1\nid,event1\n").shown(), "1=total; event1=id");
    let late =
        file("a.csv", CLEAN).and("b.csv", "\n".repeat(1 << 20) + "case,activity,time\n3,a,1\n");
    assert_eq!(late.shown(), format!("{EXPECTED}; 3=a"));
    file("a.csv", CLEAN).and("a.csv", CLEAN).fails(&["named twice"]);
    file("a.txt", "id::event\n1::a\n").with(json!({"separator": "::"})).fails(&["--separator"]);
    file("a.jsonl", r#"{"id": 1, "event": "a", "event": "b"}"#).fails(&["line 1", "two values"]);
    let unknown = format!("who\twhat\n{}", "1\ta\n".repeat(20));
    file("nameless", unknown).fails(&["--id COLUMN"]);
}

#[test]
fn markdown_is_a_table() {
    let text = "| case | activity |\n|:-----|----------|\n| 1 | a |\n| 1 | b |\n";
    assert_eq!(file("a.md", text).shown(), "1=a,b");
}

#[test]
fn a_model_remembers_columns_and_visits_and_still_takes_plain_sequences() {
    let learned = file("a.csv", "u,s,verb,noun,at\n1,1,get,x,2031-01-01 10:00\n")
        .with(json!({"id": "u", "event": ["verb", "noun"], "time": "at", "gap": "30m"}));
    let tomorrow = "at,noun,verb,u\n2031-01-02 11:01,z,put,7\n2031-01-02 10:00,x,get,7\n2031-01-02 10:30,y,get,7\n";
    assert_eq!(file("b.txt", tomorrow).after(&learned).shown(), "7#2=put+z; 7#1=get+x,get+y");
    assert_eq!(file("b.txt", "get+x put+z\n").after(&learned).shown(), "get+x,put+z");
    file("b.csv", CLEAN).after(&learned).fails(&["\"verb\"", "--event"]);
}

#[test]
fn quoted_line_breaks_may_fall_between_blocks() {
    let note = |row: usize| "x,\"\"\n".repeat(if row == 500 { 200_000 } else { scatter(row) % 20 });
    let row =
        |row: usize| format!("{},\"{}\",e{},{}\n", row % 1000, note(row), row / 1000, row / 1000);
    let rows: String = (0..30_000).rev().map(row).collect();
    let files = file("a.csv", format!("id,note,event,time\n{rows}"));
    let events: Vec<_> = (0..30).map(|step| format!("e{step}")).collect();
    let expected: Vec<_> =
        (0..1000).rev().map(|case| format!("{case}={}", events.join(","))).collect();
    for threads in [1, 4] {
        assert!(on_threads(threads, || files.shown()) == expected.join("; "));
    }
}

proptest! {
    #[test]
    fn reads_what_the_csv_crate_writes(
        rows in prop::collection::vec(("[a,;\"\n ]{0,80}", "e[a,;\"\n]{0,5}e"), 1..12),
        separator in prop::sample::select(&b",;\t|"[..]),
        always in any::<bool>(),
    ) {
        let style = if always { csv::QuoteStyle::Always } else { csv::QuoteStyle::Necessary };
        let mut writer = csv::WriterBuilder::new().delimiter(separator).quote_style(style).from_writer(Vec::new());
        writer.write_record(["note", "case", "event"]).unwrap();
        for (note, event) in &rows {
            writer.write_record([note, "1", event]).unwrap();
        }
        let events: Vec<_> = rows.iter().map(|(_, event)| &**event).collect();
        prop_assert_eq!(file("a.csv", writer.into_inner().unwrap()).shown(), format!("1={}", events.join(",")));
    }
}
