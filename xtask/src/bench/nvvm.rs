//! Calls libNVVM, in a process of its own so that it can be timed like the other peers.

#![allow(unsafe_code)]

use std::ffi::{CString, c_char, c_int, c_void};

use libloading::Library;

use crate::{Result, USAGE};

type Program = *mut c_void;
type Add = unsafe extern "C" fn(Program, *const u8, usize, *const c_char) -> c_int;

/// The arguments are the library, a compute capability, a module and any libraries of IR. The library alone is only loaded.
pub fn compile(mut arguments: impl Iterator<Item = String>) -> Result<()> {
    // SAFETY: the user vouches for the library. The signatures are those of `nvvm.h`, and the buffers outlive the calls.
    unsafe {
        let library = Library::new(arguments.next().ok_or(USAGE)?)?;
        let mut program = std::ptr::null_mut();
        library.get::<unsafe extern "C" fn(*mut Program) -> c_int>("nvvmCreateProgram")?(&mut program);
        let Some(capability) = arguments.next() else { return Ok(()) };
        let modules = arguments.map(std::fs::read).collect::<std::io::Result<Vec<_>>>()?;
        for (index, module) in modules.iter().enumerate() {
            let name = if index == 0 { "nvvmAddModuleToProgram" } else { "nvvmLazyAddModuleToProgram" };
            library.get::<Add>(name)?(program, module.as_ptr(), module.len(), c"module".as_ptr());
        }
        let option = CString::new(format!("-arch=compute_{capability}"))?;
        let compile =
            library.get::<unsafe extern "C" fn(Program, c_int, &*const c_char) -> c_int>("nvvmCompileProgram")?;
        match compile(program, 1, &option.as_ptr()) {
            0 => Ok(()),
            status => Err(format!("libNVVM gave status {status}").into()),
        }
    }
}
