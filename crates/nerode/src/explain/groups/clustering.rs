//! Deals classes of states into groups, for the greatest likelihood of a Markov chain over groups.
//!
//! As in class-based language models, the busiest classes join one at a time, and each time the two
//! groups that are most alike merge. Then every class moves to the group where it fits best.

use super::GROUPS;
use crate::StateId;
use crate::explain::flow::Flow;
use crate::pdfa::summed;

/// Beside the groups there is a place for a newcomer, and one for the classes that wait.
const NEWCOMER: usize = GROUPS;
const WAITING: usize = GROUPS + 1;
const PLACES: usize = GROUPS + 2;
/// How many classes join one at a time, and how often all may move.
const SEEDS: usize = 128;
const MOST_SWEEPS: usize = 4;

/// By class, its group. `classes` has each state's, which is at most the number of symbols.
///
/// Class 0 is the start, to which each end leads back. It stays alone in group 0.
pub fn cluster(flow: &Flow<'_>, classes: &[usize]) -> Vec<usize> {
    let mut clusters = Clusters::new(flow, classes);
    let visits = |class: usize| clusters.classes[class].visits;
    let mut busiest: Vec<_> =
        (1..clusters.classes.len()).filter(|&class| visits(class) > 0.0).collect();
    busiest.sort_by(|&a, &b| visits(b).total_cmp(&visits(a)));
    for &class in busiest.iter().take(SEEDS) {
        clusters.reassign(class, |_, _| NEWCOMER);
        clusters.merge_closest(&busiest);
    }
    for _ in 0..MOST_SWEEPS {
        let moves = busiest.iter().filter(|&&class| clusters.reassign(class, Chain::best_group));
        if moves.count() == 0 {
            break;
        }
    }
    clusters.places.into_iter().map(|place| if place == WAITING { 0 } else { place }).collect()
}

#[derive(Clone, Default)]
struct Class {
    /// The other classes that it leads to and those that lead to it, with the counts.
    neighbours: [Vec<(usize, f64)>; 2],
    loops: f64,
    visits: f64,
}

struct Clusters {
    classes: Vec<Class>,
    /// By class.
    places: Vec<usize>,
    chain: Chain,
}

impl Clusters {
    fn new(flow: &Flow<'_>, of_state: &[usize]) -> Self {
        let mut classes = vec![Class::default(); flow.alphabet().len() + 1];
        let mut places = vec![WAITING; classes.len()];
        places[0] = 0;
        let (class, mut chain) = (|state: StateId| of_state[state.index()], Chain::default());
        let steps = flow
            .all_steps()
            .iter()
            .map(|step| ((class(step.source), class(step.target)), step.count));
        let ends = flow.states().map(|state| ((class(state), 0), flow.ends(state)));
        for ((from, to), count) in summed(steps.chain(ends).collect()) {
            let count = count as f64;
            classes[from].visits += count;
            chain.visits[places[from]] += count;
            chain.traffic[places[from]][places[to]] += count;
            if from == to {
                classes[from].loops = count;
            } else {
                classes[from].neighbours[0].push((to, count));
                classes[to].neighbours[1].push((from, count));
            }
        }
        Self { classes, places, chain }
    }

    /// Takes a class out and puts it where `choose` says. Returns whether that is elsewhere.
    fn reassign(&mut self, class: usize, choose: impl Fn(&Chain, &Load) -> usize) -> bool {
        let Class { ref neighbours, loops, visits } = self.classes[class];
        let [leaving, entering] = neighbours.each_ref().map(|neighbours| {
            let mut by_place = [0.0; PLACES];
            neighbours.iter().for_each(|&(other, count)| by_place[self.places[other]] += count);
            by_place
        });
        let (load, old) = (Load { leaving, entering, loops, visits }, self.places[class]);
        self.chain.add(old, &load, -1.0);
        self.places[class] = choose(&self.chain, &load);
        self.chain.add(self.places[class], &load, 1.0);
        self.places[class] != old
    }

    /// Empties the newcomer's place, at the least loss. `busiest` begins with all that are placed.
    fn merge_closest(&mut self, busiest: &[usize]) {
        let merges = (2..=NEWCOMER).flat_map(|from| {
            let mut chain = self.chain;
            let load = chain.take(from);
            let alone = chain.gain(from, &load);
            (1..from).map(move |into| (alone - chain.gain(into, &load), from, into))
        });
        let (_, from, into) = merges.min_by(|a, b| a.0.total_cmp(&b.0)).expect("several groups");
        for (from, into) in [(from, into), (NEWCOMER, from)] {
            let load = self.chain.take(from);
            self.chain.add(into, &load, 1.0);
            for &class in busiest.iter().take(SEEDS) {
                if self.places[class] == from {
                    self.places[class] = into;
                }
            }
        }
    }
}

/// The traffic between places.
#[derive(Clone, Copy, Default)]
struct Chain {
    traffic: [[f64; PLACES]; PLACES],
    visits: [f64; PLACES],
}

/// The traffic of a class or a group that has been taken out of a [`Chain`].
struct Load {
    leaving: [f64; PLACES],
    entering: [f64; PLACES],
    loops: f64,
    visits: f64,
}

impl Chain {
    fn add(&mut self, place: usize, load: &Load, sign: f64) {
        for other in 0..PLACES {
            self.traffic[place][other] += sign * load.leaving[other];
            self.traffic[other][place] += sign * load.entering[other];
        }
        self.traffic[place][place] += sign * load.loops;
        self.visits[place] += sign * load.visits;
    }

    fn take(&mut self, place: usize) -> Load {
        let loops = std::mem::take(&mut self.traffic[place][place]);
        Load {
            leaving: std::mem::take(&mut self.traffic[place]),
            entering: self.traffic.each_mut().map(|row| std::mem::take(&mut row[place])),
            loops,
            visits: std::mem::take(&mut self.visits[place]),
        }
    }

    /// What adding `load` at `place` does to the log-likelihood.
    fn gain(&self, place: usize, load: &Load) -> f64 {
        let Load { leaving, entering, loops, visits } = load;
        let between = (0..PLACES).filter(|&other| other != place).map(|other| {
            growth(self.traffic[place][other], leaving[other])
                + growth(self.traffic[other][place], entering[other])
        });
        let within = growth(self.traffic[place][place], leaving[place] + entering[place] + loops);
        between.sum::<f64>() + within - 2.0 * growth(self.visits[place], *visits)
    }

    fn best_group(&self, load: &Load) -> usize {
        let gains = (1..GROUPS).map(|group| (self.gain(group, load), group));
        gains.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(1, |(_, group)| group)
    }
}

/// What `more` adds to a count's term, n ln n, in the log-likelihood.
fn growth(count: f64, more: f64) -> f64 {
    let term = |count: f64| count * count.max(1.0).ln();
    if more > 0.0 { term(count + more) - term(count) } else { 0.0 }
}
