//! The DFA of what a teacher can generate, with its error on fresh samples.

use super::labelling::label;
use super::learner::{Learner, Round, tree_dfa};
use super::oracle::Oracle;
use super::sampling::{Seeds, Status, Walk, sample, sample_within_budget};
use super::tree::ROOT;
use super::{Ending, ExtractOptions, Method, Teacher};
use crate::dfa::Extraction;
use crate::dfa::bounds::binomial_upper_bound;
use crate::learn::dfa::{LearnDfaOptions, learn};
use crate::sequences::examples::Examples;
use crate::{Corpus, Dfa, Error, Progress, Result, Symbol};

/// A finite language is always checked in full if it has no more prefixes than this.
const CHEAP_PROOF: usize = 1000;
/// A user who can afford many samples gets thorough tests too.
const TEST_QUERIES_PER_SAMPLE: usize = 5;

/// What [`extract`] found.
#[derive(Clone, Debug)]
pub struct Extracted {
    /// The DFA. Its provenance holds the [`Extraction`].
    pub dfa: Dfa,
    /// The given strings and then the samples, with the teacher's label on every prefix.
    pub examples: Examples,
}

/// Finds the DFA of the sequences that `teacher` can generate.
///
/// `strings` are labelled and learned from beside the samples; the teacher may reject them. If
/// `progress` cancels, the result is the best DFA so far, and its [`Ending`] says so.
///
/// ```
/// use nerode::extract::{ExtractOptions, FnTeacher, Listing, extract};
///
/// // Writes "a" an even number of times.
/// let mut teacher = FnTeacher::new("pairs", |prefixes: &[Vec<&str>]| {
///     let end = |prefix: &Vec<&str>| if prefix.len() % 2 == 0 { 0.5 } else { 0.0 };
///     let listing = |end| Listing { next: [("a".into(), 1.0 - end)].into(), end };
///     Ok(prefixes.iter().map(end).map(listing).collect())
/// });
/// let found = extract(&mut teacher, None, &ExtractOptions::default(), Default::default())?;
/// assert!(found.dfa.equivalent(&nerode::dfa::compile("(aa)*", None)?)?);
/// # Ok::<(), nerode::Error>(())
/// ```
pub fn extract(
    teacher: &mut dyn Teacher,
    strings: Option<&Corpus>,
    options: &ExtractOptions,
    progress: Progress<'_>,
) -> Result<Extracted> {
    options.validate()?;
    let strings = match strings {
        Some(corpus) => tokenized(teacher, corpus, options.queries.max_length)?,
        None => Vec::new(),
    };
    let mut run = Run {
        oracle: Oracle::new(teacher, None, &options.queries, progress)?,
        options,
        seeds: Seeds::new(options.queries.seed),
        strings,
        samples: Vec::new(),
    };
    run.label_strings()?;
    let (mut dfa, ending, test) = match options.method {
        Method::Active => run.active()?,
        Method::Passive => run.passive(progress)?,
    };
    let cut = run.samples.iter().filter(|walk| walk.status == Status::Cut);
    let tested = test.walks.len() as u64;
    dfa.provenance.extraction = Some(Extraction {
        teacher: run.oracle.teacher().name(),
        method: options.method.name().into(),
        queries: run.oracle.tree.len() as u64,
        samples: run.samples.len() as u64,
        truncated: cut.count() as u64,
        complete: matches!(ending, Ending::Proved | Ending::Passed),
        ending,
        test_samples: tested,
        error: (tested > 0).then(|| test.wrong as f64 / tested as f64),
        error_bound: (tested > 0).then(|| match ending {
            Ending::Proved => 0.0,
            _ => binomial_upper_bound(test.wrong, tested, test.delta),
        }),
        delta: options.delta,
    });
    Ok(Extracted { dfa, examples: run.examples()? })
}

fn tokenized(teacher: &mut dyn Teacher, corpus: &Corpus, limit: usize) -> Result<Vec<Vec<Symbol>>> {
    let tokenize = |(index, sequence): (usize, &[Symbol])| {
        let events = sequence.iter().map(|&event| corpus.alphabet().name(event).to_owned());
        let names = teacher.tokenize(events.collect())?;
        if names.len() > limit {
            return Err(Error::InvalidData(format!(
                "string {} has {} symbols, which is more than {limit}; raise --max-length",
                corpus.id(index),
                names.len()
            )));
        }
        Ok(names.iter().map(|name| teacher.vocabulary_mut().intern(name)).collect())
    };
    corpus.sequences().enumerate().map(tokenize).collect()
}

struct Run<'a> {
    oracle: Oracle<'a>,
    options: &'a ExtractOptions,
    seeds: Seeds,
    strings: Vec<Vec<Symbol>>,
    samples: Vec<Walk>,
}

/// Fresh samples, and how the chosen DFA did on them.
struct Test {
    walks: Vec<Walk>,
    wrong: u64,
    /// This test's share of δ.
    delta: f64,
}

impl Run<'_> {
    fn label_strings(&mut self) -> Result<()> {
        let next = |oracle: &Oracle<'_>, string: &mut Vec<Symbol>| {
            oracle.next_along(ROOT, string.iter().copied())
        };
        if self.oracle.drive(&mut self.strings, next)? {
            return Ok(());
        }
        Err(match self.oracle.interrupted {
            true => Error::Cancelled,
            false => Error::InvalidOption(
                "the budget is too small to label the given strings; raise --max-queries".into(),
            ),
        })
    }

    /// Draws the samples to learn from, on at most `share` of the budget that is left.
    fn draw_samples(&mut self, share: f64) -> Result<()> {
        self.oracle.limit = self.oracle.tree.len() + (self.oracle.left() as f64 * share) as usize;
        let count = self.options.queries.samples;
        self.samples = sample_within_budget(&mut self.oracle, count, &mut self.seeds)?;
        Ok(())
    }

    fn examples(&self) -> Result<Examples> {
        let samples = self.samples.iter().map(|walk| self.oracle.tree.path(walk.node));
        label(&self.oracle, self.strings.iter().cloned().chain(samples))
    }

    fn passive(&mut self, progress: Progress<'_>) -> Result<(Dfa, Ending, Test)> {
        self.draw_samples(if self.wanted_tests() == 0 { 1.0 } else { 0.75 })?;
        let fell_short = self.samples.len() < self.options.queries.samples;
        let progress = if self.oracle.interrupted { Progress::NONE } else { progress };
        let examples = match self.examples()? {
            // The budget allowed no sample, but the empty prefix is known.
            none if none.is_empty() => label(&self.oracle, [Vec::new()])?,
            examples => examples,
        };
        let dfa = learn(&examples, &LearnDfaOptions::default(), progress)?;
        let (dfa, test) =
            self.test(vec![self.oracle.vocabulary().spell(dfa)], self.options.delta)?;
        let ending = match test.wrong {
            _ if self.oracle.interrupted => Ending::Interrupted,
            0 if !test.walks.is_empty() && dfa.edges().all(|edge| !edge.guessed) => Ending::Passed,
            _ if fell_short => Ending::Budget,
            _ => Ending::Samples,
        };
        Ok((dfa, ending, test))
    }

    fn active(&mut self) -> Result<(Dfa, Ending, Test)> {
        self.draw_samples(1.0 / 3.0)?;
        let budget = self.options.queries.budget();
        let thoroughness =
            (TEST_QUERIES_PER_SAMPLE * self.options.queries.samples).min(budget / 10);
        let mut learner = Learner::new(&self.oracle, thoroughness, self.seeds.next());
        let mut earlier: Vec<Dfa> = Vec::new();
        // A test that fails is learned from, and a fresh one follows. The tests share δ.
        for attempt in 1.. {
            let delta = self.options.delta / f64::from(attempt) / f64::from(attempt + 1);
            let reserve = (self.wanted_tests() * self.sample_cost()).min(budget / 5);
            self.oracle.limit = budget - reserve;
            let passed = self.learn(&mut learner, &mut earlier)?;
            if self.oracle.tree.is_exhausted() {
                let (dfa, test) = self.test(vec![tree_dfa(&self.oracle)], delta)?;
                return Ok((dfa, Ending::Proved, test));
            }
            if !passed {
                learner.conclude(&self.oracle);
                earlier.push(learner.dfa(&self.oracle));
                let (dfa, test) = self.test(earlier, delta)?;
                let stopped = self.oracle.interrupted;
                return Ok((dfa, if stopped { Ending::Interrupted } else { Ending::Budget }, test));
            }
            let has_room = self.oracle.left() > reserve;
            let (dfa, test) = self.test(vec![learner.dfa(&self.oracle)], delta)?;
            let refuted = !learner.contradictions(&self.oracle.tree).is_empty();
            if refuted && has_room && !self.oracle.interrupted {
                earlier.push(dfa);
                self.samples.extend(test.walks.into_iter().filter(|w| w.status != Status::Running));
                continue;
            }
            let ending = match test.wrong {
                _ if self.oracle.interrupted => Ending::Interrupted,
                _ if learner.met_length_limit(&self.oracle) => Ending::Length,
                0 if !refuted => Ending::Passed,
                _ if refuted || self.oracle.left() == 0 => Ending::Budget,
                _ => Ending::Endless,
            };
            return Ok((dfa, ending, test));
        }
        unreachable!("each attempt spends some of the budget")
    }

    /// Learns until the tests pass or the budget is spent, and returns which. Keeps some of the
    /// hypotheses on the way: where a language is only nearly regular, an early one is the best.
    fn learn(&mut self, learner: &mut Learner, earlier: &mut Vec<Dfa>) -> Result<bool> {
        let (mut kept_open, mut kept_refuted) = (0, 0);
        while self.oracle.left() > 0 && !self.oracle.tree.is_exhausted() {
            let (kept, gap) = match learner.round(&mut self.oracle)? {
                Round::Passed if !self.check_in_full(learner)? => return Ok(true),
                Round::Open => (&mut kept_open, 3.0),
                _ => (&mut kept_refuted, 0.1),
            };
            if learner.state_count() as f64 > *kept as f64 * (1.0 + gap) {
                *kept = learner.state_count();
                earlier.push(learner.dfa(&self.oracle));
            }
        }
        Ok(false)
    }

    /// Asks about every prefix if the hypothesis says that there are few. Returns whether it did.
    fn check_in_full(&mut self, learner: &Learner) -> Result<bool> {
        let known = self.oracle.tree.len();
        let goal = known + (2 * known).max(CHEAP_PROOF).min(self.oracle.left());
        if learner.prefix_count(&self.oracle.tree).is_none_or(|prefixes| prefixes > goal) {
            return Ok(false);
        }
        let mut done = 0;
        while done < self.oracle.tree.len() && self.oracle.tree.len() < goal {
            let (oracle, nodes) = (&self.oracle, done..self.oracle.tree.len());
            done = nodes.end;
            let questions = nodes.filter(|&node| oracle.can_extend(node)).flat_map(|node| {
                oracle.tree.branches(node).iter().map(move |branch| (node, branch.symbol))
            });
            self.oracle.ask(questions.collect::<Vec<_>>())?;
        }
        Ok(self.oracle.tree.len() > known)
    }

    fn wanted_tests(&self) -> usize {
        self.options.test_samples.unwrap_or(self.options.queries.samples)
    }

    /// A generous guess at the queries that one more sample takes.
    fn sample_cost(&self) -> usize {
        let symbols: usize =
            self.samples.iter().map(|walk| self.oracle.tree[walk.node].length).sum();
        let longest = self.options.queries.max_length;
        (symbols * 5 / 4 + longest).div_ceil(self.samples.len() + 1).min(longest)
    }

    /// The best of `candidates` on fresh samples, and the smallest of equals. The number of samples
    /// is fixed first, and any that the budget cuts short count as wrong, so the bound holds.
    fn test(&mut self, candidates: Vec<Dfa>, delta: f64) -> Result<(Dfa, Test)> {
        self.oracle.limit = self.options.queries.budget();
        let count = match self.oracle.tree.is_exhausted() {
            true => self.wanted_tests(),
            false => self.wanted_tests().min(self.oracle.left() / self.sample_cost()),
        };
        let mut walks = sample(&mut self.oracle, count, &mut self.seeds)?;
        if self.oracle.interrupted {
            walks.clear();
        }
        let finished = walks.iter().filter(|walk| walk.status != Status::Running);
        let examples = match walks.is_empty() {
            true => self.examples()?,
            false => label(&self.oracle, finished.map(|walk| self.oracle.tree.path(walk.node)))?,
        };
        let delta = delta / candidates.len() as f64;
        let judged = candidates.into_iter().map(|dfa| {
            let right = dfa.mistakes(&examples)?.iter().filter(|wrong| wrong.is_none()).count();
            Ok((right, dfa))
        });
        let best = judged.collect::<Result<Vec<_>>>()?.into_iter().min_by_key(|(right, dfa)| {
            (std::cmp::Reverse(*right), dfa.learned_states() == 0, dfa.learned_states())
        });
        let (right, dfa) = best.expect("there is a candidate");
        Ok((dfa, Test { wrong: walks.len().saturating_sub(right) as u64, walks, delta }))
    }
}
