//! Has the driver compile and link PTX.

use std::ffi::{CStr, CString, c_void};
use std::ptr::{null, null_mut, without_provenance_mut};

use crate::driver::{Handle, call, text_in};
use crate::{Error, Gpu, Kernel, Result};

const CU_JIT_ERROR_LOG_BUFFER: i32 = 5;
const CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES: i32 = 6;
const CU_JIT_INPUT_PTX: i32 = 1;
const LOG_BYTES: usize = 1 << 16;

pub struct Program<'a> {
    gpu: &'a Gpu,
    module: Handle,
    /// Whether it may need more stack than the driver can work out.
    open_stack: bool,
}

/// The options that send the driver's complaints to a log. The driver reads and writes all three arrays until it has
/// finished compiling, so they are reached only through pointers until then.
#[derive(Clone, Copy)]
struct JitOptions {
    count: u32,
    keys: *mut i32,
    values: *mut *mut c_void,
}

impl<'a> Program<'a> {
    /// Takes the name and the text of each module.
    pub fn load(gpu: &'a Gpu, modules: &[(&str, &str)]) -> Result<Self> {
        let texts = modules.iter().map(|&(name, text)| Ok((c_string(name)?, c_string(text)?)));
        let texts = texts.collect::<Result<Vec<_>>>()?;
        let mut log = vec![0u8; LOG_BYTES];
        let mut keys = [CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
        let mut values = [log.as_mut_ptr().cast(), without_provenance_mut(LOG_BYTES)];
        let options = JitOptions { count: keys.len() as u32, keys: keys.as_mut_ptr(), values: values.as_mut_ptr() };
        let mut module = Handle::default();
        let loaded = match texts.as_slice() {
            // SAFETY: the text is a C string, and the options' arrays outlive the call.
            [(_, text)] => unsafe {
                let JitOptions { count, keys, values } = options;
                call!(gpu, cuModuleLoadDataEx(&mut module, text.as_ptr().cast(), count, keys, values))
            },
            // SAFETY: as above.
            _ => unsafe { link(gpu, &texts, options, &mut module) },
        };
        if let Err(Error::Refused(cause)) = loaded {
            return Err(Error::Refused(format!("{cause}\n{}", text_in(&log)).trim_end().to_owned()));
        }
        let open_stack = modules.iter().any(|(_, text)| text.contains("call") || text.contains("alloca"));
        Ok(Self { gpu, module, open_stack })
    }

    pub fn kernel_names(&self) -> Result<Vec<String>> {
        let (gpu, mut count) = (self.gpu, 0);
        // SAFETY: the pointer is to one count.
        unsafe { call!(gpu, cuModuleGetFunctionCount(&mut count, self.module))? };
        let mut functions = vec![Handle::default(); count as usize];
        if count > 0 {
            // SAFETY: the count is the vector's length.
            unsafe { call!(gpu, cuModuleEnumerateFunctions(functions.as_mut_ptr(), count, self.module))? };
        }
        let name = |function| {
            let mut name = null();
            // SAFETY: on success, the driver points to a C string that lives as long as the module.
            unsafe {
                call!(gpu, cuFuncGetName(&mut name, function))?;
                Ok(CStr::from_ptr(name).to_string_lossy().into_owned())
            }
        };
        functions.into_iter().map(name).collect()
    }

    pub fn kernel(&self, name: &str) -> Result<Kernel<'a>> {
        let (mut function, text) = (Handle::default(), c_string(name)?);
        // SAFETY: the pointers are to one handle and to a C string.
        unsafe { call!(self.gpu, cuModuleGetFunction(&mut function, self.module, text.as_ptr()))? };
        Kernel::new(self.gpu, function, name, self.open_stack)
    }
}

/// # Safety
///
/// The options' arrays must outlive the call.
unsafe fn link(gpu: &Gpu, modules: &[(CString, CString)], options: JitOptions, module: &mut Handle) -> Result<()> {
    let (mut state, mut image, mut image_len) = (Handle::default(), null(), 0);
    // SAFETY: the lengths are those of the strings. The link owns the image and uses the options, and is destroyed
    // last.
    unsafe {
        call!(gpu, cuLinkCreate_v2(options.count, options.keys, options.values, &mut state))?;
        let add = |(name, text): &(CString, CString)| {
            let (name, text, len) = (name.as_ptr(), text.as_ptr(), text.count_bytes() + 1);
            call!(gpu, cuLinkAddData_v2(state, CU_JIT_INPUT_PTX, text, len, name, 0, null_mut(), null_mut()))
        };
        let loaded = (modules.iter().try_for_each(add))
            .and_then(|()| call!(gpu, cuLinkComplete(state, &mut image, &mut image_len)))
            .and_then(|()| call!(gpu, cuModuleLoadDataEx(module, image, 0, null_mut(), null_mut())));
        (gpu.functions.cuLinkDestroy)(state);
        loaded
    }
}

fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| Error::Refused("the driver cannot take PTX with a zero byte in it".to_owned()))
}
