//! A `nerode.huggingface.HuggingFaceTeacher` as a teacher.

use std::sync::Arc;

use nerode::extract::{LanguageModel, Network, Truncation};
use nerode::{Error, Result};
use nerode_io::teachers::Source;
use pyo3::prelude::*;

use crate::work::Caller;

/// Where Python code is run.
pub enum Interpreter {
    /// On this thread, for the command line. An exception becomes an error's message.
    Here,
    /// On the thread that called from Python, where an exception is raised as it is.
    Calling(Caller),
}

impl Interpreter {
    pub fn call<T: Send + 'static>(
        &self,
        code: impl FnOnce(Python<'_>) -> PyResult<T> + Send + 'static,
    ) -> Result<T> {
        match self {
            Self::Calling(caller) => caller.call(code),
            Self::Here => Python::attach(|py| {
                code(py).map_err(|exception| match exception.value(py).to_string() {
                    message if message.is_empty() => Error::Teacher(exception.to_string()),
                    message => Error::Teacher(message),
                })
            }),
        }
    }
}

struct Transformer {
    object: Arc<Py<PyAny>>,
    interpreter: Interpreter,
}

impl Transformer {
    fn call<T: Send + 'static>(
        &self,
        code: impl FnOnce(&Bound<'_, PyAny>) -> PyResult<T> + Send + 'static,
    ) -> Result<T> {
        let object = Arc::clone(&self.object);
        self.interpreter.call(move |py| code(object.bind(py)))
    }
}

impl Network for Transformer {
    fn logits(&mut self, prefixes: Vec<Vec<u32>>, read: &mut dyn FnMut(&[f32])) -> Result<()> {
        let (array, address, length) = self.call(|model| {
            let numpy = model.py().import("numpy")?;
            let logits = model.call_method1("logits", (prefixes,))?;
            let array = numpy.call_method1("require", (logits, "float32", "CAE"))?;
            let address: usize = array.getattr("ctypes")?.getattr("data")?.extract()?;
            let length: usize = array.getattr("size")?.extract()?;
            Ok((array.unbind(), address, length))
        })?;
        // The stable ABI of Python 3.10 has no buffers, and a copy would cost more than truncating.
        // SAFETY: numpy has made these floats contiguous and aligned, and `array` keeps them alive.
        read(unsafe { std::slice::from_raw_parts(address as *const f32, length) });
        drop(array);
        Ok(())
    }

    fn encode(&mut self, text: &str) -> Result<Vec<u32>> {
        let text = text.to_owned();
        self.call(|model| model.call_method1("encode", (text,))?.extract())
    }
}

pub fn source(object: Py<PyAny>, interpreter: Interpreter) -> Result<Source> {
    let network = Transformer { object: Arc::new(object), interpreter };
    let (name, tokens, ends, identity): (String, Vec<Vec<u8>>, _, _) = network.call(|model| {
        Ok((
            model.getattr("name")?.extract()?,
            model.call_method0("token_bytes")?.extract()?,
            model.call_method0("end_ids")?.extract()?,
            model.call_method0("identity")?.extract()?,
        ))
    })?;
    let defaults: Truncation =
        network.call(|model| Ok(pythonize::depythonize(&model.call_method0("truncation")?)?))?;
    let mut teacher = Box::new(LanguageModel::new(name, network, &tokens, ends));
    teacher.defaults = defaults;
    Ok(Source { teacher, identity, is_ambiguous: false })
}
