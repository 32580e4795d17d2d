//! Results as Arrow columns: the handle behind `nerode.Table`.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type, UInt64Type};
use arrow_array::{
    Array, ArrayRef, BooleanArray, Float64Array, Int64Array, LargeStringArray, RecordBatch,
};
use arrow_cast::cast;
use arrow_schema::DataType;
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyDict, PyList};

use crate::errors::Result;
use crate::frames::{self, Frame};

#[pyclass(frozen, module = "nerode._native")]
pub struct Table(RecordBatch);

impl Table {
    pub fn new(columns: Vec<(&str, ArrayRef)>) -> Self {
        let columns = columns.into_iter().map(|(name, values)| (name, values, true));
        Self(RecordBatch::try_from_iter_with_nullable(columns).expect("columns of one length"))
    }
}

#[pymethods]
impl Table {
    #[staticmethod]
    fn from_frame(frame: Frame) -> Result<Self> {
        frame.first_batch().map(Self)
    }

    #[getter]
    fn columns(&self) -> Vec<&str> {
        self.0.schema_ref().fields().iter().map(|field| field.name().as_str()).collect()
    }

    #[getter]
    fn rows(&self) -> usize {
        self.0.num_rows()
    }

    /// A column's values in the rows from `start` to before `stop`.
    fn values<'py>(
        &self,
        py: Python<'py>,
        name: &str,
        start: usize,
        stop: usize,
    ) -> Result<Bound<'py, PyList>> {
        let column = self.0.column_by_name(name).ok_or_else(|| {
            PyKeyError::new_err(format!(
                "there is no column {name}; the columns are {}",
                self.columns().join(", ")
            ))
        })?;
        let stop = stop.min(column.len());
        to_list(py, &column.slice(start.min(stop), stop.saturating_sub(start)))
    }

    fn stream<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyCapsule>> {
        frames::export(py, self.0.clone())
    }
}

pub fn texts(values: impl Iterator<Item: AsRef<str>>) -> ArrayRef {
    Arc::new(values.map(Some).collect::<LargeStringArray>())
}

/// Signed, since NumPy turns a mix of signed and unsigned integers into floats.
pub fn integers(values: impl Iterator<Item: TryInto<i64>>) -> ArrayRef {
    Arc::new(Int64Array::from_iter_values(values.map(|value| value.try_into().unwrap_or(i64::MAX))))
}

pub fn floats(values: impl Iterator<Item = f64>) -> ArrayRef {
    Arc::new(Float64Array::from_iter_values(values))
}

pub fn booleans(values: impl Iterator<Item = bool>) -> ArrayRef {
    Arc::new(values.map(Some).collect::<BooleanArray>())
}

fn to_list<'py>(py: Python<'py>, values: &dyn Array) -> Result<Bound<'py, PyList>> {
    Ok(match values.data_type() {
        DataType::Boolean => PyList::new(py, values.as_boolean())?,
        DataType::UInt64 => PyList::new(py, values.as_primitive::<UInt64Type>())?,
        kind if kind.is_integer() => {
            PyList::new(py, cast(values, &DataType::Int64)?.as_primitive::<Int64Type>())?
        }
        kind if kind.is_floating() => {
            PyList::new(py, cast(values, &DataType::Float64)?.as_primitive::<Float64Type>())?
        }
        DataType::LargeList(_) => {
            let lists = values.as_list::<i64>();
            let rows = (0..lists.len()).map(|row| to_list(py, &lists.value(row)));
            PyList::new(py, rows.collect::<Result<Vec<_>>>()?)?
        }
        DataType::Struct(fields) => {
            let rows: Vec<_> = (0..values.len()).map(|_| PyDict::new(py)).collect();
            for (field, column) in fields.iter().zip(values.as_struct().columns()) {
                let mut cells = rows.iter().zip(to_list(py, column)?);
                cells.try_for_each(|(row, cell)| row.set_item(field.name(), cell))?;
            }
            PyList::new(py, rows)?
        }
        _ => PyList::new(py, cast(values, &DataType::LargeUtf8)?.as_string::<i64>())?,
    })
}
