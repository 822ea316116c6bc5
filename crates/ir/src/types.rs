//! Types. Scalars and vectors are encoded in the id itself, so passes make them without touching the module; only
//! arrays, structs and function types live in a table, with their layout beside them.

use std::fmt;

use rustc_hash::FxHashMap;

use crate::{Align, DataLayout};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Void,
    Int,
    Half,
    BFloat,
    Float,
    Double,
    Fp128,
    Pointer,
    Label,
    Metadata,
    Token,
    /// Several results of one instruction, in legal form only. See [`crate::Op::Part`].
    Tuple,
    /// An entry of [`Types`].
    Compound,
}

/// Four bits of [`TypeKind`], then either a table index, or 12 bits of lanes and 16 of width or address space.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Type(u32);

impl Type {
    pub const MAX_INT_BITS: u32 = 0xFFFF;
    pub const MAX_ADDRESS_SPACE: u32 = 0xFFFF;
    pub const MAX_LANES: u32 = 0xFFF;

    pub const VOID: Self = Self::new(TypeKind::Void, 0);
    pub const I1: Self = Self::int(1);
    pub const I8: Self = Self::int(8);
    pub const I16: Self = Self::int(16);
    pub const I32: Self = Self::int(32);
    pub const I64: Self = Self::int(64);
    pub const I128: Self = Self::int(128);
    pub const F16: Self = Self::new(TypeKind::Half, 16);
    pub const BF16: Self = Self::new(TypeKind::BFloat, 16);
    pub const F32: Self = Self::new(TypeKind::Float, 32);
    pub const F64: Self = Self::new(TypeKind::Double, 64);
    pub const F128: Self = Self::new(TypeKind::Fp128, 128);
    pub const F16X2: Self = Self::F16.vector(2);
    pub const BF16X2: Self = Self::BF16.vector(2);
    pub const PTR: Self = Self::pointer(0);
    pub const LABEL: Self = Self::new(TypeKind::Label, 0);
    pub const METADATA: Self = Self::new(TypeKind::Metadata, 0);
    pub const TOKEN: Self = Self::new(TypeKind::Token, 0);

    const fn new(kind: TypeKind, payload: u32) -> Self {
        Self((kind as u32) << 28 | payload)
    }

    /// Readers check the limits above before they call this, `pointer` or `vector`.
    #[inline]
    pub const fn int(bits: u32) -> Self {
        debug_assert!(bits >= 1 && bits <= Self::MAX_INT_BITS);
        Self::new(TypeKind::Int, bits)
    }

    #[inline]
    pub const fn pointer(space: u32) -> Self {
        debug_assert!(space <= Self::MAX_ADDRESS_SPACE);
        Self::new(TypeKind::Pointer, space)
    }

    /// A vector of this type's elements.
    #[inline]
    pub const fn vector(self, lanes: u32) -> Self {
        debug_assert!(lanes >= 1 && lanes <= Self::MAX_LANES);
        Self(self.element().0 | lanes << 16)
    }

    #[inline]
    pub const fn tuple(parts: u32) -> Self {
        Self::new(TypeKind::Tuple, parts)
    }

    /// For a vector, the kind of its elements.
    #[inline]
    pub const fn kind(self) -> TypeKind {
        match self.0 >> 28 {
            0 => TypeKind::Void,
            1 => TypeKind::Int,
            2 => TypeKind::Half,
            3 => TypeKind::BFloat,
            4 => TypeKind::Float,
            5 => TypeKind::Double,
            6 => TypeKind::Fp128,
            7 => TypeKind::Pointer,
            8 => TypeKind::Label,
            9 => TypeKind::Metadata,
            10 => TypeKind::Token,
            11 => TypeKind::Tuple,
            _ => TypeKind::Compound,
        }
    }

    /// An integer, float or pointer, or a vector of them.
    #[inline]
    pub const fn is_primitive(self) -> bool {
        matches!(self.0 >> 28, 1..=7)
    }

    #[inline]
    pub const fn is_vector(self) -> bool {
        self.is_primitive() && self.0 >> 16 & Self::MAX_LANES != 0
    }

    #[inline]
    pub const fn is_scalar(self) -> bool {
        self.is_primitive() && !self.is_vector()
    }

    /// A scalar integer. `is_float` and `is_pointer` are scalar too: ask `element()` to take in vectors.
    #[inline]
    pub const fn is_int(self) -> bool {
        self.0 >> 16 == (TypeKind::Int as u32) << 12
    }

    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(self.0 >> 28, 2..=6) && !self.is_vector()
    }

    #[inline]
    pub const fn is_pointer(self) -> bool {
        self.0 >> 16 == (TypeKind::Pointer as u32) << 12
    }

    #[inline]
    pub const fn is_compound(self) -> bool {
        matches!(self.kind(), TypeKind::Compound)
    }

    /// A vector's element type; any other type itself.
    #[inline]
    pub const fn element(self) -> Self {
        if self.is_primitive() { Self(self.0 & !(Self::MAX_LANES << 16)) } else { self }
    }

    /// 1 for whatever is not a vector.
    #[inline]
    pub const fn lanes(self) -> u32 {
        if self.is_vector() { self.0 >> 16 & Self::MAX_LANES } else { 1 }
    }

    /// This type's shape, scalar or vector, with other elements.
    #[inline]
    pub const fn with_element(self, element: Self) -> Self {
        if self.is_vector() { element.vector(self.lanes()) } else { element }
    }

    /// The width of an integer or float, or of each lane; 0 for other types. For pointers see [`Types::bits`].
    #[inline]
    pub const fn width(self) -> u32 {
        if matches!(self.0 >> 28, 1..=6) { self.0 & 0xFFFF } else { 0 }
    }

    /// The address space of a pointer, or of each lane.
    #[inline]
    pub const fn space(self) -> u32 {
        self.0 & 0xFFFF
    }

    /// 0 for whatever is not a tuple.
    #[inline]
    pub const fn tuple_len(self) -> u32 {
        if matches!(self.kind(), TypeKind::Tuple) { self.index() as u32 } else { 0 }
    }

    const fn index(self) -> usize {
        (self.0 & 0x0FFF_FFFF) as usize
    }
}

/// LLVM's spelling, except for compound types, which need [`Types::display`].
impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.is_vector() {
            return write!(f, "<{} x {:?}>", self.lanes(), self.element());
        }
        f.write_str(match self.kind() {
            TypeKind::Int => return write!(f, "i{}", self.width()),
            TypeKind::Pointer if self.space() != 0 => return write!(f, "ptr addrspace({})", self.space()),
            TypeKind::Tuple => return write!(f, "tuple{}", self.index()),
            TypeKind::Compound => return write!(f, "%type{}", self.index()),
            TypeKind::Pointer => "ptr",
            TypeKind::Void => "void",
            TypeKind::Half => "half",
            TypeKind::BFloat => "bfloat",
            TypeKind::Float => "float",
            TypeKind::Double => "double",
            TypeKind::Fp128 => "fp128",
            TypeKind::Label => "label",
            TypeKind::Metadata => "metadata",
            TypeKind::Token => "token",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Compound {
    Array {
        element: Type,
        len: u64,
    },
    /// A named struct is distinct from every other; whoever adds one makes its name unique.
    Struct {
        name: Option<String>,
        fields: Vec<Type>,
        packed: bool,
    },
    Opaque {
        name: String,
    },
    Function {
        result: Type,
        params: Vec<Type>,
        variadic: bool,
    },
}

#[derive(Clone, Default)]
struct CompoundLayout {
    size: u64,
    align: Align,
    offsets: Vec<u64>,
    sized: bool,
    depth: u32,
}

/// The compound types of a module, each after the types it contains, and the data layout that sizes them.
#[derive(Clone, Default)]
pub struct Types {
    compounds: Vec<Compound>,
    layouts: Vec<CompoundLayout>,
    interned: FxHashMap<Compound, Type>,
    data_layout: DataLayout,
}

impl Types {
    /// Readers refuse deeper types, so code may recurse on a type's structure.
    pub const MAX_DEPTH: u32 = 128;

    pub fn intern(&mut self, compound: Compound) -> Type {
        if let Some(&known) = self.interned.get(&compound) {
            return known;
        }
        let ty = Type::new(TypeKind::Compound, self.compounds.len() as u32);
        self.layouts.push(self.lay_out(&compound));
        self.compounds.push(compound.clone());
        self.interned.insert(compound, ty);
        ty
    }

    #[inline]
    pub fn compound(&self, ty: Type) -> Option<&Compound> {
        ty.is_compound().then(|| &self.compounds[ty.index()])
    }

    pub fn iter(&self) -> impl Iterator<Item = (Type, &Compound)> {
        (0..).map(|index| Type::new(TypeKind::Compound, index)).zip(&self.compounds)
    }

    pub fn data_layout(&self) -> &DataLayout {
        &self.data_layout
    }

    pub fn set_data_layout(&mut self, data_layout: DataLayout) {
        self.data_layout = data_layout;
        for index in 0..self.compounds.len() {
            self.layouts[index] = self.lay_out(&self.compounds[index]);
        }
    }

    /// The result, the parameters and whether more arguments may follow, if `ty` is a function type.
    #[inline]
    pub fn signature(&self, ty: Type) -> Option<(Type, &[Type], bool)> {
        match self.compound(ty)? {
            Compound::Function { result, params, variadic } => Some((*result, params, *variadic)),
            _ => None,
        }
    }

    /// How many fields or elements a struct or array has.
    pub fn member_count(&self, ty: Type) -> Option<u64> {
        match self.compound(ty)? {
            Compound::Array { len, .. } => Some(*len),
            Compound::Struct { fields, .. } => Some(fields.len() as u64),
            _ => None,
        }
    }

    /// The type and byte offset of a struct's field or an array's element, if there is one at `index`.
    #[inline]
    pub fn member(&self, ty: Type, index: u64) -> Option<(Type, u64)> {
        match self.compound(ty)? {
            Compound::Array { element, len } if index < *len => {
                Some((*element, self.size(*element).wrapping_mul(index)))
            }
            Compound::Struct { fields, .. } => {
                let index = usize::try_from(index).ok()?;
                Some((*fields.get(index)?, self.layouts[ty.index()].offsets[index]))
            }
            _ => None,
        }
    }

    pub fn is_sized(&self, ty: Type) -> bool {
        ty.is_primitive() || ty.is_compound() && self.layouts[ty.index()].sized
    }

    /// How deeply compound types nest in `ty`.
    pub fn depth(&self, ty: Type) -> u32 {
        if ty.is_compound() { self.layouts[ty.index()].depth } else { 0 }
    }

    /// The bits of a scalar or a whole vector.
    #[inline]
    pub fn bits(&self, ty: Type) -> u32 {
        let lane = if ty.kind() == TypeKind::Pointer { self.data_layout.pointer_bits(ty.space()) } else { ty.width() };
        lane * ty.lanes()
    }

    /// The integer type in which offsets from a pointer are computed, lane for lane.
    #[inline]
    pub fn index_type(&self, pointer: Type) -> Type {
        pointer.with_element(Type::int(self.data_layout.index_bits(pointer.space())))
    }

    /// The bytes that a store writes.
    #[inline]
    pub fn store_size(&self, ty: Type) -> u64 {
        if ty.is_compound() { self.layouts[ty.index()].size } else { self.bits(ty).div_ceil(8).into() }
    }

    /// The distance between elements of an array. It saturates for absurd types.
    #[inline]
    pub fn size(&self, ty: Type) -> u64 {
        self.align(ty).round_up(self.store_size(ty))
    }

    #[inline]
    pub fn align(&self, ty: Type) -> Align {
        if ty.is_compound() { self.layouts[ty.index()].align } else { self.data_layout.align(ty, self.bits(ty)) }
    }

    fn lay_out(&self, compound: &Compound) -> CompoundLayout {
        let depth_around = |members: &[Type]| 1 + members.iter().map(|&member| self.depth(member)).max().unwrap_or(0);
        match compound {
            Compound::Array { element, len } => CompoundLayout {
                size: self.size(*element).saturating_mul(*len),
                align: self.align(*element),
                offsets: Vec::new(),
                sized: self.is_sized(*element),
                depth: depth_around(&[*element]),
            },
            Compound::Struct { fields, packed, .. } => {
                let mut layout = CompoundLayout { sized: true, depth: depth_around(fields), ..Default::default() };
                for &field in fields {
                    let align = if *packed { Align::ONE } else { self.align(field) };
                    let offset = align.round_up(layout.size);
                    layout.offsets.push(offset);
                    layout.size = offset.saturating_add(self.size(field));
                    layout.align = layout.align.max(align);
                    layout.sized &= self.is_sized(field);
                }
                layout.size = layout.align.round_up(layout.size);
                layout
            }
            Compound::Function { result, params, .. } => {
                CompoundLayout { depth: depth_around(params).max(depth_around(&[*result])), ..Default::default() }
            }
            Compound::Opaque { .. } => CompoundLayout::default(),
        }
    }

    /// The type as a message would show it.
    pub fn display(&self, ty: Type) -> String {
        let list = |members: &[Type]| members.iter().map(|&member| self.display(member)).collect::<Vec<_>>().join(", ");
        match self.compound(ty) {
            None => format!("{ty:?}"),
            Some(Compound::Struct { name: Some(name), .. } | Compound::Opaque { name }) => format!("%{name}"),
            Some(_) if self.depth(ty) > 6 => "{ ... }".to_owned(),
            Some(Compound::Array { element, len }) => format!("[{len} x {}]", self.display(*element)),
            Some(Compound::Struct { fields, packed: true, .. }) => format!("<{{ {} }}>", list(fields)),
            Some(Compound::Struct { fields, .. }) => format!("{{ {} }}", list(fields)),
            Some(Compound::Function { result, params, variadic }) => {
                let more = if !variadic {
                    ""
                } else if params.is_empty() {
                    "..."
                } else {
                    ", ..."
                };
                format!("{} ({}{more})", self.display(*result), list(params))
            }
        }
    }
}
