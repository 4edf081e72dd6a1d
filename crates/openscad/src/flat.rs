//! The 2D nodes.

use crate::{
    arguments::Arguments,
    crossings,
    error::Fault,
    facets::{Budget, FINE, Fineness},
    parse::Node,
    placement::{rounding, rounding_of},
    region::{Corner, Region},
    walk::{Builder, Context},
};

impl<'a> Builder<'a> {
    /// The union of 2D nodes.
    pub fn region(&mut self, nodes: &[usize], context: &Context) -> Result<Region, Fault> {
        let members = self.members(nodes, context, Self::flat)?;
        match nodes.first() {
            Some(first) => self.unite(members, &self.nodes[*first]),
            None => Ok(Region::default()),
        }
    }

    fn unite(&mut self, mut regions: Vec<Region>, node: &Node<'_>) -> Result<Region, Fault> {
        // Most crossings in a heap of shapes lie inside it, and vanish as its halves are united.
        if regions.len() > 2 && crossings::excess(regions.iter().flat_map(Region::outlines)) > 0.0 {
            let rest = regions.split_off(regions.len() / 2);
            regions = vec![self.unite(regions, node)?, self.unite(rest, node)?];
        }
        if let [first, second] = &regions[..] {
            self.spend_on_boolean([first, second], node)?;
        }
        Ok(Region::union(regions))
    }

    /// Pays for a boolean of two regions.
    fn spend_on_boolean(&mut self, operands: [&Region; 2], node: &Node<'_>) -> Result<(), Fault> {
        let crossings = crossings::excess(operands.into_iter().flat_map(Region::outlines));
        self.budget.spend_crossings(crossings, node)
    }

    pub fn flat(&mut self, node: &'a Node<'a>, context: &Context) -> Result<Region, Fault> {
        let region = match node.name {
            "square" => square(node)?.placed(&context.placement),
            "circle" => self.circle(node)?.placed(&context.placement),
            "polygon" => polygon(node, &mut self.budget)?.placed(&context.placement),
            "hull" => Region::hull(&self.members(&node.children, context, Self::flat)?),
            "difference" | "intersection" => self.flat_boolean(node, context)?,
            "offset" => self.offset(node, context)?.placed(&context.placement),
            "minkowski" => self.flat_minkowski(node, context)?.placed(&context.placement),
            _ => self.ask_for_region(node)?.placed(&context.placement),
        };
        self.budget.spend(region.corner_count(), node)?;
        Ok(region)
    }

    fn flat_boolean(&mut self, node: &'a Node<'a>, context: &Context) -> Result<Region, Fault> {
        let Some((first, others)) = node.children.split_first() else {
            return Ok(Region::default());
        };
        let mut region = self.region(&[*first], context)?;
        if node.name == "difference" {
            let cutter = self.region(others, context)?;
            self.spend_on_boolean([&region, &cutter], node)?;
            return Ok(region.difference(&cutter));
        }
        for other in others {
            self.budget.spend(region.corner_count(), node)?;
            let other = self.region(&[*other], context)?;
            self.spend_on_boolean([&region, &other], node)?;
            region = region.intersection(&other);
        }
        Ok(region)
    }

    fn circle(&mut self, node: &Node<'_>) -> Result<Region, Fault> {
        let arguments = Arguments::of(node, &["r"])?;
        let radius = arguments.or("r", 1.0)?;
        if radius <= 0.0 {
            return Ok(Region::default());
        }
        let sides = self.sides(arguments.fineness()?, radius);
        self.budget.spend(sides, node)?;
        Ok(Region::circle(radius, sides as u32, rounding(radius)))
    }

    /// Whether a shape of this fineness is to be a true curve.
    pub fn is_round(&self, fineness: Fineness) -> bool {
        self.smooth && fineness.means_round()
    }

    /// The sides of a circle that has to be faceted.
    pub fn sides(&self, fineness: Fineness, radius: f64) -> f64 {
        fineness.sides(radius).max(if self.is_round(fineness) { FINE } else { 0.0 })
    }
}

fn square(node: &Node<'_>) -> Result<Region, Fault> {
    let arguments = Arguments::of(node, &["size", "center"])?;
    let size: [f64; 2] = arguments.spread("size", 1.0)?;
    if size.iter().any(|side| *side <= 0.0) {
        return Ok(Region::default());
    }
    let centered = arguments.or("center", false)?;
    let [[left, right], [bottom, top]] = size.map(|side| span(side, centered));
    let outline = vec![[left, bottom], [right, bottom], [right, top], [left, top]];
    Ok(Region::simple(outline, rounding_of(&size)))
}

fn polygon(node: &Node<'_>, budget: &mut Budget) -> Result<Region, Fault> {
    let arguments = Arguments::of(node, &["points", "paths"])?;
    let points: Vec<Corner> = arguments.or("points", Vec::new())?;
    let paths: Vec<Vec<u32>> = arguments.or("paths", Vec::new())?;
    arguments.check_indices(&paths, points.len())?;
    let error = points.iter().map(|point| rounding_of(point)).fold(0.0, f64::max);
    let outline = |path: &Vec<u32>| path.iter().map(|index| points[*index as usize]).collect();
    let outlines =
        if paths.is_empty() { vec![points] } else { paths.iter().map(outline).collect() };
    budget.spend_crossings(crossings::excess(outlines.iter()), node)?;
    Ok(Region::even_odd(&outlines, error))
}

/// The ends of a length that starts at 0, or is centred on it.
pub(crate) fn span(length: f64, centered: bool) -> [f64; 2] {
    if centered { [-length / 2.0, length / 2.0] } else { [0.0, length] }
}
