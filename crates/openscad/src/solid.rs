//! The 3D nodes.

use raytile_math::{Aabb, Point, sin_cos_degrees};
use raytile_model::{Facets, Form, MAX_CORNERS, Mesh, Object, Profile, SMALLEST};

use crate::{
    arguments::Arguments,
    error::Fault,
    extrude::Extrusion,
    flat::span,
    hull::hull,
    parse::Node,
    piece::{Piece, PieceKey, members_of, placed_corners, placed_error},
    placement::{rounding, rounding_of},
    region::{Corner, Region},
    surface::Sweep,
    walk::{Builder, Context, Want},
};

/// The thickness of a 2D design, as a share of its length.
const PLATE: f64 = 0.01;

impl<'a> Builder<'a> {
    /// The union of nodes; `None` if it is plainly empty.
    pub fn solid(&mut self, nodes: &[usize], context: &Context) -> Result<Option<Object>, Fault> {
        let members = self.members(nodes, context, Self::member)?;
        Ok(combine(members.into_iter().flatten().collect(), Form::Union))
    }

    /// A design that is all 2D, as a thin plate that keeps its colours.
    pub fn plate(&mut self, nodes: &[usize]) -> Result<Option<Object>, Fault> {
        let context = Context::root();
        let regions = self.members(nodes, &context.own_space(Want::Flat), Self::flat)?;
        let bounds = regions.iter().map(Region::bounds).fold(Aabb::EMPTY, Aabb::union);
        if bounds.is_empty() {
            return Ok(None);
        }
        self.solid(nodes, &context.own_space(Want::Prism([0.0, PLATE * bounds.size().max()])))
    }

    fn member(&mut self, node: &'a Node<'a>, context: &Context) -> Result<Option<Object>, Fault> {
        match node.name {
            // A hull needs the corners that a boolean makes, which only OpenSCAD works out.
            "difference" | "intersection"
                if context.want != Want::Corners || self.operand_count(node) < 2 =>
            {
                return self.boolean(node, context);
            }
            "minkowski" if !context.is_flat() => {
                let parts = self.minkowski(node, context)?.into_iter();
                let parts = parts.map(|part| part.placed(&context.placement, context.color));
                return Ok(combine(parts.collect(), Form::Union));
            }
            // Extruding each operand by itself lets circles become true cylinders, and a host of
            // equal holes share one mesh.
            "linear_extrude"
                if context.want == Want::Solid
                    && node.file().is_none()
                    && (self.smooth || node.descendants > 2000) =>
            {
                if let Some(heights) = Extrusion::of(node)?.straight() {
                    let context = Context { want: Want::Prism(heights), ..*context };
                    return self.solid(&node.children, &context);
                }
            }
            _ => {}
        }
        let heights = if let Want::Prism(heights) = context.want { heights } else { [0.0; 2] };
        let (must_facet, heights) = (context.must_facet(), heights.map(f64::to_bits));
        let key = PieceKey::Node {
            identity: node.identity,
            must_facet,
            is_operand: context.is_operand && node.name == "linear_extrude",
            heights,
        };
        let piece = self.shared(key, |builder| builder.piece(node, context))?;
        Ok(piece.map(|piece| piece.placed(&context.placement, context.color)))
    }

    fn boolean(&mut self, node: &'a Node<'a>, context: &Context) -> Result<Option<Object>, Fault> {
        let (mut operands, context) = (Vec::new(), &Context { is_operand: true, ..*context });
        for child in &node.children {
            operands.push(self.solid(&[*child], context)?);
        }
        let is_difference = node.name == "difference";
        let needed = if is_difference { operands.len().min(1) } else { operands.len() };
        if operands[..needed].iter().any(Option::is_none) {
            return Ok(None);
        }
        let operands: Vec<Object> = operands.into_iter().flatten().collect();
        Ok(combine(operands, if is_difference { Form::Difference } else { Form::Intersection }))
    }

    /// How many of a node's children have a solid.
    fn operand_count(&self, node: &Node<'_>) -> usize {
        node.children.iter().filter(|child| self.nodes[**child].has_solid).count()
    }

    fn shared(
        &mut self,
        key: PieceKey,
        make: impl FnOnce(&mut Self) -> Result<Option<Piece>, Fault>,
    ) -> Result<Option<Piece>, Fault> {
        if let Some(piece) = self.pieces.get(&key) {
            return Ok(piece.clone());
        }
        let piece = make(self)?;
        self.pieces.insert(key, piece.clone());
        Ok(piece)
    }

    fn piece(&mut self, node: &'a Node<'a>, context: &Context) -> Result<Option<Piece>, Fault> {
        let curves = !context.must_facet();
        match (node.name, context.want) {
            (_, Want::Prism(heights)) => self.prism(node, heights, context),
            _ if node.file().is_some() => self.ask_for_solid(node),
            ("cube", _) => cube(node),
            ("sphere", _) => self.sphere(node, curves),
            ("cylinder", _) => self.cylinder(node, curves),
            ("polyhedron", _) => self.polyhedron(node),
            ("linear_extrude", _) => self.linear_extrude(node, context),
            ("rotate_extrude", _) => self.rotate_extrude(node, context),
            ("hull", _) => self.hull(node, context),
            _ => self.ask_for_solid(node),
        }
    }

    fn sphere(&mut self, node: &Node<'_>, curves: bool) -> Result<Option<Piece>, Fault> {
        let arguments = Arguments::of(node, &["r"])?;
        let (radius, fineness) = (arguments.or("r", 1.0)?, arguments.fineness()?);
        if radius < SMALLEST {
            return Ok(None);
        }
        if curves && self.is_round(fineness) {
            let form = Form::Sphere { center: Point::origin(), radius };
            return Ok(Some(Piece { form, scale: 1.0, reach: radius, error: rounding(radius) }));
        }
        let sides = self.sides(fineness, radius);
        let unit = self.shared(PieceKey::Sphere(sides as u32), |builder| {
            // The rings lie in the middles of equal bands of latitude, so the poles are flat.
            let rings = (sides / 2.0).ceil();
            builder.budget.spend(2.0 * sides * rings, node)?;
            let place = |ring: u32, [x, y]: Corner| {
                let (sine, cosine) = sin_cos_degrees(180.0 * (f64::from(ring) + 0.5) / rings);
                Point::new(x * sine, y * sine, -cosine)
            };
            let circle = Region::circle(1.0, sides as u32, 0.0);
            let facets =
                Facets { sides: sides as u32, profile: Profile::Ball { rings: rings as u32 } };
            let mesh = Sweep::new(rings as u32 - 1, place).of(&circle).into_mesh();
            Ok(Piece::mesh(Mesh { facets: Some(facets), ..mesh }, builder.smooth, 0.0))
        })?;
        let error = |unit: &Piece| unit.error * radius + rounding(radius);
        Ok(unit.map(|unit| Piece { scale: radius, reach: radius, error: error(&unit), ..unit }))
    }

    fn cylinder(&mut self, node: &Node<'_>, curves: bool) -> Result<Option<Piece>, Fault> {
        let arguments = Arguments::of(node, &["h", "r1", "r2", "center", "r"])?;
        let (height, radius) = (arguments.or("h", 1.0)?, arguments.or("r", 1.0)?);
        let radii: [f64; 2] = [arguments.or("r1", radius)?, arguments.or("r2", radius)?];
        let widest = radii[0].max(radii[1]);
        if height.min(widest) < SMALLEST || radii[0].min(radii[1]) < 0.0 {
            return Ok(None);
        }
        let heights = span(height, arguments.or("center", false)?);
        let error = rounding_of(&[height, radii[0], radii[1]]);
        let fineness = arguments.fineness()?;
        if curves && self.is_round(fineness) {
            return Ok(Some(Piece::cone(heights, radii, error)));
        }
        let sides = self.sides(fineness, widest);
        self.budget.spend(4.0 * sides, node)?;
        let place = |end: u32, [x, y]: Corner| {
            let end = end as usize;
            Point::new(x * radii[end], y * radii[end], heights[end])
        };
        let facets = Facets { sides: sides as u32, profile: Profile::Cone { heights, radii } };
        let mesh = Sweep::new(1, place).of(&Region::circle(1.0, sides as u32, 0.0)).into_mesh();
        Ok(Piece::mesh(Mesh { facets: Some(facets), ..mesh }, self.smooth, error))
    }

    fn polyhedron(&mut self, node: &Node<'_>) -> Result<Option<Piece>, Fault> {
        let arguments = Arguments::of(node, &["points", "faces", "triangles"])?;
        let points: Vec<Point> = arguments.or("points", Vec::new())?;
        let faces: Vec<Vec<u32>> = arguments.or("faces", arguments.or("triangles", Vec::new())?)?;
        arguments.check_indices(&faces, points.len())?;
        if faces.iter().any(|face| face.len() > MAX_CORNERS) {
            return Err(arguments.fault(&format!("a face has more than {MAX_CORNERS} corners")));
        }
        self.budget.spend(faces.iter().map(|face| face.len().max(2) as f64 - 2.0).sum(), node)?;
        Ok(Piece::polyhedron(points, &faces, false))
    }

    fn prism(
        &mut self,
        node: &'a Node<'a>,
        heights: [f64; 2],
        context: &Context,
    ) -> Result<Option<Piece>, Fault> {
        let height_error = rounding(heights[1] - heights[0]);
        if node.name == "circle" {
            let arguments = Arguments::of(node, &["r"])?;
            let radius = arguments.or("r", 1.0)?;
            if radius >= SMALLEST && self.is_round(arguments.fineness()?) {
                let error = rounding(radius) + height_error;
                return Ok(Some(Piece::cone(heights, [radius; 2], error)));
            }
        }
        let region = self.flat(node, &context.own_space(Want::Flat))?;
        self.budget.spend(4.0 * region.corner_count(), node)?;
        let place = |end: u32, [x, y]: Corner| Point::new(x, y, heights[end as usize]);
        let mesh = Sweep::new(1, place).of(&region).into_mesh();
        Ok(Piece::mesh(mesh, self.smooth, region.error + height_error))
    }

    fn hull(&mut self, node: &'a Node<'a>, context: &Context) -> Result<Option<Piece>, Fault> {
        let context = context.own_space(Want::Corners);
        let solid = self.solid(&node.children, &context)?;
        let (mut points, mut error) = (Vec::new(), 0.0_f64);
        for part in solid.iter().flat_map(members_of) {
            let corners = placed_corners(part);
            // Most corners end up inside the hull, and cost far less than a facet.
            self.budget.spend(corners.len() as f64 / 4.0, node)?;
            points.extend(corners);
            error = error.max(placed_error(part));
        }
        let surface = hull(&points);
        self.budget.spend(surface.triangles.len() as f64, node)?;
        Ok(Piece::mesh(surface.into_mesh(), self.smooth, error))
    }
}

fn cube(node: &Node<'_>) -> Result<Option<Piece>, Fault> {
    let arguments = Arguments::of(node, &["size", "center"])?;
    let size: [f64; 3] = arguments.spread("size", 1.0)?;
    let centered = arguments.or("center", false)?;
    let [min, max] = [0, 1].map(|end| Point::from(size.map(|side| span(side, centered)[end])));
    Ok(size.iter().all(|side| *side >= SMALLEST).then(|| Piece {
        form: Form::Box { min, max },
        scale: 1.0,
        reach: max.coords.norm(),
        error: rounding_of(&size),
    }))
}

fn combine(mut operands: Vec<Object>, boolean: fn(Vec<Object>) -> Form) -> Option<Object> {
    if operands.len() > 1 { Some(boolean(operands).into()) } else { operands.pop() }
}
