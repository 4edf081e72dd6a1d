//! Which element an atom's name stands for.
//!
//! A name alone does not tell. `CA` is calcium in a salt and carbon in a protein, and beside an `A`
//! a `B` is not boron. So the other names of the file decide.

use super::elements::Element;
use crate::table::Label;

/// Virtual sites of water models, and the ghost atoms of quantum chemistry.
const DUMMIES: [&str; 9] = ["M", "MW", "LP", "EP", "EPW", "DU", "BQ", "GH", "XX"];
/// CHARMM's names of ions.
const IONS: [(&str, &str); 7] = [
    ("SOD", "Na"),
    ("POT", "K"),
    ("CLA", "Cl"),
    ("LIT", "Li"),
    ("RUB", "Rb"),
    ("CES", "Cs"),
    ("BAR", "Ba"),
];
/// Names that stand for another element than usual in some residues: in haems and chlorophylls, in
/// nucleotides and their analogues, and in CHARMM's calcium.
const BY_RESIDUE: [(&str, &str, &str); 3] = [
    ("NA", "N", "HEM HEME HEA HEB HEC HEO CLA CHL BCL BPH PHO"),
    ("PB", "P", "ATP ADP GTP GDP CTP CDP UTP UDP TTP DTP DCP DGT ANP GNP AGS GSP ACP GCP UPG TPP"),
    ("CAL", "Ca", "CAL"),
];
/// Types of light atoms in force fields, which spell elements that nobody simulates.
const ALWAYS_LIGHT: [&str; 4] = ["HS", "SG", "NO", "CF"];
/// Names of light atoms in organic molecules, which elsewhere are the elements that they spell.
const LIGHT_BESIDE_CARBON: [&str; 13] =
    ["CA", "CD", "CE", "CM", "HE", "HG", "HO", "NB", "ND", "NE", "NP", "OS", "PA"];
/// Names that mark a model of beads: the first of the alphabet, and Martini's.
const BEADS: [&str; 3] = ["A", "BB", "GL"];

/// What the names seen so far say about how to read them.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Naming {
    known: usize,
    unknown: usize,
    has_beads: bool,
    /// Whether an element is named by two letters, which is seldom chance.
    has_long_name: bool,
    has_hydrogen: bool,
    has_carbon: bool,
    has_nitrogen_or_oxygen: bool,
}

impl Naming {
    /// Takes note of further distinct labels.
    pub fn learn<'a>(&mut self, labels: impl Iterator<Item = &'a Label> + Clone) {
        let is_carbon = |label| Self::default().read(&letters(label)) == Some(Element::CARBON);
        self.has_carbon |= labels.clone().any(is_carbon);
        for name in labels.map(letters) {
            let element = self.read(&name);
            *if element.is_some() { &mut self.known } else { &mut self.unknown } += 1;
            self.has_beads |= BEADS.contains(&&*name);
            self.has_long_name |= element.is_some() && name.len() == 2;
            self.has_hydrogen |= element == Some(Element::HYDROGEN);
            self.has_nitrogen_or_oxygen |=
                matches!(element, Some(Element::NITROGEN | Element::OXYGEN));
        }
    }

    /// Whether the names are those of atoms, even if a few of them are unknown.
    pub fn is_chemical(&self) -> bool {
        let is_molecular = self.has_hydrogen && (self.has_carbon || self.has_nitrogen_or_oxygen);
        let is_likely = self.unknown <= self.known && (self.has_long_name || is_molecular);
        self.unknown == 0 || (is_likely && !self.has_beads)
    }

    pub fn element(&self, label: &Label) -> Option<Element> {
        self.read(&letters(label)).filter(|_| self.is_chemical())
    }

    fn read(&self, name: &str) -> Option<Element> {
        let upper = &*name.to_ascii_uppercase();
        if DUMMIES.contains(&upper) {
            return Some(Element::DUMMY);
        }
        if let Some((_, symbol)) = IONS.iter().find(|(ion, _)| *ion == name) {
            return Element::with_symbol(symbol);
        }
        let spelt = Element::with_symbol(name);
        let initial = upper.get(..1).filter(|&it| "HCNOSP".contains(it));
        let light = initial.and_then(Element::with_symbol);
        // Whoever writes `Ca` means the symbol.
        let is_one_case = name == upper || name == name.to_ascii_lowercase();
        match name.len() {
            2 if is_one_case && ALWAYS_LIGHT.contains(&upper) => light,
            2 if is_one_case && self.has_carbon && LIGHT_BESIDE_CARBON.contains(&upper) => light,
            2 => spelt.or(light),
            3 if is_one_case && self.has_carbon => light,
            _ => spelt,
        }
    }
}

/// The label of an atom in a file of biomolecules. It is the symbol in its column of elements, if
/// that has one. An atom that is named as its residue is an ion, so `CA` is then calcium.
pub(super) fn of_atom([element, name, residue]: [Label; 3]) -> Label {
    let symbol = |label: &Label| match &*letters(label) {
        "" => None,
        "D" => Some(Element::HYDROGEN),
        letters => Element::with_symbol(letters).filter(|&element| element != Element::DUMMY),
    };
    symbol(&element)
        .or_else(|| symbol(Some(&name).filter(|&&name| name == residue)?))
        .or_else(|| in_residue(&name, &residue))
        .map_or(name, Element::label)
}

/// The element of a name that elsewhere stands for another.
fn in_residue(name: &Label, residue: &Label) -> Option<Element> {
    let (_, symbol, residues) =
        BY_RESIDUE.iter().find(|it| Label::parse(it.0.as_bytes()) == *name)?;
    residues.split(' ').find(|it| Label::parse(it.as_bytes()) == *residue)?;
    Element::with_symbol(symbol)
}

/// The first run of letters, as in `Fe2+`, `HG11` or `1HB`.
fn letters(label: &Label) -> String {
    let Label::Name(name) = label else { return String::new() };
    let rest = name.iter().skip_while(|byte| byte.is_ascii_digit());
    rest.take_while(|byte| byte.is_ascii_alphabetic()).map(|&byte| char::from(byte)).collect()
}
