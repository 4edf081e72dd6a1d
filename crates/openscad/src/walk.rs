//! Walking the tree: groups, matrices and colours pass to the nodes below them.

use std::collections::HashMap;

use raytile_math::{Vector, nalgebra::Matrix4, srgb_decode};
use raytile_model::Paint;
use raytile_model::{LARGEST, MAX_DEPTH, SMALLEST};

use crate::{
    answer::{Answers, Question},
    arguments::{Arguments, COMMON},
    error::Fault,
    facets::Budget,
    parse::Node,
    piece::{Piece, PieceKey},
    placement::Placement,
};

/// How deeply differences, intersections, hulls and extrusions may nest. Each makes up to two
/// levels of objects, and the scene around the model needs a few.
pub(crate) const MAX_NESTING: usize = MAX_DEPTH / 2 - 8;

const OPERATIONS: [&str; 5] = ["difference", "intersection", "hull", "minkowski", "resize"];
const GROUPS: [&str; 5] = ["group", "union", "render", "color", "multmatrix"];

/// What the nodes at hand are wanted as.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Want {
    /// Solids.
    Solid,
    /// Solids made only of boxes and meshes.
    Facets,
    /// Solids whose corners make a hull.
    Corners,
    /// Areas of the plane.
    Flat,
    /// Areas of the plane, each extruded straight between these heights.
    Prism([f64; 2]),
}

/// What a node inherits.
#[derive(Clone, Copy)]
pub(crate) struct Context {
    pub want: Want,
    pub placement: Placement,
    pub color: Option<Paint>,
    pub nesting: usize,
    /// Whether it is within a difference or an intersection.
    pub is_operand: bool,
}

impl Context {
    pub fn root() -> Self {
        Self {
            want: Want::Solid,
            placement: Placement::identity(),
            color: None,
            nesting: 0,
            is_operand: false,
        }
    }

    /// The context for a node's children, in the node's own space.
    pub fn own_space(&self, want: Want) -> Self {
        Self { want, nesting: self.nesting, ..Self::root() }
    }

    pub fn must_facet(&self) -> bool {
        matches!(self.want, Want::Facets | Want::Corners)
    }

    pub fn is_flat(&self) -> bool {
        matches!(self.want, Want::Flat | Want::Prism(_))
    }
}

/// The state of turning one file's nodes into objects.
pub(crate) struct Builder<'a> {
    pub nodes: &'a [Node<'a>],
    /// Whether finely faceted shapes become true curves.
    pub smooth: bool,
    pub budget: Budget,
    pub pieces: HashMap<PieceKey, Option<Piece>>,
    /// For each reason, the first node that was left out.
    pub left_out: Vec<Fault>,
    /// What OpenSCAD has made so far.
    pub answers: &'a Answers,
    /// The nodes that it has yet to make. Meanwhile they are empty.
    pub questions: Vec<Question<'a>>,
    /// The convex parts of each 3D `minkowski`, by identity.
    pub sums: HashMap<usize, Vec<Piece>>,
    /// The factors of each `resize`, by identity and whether it is 2D.
    pub resizings: HashMap<(usize, bool), Vector>,
}

impl<'a> Builder<'a> {
    pub fn new(nodes: &'a [Node<'a>], smooth: bool, answers: &'a Answers) -> Self {
        let (budget, (pieces, left_out, questions, sums, resizings)) =
            (Budget::new(), Default::default());
        Self { nodes, smooth, budget, pieces, left_out, answers, questions, sums, resizings }
    }

    /// Builds each shape or operation whose union the nodes are.
    pub fn members<T>(
        &mut self,
        nodes: &[usize],
        context: &Context,
        build: fn(&mut Self, &'a Node<'a>, &Context) -> Result<T, Fault>,
    ) -> Result<Vec<T>, Fault> {
        let mut members = Vec::new();
        let mut stack = vec![(nodes.iter(), *context)];
        while let Some((siblings, context)) = stack.last_mut() {
            let Some(node) = siblings.next().map(|index| &self.nodes[*index]) else {
                stack.pop();
                continue;
            };
            let mut context = *context;
            if has_no_finite_shape(node) {
                self.leave_out(node, "has a number that is infinite or NaN");
            } else if inherit(node, &mut context)? {
                if context.placement.determinant() != 0.0 {
                    stack.push((node.children.iter(), context));
                }
            } else if !self.admit(node, &mut context)? {
                continue;
            } else if node.name == "resize" {
                let factors = self.resizing(node, &context)?;
                place(node, &mut context, &Matrix4::new_nonuniform_scaling(&factors))?;
                stack.push((node.children.iter(), context));
            } else {
                members.push(build(self, node, &context)?);
            }
        }
        Ok(members)
    }

    /// Whether the node is to be built here.
    fn admit(&mut self, node: &Node<'_>, context: &mut Context) -> Result<bool, Fault> {
        let name = node.name;
        check_known(node)?;
        let (flat, solid) = (node.has_flat && !node.has_solid, node.has_solid && !node.has_flat);
        context.nesting += usize::from(!node.children.is_empty());
        if context.nesting > MAX_NESTING {
            let message = format!("`{name}` is nested more than {MAX_NESTING} levels deep");
            let help = "differences, intersections, hulls and extrusions count, but groups do not; \
                        let one `difference` take many cutters, or export parts by themselves and \
                        join them in a scene as named shapes";
            return Err(node.fault(message).with_help(help));
        }
        let complaint = match context.is_flat() {
            true if solid => "is 3D, but is inside an extrusion",
            false if flat => "is 2D, but is not inside an extrusion",
            _ => return Ok(true),
        };
        self.leave_out(node, complaint);
        Ok(false)
    }

    fn leave_out(&mut self, node: &Node<'_>, complaint: &str) {
        if !self.left_out.iter().any(|fault| fault.message.ends_with(complaint)) {
            self.left_out.push(node.fault(format!("`{:.60}` {complaint}", node.name)));
        }
    }
}

/// Refuses a name that OpenSCAD does not print.
pub(crate) fn check_known(node: &Node<'_>) -> Result<(), Fault> {
    if node.is_flat().is_some() || OPERATIONS.contains(&node.name) || GROUPS.contains(&node.name) {
        return Ok(());
    }
    let help = "a .csg file is what OpenSCAD exports; its source must be named .scad";
    Err(node.fault(format!("`{:.60}` is not supported", node.name)).with_help(help))
}

/// A division by zero does not stop OpenSCAD, which draws the rest of the model.
fn has_no_finite_shape(node: &Node<'_>) -> bool {
    let shapes = |name: Option<&str>| name.is_none_or(|name| !COMMON.contains(&name));
    node.name != "color"
        && node.arguments.iter().any(|(name, value)| shapes(*name) && !value.is_finite())
}

/// If the node only passes something on to its children, does so and returns true.
fn inherit(node: &Node<'_>, context: &mut Context) -> Result<bool, Fault> {
    match node.name {
        "group" | "union" | "render" => {}
        // An inner hull adds no corner to the outer one.
        "hull" if context.want == Want::Corners => {}
        "color" => {
            let channels: Vec<f64> = Arguments::of(node, &["c"])?.or("c", Vec::new())?;
            // As in OpenSCAD, the outermost colour wins, and -1 stands for none.
            if let (&[r, g, b, ref rest @ ..], None) = (&*channels, context.color)
                && r.min(g).min(b) >= 0.0
            {
                let color = [r, g, b].map(|code| srgb_decode(code.min(1.0)) as f32);
                context.color = Some(match *rest {
                    [alpha @ 0.0..1.0, ..] => Paint::Translucent(color, alpha as f32),
                    _ => Paint::Plain(color),
                });
            }
        }
        "multmatrix" => {
            let arguments = Arguments::of(node, &["m"])?;
            let rows: Option<[[f64; 4]; 4]> = arguments.get("m")?;
            let matrix =
                rows.map_or_else(Matrix4::identity, |rows| affine(rows, context.is_flat()));
            place(node, context, &matrix)?;
        }
        _ => return Ok(false),
    }
    Ok(true)
}

fn place(node: &Node<'_>, context: &mut Context, matrix: &Matrix4<f64>) -> Result<(), Fault> {
    context.placement = context.placement.then(matrix);
    let within_range = context.placement.matrix.iter().all(|x| x.abs() <= LARGEST)
        && !(f64::MIN_POSITIVE..SMALLEST).contains(&context.placement.stretch());
    let message = || format!("`{}`: the nested matrices are too large or too small", node.name);
    if within_range { Ok(()) } else { Err(node.fault(message())) }
}

/// The affine part of a matrix. On `flat` shapes it acts only through x and y.
fn affine(rows: [[f64; 4]; 4], flat: bool) -> Matrix4<f64> {
    Matrix4::from_fn(|row, column| match row == 3 || flat && (row == 2 || column == 2) {
        true => f64::from(row == column),
        false => rows[row][column] / rows[3][3],
    })
}
