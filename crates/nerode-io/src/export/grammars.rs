//! Grammars with a rule for each state, each leaning the way that its parser runs in linear time.

use super::language::{Choice, Language};

/// Right-linear, for llama.cpp's stack of pending rules. A rule is the text that may follow a state.
pub fn gbnf(language: &Language) -> String {
    let mut out = String::from("root ::= s0\n");
    for (state, accepting, choices) in language.states() {
        let mut alternatives = Vec::new();
        for (target, choice) in &choices {
            let pieces = choice.alternatives(literal, member, |class| format!("[{class}]"));
            alternatives.extend(pieces.iter().map(|piece| format!("{piece} s{target}")));
        }
        alternatives.extend(accepting.then(|| r#""""#.into()));
        put!(out, "s{state} ::= {}", alternatives.join(" | "));
    }
    out
}

/// Left-linear, for llguidance's Earley parser. A rule is the text that leads to a state.
pub fn lark(language: &Language) -> String {
    let mut rules = vec![Vec::new(); language.states().len()];
    rules[0].push(r#""""#.to_owned());
    let mut ends = Vec::new();
    let terminals =
        |choice: &Choice<'_>| choice.alternatives(literal, member, |class| format!("/[{class}]/"));
    for (state, accepting, choices) in language.states() {
        for (&target, choice) in &choices {
            rules[target].extend(terminals(choice).iter().map(|piece| format!("s{state} {piece}")));
        }
        ends.extend(accepting.then(|| format!("s{state}")));
    }
    let mut out = format!("start: {}\n", ends.join(" | "));
    for (state, alternatives) in rules.iter().enumerate() {
        put!(out, "s{state}: {}", alternatives.join(" | "));
    }
    out
}

/// A character of a class.
fn member(character: char) -> String {
    escaped(character, r"\]^-[&~/")
}

fn literal(piece: &str) -> String {
    let character = |character| match character {
        '"' | '\\' => format!("\\{character}"),
        _ => escaped(character, ""),
    };
    format!("\"{}\"", piece.chars().map(character).collect::<String>())
}

/// Writes controls and the `special` characters by number, which grammars and regexes all read.
pub fn escaped(character: char, special: &str) -> String {
    match character {
        '\n' => r"\n".into(),
        '\r' => r"\r".into(),
        '\t' => r"\t".into(),
        _ if character.is_control() || special.contains(character) => {
            format!(r"\x{:02X}", u32::from(character))
        }
        _ => character.into(),
    }
}
