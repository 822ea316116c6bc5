//! The driver's functions, and the context on the first GPU.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::{null, null_mut};

use libloading::Library;

use crate::{Error, Result};

const LIBRARY: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };

pub(crate) type Status = i32;
/// On the device.
pub(crate) type Address = u64;

/// A context, module, function, event, stream or link in progress. The default is null.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub(crate) struct Handle(*mut c_void);

macro_rules! functions {
    ($($name:ident($($parameter:ty),*);)*) => {
        #[expect(non_snake_case)]
        pub(crate) struct Functions { $(pub $name: unsafe extern "system" fn($($parameter),*) -> Status,)* }

        impl Functions {
            /// The error is the name of a function that the library lacks.
            fn find(library: &'static Library) -> std::result::Result<Self, &'static str> {
                // SAFETY: the types are those of cuda.h, and the library stays loaded for ever.
                Ok(Self { $($name: *unsafe { library.get(stringify!($name)) }.map_err(|_| stringify!($name))?,)* })
            }
        }
    };
}

functions! {
    cuInit(u32);
    cuGetErrorString(Status, *mut *const c_char);
    cuDeviceGet(*mut i32, i32);
    cuDeviceGetName(*mut u8, i32, i32);
    cuDevicePrimaryCtxRetain(*mut Handle, i32);
    cuDevicePrimaryCtxRelease_v2(i32);
    cuCtxSetCurrent(Handle);
    cuCtxSetLimit(i32, usize);
    cuCtxSynchronize();
    cuLinkCreate_v2(u32, *mut i32, *mut *mut c_void, *mut Handle);
    cuLinkAddData_v2(Handle, i32, *const c_char, usize, *const c_char, u32, *mut i32, *mut *mut c_void);
    cuLinkComplete(Handle, *mut *const c_void, *mut usize);
    cuLinkDestroy(Handle);
    cuModuleLoadDataEx(*mut Handle, *const c_void, u32, *mut i32, *mut *mut c_void);
    cuModuleGetFunctionCount(*mut u32, Handle);
    cuModuleEnumerateFunctions(*mut Handle, u32, Handle);
    cuModuleGetFunction(*mut Handle, Handle, *const c_char);
    cuFuncGetName(*mut *const c_char, Handle);
    cuFuncGetParamInfo(Handle, usize, *mut usize, *mut usize);
    cuFuncSetAttribute(Handle, i32, i32);
    cuMemAlloc_v2(*mut Address, usize);
    cuMemcpyHtoD_v2(Address, *const u8, usize);
    cuMemcpyDtoH_v2(*mut u8, Address, usize);
    cuMemcpyDtoDAsync_v2(Address, Address, usize, Handle);
    cuMemsetD8Async(Address, u8, usize, Handle);
    cuLaunchKernel(Handle, u32, u32, u32, u32, u32, u32, u32, Handle, *const *const u8, *mut *mut c_void);
    cuEventCreate(*mut Handle, u32);
    cuEventRecord(Handle, Handle);
    cuEventElapsedTime(*mut f32, Handle, Handle);
}

/// Calls the driver, and turns a failure into an error that names the function. It needs an `unsafe` block around it.
macro_rules! call {
    ($gpu:expr, $name:ident($($argument:expr),*)) => {
        match ($gpu.functions.$name)($($argument),*) {
            0 => Ok(()),
            status => Err(Error::Refused(format!("{} failed: {}", stringify!($name), $gpu.explain(status)))),
        }
    };
}
pub(crate) use call;

/// The first GPU, whose context is current on this thread.
pub struct Gpu {
    pub(crate) functions: Functions,
    device: i32,
    context: Handle,
}

impl Gpu {
    pub fn open() -> Result<Self> {
        // SAFETY: the library of this name is NVIDIA's driver, which may be loaded at any time. It starts threads of
        // its own, so it is never unloaded.
        let library = unsafe { Library::new(LIBRARY) }
            .map_err(|_| Error::Refused(format!("there is no NVIDIA driver: {LIBRARY} cannot be loaded")))?;
        let functions = Functions::find(Box::leak(Box::new(library))).map_err(|name| {
            Error::Refused(format!("the NVIDIA driver lacks {name}; one for CUDA 12.4 or later is needed"))
        })?;
        let mut gpu = Self { functions, device: 0, context: Handle(null_mut()) };
        // SAFETY: each pointer is to one value of the type that the function writes.
        unsafe {
            match (gpu.functions.cuInit)(0) {
                0 => call!(gpu, cuDeviceGet(&mut gpu.device, 0))?,
                status => return Err(Error::Refused(format!("there is no usable GPU: {}", gpu.explain(status)))),
            }
            call!(gpu, cuDevicePrimaryCtxRetain(&mut gpu.context, gpu.device))?;
            call!(gpu, cuCtxSetCurrent(gpu.context))?;
        }
        Ok(gpu)
    }

    pub fn name(&self) -> Result<String> {
        let mut name = [0; 256];
        // SAFETY: the length is the buffer's.
        unsafe { call!(self, cuDeviceGetName(name.as_mut_ptr(), name.len() as i32, self.device))? };
        Ok(text_in(&name))
    }

    pub(crate) fn explain(&self, status: Status) -> String {
        let mut text = null();
        // SAFETY: on success, the driver points to a static C string.
        unsafe {
            match (self.functions.cuGetErrorString)(status, &mut text) {
                0 => CStr::from_ptr(text).to_string_lossy().into_owned(),
                _ => format!("error {status}"),
            }
        }
    }

    pub(crate) fn allocate(&self, len: usize) -> Result<Address> {
        let mut address = 0;
        // SAFETY: the pointer is to one address.
        unsafe { call!(self, cuMemAlloc_v2(&mut address, len.max(1)))? };
        Ok(address)
    }

    pub(crate) fn upload(&self, bytes: &[u8]) -> Result<Address> {
        let address = self.allocate(bytes.len())?;
        if !bytes.is_empty() {
            // SAFETY: the length is the slice's.
            unsafe { call!(self, cuMemcpyHtoD_v2(address, bytes.as_ptr(), bytes.len()))? };
        }
        Ok(address)
    }

    pub(crate) fn download(&self, address: Address, bytes: &mut [u8]) -> Result<()> {
        if !bytes.is_empty() {
            // SAFETY: the length is the slice's, and the copy is over when the call returns.
            unsafe { call!(self, cuMemcpyDtoH_v2(bytes.as_mut_ptr(), address, bytes.len()))? };
        }
        Ok(())
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        if !self.context.0.is_null() {
            // SAFETY: everything that holds a handle into the context borrows this value.
            unsafe { (self.functions.cuDevicePrimaryCtxRelease_v2)(self.device) };
        }
    }
}

/// The C string that the driver has left in a buffer.
pub(crate) fn text_in(buffer: &[u8]) -> String {
    String::from_utf8_lossy(buffer.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}
