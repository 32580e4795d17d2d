use jiff::civil::date;
use jiff::{SignedDuration, Timestamp};

use super::*;

/// One case whose events are numbered by their row, at these times.
fn at(times: &[&str]) -> Files {
    let rows: String =
        times.iter().enumerate().map(|(row, time)| format!("c;{row};{time}\n")).collect();
    file("a.csv", format!("id;event;time\n{rows}"))
}

#[test]
fn every_spelling_gives_the_same_order_and_visits() {
    let start = date(2030, 12, 1).at(0, 0, 0, 0);
    let minutes = |row: usize| (scatter(row / 3) % 600_000 + scatter(row) % 50) as i64;
    let times: Vec<_> =
        (0..300).map(|row| start + SignedDuration::from_mins(minutes(row))).collect();
    let read = |spell: &dyn Fn(jiff::civil::DateTime) -> String| {
        let spelled: Vec<String> = times.iter().copied().map(spell).collect();
        let spelled: Vec<&str> = spelled.iter().map(String::as_str).collect();
        at(&spelled).with(json!({"gap": "20m"})).shown()
    };
    let mut order: Vec<usize> = (0..times.len()).collect();
    order.sort_by_key(|&row| minutes(row));
    let mut visits: Vec<_> =
        (1..).zip(order.chunk_by(|&a, &b| minutes(b) - minutes(a) <= 20)).collect();
    visits.sort_by_key(|(_, rows)| rows.iter().min());
    let visit = |(number, rows): &(u32, &[usize])| {
        format!("c#{number}={}", rows.iter().map(usize::to_string).collect::<Vec<_>>().join(","))
    };
    let expected = visits.iter().map(visit).collect::<Vec<_>>().join("; ");

    let patterns = [
        "%Y-%m-%dT%H:%M:%S",
        "%Y-%m-%d %H:%M",
        "%Y-%m-%dT%H:%M:%S.000Z",
        "%Y-%m-%d %H:%M:%S,000 UTC",
        "%Y/%m/%d %H:%M:%S",
        "%Y%m%dT%H%M%SZ",
        "%Y%m%d%H%M%S",
        "%Y%m%d%H%M",
        "%d.%m.%Y %H:%M",
        "%-d.%-m.%Y %H.%M.%S",
        "%d.%m.%y %H:%M",
        "%d/%m/%Y %H:%M:%S",
        "%d-%m-%Y %H:%M",
        "%-m/%-d/%Y %-I:%M %p",
        "%-m/%-d/%y %-H:%M",
        "%m/%d/%Y, %I:%M:%S\u{202f}%P",
        "%d %b %Y %H:%M",
        "%d-%^b-%y %I.%M.%S.000 %p",
        "%B %-d, %Y at %-I:%M%P",
        "%a, %d %b %Y %H:%M:%S GMT",
        "%a %b %e %H:%M:%S %Y",
        "%a %b %d %H:%M:%S CET %Y",
        "%d/%b/%Y:%H:%M:%S -0700",
        "%a %b %d %Y %H:%M:%S GMT+0100 (Central European Time)",
        "%H:%M %d.%m.%Y",
        "%H:%M %d-%m-%Y",
    ];
    for pattern in patterns {
        assert!(read(&|time| time.strftime(pattern).to_string()) == expected, "{pattern}");
    }
    let seconds =
        |time: jiff::civil::DateTime| time.duration_since(date(1970, 1, 1).into()).as_secs();
    for ending in ["", ".0", "000", "000000", "000000000"] {
        assert!(read(&|time| format!("{}{ending}", seconds(time))) == expected, "epoch{ending}");
    }
    let anywhere = |time| {
        let offset =
            jiff::tz::Offset::from_seconds((seconds(time) % 47 - 23) as i32 * 1800).unwrap();
        Timestamp::from_second(seconds(time)).unwrap().display_with_offset(offset).to_string()
    };
    assert!(read(&anywhere) == expected);
}

#[test]
fn extremes_are_ordered_exactly() {
    let pairs = [
        ["9999-12-31 23:59:59", "2262-04-12 00:00:00"],
        ["1970-01-01", "0001-01-01"],
        ["2031-01-01T00:00:00.000000002", "2031-01-01T00:00:00.000000001"],
        ["1927663200000000002", "1927663200000000001"],
        ["1927663201", "1927663200500"],
        ["2031-01-31T22:00:01Z", "1927663200"],
        ["10", "9"],
        ["1.5", "1.25"],
        ["-0.25", "-0.5"],
        ["1e3", "999"],
        ["1/31/2031 12:00 PM", "1/31/2031 12:01 AM"],
        ["Jan  1 00:00:01", "Dec 31 23:59:59"],
        ["2031-03-09 03:00 EDT", "2031-03-09 06:59 UTC"],
    ];
    for pair in pairs {
        assert_eq!(at(&pair).shown(), "c=1,0", "{pair:?}");
    }
}

#[test]
fn day_and_month_are_settled_by_the_whole_column_or_asked_for() {
    let open = ["01/02/2031", "02/01/2031"];
    at(&open).fails(&["line 2", "\"01/02/2031\"", "--time-format dmy or --time-format mdy"]);
    assert_eq!(at(&open).with(json!({"time_format": "dmy"})).shown(), "c=1,0");
    assert_eq!(at(&open).with(json!({"time_format": "%m/%d/%Y"})).shown(), "c=0,1");
    assert_eq!(at(&["01/03/2031", "01/02/2031"]).shown(), "c=1,0", "either way");

    let settled = at(&[open[0], open[1], "13/02/2031"]);
    assert_eq!(settled.shown(), "c=1,0,2");
    assert_eq!(at(&open).after(&settled).shown(), "c=1,0");
    assert_eq!(at(&[open[0], open[1], "02/13/2031"]).after(&settled).shown(), "c=0,1,2");
    at(&["13/02/2031", "02/13/2031"]).fails(&["line 3", "line 2", "another order"]);
    at(&["02/13/2031"]).with(json!({"time_format": "dmy"})).fails(&["line 2", "dmy"]);
    at(&["17/06/30", "17/07/01"]).fails(&["dmy or --time-format ymd"]);
}

#[test]
fn patterns_are_understood_as_python_writes_them() {
    let times = at(&["031-2031 10:00:00.25 +00:00", "031-2031 11:00:00.125 +0100"]);
    assert_eq!(times.with(json!({"time_format": "%j-%Y %H:%M:%S.%f %z"})).shown(), "c=1,0");
}

#[test]
fn what_cannot_be_ordered_is_refused() {
    at(&["2031-01-01", "2031-02-30"]).fails(&["line 3", "2031-02-30", "--time-format"]);
    at(&["2031-01-01 10:00", "2031-01-01 25:00"]).fails(&["line 3"]);
    at(&["2031-01-01", "7"]).fails(&["line 3", "cannot be compared"]);
    at(&["23:59", "00:01"]).fails(&["no date", "--time none"]);
    assert_eq!(at(&["23:59", "00:01"]).with(json!({"time_format": "%H:%M"})).shown(), "c=1,0");
    at(&["23:59", "00:01"]).with(json!({"gap": "5m"})).fails(&["no date"]);
}

#[test]
fn a_mark_before_three_digits_is_settled_by_the_whole_column_or_asked_about() {
    for grouped in ["1,234", "1.234"] {
        at(&["999", grouped]).fails(&["line 3", "thousands", "--time-format s"]);
        assert_eq!(at(&["999", grouped]).with(json!({"time_format": "s"})).shown(), "c=1,0");
        assert_eq!(at(&["999", grouped, "0,5"]).shown(), "c=2,1,0");
    }
}

#[test]
fn a_missing_offset_is_asked_for_where_it_matters() {
    for [zoned, local] in [
        ["2031-01-31T10:00Z", "2031-01-31T10:30"],
        ["1927620000", "31/01/2031 10:30"],
        ["31/01/2031 11:00 CET", "31/01/2031 10:30"],
    ] {
        let mixed = || at(&[zoned, local]);
        mixed().fails(&["line 3", "no offset", "--time-format utc"]);
        assert_eq!(mixed().with(json!({"time_format": "utc"})).shown(), "c=0,1");
        let berlin = mixed().with(json!({"time_format": "+01:00"}));
        assert_eq!([berlin.shown(), mixed().after(&berlin).shown()], ["c=1,0"; 2]);
    }
    assert_eq!(at(&["2031-02-01T10:00Z", "2031-01-31"]).shown(), "c=1,0", "a day apart");
}

#[test]
fn a_gap_needs_times_and_a_unit() {
    let steps = || at(&["0", "5", "11"]);
    assert_eq!(steps().with(json!({"gap": "5"})).shown(), "c#1=0,1; c#2=2");
    steps().with(json!({"gap": "5s"})).fails(&["no unit", "--time-format"]);
    assert_eq!(steps().with(json!({"gap": "5d", "time_format": "days"})).shown(), "c#1=0,1; c#2=2");
    at(&["2031-01-01"]).with(json!({"gap": "30"})).fails(&["needs a unit"]);
    steps().with(json!({"gap": "soon"})).fails(&["30m"]);
    file("a.csv", "id,event\n1,a\n").with(json!({"gap": "30m"})).fails(&["--time"]);
}

#[test]
fn a_date_and_a_time_of_day_in_two_columns_are_joined() {
    for names in ["Date,Time", "Start date,Start time", "day,hour", "event_date,time of day"] {
        for midnight in ["", " 00:00:00"] {
            let rows = "c,c,2031-01-02@,02:00\nc,b,2031-01-02@,01:00\nc,a,2031-01-01@,23:00\n";
            let text = format!("id,event,{names}\n{}", rows.replace('@', midnight));
            assert_eq!(file("a.csv", text).shown(), "c=a,b,c", "{names}");
        }
    }
}

/// One case whose rows are not in the order that their further `columns` suggest.
fn backwards(columns: &str, [later, earlier]: [&str; 2]) -> Files {
    file("a.csv", format!("id,event,{columns}\nc,b,{later}\nc,a,{earlier}\n"))
}

#[test]
fn a_column_that_may_give_the_order_is_never_passed_over_in_silence() {
    let epochs = ["1927663201000", "1927663200000"];
    let days = ["2031-01-02", "2031-01-01"];
    for (name, values) in [
        ("due", days),
        ("ts_ms", epochs),
        ("sentAt", epochs),
        ("client_timestamp", epochs),
        ("position", ["2", "1"]),
        ("Zeit", epochs),
        ("meta.ts", ["2", "1"]),
        ("UtcTime", ["47879.5", "47879.25"]),
        ("log_time", ["10:00", "09:00"]),
    ] {
        backwards(name, values).fails(&[&format!("--time {name} "), "--time none"]);
        assert_eq!(backwards(name, [values[1], values[0]]).shown(), "c=b,a");
    }
    for unreadable in ["later", ""] {
        let table = backwards("due", [days[0], unreadable]).with(json!({"skip_incomplete": true}));
        table.fails(&["line 3", "--time due", "--time none"]);
    }
    backwards("local_date", ["2 janv. 2031", "1 janv. 2031"]).fails(&["line 2", "--time none"]);
    backwards("date", ["01022031", "31012031"]).fails(&["line 2", "'%d%m%Y'"]);
    backwards("step", ["n/a", "1"]).fails(&["line 2", "no valid time"]);
    backwards("date", ["2 janv. 2031", "1 janv. 2031"]).fails(&["line 2", "--time-format"]);
    for (name, values) in
        [("product_id", epochs), ("dwell_time", ["2", "1"]), ("start", ["b", "a"])]
    {
        assert_eq!(backwards(name, values).shown(), "c=b,a");
    }
}

#[test]
fn a_usual_name_does_not_hide_a_better_time() {
    backwards("time,created_at", ["3,2031-01-01 11:00", "40,2031-01-01 10:00"])
        .fails(&["--time time or --time created_at"]);
    backwards("date,logged", ["2031-01-01,2031-01-01 11:00", "2031-01-01,2031-01-01 10:00"])
        .fails(&["--time date or --time logged"]);
    backwards("date,time", ["47880,0.1", "47879,0.9"]).fails(&["--time time or --time date"]);
    let derived = ["2031-01-01 10:30,2031,1,1", "2031-01-01 10:00,2031,1,1"];
    backwards("logged,year,month,day", derived).fails(&["--time logged"]);
    backwards("Datum,Uhrzeit", ["31.01.2031,11:00", "31.01.2031,10:00"])
        .fails(&["--time Datum --time Uhrzeit"]);
}

#[test]
fn a_time_in_several_columns_of_numbers_is_joined() {
    for (names, values) in [
        ("year,month,day", ["2031,2,1", "2031,1,31"]),
        ("date,hour", ["2031-01-01,11", "2031-01-01,9"]),
        ("minute,hour,date", ["30,9,31.01.2031", "5,9,31.01.2031"]),
        ("year,month,day,hour,minute,second", ["2031,1,1,0,0,10", "2031,1,1,0,0,9.5"]),
    ] {
        assert_eq!(backwards(names, values).shown(), "c=a,b", "{names}");
    }
}
