use nerode::check::{Calibration, CheckOptions, Checker, Reason, Report, calibrate, check};
use nerode::sequences::Variants;
use nerode::{Automaton, Corpus, Pdfa, Progress};
use rand::RngExt;
use rand::seq::SliceRandom;

use super::{Machine, Sequence, learned, random};

fn checked_with(model: &Automaton, sequences: &[Sequence], options: CheckOptions) -> Report {
    check(model, &sequences.iter().collect(), &options, Progress::NONE).unwrap()
}

fn checked(model: &Automaton, sequences: &[Sequence]) -> Report {
    checked_with(model, sequences, CheckOptions::default())
}

fn protocol_model(sequences: usize) -> Automaton {
    learned(&Machine::protocol().sample(sequences, 1)).into()
}

fn words(text: &'static str) -> Sequence {
    text.split_whitespace().collect()
}

#[test]
fn a_strict_protocol_flags_each_edit_that_breaks_it_at_the_right_place() {
    type Edit = fn(&mut Sequence, usize);
    let (machine, model) = (Machine::protocol(), protocol_model(2_000));
    assert_eq!(checked(&model, &machine.sample(5_000, 2)).findings, []);
    let edits: [(Edit, Reason); 3] = [
        (|events, at| events.swap(at, at + 1), Reason::WrongOrder),
        (|events, at| _ = events.remove(at), Reason::MissingEvent),
        (|events, at| events.insert(at, events[at]), Reason::ExtraEvent),
    ];
    for (edit, reason) in edits {
        let (mut broken, mut random) = (machine.sample(1_000, 3), random(4));
        for events in &mut broken {
            let at = random.random_range(0..events.len() - 1);
            edit(events, at);
        }
        broken.retain(|events| machine.fault(events).is_some());
        let findings = checked(&model, &broken).findings;
        assert_eq!(findings.len(), broken.len());
        for (finding, events) in findings.iter().zip(&broken) {
            assert_eq!(Some(finding.position - 1), machine.fault(events), "{events:?}");
        }
        // Some edits give the same sequence as an edit of another kind.
        let named = findings.iter().filter(|finding| finding.reason == reason).count();
        assert!(named * 10 >= broken.len() * 9, "{reason}: {named} of {}", broken.len());
    }
}

#[test]
fn each_kind_of_fault_has_its_own_words() {
    let model = protocol_model(2_000);
    for (events, position, reason, cause) in [
        ("connect login ack reboot quit ack close", 4, Reason::UnknownEvent, "reboot is new"),
        (
            "connect login ack put send ack commit quit ack close",
            5,
            Reason::WrongOrder,
            "send came before ack",
        ),
        ("connect ack quit ack close", 2, Reason::MissingEvent, "login is missing"),
        ("connect login login ack quit ack close", 3, Reason::ExtraEvent, "login is repeated"),
        ("connect login ack data quit ack close", 4, Reason::ExtraEvent, "data is extra"),
        ("connect login ack quit ack close close", 7, Reason::ExtraEvent, "close is repeated"),
        ("connect login ack quit ack", 6, Reason::EarlyEnd, "it ends after ack"),
        ("connect login ack quit data close", 5, Reason::UnexpectedEvent, "data is out of place"),
        ("", 1, Reason::EarlyEnd, "it is empty"),
    ] {
        let finding = &checked(&model, &[words(events)]).findings[0];
        assert_eq!(
            (finding.position, finding.reason, &*finding.cause),
            (position, reason, cause),
            "{events}"
        );
    }
    let finding = &checked(&model, &[words("connect login close")]).findings[0];
    assert_eq!(finding.expected[0].event.as_deref(), Some("ack"));
    assert!((finding.expected[0].probability.unwrap() - 0.85).abs() < 0.03);
}

/// Three workers report in any order, so most orders are never seen, and all are harmless.
fn interleaved(count: usize, seed: u64) -> Vec<Sequence> {
    let mut random = random(seed);
    let mut job = || {
        let mut events = words("ask ask ask send send send store store store");
        if random.random_bool(0.03) {
            events.shuffle(&mut random);
        }
        [&["begin"], &events[..], &["finish"]].concat()
    };
    (0..count).map(|_| job()).collect()
}

#[test]
fn interleaving_in_a_loose_log_is_no_alarm_but_a_lost_event_is() {
    let model = learned(&interleaved(5_000, 1)).into();
    assert!(checked(&model, &interleaved(20_000, 2)).summary.flagged <= 40);
    let lost = words("begin ask ask ask send send send store store finish finish");
    assert_eq!(checked(&model, &[lost]).summary.flagged, 1);
}

#[test]
fn one_faulty_training_sequence_does_not_excuse_its_event() {
    let faulty = words("begin ask ask ask send send send store store store crash finish");
    let model = learned(&[interleaved(5_000, 1), vec![faulty.clone()]].concat()).into();
    assert_eq!(checked(&model, &[faulty]).findings[0].cause, "crash is extra");
}

#[test]
fn an_event_whose_count_varies_freely_is_no_part_of_the_mix() {
    let mut random = random(1);
    // In a few jobs one event is out of its place. All then read any number of times.
    let mut job = |moved: f64, reads: Option<usize>| {
        let mut events = words("a b c d e f g h i j k l m n o p q r s t");
        if random.random_bool(moved) {
            let event = events.remove(random.random_range(0..20));
            events.insert(random.random_range(0..20), event);
        }
        let reads = reads.unwrap_or((1.0 / random.random::<f64>()).log(1.6) as usize);
        [words("begin"), events, vec!["read"; reads], words("finish")].concat()
    };
    let model = learned(&(0..5_000).map(|_| job(0.03, None)).collect::<Vec<_>>()).into();
    let reordered: Vec<_> = (0..1_000).map(|_| job(1.0, Some(30))).collect();
    assert!(checked(&model, &reordered).summary.flagged < 50);
    assert_eq!(checked(&model, &[words("begin a b c d e f read finish")]).summary.flagged, 1);
}

#[test]
fn slips_are_alarms_although_a_small_log_lacks_many_rare_branches() {
    // A line of states, each with a rare way round the next two steps, on an event from elsewhere.
    let names: Vec<&'static str> = (0..30).map(|event| &*format!("e{event}").leak()).collect();
    let state =
        |at: usize| vec![(names[at], at + 1, 600), (names[(at + 15) % 30], (at + 3).min(30), 1)];
    let machine = Machine((0..30).map(state).chain([vec![]]).collect());
    let model = learned(&machine.sample(200, 1)).into();
    let normal = checked(&model, &machine.sample(5_000, 2)).summary;
    assert!(normal.false_alarms.unwrap().unseen.is_some() && normal.flagged < 50, "{normal}");
    let (mut swapped, mut random) = (machine.sample(1_000, 3), random(4));
    for events in &mut swapped {
        let at = random.random_range(0..events.len() - 1);
        events.swap(at, at + 1);
    }
    assert!(checked(&model, &swapped).summary.flagged >= 950);
}

/// Events with a long tail of rare ones, so that held-out sequences often take unseen steps.
fn noisy(count: usize, seed: u64) -> Vec<Sequence> {
    let names: Vec<&'static str> = (0..300).map(|event| &*event.to_string().leak()).collect();
    let mut random = random(seed);
    let mut visit = || {
        let mut last = 0;
        let length = random.random_range(1..12);
        let mut event = || {
            last = (last % 7 + random.random::<f64>().powf(-0.45) as usize).min(299);
            names[last]
        };
        (0..length).map(|_| event()).collect()
    };
    (0..count).map(|_| visit()).collect()
}

#[test]
fn the_printed_rate_is_the_held_out_rate() {
    let held_out = noisy(60_000, 2);
    // The larger corpus is calibrated on a sample.
    for training in [10_000, 80_000] {
        let model = learned(&noisy(training, 1)).into();
        for false_alarm_rate in [0.002, 0.01, 0.05] {
            let summary =
                checked_with(&model, &held_out, CheckOptions { false_alarm_rate, running: false })
                    .summary;
            let printed = summary.false_alarms.unwrap().expected.unwrap();
            let measured = summary.flagged as f64 / held_out.len() as f64;
            assert!(printed < 1.5 * false_alarm_rate, "{printed} for {false_alarm_rate}");
            assert!(
                (0.5..1.7).contains(&(measured / printed)),
                "{training}: {measured} for {printed}"
            );
        }
    }
}

#[test]
fn a_model_that_fits_new_data_worse_than_its_own_flags_less() {
    let (training, held_out) = (noisy(10_000, 1), noisy(20_000, 2));
    let (mut pdfa, corpus): (_, Corpus) = (learned(&training), training.iter().collect());
    let options = CheckOptions { false_alarm_rate: 0.05, running: false };
    let flagged = |pdfa: &Pdfa| checked_with(&pdfa.clone().into(), &held_out, options.clone());
    let before = flagged(&pdfa).summary;
    pdfa.training.as_mut().unwrap().fit.bits_per_event += 0.2;
    pdfa.calibration = calibrate(&pdfa, &Variants::new(&corpus));
    let after = flagged(&pdfa).summary;
    assert!(after.flagged < before.flagged && after.flagged > before.flagged / 3);
    assert_eq!(after.false_alarms.unwrap().sequences, 10_000);
}

#[test]
fn a_small_training_set_admits_a_higher_rate() {
    let false_alarms = checked(&protocol_model(99), &[]).summary.false_alarms.unwrap();
    assert_eq!(false_alarms.expected, Some(0.01));
    assert!(false_alarms.to_string().contains("99 training sequences cannot support 0.1%"));
}

#[test]
fn length_alone_is_no_anomaly() {
    let rounds = words("get data data done put ack send abort get error").repeat(5_000);
    let long = [words("connect login ack"), rounds, words("quit ack close")].concat();
    assert_eq!(checked(&protocol_model(2_000), &[long]).findings, []);
}

#[test]
fn a_stray_in_the_training_data_is_flagged_and_a_common_one_is_not() {
    let stray = words("connect login ack close");
    for (copies, flagged) in [(2, 1), (200, 0)] {
        let training =
            [Machine::protocol().sample(10_000, 1), vec![stray.clone(); copies]].concat();
        let report = checked(&learned(&training).into(), std::slice::from_ref(&stray));
        assert_eq!(report.summary.flagged, flagged, "{copies} copies");
    }
}

#[test]
fn events_that_are_always_new_are_no_alarm() {
    let names: Vec<&'static str> =
        (0..6_000).map(|order| &*format!("order {order}").leak()).collect();
    let sequences: Vec<Sequence> = names.iter().map(|&name| vec!["open", name, "close"]).collect();
    assert_eq!(checked(&learned(&sequences[..5_000]).into(), &sequences).summary.flagged, 0);
}

#[test]
fn one_long_training_sequence_still_tells_normal_from_new() {
    let stream = |seed| Machine::protocol().sample(2_000, seed).concat();
    let report = checked(&learned(&[stream(1)]).into(), &[stream(2), words("connect close")]);
    assert_eq!(report.findings.iter().map(|finding| finding.index).collect::<Vec<_>>(), [1]);
}

#[test]
fn running_sequences_need_no_end() {
    let sequences = [words("connect login ack get"), vec![], words("connect ack get")];
    let options = CheckOptions { running: true, ..CheckOptions::default() };
    let findings = checked_with(&protocol_model(2_000), &sequences, options).findings;
    assert_eq!(findings.iter().map(|finding| &*finding.id).collect::<Vec<_>>(), ["3"]);
}

#[test]
fn batches_give_the_report_of_the_whole_and_groups_are_ranked() {
    let model = protocol_model(500);
    let kinds = ["connect", "connect oops", "connect login ack quit ack close", "connect oops"];
    let sequences: Vec<Sequence> = kinds.into_iter().cycle().take(400).map(words).collect();
    let whole = checked(&model, &sequences);
    let mut checker = Checker::new(&model, &CheckOptions::default()).unwrap();
    let batches =
        sequences.chunks(7).map(|batch| checker.check(&batch.iter().collect(), Progress::NONE));
    assert_eq!(batches.flat_map(Result::unwrap).collect::<Vec<_>>(), whole.findings);
    assert_eq!(checker.summary(), whole.summary);
    let groups = whole.summary.groups.iter().map(|group| (group.count, group.example.to_string()));
    assert_eq!(
        groups.collect::<Vec<_>>(),
        [(200, "connect [oops]".into()), (100, "connect [end]".into())]
    );
}

#[test]
fn calibration_ignores_order_and_threads() {
    let mut sequences = noisy(60_000, 1);
    let pdfa = learned(&sequences);
    sequences.reverse();
    let corpus: Corpus = sequences.iter().collect();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    assert_eq!(pool.install(|| calibrate(&pdfa, &Variants::new(&corpus))), pdfa.calibration);
}

#[test]
fn an_uncalibrated_model_flags_unseen_steps_and_promises_no_rate() {
    let mut pdfa = learned(&Machine::protocol().sample(500, 1));
    pdfa.calibration = Calibration::default();
    let report =
        checked(&pdfa.into(), &[words("connect login ack quit ack close"), words("login")]);
    assert_eq!((report.summary.flagged, report.summary.false_alarms.unwrap().expected), (1, None));
}

#[test]
fn a_dfa_flags_what_it_rejects_and_says_what_was_allowed() {
    let dfa = nerode::dfa::compile("a(b|c)*d?e", None).unwrap();
    let letters = ["a", "b", "d", "e", "z", "bd"];
    let mut random = random(1);
    let mut draw =
        || (0..random.random_range(0..5)).map(|_| letters[random.random_range(0..6)]).collect();
    let sequences: Vec<Sequence> = (0..3_000).map(|_| draw()).collect();
    let rejected: Vec<usize> =
        (0..sequences.len()).filter(|&index| !dfa.accepts(&sequences[index])).collect();
    let model = dfa.into();
    let flagged: Vec<usize> =
        checked(&model, &sequences).findings.iter().map(|finding| finding.index).collect();
    assert_eq!(flagged, rejected);
    let findings = checked(&model, &[words("a b a a"), words("a d")]).findings;
    assert_eq!(
        findings[0].to_string(),
        "1, event 3: a is not allowed there; expected b, c, d or e"
    );
    assert_eq!(findings[1].to_string(), "2, event 3: it ends after d; expected e");
}
