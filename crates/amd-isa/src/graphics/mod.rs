//! What sets exports, interpolation, images and typed buffers apart from the other instructions.

pub(crate) mod address;
pub(crate) mod layout;
pub(crate) mod names;
mod samples;
mod text;

use bitflags::bitflags;

use crate::{Access, Format, Instruction, Isa, Kind, Modifiers, Opcode, Placement, Row, Shape, Switches};

/// What an image instruction does, and what its address holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image {
    pub operation: ImageOperation,
    pub arguments: Arguments,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageOperation {
    /// Loads, stores or updates the channels of a texel that `dmask` names.
    Texel,
    /// The same for the texel's bits as they are in memory.
    Packed,
    /// Gives the image's size. The address is only a level.
    Size,
    Sample,
    /// Gives the level that a sample would use.
    Level,
    /// Gives one channel of four texels.
    Gather,
    /// Gives one channel of four of a texel's samples.
    Fragments,
    /// Tests a ray against a node. The address has parts of these sizes: the node, the ray's extent, its origin, its
    /// direction, and the direction's inverse or the children to visit.
    Ray([u8; 5]),
}

bitflags! {
    /// What an address holds besides the coordinates, which are between the gradients and the level.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Arguments: u8 {
        const OFFSET = 1 << 0;
        const BIAS = 1 << 1;
        const COMPARE = 1 << 2;
        const GRADIENTS = 1 << 3;
        /// The gradients are halves, whatever the coordinates are.
        const G16 = 1 << 4;
        /// A level of detail, or the least one.
        const LEVEL = 1 << 5;
    }
}

/// The shape of an image. Its index in [`Dimension::ALL`] is an instruction's `setting`.
#[derive(Clone, Copy, Debug)]
pub struct Dimension {
    /// In assembly, after `SQ_RSRC_IMG_`.
    pub name: &'static str,
    /// With the layer, the face or the sample.
    pub coordinates: u8,
    /// The coordinates that have gradients.
    pub axes: u8,
    /// Needs `da` on gfx9.
    pub is_layered: bool,
}

impl Dimension {
    pub const ALL: [Dimension; 8] = {
        const fn row(name: &'static str, coordinates: u8, axes: u8, is_layered: bool) -> Dimension {
            Dimension { name, coordinates, axes, is_layered }
        }
        [
            row("1D", 1, 1, false),
            row("2D", 2, 2, false),
            row("3D", 3, 3, false),
            row("CUBE", 3, 2, true),
            row("1D_ARRAY", 2, 1, true),
            row("2D_ARRAY", 3, 2, true),
            row("2D_MSAA", 3, 2, false),
            row("2D_MSAA_ARRAY", 4, 2, true),
        ]
    };
}

impl Image {
    pub const fn is_ray(self) -> bool {
        matches!(self.operation, ImageOperation::Ray(_))
    }

    /// Whether it gives four values whatever `dmask` is.
    pub const fn gathers(self) -> bool {
        matches!(self.operation, ImageOperation::Gather | ImageOperation::Fragments)
    }

    /// Whether it goes through the sampler's pipeline, which answers in an order of its own.
    pub const fn is_sampled(self) -> bool {
        self.gathers() || matches!(self.operation, ImageOperation::Sample | ImageOperation::Level)
    }
}

impl Opcode {
    /// Whether it is an export, an interpolation, an image instruction or a typed access.
    pub const fn is_graphics(self) -> bool {
        self.index() >= Opcode::exp.index()
    }
}

impl Row {
    pub const fn image(&self) -> Option<Image> {
        match (self.format(), self.kind.access()) {
            (_, Some(Access { shape: Shape::Image(image), .. })) => Some(image),
            (Format::Mimg, _) => Some(Image { operation: ImageOperation::Packed, arguments: Arguments::empty() }),
            _ => None,
        }
    }
}

impl Instruction {
    /// The size of an image instruction's data, without the word that `tfe` adds.
    pub(crate) fn texel_dwords(&self) -> u8 {
        let gathers = self.row().image().is_some_and(Image::gathers);
        let channels = if gathers { 4 } else { self.modifiers.dmask.count_ones().max(1) as u8 };
        if self.has(Switches::D16) { channels.div_ceil(2) } else { channels }
    }
}

impl Isa {
    /// What an export, an image instruction or a load of a parameter can have, where the generation has a field for it.
    pub(crate) fn graphics_modifiers(self, row: &Row, placement: &Placement, cache: Switches) -> Modifiers {
        use Switches as S;
        let switches = match (placement.format, row.image()) {
            (Format::Exp, _) => S::DONE | S::VALID_MASK | S::COMPRESSED | S::ROW,
            (_, None) => S::PASSES_VMEM,
            (_, Some(image)) if image.is_ray() && address::updates_ray(row) => S::empty(),
            (_, Some(image)) if image.is_ray() => S::A16,
            (_, Some(image)) => {
                let mut switches = cache | S::UNORM | S::LAYERED | S::R128 | S::A16;
                let converts =
                    !matches!(image.operation, ImageOperation::Packed | ImageOperation::Size | ImageOperation::Level);
                switches.set(S::D16, converts);
                switches.set(S::TFE | S::LWE, matches!(row.kind, Kind::Load(_)));
                switches
            }
        };
        Modifiers { switches, ..Modifiers::default() }
    }
}
