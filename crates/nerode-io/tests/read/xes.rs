use super::*;

pub const LOG: &str = r#"<?xml version="1.0"?>
<!-- <trace><event/></trace> -->
<log xes.version="1849-2016" xmlns="http://www.xes-standard.org/">
  <global scope="event"><string key="concept:name" value="default"/></global>
  <classifier name="Steps" keys="concept:name lifecycle:transition"/>
  <classifier name="Places" keys="'org unit' concept:name"/>
  <string key="concept:name" value="the log"/>
  <trace>
    <event>
      <string key="concept:name" value="R&amp;D caf&#233;"><string key="concept:name" value="nested"/></string>
      <list key="items"><values><string key="concept:name" value="listed"/></values></list>
      <string key="lifecycle:transition" value="start"/><string key="org unit" value="A"/>
      <date key="time:timestamp" value="2031-01-02T10:00:00+01:00"/>
    </event>
    <event>
      <string value='a > b' key='concept:name'></string>
      <string key="lifecycle:transition" value="complete"/><string key="org unit" value="B"/>
      <date key="time:timestamp" value="2031-01-01T10:00:00+01:00"/>
    </event>
    <string key="concept:name" value="NA"/>
  </trace>
  <trace><string key="concept:name" value="idle"/></trace>
</log>
"#;

fn event(name: &str) -> String {
    format!("<event><string key=\"concept:name\" value=\"{name}\"/></event>")
}

#[test]
fn only_an_events_own_attributes_count_and_the_files_order_holds() {
    for saved in saved_forms(LOG) {
        assert_eq!(file("nameless", saved).shown(), "NA=R&D café,a > b; idle=");
    }
    let declared = [b"<?xml version='1.0' encoding='ISO-8859-1'?><log><trace><event><id key='concept:name' value='\xe9'/>".as_slice(), b"</event></trace></log>"];
    assert_eq!(file("a.xes", declared.concat()).shown(), "1=é");
}

#[test]
fn other_attributes_and_classifiers_may_be_named() {
    let shown = |options| file("a.xes", LOG).with(options).shown();
    let steps = "NA=R&D café+start,a > b+complete; idle=";
    assert_eq!(shown(json!({"event": "steps"})), steps);
    assert_eq!(shown(json!({"event": ["concept:name", "lifecycle"]})), steps);
    assert_eq!(shown(json!({"event": "Places"})), "NA=A+R&D café,B+a > b; idle=");
    assert_eq!(shown(json!({"id": "org unit", "event": "case:concept:name"})), "A=NA; B=NA");
    assert_eq!(shown(json!({"time": "time:timestamp"})), "NA=a > b,R&D café; idle=");
    assert_eq!(shown(json!({"gap": "1h"})), "NA#2=R&D café; NA#1=a > b; idle#1=");
    file("a.xes", LOG).with(json!({"event": "colour"})).fails(&[
        "line 9",
        "\"org unit\"",
        "\"Steps\"",
    ]);

    let learned = file("a.xes", LOG).with(json!({"event": "Steps"}));
    assert_eq!(file("b.xes", LOG).after(&learned).shown(), steps);
    let table = "case:concept:name,concept:name,lifecycle:transition\n1,a,start\n";
    assert_eq!(file("b.csv", table).after(&learned).shown(), "1=a+start");
}

#[test]
fn traces_of_one_name_stay_apart() {
    let trace =
        |name| format!("<trace><string key=\"concept:name\" value=\"t\"/>{}</trace>", event(name));
    let files = file("a.xes", format!("<log>{}{}</log>", trace("a"), trace("b")));
    assert_eq!(files.shown(), "t=a; t (2)=b");
    files.notes("1 trace");
    assert_eq!(files.with(json!({"id": "case:concept:name"})).shown(), "t=a,b");
}

#[test]
fn events_outside_traces_are_grouped_by_the_classifier_of_traces() {
    let stream = |header: &str, key: &str| {
        let event = |(case, name)| {
            format!(
                "<event><int key='{key}' value='{case}'/><string key='concept:name' value='{name}'/></event>"
            )
        };
        let events = [(1, "a"), (2, "b"), (1, "c")].map(event).concat();
        file("nameless", format!("<log\nxes.version='2.0'>{header}{events}</log>"))
    };
    let classifier = "<classifier name='Orders' scope='trace' keys='order'/>";
    assert_eq!(stream(classifier, "order").shown(), "1=a,c; 2=b");
    assert_eq!(stream(classifier, "order").with(json!({"id": "Orders"})).shown(), "1=a,c; 2=b");
    assert_eq!(stream("", "case:concept:name").shown(), "1=a,c; 2=b");
}

#[test]
fn a_log_may_be_read_beside_a_table() {
    let files = file("a.xes", LOG).and("b.csv", "case,event,time\n1,y,2\n1,x,1\n");
    assert_eq!(files.shown(), "NA=R&D café,a > b; idle=; 1=x,y");
}

#[test]
fn a_log_that_is_cut_off_anywhere_is_refused() {
    for length in 1..LOG.trim_end().len() {
        file("a.xes", &LOG[..length]).fails(&["a.xes, line "]);
    }
}

#[test]
fn entities_and_malformed_logs_are_refused() {
    let log = |inner: &str| file("a.xes", format!("<log>\n<trace>{inner}</trace></log>"));
    let declared =
        format!("<!DOCTYPE log [<!ENTITY x \"y\">]><log><trace>{}</trace></log>", event("&x;"));
    file("a.xes", declared).fails(&["line 1", "never expanded"]);
    log(&event("&x;")).fails(&["line 2", "never expanded"]);
    log("&events;").fails(&["line 2", "never expanded"]);
    log("<event/>").fails(&["line 2", "empty", "--skip-incomplete"]);
    log("<event>").fails(&["line 2", "malformed"]);
    log("<list></string>").fails(&["line 2", "malformed"]);
    log(&"<list>".repeat(2000)).fails(&["limit of 1000"]);
    file("a.xes", format!("<log>{}</log>", event("a"))).fails(&["in no trace"]);
    log("<Event/>").fails(&["no events"]);
    file("a.xml", "<?xml version=\"1.0\"?><html></html>").fails(&["not XES"]);
}

#[test]
fn blocks_may_end_anywhere_in_a_log_of_one_line() {
    let comment = |trace: usize| {
        format!("<!--{}-->", event("hidden").repeat(if trace == 9 { 20_000 } else { trace % 9 }))
    };
    let trace = |trace: usize| {
        format!("<trace>{}{}{}</trace>", event("a"), comment(trace), event(&trace.to_string()))
    };
    let files = file("a.xes", format!("<log>{}</log>", (1..5000).map(trace).collect::<String>()));
    let expected: Vec<_> = (1..5000).map(|trace| format!("{trace}=a,{trace}")).collect();
    assert!(on_threads(4, || files.shown()) == expected.join("; "));
}
