//! Sequences that are Python objects: lists, tuples, arrays and strings.

use std::borrow::Cow;
use std::collections::HashMap;

use nerode::sequences::Ids;
use nerode::sequences::grouping::Interner;
use nerode::{Automaton, Corpus, Symbol};
use nerode_io::Model;
use nerode_io::read::{Format, OTHER_EVENT, ReadOptions, Separator, unsplit};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyFrozenSet, PyInt, PyList, PySet, PyString, PyTuple};

/// Events between two chances for signals and for other threads.
const PAUSE_EVENTS: usize = 1 << 18;
/// Strings that are searched for commas and the like.
const HEAD_STRINGS: usize = 200;
/// Integers below this are looked up in an array.
const SMALL: usize = 1 << 16;
/// The bits of the table of objects that are known by their address.
const OBJECT_BITS: u32 = 10;

/// How a string becomes events.
#[derive(Clone, PartialEq)]
pub enum Split {
    Characters,
    /// For a model whose events are single characters, none of them white space.
    VisibleCharacters,
    Words,
    At(Separator),
}

impl Split {
    /// As the user says, or else as the model's events were formed.
    pub fn known(options: &ReadOptions, model: Option<&Model>) -> Option<Self> {
        let remembered = model.and_then(|model| model.reading.separator.clone());
        match (options.format, options.separator.clone().or(remembered)) {
            (Some(Format::Chars), _) => Some(Self::Characters),
            (_, Some(separator)) => Some(Self::At(separator)),
            (Some(_), None) => Some(Self::Words),
            (None, None) => model.map(Self::of_model),
        }
    }

    fn of_model(model: &Model) -> Self {
        let events = || model.automaton.alphabet().names().filter(|&name| name != OTHER_EVENT);
        let is_regex =
            matches!(&model.automaton, Automaton::Dfa(dfa) if dfa.provenance.over_characters);
        if is_regex || model.reading.format == Some(Format::Chars) {
            Self::Characters
        } else if events().any(|name| name.chars().nth(1).is_some()) {
            Self::Words
        } else if events().any(|name| name.trim().is_empty()) {
            Self::Characters
        } else {
            Self::VisibleCharacters
        }
    }

    fn for_each(&self, text: &str, mut event: impl FnMut(&str)) {
        let characters = text.chars().filter(|c| *self == Self::Characters || !c.is_whitespace());
        match self {
            Self::Words => text.split_whitespace().for_each(event),
            Self::At(separator) => separator.split(text, event),
            _ => characters.for_each(|c| event(c.encode_utf8(&mut [0; 4]))),
        }
    }
}

/// Sequences as they were given: strings are not split yet.
#[derive(Default)]
pub struct Gathered {
    names: Interner,
    /// By a hash of its address, the first string seen there. Lists often share their strings.
    objects: Vec<Option<(Py<PyAny>, Symbol)>>,
    small_integers: Vec<Option<Symbol>>,
    large_integers: HashMap<i64, Symbol>,
    symbols: Vec<Symbol>,
    ends: Vec<usize>,
    texts: Ids,
    /// The place of each of `texts` among the sequences.
    text_places: Vec<usize>,
}

impl Gathered {
    pub fn from_iterable(sequences: &Bound<'_, PyAny>) -> PyResult<Self> {
        let mut gathered = Self::default();
        gathered.objects.resize_with(1 << OBJECT_BITS, || None);
        for sequence in sequences.try_iter()? {
            gathered.add(&sequence?)?;
            if gathered.ends.len().is_multiple_of(PAUSE_EVENTS / 16) {
                pause(sequences.py())?;
            }
        }
        gathered.objects.clear();
        Ok(gathered)
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn has_strings(&self) -> bool {
        !self.texts.is_empty()
    }

    /// Words, as in a file, unless nearly every string is a single word.
    pub fn guess(&self) -> nerode::Result<Split> {
        let texts = || (0..self.texts.len()).map(|index| self.texts.get(index));
        let head = texts().take(HEAD_STRINGS).collect::<Vec<_>>().join("\n");
        // Among single letters and digits, a comma is as likely to be an event itself.
        let has_words = head.split(|c: char| !c.is_alphabetic()).any(|word| word.len() > 2);
        if let Some(problem) = unsplit(&head).filter(|_| has_words) {
            let problem = format!("{problem}; if each character is an event, pass --format chars");
            return Err(nerode::Error::InvalidData(problem));
        }
        let mut spaced = texts().filter(|text| text.split_whitespace().nth(1).is_some());
        Ok(spaced.nth(self.texts.len() / 10).map_or(Split::Characters, |_| Split::Words))
    }

    pub fn into_corpus(mut self, split: Option<&Split>, ids: Option<Ids>) -> Corpus {
        if let Some(split) = split.filter(|_| !self.texts.is_empty()) {
            let (listed, mut start) = (std::mem::take(&mut self.symbols), 0);
            let mut texts = self.text_places.iter().enumerate().peekable();
            for (place, end) in self.ends.iter_mut().enumerate() {
                self.symbols.extend_from_slice(&listed[start..*end]);
                if let Some((index, _)) = texts.next_if(|&(_, &at)| at == place) {
                    let push = |name: &str| self.symbols.push(Symbol(self.names.intern(name)));
                    split.for_each(self.texts.get(index), push);
                }
                start = std::mem::replace(end, self.symbols.len());
            }
        }
        let names = (0..self.names.len() as u32).map(|number| self.names.name(number));
        Corpus::from_parts(names.collect(), self.symbols, self.ends, ids)
    }

    fn add(&mut self, sequence: &Bound<'_, PyAny>) -> PyResult<()> {
        if let Ok(list) = sequence.cast::<PyList>() {
            list.iter().try_for_each(|event| self.push(&event))?;
        } else if let Ok(tuple) = sequence.cast::<PyTuple>() {
            tuple.iter_borrowed().try_for_each(|event| self.push(&event))?;
        } else if let Ok(text) = sequence.cast::<PyString>() {
            self.texts.push(text.to_str()?);
            self.text_places.push(self.ends.len());
        } else if let Ok(example) = sequence.cast::<PyDict>() {
            let symbols =
                example.get_item("symbols")?.filter(|inner| !inner.is_instance_of::<PyDict>());
            return self.add(&symbols.ok_or_else(|| self.no_sequence(sequence))?);
        } else if sequence.is_instance_of::<PySet>() || sequence.is_instance_of::<PyFrozenSet>() {
            return Err(self.no_sequence(sequence));
        } else {
            // An array's own conversion is much faster than a scalar object for each event.
            let listed = plain(sequence)?;
            let mut events = listed.try_iter().map_err(|_| self.no_sequence(sequence))?;
            events.try_for_each(|event| self.push(&event?))?;
        }
        self.ends.push(self.symbols.len());
        Ok(())
    }

    #[inline]
    fn push(&mut self, event: &Bound<'_, PyAny>) -> PyResult<()> {
        let hash = (event.as_ptr().addr() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let slot = self.objects.get_mut((hash >> (64 - OBJECT_BITS)) as usize);
        let symbol = if let Some(Some((object, symbol))) = &slot
            && object.is(event)
        {
            *symbol
        } else if let Ok(name) = event.cast_exact::<PyString>() {
            let symbol = Symbol(self.names.intern(name.to_str()?));
            slot.map(|slot| slot.get_or_insert_with(|| (event.clone().unbind(), symbol)));
            symbol
        } else if let Some(number) = event.cast_exact::<PyInt>().ok().and_then(|n| n.extract().ok())
        {
            self.integer(number)
        } else {
            let place = || format!("an event of the sequence at index {}", self.ends.len());
            let name = name(event, place)?;
            Symbol(self.names.intern(&name))
        };
        self.symbols.push(symbol);
        if self.symbols.len().is_multiple_of(PAUSE_EVENTS) { pause(event.py()) } else { Ok(()) }
    }

    fn integer(&mut self, number: i64) -> Symbol {
        let intern = || Symbol(self.names.intern(&number.to_string()));
        match usize::try_from(number) {
            Ok(small @ ..SMALL) => {
                self.small_integers.resize(self.small_integers.len().max(small + 1), None);
                *self.small_integers[small].get_or_insert_with(intern)
            }
            _ => *self.large_integers.entry(number).or_insert_with(intern),
        }
    }

    fn no_sequence(&self, value: &Bound<'_, PyAny>) -> PyErr {
        PyTypeError::new_err(format!(
            "the item at index {} is of type {}, which is no sequence of events; pass a list of sequences, such as [[\"home\", \"cart\"], [\"home\"]], or a data frame with a row for each event",
            self.ends.len(),
            type_name(value)
        ))
    }
}

/// The events of one sequence, as `model` would have them.
pub fn events_of(sequence: &Bound<'_, PyAny>, model: &Model) -> PyResult<Vec<String>> {
    let mut gathered = Gathered::default();
    gathered.add(sequence)?;
    let corpus =
        gathered.into_corpus(Split::known(&ReadOptions::default(), Some(model)).as_ref(), None);
    let is_folded = |name: &str| {
        model.reading.common_events.is_some() && model.automaton.alphabet().get(name).is_none()
    };
    let names = corpus.sequence(0).iter().map(|&symbol| corpus.alphabet().name(symbol));
    Ok(names.map(|name| if is_folded(name) { OTHER_EVENT } else { name }.to_owned()).collect())
}

/// An event's name: a string as it is, and a number or truth value as JSON writes it.
fn name(event: &Bound<'_, PyAny>, place: impl Fn() -> String) -> PyResult<String> {
    let value = plain(event)?;
    let float = value.cast::<PyFloat>().ok().map(|number| number.value());
    if value.is_none() || float.is_some_and(f64::is_nan) {
        Err(PyValueError::new_err(format!("{} is missing; remove it, or give it a name", place())))
    } else if let Ok(text) = value.cast::<PyString>() {
        Ok(text.to_str()?.to_owned())
    } else if let Ok(truth) = value.cast::<PyBool>() {
        Ok(truth.is_true().to_string())
    } else if let Some(float) = float {
        // Without a point where it is whole, as in a frame.
        Ok(float.to_string())
    } else if value.is_instance_of::<PyInt>() {
        Ok(value.str()?.to_str()?.to_owned())
    } else {
        Err(PyTypeError::new_err(format!(
            "{} is of type {}; events are strings or numbers, so convert it",
            place(),
            type_name(event)
        )))
    }
}

/// An array or scalar of NumPy, PyTorch or Arrow as built-in objects. Anything else stays.
fn plain<'a, 'py>(value: &'a Bound<'py, PyAny>) -> PyResult<Cow<'a, Bound<'py, PyAny>>> {
    let py = value.py();
    for method in [intern!(py, "tolist"), intern!(py, "as_py")] {
        if let Some(convert) = value.getattr_opt(method)? {
            return convert.call0().map(Cow::Owned);
        }
    }
    Ok(Cow::Borrowed(value))
}

fn type_name(value: &Bound<'_, PyAny>) -> String {
    value.get_type().name().map(|name| name.to_string()).unwrap_or_default()
}

fn pause(py: Python<'_>) -> PyResult<()> {
    py.detach(|| ());
    py.check_signals()
}
