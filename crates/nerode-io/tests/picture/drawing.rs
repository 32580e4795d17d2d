use std::collections::BTreeMap;

use nerode::explain::words::percent;
use nerode::{Automaton, Corpus, Progress};
use nerode_io::drawing::svg;
use nerode_io::page::{Data, html};
use proptest::prelude::*;
use quick_xml::events::Event;

use crate::{Table, dfa, pdfa, tables};

const EVENTS: [&str; 4] =
    ["a", "</svg><b x='\"&", "\0\u{202e}\u{ffff}", "a rather long name for an event"];

type Attributes = BTreeMap<String, String>;

/// Each element's name and attributes, and the attributes of its group. Fails on unsound XML.
fn elements(markup: &str) -> Vec<(String, Attributes, Attributes)> {
    assert!(!markup.contains(|c: char| c.is_control() && c != '\n' || c == '\u{ffff}'));
    let (mut reader, mut group, mut found) =
        (quick_xml::Reader::from_str(markup), Attributes::new(), Vec::new());
    loop {
        let element = match reader.read_event().unwrap() {
            Event::Start(element) | Event::Empty(element) => element,
            Event::Eof => return found,
            _ => continue,
        };
        let attributes: Attributes = (element.attributes().map(Result::unwrap))
            .map(|attribute| (attribute.key.0.to_string(), attribute.value.to_string()))
            .collect();
        let name = element.name().0.to_string();
        if name == "g" {
            group = attributes.clone();
        }
        found.push((name, attributes, group.clone()));
    }
}

fn drawn_arrows(markup: &str) -> Vec<(usize, usize)> {
    let arrows = elements(markup).into_iter().filter(|(name, ..)| name == "polygon");
    arrows
        .map(|(.., group)| (group["data-from"].parse().unwrap(), group["data-to"].parse().unwrap()))
        .collect()
}

fn assert_sound(markup: &str) {
    let all = elements(markup);
    let plain = ["svg", "g", "title", "path", "polygon", "rect", "text", "circle"];
    // Nothing may clash with, or reach into, the page around it.
    assert!(all.iter().all(|(name, own, _)| plain.contains(&&**name) && !own.contains_key("id")));
    assert!(!markup.contains("NaN") && !markup.contains("inf"));
    let filled = all.iter().filter(|(name, own, _)| name == "rect" && own["fill"] != "none");
    let areas: Vec<[f64; 4]> = filled
        .map(|(_, own, _)| ["x", "y", "width", "height"].map(|key| own[key].parse().unwrap()))
        .collect();
    let frame: Vec<f64> = all[0].1["viewBox"].split(' ').map(|n| n.parse().unwrap()).collect();
    for (index, a) in areas.iter().enumerate() {
        let inside = |axis: usize| {
            frame[axis] <= a[axis] && a[axis] + a[axis + 2] <= frame[axis] + frame[axis + 2]
        };
        assert!(inside(0) && inside(1), "{a:?} is outside {frame:?}");
        for b in &areas[..index] {
            let apart =
                |axis: usize| a[axis] + a[axis + 2] <= b[axis] || b[axis] + b[axis + 2] <= a[axis];
            assert!(apart(0) || apart(1), "{a:?} overlaps {b:?}");
        }
    }
}

fn both_kinds(table: &Table) -> [Automaton; 2] {
    [pdfa(&EVENTS, table), dfa(&EVENTS, table).into()]
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(48))]

    #[test]
    fn any_model_draws_without_overlaps(table in tables(14, 4), arrows in prop::option::of(0..70usize)) {
        for model in both_kinds(&table) {
            assert_sound(&svg(&model, arrows));
        }
    }

    #[test]
    fn any_large_model_draws_without_overlaps(table in tables(90, 4)) {
        assert_sound(&svg(&pdfa(&EVENTS, &table), None));
    }

    #[test]
    fn the_caption_gives_the_traffic_that_is_drawn(table in tables(12, 4), arrows in 0..20usize) {
        let picture = svg(&pdfa(&EVENTS, &table), Some(arrows));
        let drawn = drawn_arrows(&picture);
        let (mut shown, mut all) = (0, 0);
        for (source, (_, row)) in table.iter().enumerate() {
            for &(target, count) in row.iter().flatten() {
                all += count;
                shown += if drawn.contains(&(source, target)) { count } else { 0 };
            }
        }
        let share = percent(shown as f64 / all.max(1) as f64).replace('<', "&lt;").replace('>', "&gt;");
        let owns_up = picture.contains(&format!("carry {share} of all events"));
        prop_assert!(owns_up || shown == all && picture.contains("The whole model"));
    }

    #[test]
    fn any_model_and_data_make_a_page_with_only_our_scripts(
        table in tables(7, 4),
        sequences in prop::collection::vec(prop::collection::vec(0..5usize, 0..130), 0..4),
    ) {
        let name = |&event: &usize| EVENTS.get(event).copied().unwrap_or("</script><!--<script>");
        let corpus: Corpus = sequences.iter().map(|events| events.iter().map(name)).collect();
        for model in both_kinds(&table) {
            let data = Data::new(&corpus, &["<script>"]);
            let page = html(&model, Some(&data), &Default::default(), Progress::NONE).unwrap();
            prop_assert_eq!((page.matches("<script").count(), page.matches("</script").count()), (2, 2));
            prop_assert!(!page.contains("<b x=") && !page.contains("<!--"));
        }
    }
}

#[test]
fn a_long_path_folds_to_fit_a_screen() {
    let step = |state: usize| (0, vec![None, None, None, Some((state + 1, 5))]);
    let table: Table = (0..20).map(step).chain([(5, vec![None; 4])]).collect();
    let picture = svg(&pdfa(&EVENTS, &table), None);
    assert_sound(&picture);
    assert_eq!(drawn_arrows(&picture).len(), 20);
    let size = ["width", "height"].map(|key| elements(&picture)[0].1[key].parse::<u32>().unwrap());
    assert!(size[0] < 1250 && size[1] < 850, "{size:?}");
}

#[test]
fn a_path_too_long_for_a_screen_is_shown_from_its_start() {
    let step = |state: usize| (0, vec![Some((state + 1, 5)), None, None, None]);
    let table: Table = (0..200).map(step).chain([(5, vec![None; 4])]).collect();
    let drawn = drawn_arrows(&svg(&pdfa(&EVENTS, &table), None));
    assert!((0..20).all(|state| drawn.contains(&(state, state + 1))), "{drawn:?}");
}
