//! Symbols: functions, variables and aliases.

use crate::{Align, Attachments, Attributes, ConstId, Effects, Error, Intrinsic, Origin, ScopeId, Type, id, keywords};

id!(GlobalId, "global");

keywords! {
    Linkage {
        External = "external",
        AvailableExternally = "available_externally",
        LinkOnce = "linkonce",
        LinkOnceOdr = "linkonce_odr",
        Weak = "weak",
        WeakOdr = "weak_odr",
        Appending = "appending",
        Internal = "internal",
        Private = "private",
        ExternWeak = "extern_weak",
        Common = "common",
    }
}

impl Linkage {
    pub fn is_local(self) -> bool {
        matches!(self, Self::Internal | Self::Private)
    }

    /// Another module's definition, with another meaning, may take this one's place.
    pub fn is_interposable(self) -> bool {
        matches!(self, Self::LinkOnce | Self::Weak | Self::ExternWeak | Self::Common)
    }
}

keywords! {
    Visibility {
        Default = "default",
        Hidden = "hidden",
        Protected = "protected",
    }
}

keywords! {
    UnnamedAddr {
        Local = "local_unnamed_addr",
        Global = "unnamed_addr",
    }
}

keywords! {
    ComdatKind {
        Any = "any",
        ExactMatch = "exactmatch",
        Largest = "largest",
        NoDeduplicate = "nodeduplicate",
        SameSize = "samesize",
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comdat {
    pub name: String,
    pub kind: ComdatKind,
}

/// A calling convention, by LLVM's number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CallConv(pub u16);

macro_rules! conventions {
    ($($name:ident = $number:literal $keyword:literal,)*) => {
        impl CallConv {
            $(pub const $name: Self = Self($number);)*

            /// The others are written `cc N`.
            pub fn keyword(self) -> Option<&'static str> {
                match self.0 { $($number => Some($keyword),)* _ => None }
            }

            pub fn from_keyword(text: &str) -> Option<Self> {
                match text { $($keyword => Some(Self::$name),)* _ => None }
            }
        }
    };
}

conventions! {
    C = 0 "ccc",
    FAST = 8 "fastcc",
    COLD = 9 "coldcc",
    GHC = 10 "ghccc",
    ANY_REG = 13 "anyregcc",
    PRESERVE_MOST = 14 "preserve_mostcc",
    PRESERVE_ALL = 15 "preserve_allcc",
    SWIFT = 16 "swiftcc",
    CXX_FAST_TLS = 17 "cxx_fast_tlscc",
    TAIL = 18 "tailcc",
    SWIFT_TAIL = 20 "swifttailcc",
    PRESERVE_NONE = 21 "preserve_nonecc",
    PTX_KERNEL = 71 "ptx_kernel",
    PTX_DEVICE = 72 "ptx_device",
    SPIR_FUNC = 75 "spir_func",
    SPIR_KERNEL = 76 "spir_kernel",
    AMDGPU_VS = 87 "amdgpu_vs",
    AMDGPU_GS = 88 "amdgpu_gs",
    AMDGPU_PS = 89 "amdgpu_ps",
    AMDGPU_CS = 90 "amdgpu_cs",
    AMDGPU_KERNEL = 91 "amdgpu_kernel",
    AMDGPU_HS = 93 "amdgpu_hs",
    AMDGPU_LS = 95 "amdgpu_ls",
    AMDGPU_ES = 96 "amdgpu_es",
    AMDGPU_GFX = 100 "amdgpu_gfx",
    AMDGPU_CS_CHAIN = 104 "amdgpu_cs_chain",
    AMDGPU_CS_CHAIN_PRESERVE = 105 "amdgpu_cs_chain_preserve",
    AMDGPU_GFX_WHOLE_WAVE = 124 "amdgpu_gfx_whole_wave",
}

impl CallConv {
    pub fn is_kernel(self) -> bool {
        matches!(self, Self::PTX_KERNEL | Self::AMDGPU_KERNEL | Self::SPIR_KERNEL)
    }
}

#[derive(Clone, Debug)]
pub struct FunctionInfo {
    pub conv: CallConv,
    pub attributes: Attributes,
    /// Stays true while the body is out of the module, being compiled.
    pub defined: bool,
    pub personality: Option<ConstId>,
    pub scope: Option<ScopeId>,
    /// The generic intrinsic that the name stands for.
    pub intrinsic: Option<Intrinsic>,
    /// What a target knows about its own intrinsic. It overrides the attributes.
    pub effects: Option<Effects>,
    /// Kept for kernels, whose metadata has them. A numbered parameter's is empty.
    pub param_names: Vec<String>,
}

impl FunctionInfo {
    pub fn new(conv: CallConv, attributes: Attributes, defined: bool) -> Self {
        let (personality, scope, intrinsic, effects, param_names) = Default::default();
        Self { conv, attributes, defined, personality, scope, intrinsic, effects, param_names }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Variable {
    pub initializer: Option<ConstId>,
    pub constant: bool,
    pub thread_local: bool,
    pub externally_initialized: bool,
    /// In the list's `function` set.
    pub attributes: Attributes,
}

#[derive(Clone, Debug)]
pub enum GlobalKind {
    Function(FunctionInfo),
    Variable(Variable),
    Alias(ConstId),
}

#[derive(Clone, Debug)]
pub struct Global {
    /// Empty for a numbered symbol, such as `@0`.
    pub name: String,
    pub kind: GlobalKind,
    /// The function's type, or the type of the variable's content.
    pub value_type: Type,
    pub space: u32,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub unnamed_addr: Option<UnnamedAddr>,
    pub dso_local: bool,
    pub align: Option<Align>,
    pub section: Option<String>,
    pub comdat: Option<Comdat>,
    pub metadata: Attachments,
    pub origin: Origin,
    /// Its definition was removed, as no code uses it. It only holds its id.
    pub is_dropped: bool,
}

impl Global {
    /// An external symbol with every other property at its default.
    pub fn new(name: String, kind: GlobalKind, value_type: Type, space: u32) -> Self {
        Self {
            name,
            kind,
            value_type,
            space,
            linkage: Linkage::External,
            visibility: Visibility::Default,
            unnamed_addr: None,
            dso_local: false,
            align: None,
            section: None,
            comdat: None,
            metadata: Attachments::NONE,
            origin: Origin::NONE,
            is_dropped: false,
        }
    }

    /// A nameless declaration that only holds an id.
    pub fn vacant(space: u32) -> Self {
        Self::new(String::new(), GlobalKind::Variable(Variable::default()), Type::I8, space)
    }

    #[inline]
    pub fn function(&self) -> Option<&FunctionInfo> {
        if let GlobalKind::Function(info) = &self.kind { Some(info) } else { None }
    }

    pub fn function_mut(&mut self) -> Option<&mut FunctionInfo> {
        if let GlobalKind::Function(info) = &mut self.kind { Some(info) } else { None }
    }

    #[inline]
    pub fn variable(&self) -> Option<&Variable> {
        if let GlobalKind::Variable(variable) = &self.kind { Some(variable) } else { None }
    }

    /// Says that an error is in this symbol, unless it has a more exact place.
    pub fn blame(&self) -> impl Fn(Error) -> Error {
        |error| error.at_origin(self.origin).inside(&self.name)
    }

    pub fn param_name(&self, index: usize) -> Option<&str> {
        self.function()?.param_names.get(index).map(String::as_str).filter(|name| !name.is_empty())
    }

    pub fn is_declaration(&self) -> bool {
        match &self.kind {
            GlobalKind::Function(info) => !info.defined,
            GlobalKind::Variable(variable) => variable.initializer.is_none(),
            GlobalKind::Alias(_) => false,
        }
    }

    pub fn is_kernel(&self) -> bool {
        self.function().is_some_and(|info| info.conv.is_kernel())
    }

    /// A function in LLVM's own name space, generic or of a target.
    pub fn is_intrinsic(&self) -> bool {
        self.function().is_some() && self.name.starts_with("llvm.")
    }
}
