//! Makes native methods as quick on a subclass as they are on their own class.
//!
//! The interpreter calls a method's function directly only if the object is of exactly the class
//! that the method was made for. Otherwise the call takes a tenth of a GET longer.

use std::ffi::CString;

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyCFunction;

/// Makes each of these methods, which `instance` has inherited, a method of its own class. It is for
/// once in a process, since what describes a method is never freed.
#[pyfunction]
#[allow(unsafe_code)]
pub fn adopt_methods(instance: &Bound<PyAny>, names: Vec<String>) -> PyResult<()> {
    let class = instance.get_type();
    for name in names {
        // A test may have patched it.
        let Ok(method) = instance.getattr(&*name)?.cast_into::<PyCFunction>() else { continue };
        let (signature, text) = (method.getattr("__text_signature__")?, method.getattr("__doc__")?);
        let doc = CString::new(format!("{name}{signature}\n--\n\n{text}"))?;
        // SAFETY: `method` is a built-in method of `instance`, so its function has these flags, and
        // takes any object of that class. The definition and its strings are leaked, so they last.
        let adopted = unsafe {
            let function = ffi::PyCFunction_GetFunction(method.as_ptr());
            let definition = Box::new(ffi::PyMethodDef {
                ml_name: CString::new(&*name)?.into_raw(),
                ml_meth: ffi::PyMethodDefPointer {
                    PyCFunction: function.ok_or_else(|| PyErr::fetch(class.py()))?,
                },
                ml_flags: ffi::PyCFunction_GetFlags(method.as_ptr()),
                ml_doc: doc.into_raw(),
            });
            let adopted = ffi::PyDescr_NewMethod(class.as_type_ptr(), Box::into_raw(definition));
            Bound::from_owned_ptr_or_err(class.py(), adopted)?
        };
        class.setattr(name, adopted)?;
    }
    Ok(())
}
