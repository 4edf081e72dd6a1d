//! The sizes, customary colours and masses of the chemical elements.

use raytile_math::Rgb;

use crate::{color::from_srgb_bytes, table::Label};

/// By atomic number: symbol, covalent radius in ångströms (Cordero et al., 2008), sRGB colour (as
/// in Jmol) and mass in daltons (as in ASE).
#[rustfmt::skip]
const ELEMENTS: [(&str, f32, u32, f32); 111] = [
    // A dummy atom, whose radius is our own.
    ("X", 0.50, 0xff1493, 1.0),
    ("H", 0.31, 0xffffff, 1.008), ("He", 0.28, 0xd9ffff, 4.003), ("Li", 1.28, 0xcc80ff, 6.94),
    ("Be", 0.96, 0xc2ff00, 9.012), ("B", 0.84, 0xffb5b5, 10.81), ("C", 0.76, 0x909090, 12.011),
    ("N", 0.71, 0x3050f8, 14.007), ("O", 0.66, 0xff0d0d, 15.999), ("F", 0.57, 0x90e050, 18.998),
    ("Ne", 0.58, 0xb3e3f5, 20.18), ("Na", 1.66, 0xab5cf2, 22.99), ("Mg", 1.41, 0x8aff00, 24.305),
    ("Al", 1.21, 0xbfa6a6, 26.982), ("Si", 1.11, 0xf0c8a0, 28.085), ("P", 1.07, 0xff8000, 30.974),
    ("S", 1.05, 0xffff30, 32.06), ("Cl", 1.02, 0x1ff01f, 35.45), ("Ar", 1.06, 0x80d1e3, 39.948),
    ("K", 2.03, 0x8f40d4, 39.098), ("Ca", 1.76, 0x3dff00, 40.078), ("Sc", 1.70, 0xe6e6e6, 44.956),
    ("Ti", 1.60, 0xbfc2c7, 47.867), ("V", 1.53, 0xa6a6ab, 50.941), ("Cr", 1.39, 0x8a99c7, 51.996),
    ("Mn", 1.39, 0x9c7ac7, 54.938), ("Fe", 1.32, 0xe06633, 55.845), ("Co", 1.26, 0xf090a0, 58.933),
    ("Ni", 1.24, 0x50d050, 58.693), ("Cu", 1.32, 0xc88033, 63.546), ("Zn", 1.22, 0x7d80b0, 65.38),
    ("Ga", 1.22, 0xc28f8f, 69.723), ("Ge", 1.20, 0x668f8f, 72.63), ("As", 1.19, 0xbd80e3, 74.922),
    ("Se", 1.20, 0xffa100, 78.971), ("Br", 1.20, 0xa62929, 79.904), ("Kr", 1.16, 0x5cb8d1, 83.798),
    ("Rb", 2.20, 0x702eb0, 85.468), ("Sr", 1.95, 0x00ff00, 87.62), ("Y", 1.90, 0x94ffff, 88.906),
    ("Zr", 1.75, 0x94e0e0, 91.224), ("Nb", 1.64, 0x73c2c9, 92.906), ("Mo", 1.54, 0x54b5b5, 95.95),
    ("Tc", 1.47, 0x3b9e9e, 97.907), ("Ru", 1.46, 0x248f8f, 101.07), ("Rh", 1.42, 0x0a7d8c, 102.906),
    ("Pd", 1.39, 0x006985, 106.42), ("Ag", 1.45, 0xc0c0c0, 107.868), ("Cd", 1.44, 0xffd98f, 112.414),
    ("In", 1.42, 0xa67573, 114.818), ("Sn", 1.39, 0x668080, 118.71), ("Sb", 1.39, 0x9e63b5, 121.76),
    ("Te", 1.38, 0xd47a00, 127.6), ("I", 1.39, 0x940094, 126.904), ("Xe", 1.40, 0x429eb0, 131.293),
    ("Cs", 2.44, 0x57178f, 132.905), ("Ba", 2.15, 0x00c900, 137.327), ("La", 2.07, 0x70d4ff, 138.905),
    ("Ce", 2.04, 0xffffc7, 140.116), ("Pr", 2.03, 0xd9ffc7, 140.908), ("Nd", 2.01, 0xc7ffc7, 144.242),
    ("Pm", 1.99, 0xa3ffc7, 144.913), ("Sm", 1.98, 0x8fffc7, 150.36), ("Eu", 1.98, 0x61ffc7, 151.964),
    ("Gd", 1.96, 0x45ffc7, 157.25), ("Tb", 1.94, 0x30ffc7, 158.925), ("Dy", 1.92, 0x1fffc7, 162.5),
    ("Ho", 1.92, 0x00ff9c, 164.93), ("Er", 1.89, 0x00e675, 167.259), ("Tm", 1.90, 0x00d452, 168.934),
    ("Yb", 1.87, 0x00bf38, 173.054), ("Lu", 1.87, 0x00ab24, 174.967), ("Hf", 1.75, 0x4dc2ff, 178.49),
    ("Ta", 1.70, 0x4da6ff, 180.948), ("W", 1.62, 0x2194d6, 183.84), ("Re", 1.51, 0x267dab, 186.207),
    ("Os", 1.44, 0x266696, 190.23), ("Ir", 1.41, 0x175487, 192.217), ("Pt", 1.36, 0xd0d0e0, 195.084),
    ("Au", 1.36, 0xffd123, 196.967), ("Hg", 1.32, 0xb8b8d0, 200.592), ("Tl", 1.45, 0xa6544d, 204.38),
    ("Pb", 1.46, 0x575961, 207.2), ("Bi", 1.48, 0x9e4fb5, 208.98), ("Po", 1.40, 0xab5c00, 208.982),
    ("At", 1.50, 0x754f45, 209.987), ("Rn", 1.50, 0x428296, 222.018), ("Fr", 2.60, 0x420066, 223.02),
    ("Ra", 2.21, 0x007d00, 226.025), ("Ac", 2.15, 0x70abfa, 227.028), ("Th", 2.06, 0x00baff, 232.038),
    ("Pa", 2.00, 0x00a1ff, 231.036), ("U", 1.96, 0x008fff, 238.029), ("Np", 1.90, 0x0080ff, 237.048),
    ("Pu", 1.87, 0x006bff, 244.064), ("Am", 1.80, 0x545cf2, 243.061), ("Cm", 1.69, 0x785ce3, 247.07),
    // Cordero's table ends at curium, whose radius these take.
    ("Bk", 1.69, 0x8a4fe3, 247.07), ("Cf", 1.69, 0xa136d4, 251.08), ("Es", 1.69, 0xb31fd4, 252.083),
    ("Fm", 1.69, 0xb31fba, 257.095), ("Md", 1.69, 0xb30da6, 258.098), ("No", 1.69, 0xbd0d87, 259.101),
    ("Lr", 1.69, 0xc70066, 262.11), ("Rf", 1.69, 0xcc0059, 267.122), ("Db", 1.69, 0xd1004f, 268.126),
    ("Sg", 1.69, 0xd90045, 271.134), ("Bh", 1.69, 0xe00038, 270.133), ("Hs", 1.69, 0xe6002e, 269.134),
    ("Mt", 1.69, 0xeb0026, 278.156),
    // Deuterium, which has no number of its own.
    ("D", 0.31, 0xffffc0, 2.014),
];

/// A row of the table of elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Element(usize);

impl Element {
    pub const DUMMY: Self = Self(0);
    pub const HYDROGEN: Self = Self(1);
    pub const CARBON: Self = Self(6);
    pub const NITROGEN: Self = Self(7);
    pub const OXYGEN: Self = Self(8);

    /// The element with this symbol, in any letter case.
    pub fn with_symbol(symbol: &str) -> Option<Self> {
        ELEMENTS.iter().position(|row| row.0.eq_ignore_ascii_case(symbol)).map(Self)
    }

    pub fn with_atomic_number(number: i32) -> Option<Self> {
        usize::try_from(number).ok().filter(|&number| number < ELEMENTS.len() - 1).map(Self)
    }

    /// The element that has this mass, or whose atom with its hydrogens has: CH to CH₄.
    pub fn with_mass(mass: f64) -> Option<Self> {
        /// Tables of masses differ by less.
        const TOLERANCE: f32 = 0.05;
        let atoms = (1..ELEMENTS.len()).map(Self).map(|element| (element, element.mass()));
        let groups = [1.0, 2.0, 3.0, 4.0].map(|hydrogens| {
            (Self::CARBON, Self::CARBON.mass() + hydrogens * Self::HYDROGEN.mass())
        });
        let misses =
            atoms.chain(groups).map(|(element, known)| (element, (known - mass as f32).abs()));
        misses
            .filter(|&(_, miss)| miss < TOLERANCE)
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(element, _)| element)
    }

    pub fn label(self) -> Label {
        Label::parse(self.symbol().as_bytes())
    }

    pub fn symbol(self) -> &'static str {
        ELEMENTS[self.0].0
    }

    pub fn radius(self) -> f32 {
        ELEMENTS[self.0].1
    }

    pub fn color(self) -> Rgb {
        let [_, red, green, blue] = ELEMENTS[self.0].2.to_be_bytes();
        from_srgb_bytes([red, green, blue])
    }

    pub fn mass(self) -> f32 {
        ELEMENTS[self.0].3
    }
}
