//! The library's option structs, filled from keyword arguments.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use pythonize::Depythonizer;
use serde::de::{self, DeserializeOwned, Deserializer, Visitor};

/// Keyword arguments that are still to be used. `None` stands for an option's default.
pub struct Keywords<'py> {
    left: Bound<'py, PyDict>,
    known: Vec<&'static str>,
}

impl<'py> FromPyObject<'_, 'py> for Keywords<'py> {
    type Error = PyErr;

    fn extract(keywords: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(Self { left: keywords.cast::<PyDict>()?.copy()?, known: Vec::new() })
    }
}

impl Keywords<'_> {
    /// Takes the keywords that are fields of `T`; all of them, if `T` has flattened fields.
    pub fn take<T: DeserializeOwned>(&mut self) -> PyResult<T> {
        let mut fields = None;
        // This only asks for the names, and always fails.
        let _ = T::deserialize(FieldNames(&mut fields));
        self.known.extend(fields.unwrap_or_default());
        let taken = PyDict::new(self.left.py());
        for (name, value) in self.left.copy()? {
            let text: &str = name.extract()?;
            if fields.is_none_or(|fields| fields.contains(&text)) {
                self.left.del_item(&name)?;
                if !value.is_none() {
                    taken.set_item(name, value)?;
                }
            }
        }
        serde_path_to_error::deserialize(&mut Depythonizer::from_object(&taken)).map_err(|error| {
            let message = error
                .to_string()
                .replacen("TypeError: ", "", 1)
                .replacen("OverflowError: ", "", 1)
                .replacen("unknown variant", "unknown value", 1);
            if PyErr::from(error.into_inner()).is_instance_of::<PyTypeError>(taken.py()) {
                PyTypeError::new_err(message)
            } else {
                PyValueError::new_err(message)
            }
        })
    }

    /// Like [`Keywords::take`], and refuses any keyword that is then left.
    pub fn finish<T: DeserializeOwned>(mut self) -> PyResult<T> {
        let options = self.take()?;
        match self.left.iter().next() {
            Some((name, _)) => Err(PyTypeError::new_err(format!(
                "unexpected keyword argument '{name}'; the options are {}",
                self.known.join(", ")
            ))),
            None => Ok(options),
        }
    }
}

/// Hears the names of a struct's fields from its `Deserialize`.
struct FieldNames<'a>(&'a mut Option<&'static [&'static str]>);

impl<'de> Deserializer<'de> for FieldNames<'_> {
    type Error = de::value::Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
        Err(de::Error::custom("there are no values"))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Self::Error> {
        *self.0 = Some(fields);
        self.deserialize_any(visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}
